package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/byleave/byleave/internal/text"
)

// This file speaks to the runner of GitHub Actions, which Gitea's imitates.

type actionsRepository struct {
	FullName string `json:"full_name"`
}

type actionsBranch struct {
	Ref  string
	SHA  string
	Repo actionsRepository
}

// An actionsPayload is the file in $GITHUB_EVENT_PATH.
type actionsPayload struct {
	Repository actionsRepository

	Number      int
	PullRequest struct {
		Number     int
		Merged     bool
		Head, Base actionsBranch
	} `json:"pull_request"`

	MergeGroup struct {
		BaseRef string `json:"base_ref"`
		BaseSHA string `json:"base_sha"`
		HeadRef string `json:"head_ref"`
		HeadSHA string `json:"head_sha"`
	} `json:"merge_group"`

	Ref, Before, After string
}

func actionsEvent(getenv func(string) string) (Event, error) {
	var payload actionsPayload
	data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal([]byte(text.Clean(data)), &payload)
	}
	if err != nil {
		return Event{}, fmt.Errorf("cannot read the event in $GITHUB_EVENT_PATH: %w", err)
	}
	repository := cmp.Or(payload.PullRequest.Base.Repo.FullName, payload.Repository.FullName, getenv("GITHUB_REPOSITORY"))
	var e Event
	e.Owner, _, _ = strings.Cut(repository, "/")
	name := getenv("GITHUB_EVENT_NAME")
	switch name {
	case "pull_request", "pull_request_target", "pull_request_review":
		// GITHUB_SHA is not the change here, and GITHUB_BASE_REF may predate a retargeting.
		pr := payload.PullRequest
		e.Target = cmp.Or(pr.Base.Ref, getenv("GITHUB_BASE_REF"))
		e.Head = pr.Head.SHA
		e.PR = cmp.Or(pr.Number, payload.Number)
		e.Merged = pr.Merged
		// Gitea gives the pull request's own ref where it has no branch.
		if repository != "" && pr.Head.Repo.FullName == repository && Any.PullNumber(pr.Head.Ref) == 0 {
			e.Source = pr.Head.Ref
		}
	case "merge_group":
		group := payload.MergeGroup
		e.Queue = true
		e.Target = strings.TrimPrefix(group.BaseRef, "refs/heads/")
		e.Head = group.HeadSHA
		e.Base = group.BaseSHA
		e.PR = Any.QueuedPull(cmp.Or(group.HeadRef, getenv("GITHUB_REF")))
	case "push":
		e.Push = true
		e.Target = strings.TrimPrefix(cmp.Or(payload.Ref, getenv("GITHUB_REF")), "refs/heads/")
		e.Head = cmp.Or(payload.After, getenv("GITHUB_SHA"))
		e.Base = pushBase(payload.Before, e.Head)
	default:
		return e, nil
	}
	if e.Target == "" || e.Head == "" {
		return e, fmt.Errorf("the %s event in $GITHUB_EVENT_PATH names no target or head", name)
	}
	return e, nil
}

// Annotates reports whether this process is in a job whose forge shows an
// [Annotation] on its line.
func Annotates(getenv func(string) string) bool {
	return getenv("GITHUB_ACTIONS") == "true" && !(gitea{}).runs(getenv)
}

// A Severity is how loudly an annotation is shown.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Annotation returns the line of a job's log that shows a message beside a line of a file.
func Annotation(severity Severity, file string, line int, message string) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	file = property.Replace(text.Line(file))
	message = data.Replace(text.Lines(message, ""))
	return fmt.Sprintf("::%s file=%s,line=%d,title=byleave::%s\n", severity, file, max(line, 1), message)
}

// Defuse returns text for a job's log without the older form of command, which
// the runner finds anywhere in a line. The caller sees to it that others' text
// starts no line.
func Defuse(log string) string { return strings.ReplaceAll(log, "##[", "## [") }

// maxSummary is within the 1 MiB above which GitHub drops a step's whole summary.
const maxSummary = 1000 << 10

// AppendSummary adds Markdown to the job's summary page, if it has one.
func AppendSummary(getenv func(string) string, markdown string) error {
	file := getenv("GITHUB_STEP_SUMMARY")
	if file == "" {
		return nil
	}
	if len(markdown) > maxSummary {
		end := strings.LastIndexByte(markdown[:maxSummary], '\n')
		markdown = markdown[:end+1] + "\nThe rest is in the job's log.\n"
	}
	f, err := os.OpenFile(file, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(markdown)
	return errors.Join(err, f.Close())
}

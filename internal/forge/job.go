package forge

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/text"
)

//go:embed jobs
var templates embed.FS

const (
	jobFile = jobName + ".yml"
	// signature starts each file that init writes whole.
	signature = "# Written by byleave init"
	// JobVersion rises whenever a template changes, so that an older byleave leaves a newer job alone.
	JobVersion = 2
)

// A Pin says where a job gets byleave: a commit to build, or else an archive.
type Pin struct {
	Source  string `yaml:"BYLEAVE_SOURCE"`
	Commit  string `yaml:"BYLEAVE_COMMIT"`
	Archive string `yaml:"BYLEAVE_ARCHIVE"`
	SHA256  string `yaml:"BYLEAVE_SHA256"`
}

// A Variable is one of a job's.
type Variable struct{ Name, Value string }

// Variables returns the pin as a job holds it.
func (p Pin) Variables() []Variable {
	if p.Archive != "" {
		return []Variable{{Name: "BYLEAVE_ARCHIVE", Value: p.Archive}, {Name: "BYLEAVE_SHA256", Value: p.SHA256}}
	}
	return []Variable{{Name: "BYLEAVE_SOURCE", Value: p.Source}, {Name: "BYLEAVE_COMMIT", Value: p.Commit}}
}

// jobValues fill a template.
type jobValues struct {
	Pin      Pin
	Install  string // the template of the script that puts byleave in $work/bin
	Branches string
	Stage    string
}

// A Job is the file that runs the check.
//
// Its second line is a stamp: the forge, the [JobVersion], and a digest of the
// rest without the pin, by which an edit shows. Version 1 had no stamp.
type Job struct {
	Forge   Forge
	Path    string
	Text    string
	Version int
	Pin     Pin

	digest string // of the text as it was written
}

// NewJob returns a job for these branches and patterns.
func NewJob(f Forge, root fs.FS, targets []string, pin Pin) (Job, error) {
	values := f.fill(root, targets)
	values.Pin = pin
	values.Install = "source.sh"
	if pin.Archive != "" {
		values.Install = "archive.sh"
	}
	body, err := include(f.Name()+".yml", 0, values)
	if err != nil {
		return Job{}, err
	}
	const first = signature + ". Run that again to upgrade this file; it keeps one that you have edited.\n"
	rest := "#\n" + body + "\n"
	j := Job{Forge: f, Path: f.JobPath(root), Version: JobVersion, Pin: pin, digest: digest(first + rest)}
	j.Text = first + fmt.Sprintf("# byleave job: %s %d %s\n", f.Name(), j.Version, j.digest) + rest
	return j, nil
}

// include fills a template, and indents it. The delimiters are not Go's, which Actions uses too.
func include(name string, indent int, values jobValues) (string, error) {
	t, err := template.New(name).Delims("<%", "%>").Funcs(template.FuncMap{"include": include}).ParseFS(templates, "jobs/"+name)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = t.Execute(&b, values)
	margin := strings.Repeat(" ", indent)
	return margin + strings.ReplaceAll(strings.TrimSpace(text.Clean([]byte(b.String()))), "\n", "\n"+margin), err
}

var (
	stampLine = lazyRegexp(`(?m)^# byleave job: (\w+) (\d+) (\w+)\n`)
	pinLine   = lazyRegexp(`(?m)^([ \t]*BYLEAVE_(?:SOURCE|COMMIT|ARCHIVE|SHA256):)[^\r\n]*`)
	stageLine = lazyRegexp(`(?m)^  stage: .*$`)
)

func digest(job string) string {
	job = pinLine().ReplaceAllString(stampLine().ReplaceAllString(job, ""), "$1")
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(job)))
}

// JobPaths returns every path at which a job may be.
func JobPaths() []string {
	paths := []string{gitlabJobPath}
	for _, dir := range (gitea{}).Workflows() {
		paths = append(paths, dir+jobFile)
	}
	return paths
}

// ParseJob reads the file at one of [JobPaths]. It returns false if byleave did not write it.
func ParseJob(path string, data []byte) (Job, bool) {
	j := Job{Forge: github{}, Path: path, Text: string(data), Version: 1}
	if path == gitlabJobPath {
		j.Forge = gitlab{}
	} else if !strings.HasPrefix(path, githubWorkflows) {
		j.Forge = gitea{}
	}
	clean := text.Clean(data)
	if m := stampLine().FindStringSubmatch(clean); m != nil {
		j.Forge = cmp.Or(Named(m[1]), j.Forge)
		j.Version = number(m[2])
		j.digest = m[3]
	}
	for _, line := range pinLine().FindAllString(clean, -1) {
		_ = yaml.Unmarshal([]byte(line), &j.Pin) // a line that was broken by hand pins nothing
	}
	return j, strings.Contains(clean, signature)
}

// firstDigests are those of the jobs of version 1, without their target and stage.
var firstDigests = []string{"05b11bc15d1f8aca", "4167f11d3c91fd00"}

// Edited reports whether the file differs from what was written, its pin aside.
// Version 1 did not record that, so there it takes the target that it was written for.
func (j Job) Edited(target string) bool {
	clean := text.Clean([]byte(j.Text))
	if j.digest != "" {
		return digest(clean) != j.digest
	}
	if !j.IsIncluded() {
		target = github{}.branchFilter(target)
	}
	clean = strings.ReplaceAll(stageLine().ReplaceAllString(clean, ""), strconv.Quote(target), "")
	return !slices.Contains(firstDigests, digest(clean))
}

// IsIncluded reports whether the job runs only once [PipelinePath] includes it.
func (j Job) IsIncluded() bool { return j.Path == gitlabJobPath }

// SameOrigin reports whether both jobs were written alike, whatever their pins and later edits.
func (j Job) SameOrigin(other Job) bool { return j.digest == other.digest }

// Names reports whether the job names a branch or a pattern.
func (j Job) Names(target string) bool {
	filter := j.Forge.branchFilter(target)
	quoted := strconv.Quote(filter)
	spellings := []string{regexp.QuoteMeta(target), regexp.QuoteMeta(filter), regexp.QuoteMeta(quoted[1 : len(quoted)-1])}
	// It must be a whole name, in a filter or alone in a list: "main" is no part of "maintenance", nor of a comment.
	named := `(?im)^([^#\n]*branch[^#\n]*[\s"'\[(|,]|\s*-\s*["']?)(` + strings.Join(spellings, "|") + `)(["'\])|,]|\s*(#|$))`
	found, _ := regexp.MatchString(named, j.Text) // what is not UTF-8 is not named
	return found
}

// WithPin returns the text with only its pin changed, or false if it has no place for that kind of pin.
func (j Job) WithPin(pin Pin) (string, bool) {
	edited := j.Text
	for _, v := range pin.Variables() {
		setting := regexp.MustCompile(v.Name + `: [^\r\n]*`)
		if !setting.MatchString(edited) {
			return "", false
		}
		edited = setting.ReplaceAllLiteralString(edited, v.Name+": "+strconv.Quote(v.Value))
	}
	return edited, true
}

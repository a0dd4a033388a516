package setup

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// forge looks at whether a change must pass the check: at the job, and at the forge's rules.
func (d *doctor) forge() error {
	targets, err := targetsOf(d.Checkout, d.policy)
	if err != nil {
		return err
	}
	jobs := jobsOnDisk(d.Repo.Root())
	for _, job := range jobs {
		if err := d.job(job, targets); err != nil {
			return err
		}
	}
	api, err := d.connect()
	if api == nil {
		return err
	}
	if len(jobs) == 0 {
		// That is as it should be where the job is kept in another project.
		d.note(Fine, "unless the check runs from somewhere else: byleave init --ci FORGE", "this work tree has no job that init wrote")
	}
	return d.rules(api, targets)
}

func (d *doctor) job(job forge.Job, targets []string) error {
	upgrade := "byleave init --ci " + job.Forge.Name()
	if job.Version < forge.JobVersion {
		d.note(Warning, upgrade, "%s was written by an older byleave", job.Path)
	}
	if missing := slices.DeleteFunc(slices.Clone(targets), job.Names); len(missing) > 0 {
		d.note(Warning, upgrade, "%s does not run for %s", job.Path, text.List(missing, "or"))
	}
	for _, fault := range job.Forge.Faults(os.DirFS(d.Repo.Root()), job.Path) {
		d.noteGap(fault)
	}
	running, landed, err := d.jobOn(d.target, job.Path)
	if err != nil {
		return err
	}
	if !landed {
		d.note(Warning, "commit it and get it onto "+d.target.Name, "%s is not on %s yet", job.Path, d.target.Name)
		return nil
	}
	return d.otherCopies(running)
}

func (d *doctor) jobOn(t checkout.Target, path string) (job forge.Job, found bool, err error) {
	stored, err := d.Stored(t.Tip, path)
	if err != nil {
		return job, false, err
	}
	data, err := stored.Content()
	job, found = forge.ParseJob(path, data)
	return job, found, err
}

// otherCopies looks at the job on each target, since a forge runs a branch's own copy for some events or for all.
func (d *doctor) otherCopies(running forge.Job) error {
	targets, err := d.Targets()
	if err != nil {
		return err
	}
	var without, otherPin []string
	for _, t := range targets {
		job, found, err := d.jobOn(t, running.Path)
		switch {
		case err != nil:
			return err
		case t.Name == d.target.Name:
		case !found || !job.Names(t.Name) && !slices.ContainsFunc(d.policy.Targets, job.Names):
			without = append(without, t.Name)
		case job.Pin != running.Pin:
			otherPin = append(otherPin, t.Name)
		}
	}
	fix := "get " + d.target.Name + "'s copy onto each"
	if len(without) > 0 {
		d.note(Warning, fix, "%s is missing from %s, or does not run there", running.Path, someBranches(without))
	}
	if len(otherPin) > 0 {
		d.note(Warning, fix, "%s pins another byleave on %s, which may not know this policy's keys", running.Path, someBranches(otherPin))
	} else {
		d.recommendKeys(running)
	}
	return nil
}

// recommendKeys names the config keys that a new policy would have. A byleave
// that does not know a key fails every check, so the job's must be this one.
func (d *doctor) recommendKeys(running forge.Job) {
	var unset []string
	if !d.policy.Once {
		unset = append(unset, "once: true")
	}
	if !d.policy.Follow {
		unset = append(unset, "follow: true")
	}
	if len(unset) > 0 && isThisBuild(running.Pin) {
		d.note(Fine, "first have everyone upgrade byleave, as an unknown key turns an old one's hook off; then edit "+policy.ConfigPath,
			"the job's byleave knows grants: {%s}, which a new policy has", strings.Join(unset, ", "))
	}
}

// connect returns the remote's API or, having noted why it did not look, nil.
func (d *doctor) connect() (forge.API, error) {
	const notLooked = "did not look at the branch rules: %s"
	remote := d.Repo.Settings().Remote
	switch {
	case remote == "":
		d.note(Fine, "", notLooked, "there is no remote")
		return nil, nil
	case d.Offline:
		d.note(Fine, "", notLooked, "--offline was given")
		return nil, nil
	}
	url, err := d.Repo.RemoteURL(remote)
	if err != nil {
		return nil, err
	}
	config, err := d.Repo.Config()
	if err != nil {
		return nil, err
	}
	api, err := forge.Connect(d.Context(), forge.Remote{
		URL:     url,
		Kind:    config("byleave.forge"),
		Environ: d.Environ,
		Dir:     d.Repo.Root(),
		Waiting: func(what string) { d.Notifyf("waiting for %s", what) },
	})
	unavailable, ok := errors.AsType[*forge.UnavailableError](err)
	switch {
	case !ok:
		return api, err
	case unavailable.Fix == "":
		d.note(Fine, "", notLooked, unavailable.Reason)
	default:
		d.note(Warning, unavailable.Fix, notLooked, unavailable.Reason)
	}
	return nil, nil
}

// maxGoverned bounds the branches under a pattern whose rules are read one by one.
const maxGoverned = 20

func (d *doctor) rules(api forge.API, targets []string) error {
	branches, err := d.Repo.RemoteBranches(d.Repo.Settings().Remote)
	if err != nil {
		return err
	}
	// A rule for one branch can be weaker than that for its pattern.
	governed := slices.Sorted(maps.Keys(branches))
	governed = slices.DeleteFunc(governed, func(name string) bool { return !d.policy.Governs(name) || slices.Contains(targets, name) })
	if extra := len(governed) - maxGoverned; extra > 0 {
		d.note(Warning, "see that none has a rule of its own", "did not look at the first %d of the %d branches under targets", extra, len(governed))
		governed = governed[extra:]
	}
	var asked []forge.Target
	for _, name := range slices.Concat(targets, governed) {
		asked = append(asked, forge.Target(name))
	}
	gaps, err := api.Inspect(d.Context(), asked)
	if err != nil {
		d.note(Warning, "mend that, and run byleave doctor again", "did not look at the branch rules: %v", err)
	}
	for _, gap := range gaps {
		d.noteGap(gap)
	}
	if err == nil && !slices.ContainsFunc(gaps, func(gap forge.Gap) bool { return gap.Open || gap.Unseen }) {
		d.note(Fine, "", "a merge into %s waits for the check", text.List(targets, "or"))
	}
	return nil
}

func (d *doctor) noteGap(gap forge.Gap) {
	status := Warning
	if gap.Open {
		status = Failure
	}
	if len(gap.Targets) > 0 {
		gap.Message = strings.Join(gap.Targets, ", ") + ": " + gap.Message
	}
	d.note(status, gap.Fix, "%s", gap.Message)
}

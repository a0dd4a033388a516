package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

const whatCI = "CI check"

// addForge plans the job that runs the check on a forge. The policy is nil if it is new.
func (p *plan) addForge(name string, given forge.Pin, existing *policy.Policy) error {
	f := forge.Named(name)
	switch {
	case name == "" && given != forge.Pin{}:
		return errors.New("--source, --commit, --archive and --sha256 say where CI gets byleave; add --ci FORGE")
	case name == "":
		return nil
	case f == nil:
		return fmt.Errorf("--ci %q: choose %s; on any other CI, run byleave check", name, text.List(forge.Names(), "or"))
	}
	targets, err := targetsOf(p.c, existing)
	if err != nil {
		return err
	}
	job, err := p.addJob(f, targets, given)
	if err != nil {
		return err
	}
	p.adviseOnPin(job.Pin, existing)
	if err := p.addPipeline(job); err != nil {
		return err
	}
	p.Steps = append(p.Steps, f.Steps(targets)...)
	p.stepf("To see what is still open, run byleave doctor with a token for the forge.")
	return nil
}

// targetsOf returns the branches and patterns that a policy governs, its own branch first. It may be nil.
func targetsOf(c *checkout.Checkout, p *policy.Policy) ([]string, error) {
	target, err := c.Target()
	if err != nil || p == nil {
		return []string{target.Name}, err
	}
	first := target.Name
	if p.Governs(first) {
		if first, err = c.Repo.DefaultBranch(c.Repo.Settings().Remote); err != nil {
			return nil, err
		}
	}
	if first == "" || slices.Contains(p.Targets, first) {
		return p.Targets, nil
	}
	return append([]string{first}, p.Targets...), nil
}

// addJob plans a job's file. One that is there keeps its pin unless another is
// given, as a teammate's byleave may be older.
func (p *plan) addJob(f forge.Forge, targets []string, given forge.Pin) (forge.Job, error) {
	root := os.DirFS(p.root)
	path := f.JobPath(root)
	data, err := p.read(path)
	if err != nil {
		return forge.Job{}, err
	}
	old, isOurs := forge.ParseJob(path, data)
	switch {
	case data != nil && !isOurs:
		return old, fmt.Errorf("%s is there already, and byleave did not write it; nothing was changed, so rename it and try again", path)
	case old.Version > 1 && old.Forge != f:
		return old, fmt.Errorf("%s is the job for %s; nothing was changed, so delete it if you have moved to %s", path, old.Forge.Name(), f.Name())
	}
	pin := old.Pin
	if data == nil || given != (forge.Pin{}) {
		if pin, err = p.pin(given); err != nil {
			return old, err
		}
	}
	job, err := forge.NewJob(f, root, targets, pin)
	if err != nil {
		return job, err
	}
	switch {
	case data == nil:
	case old.Version > forge.JobVersion || old.Edited(targets[0]):
		if job.Text, err = p.keepJob(old, job); err != nil {
			return job, err
		}
	case text.Clean(data) == job.Text:
		job.Text = old.Text // with its line endings
	}
	p.files = append(p.files, file{Path: path, Old: data, New: []byte(job.Text), What: whatCI, Hook: true})
	p.workflows = f.Workflows()
	return job, nil
}

// keepJob returns a job that must not be replaced, with the pin of the one that would have replaced it.
func (p *plan) keepJob(old, fresh forge.Job) (string, error) {
	renew := fmt.Sprintf("delete it, run byleave init --ci %s %s, and make your edits again", fresh.Forge.Name(), pinFlags(fresh.Pin))
	switch {
	case old.Version > forge.JobVersion:
		p.warnf("%s was written by a newer byleave, so it was kept. Upgrade yours.", old.Path)
	case old.SameOrigin(fresh):
		p.warnf("%s has been edited. Your edits were kept, and the rest is up to date.", old.Path)
	default:
		p.warnf("%s has been edited, so it was not upgraded. To upgrade it, %s.", old.Path, renew)
	}
	if fresh.Pin == old.Pin {
		return old.Text, nil
	}
	moved, ok := old.WithPin(fresh.Pin)
	if !ok {
		return "", fmt.Errorf("%s has been edited, and gets byleave in another way; nothing was changed, so %s", old.Path, renew)
	}
	return moved, nil
}

// addPipeline gives GitLab a pipeline if it has none, and else says what the team's own files need.
func (p *plan) addPipeline(job forge.Job) error {
	if job.IsIncluded() {
		old, err := p.read(forge.PipelinePath)
		if err != nil {
			return err
		}
		switch ours := forge.Pipelines(); {
		case text.Clean(old) == ours[0]:
			return nil
		case old == nil || slices.Contains(ours, text.Clean(old)):
			p.files = append(p.files, file{Path: forge.PipelinePath, Old: old, New: []byte(ours[0]), What: whatCI})
			return nil
		}
	}
	for _, fault := range job.Forge.Faults(os.DirFS(p.root), job.Path) {
		p.stepf("As it is, %s; %s", fault.Message, fault.Fix)
	}
	return nil
}

// jobsOnDisk returns the jobs that init has written in a work tree.
func jobsOnDisk(root string) (jobs []forge.Job) {
	for _, path := range forge.JobPaths() {
		data, _ := fs.ReadFile(os.DirFS(root), path) // one that cannot be read is not ours
		if job, ok := forge.ParseJob(path, data); ok {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// removeForges plans taking out the jobs that init wrote.
func (p *plan) removeForges() error {
	for _, job := range jobsOnDisk(p.root) {
		old, err := p.read(job.Path)
		if err != nil {
			return err
		}
		p.files = append(p.files, file{Path: job.Path, Old: old, What: whatCI})
		if !job.IsIncluded() {
			p.stepf("Stop requiring the status check %q, or pull requests will wait for it.", job.Forge.CheckName())
			continue
		}
		pipeline, err := p.read(forge.PipelinePath)
		switch {
		case err != nil:
			return err
		case slices.Contains(forge.Pipelines(), text.Clean(pipeline)):
			p.files = append(p.files, file{Path: forge.PipelinePath, Old: pipeline, What: whatCI})
		case bytes.Contains(pipeline, []byte(job.Path)):
			p.stepf("Take the include of %s out of your %s.", job.Path, forge.PipelinePath)
		}
	}
	return nil
}

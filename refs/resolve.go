package refs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// Resolve returns the commit that a user's revision names. One that could mean
// two commits is an error, since anyone who can push can name a tag like a branch
// or an id. HEAD and a ref's full name always mean just that.
func (r *Repo) Resolve(rev string) (ID, error) {
	if err := r.checkUnambiguous(baseName(rev)); err != nil {
		return "", err
	}
	id, err := r.peel(rev)
	if err == nil && id == "" {
		err = fmt.Errorf("%q %w; check the spelling, or fetch it first", rev, gitcmd.ErrNoCommit)
	}
	return id, err
}

// peel returns the commit that git takes rev for, or "".
func (r *Repo) peel(rev string) (ID, error) {
	id, err := r.git.Line("rev-parse", "--verify", "-q", "--end-of-options", rev+"^{commit}")
	if gitcmd.AnsweredNo(err) || err == nil && !gitcmd.IsID(id) { // git also verifies ^REV
		return "", nil
	}
	return ID(id), err
}

// baseName returns rev without suffixes such as ~1, ^2 and @{1}.
func baseName(rev string) string {
	name, _, _ := strings.Cut(rev, "@{")
	if i := strings.IndexAny(name, "~^:"); i >= 0 {
		return name[:i]
	}
	return name
}

// A meaning is a ref or an object that a name could stand for.
type meaning struct {
	label  string // how to ask for it and no other
	object string
}

func (r *Repo) checkUnambiguous(name string) error {
	if name == "" || name == "HEAD" || name == "@" || strings.ContainsAny(name, "*?[\\") {
		return nil // the last can name no ref
	}
	meanings, err := r.refsNamed(name)
	if err != nil {
		return err
	}
	if strings.HasPrefix(name, "refs/") {
		return checkFullName(name, meanings)
	}
	objects, err := r.objectsNamed(name)
	if err != nil {
		return err
	}
	meanings = append(meanings, objects...)
	if len(meanings) < 2 {
		return nil
	}
	var labels []string
	commits := map[ID]bool{}
	for _, m := range meanings {
		commit, err := r.peel(m.object)
		if err != nil {
			return err
		}
		if commit != "" {
			commits[commit] = true
			labels = append(labels, m.label)
		}
	}
	if len(commits) < 2 {
		return nil
	}
	return fmt.Errorf("%q %w: it could mean %s; give a ref's full name or a longer id, or delete the tag", name, gitcmd.ErrAmbiguous, strings.Join(labels, " or "))
}

// checkFullName keeps a tag such as refs/tags/refs/heads/x from standing in for
// a ref that is not there.
func checkFullName(name string, meanings []meaning) error {
	if len(meanings) == 0 || slices.ContainsFunc(meanings, func(m meaning) bool { return m.label == name }) {
		return nil
	}
	return fmt.Errorf("%q %w: there is no such ref, and git would take %s for it; fetch the ref first", name, gitcmd.ErrAmbiguous, meanings[0].label)
}

// refsNamed returns the refs that name could mean. Those are the ones that git
// tries and, beside a tag, any remote's branch of that name.
func (r *Repo) refsNamed(name string) ([]meaning, error) {
	tag := "refs/tags/" + name
	tried := []string{name, "refs/" + name, tag, "refs/heads/" + name, "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD"}
	var branches []string
	for _, remote := range r.git.Settings.Remotes {
		branches = append(branches, "refs/remotes/"+remote+"/"+name)
	}
	out, err := r.git.Output(slices.Concat([]string{"for-each-ref", "--format=%(objectname) %(refname)", "--"}, tried, branches)...)
	tagged := strings.Contains(out, " "+tag+"\n")
	var found []meaning
	for line := range strings.Lines(out) {
		id, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if slices.Contains(tried, ref) || tagged && slices.Contains(branches, ref) {
			found = append(found, meaning{label: ref, object: id})
		}
	}
	if strings.HasSuffix(name, "_HEAD") && exists(filepath.Join(r.git.GitDir, name)) { // such as FETCH_HEAD, which git tries first
		found = append(found, meaning{label: name, object: name})
	}
	return found, err
}

// objectsNamed returns the objects whose ids start with name, or with the end of
// a name such as v1-2-g4be1c0d, as git describe prints them.
func (r *Repo) objectsNamed(name string) ([]meaning, error) {
	const minDigits = 4
	digits := strings.ToLower(name)
	if i := strings.LastIndex(digits, "-g"); i > 0 {
		digits = digits[i+len("-g"):]
	}
	if len(digits) < minDigits || !gitcmd.IsHex(digits) {
		return nil, nil
	}
	out, err := r.git.Output("rev-parse", "--disambiguate="+digits)
	var found []meaning
	for id := range strings.FieldsSeq(out) {
		found = append(found, meaning{label: "the object " + id, object: id})
	}
	return found, err
}

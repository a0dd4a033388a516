package git

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

// IsBlob reports whether id, in either format, is that of a file with this content.
func IsBlob(id refs.ID, content []byte) bool {
	return gitcmd.FormatOf(string(id)).ObjectID("blob", content) == string(id)
}

// BlobID returns the id of a blob with exactly this content, in r's format.
func (r *Repo) BlobID(content []byte) refs.ID {
	return refs.ID(r.git.Settings.Format.ObjectID("blob", content))
}

// Filtered returns those of paths whose content git changes by more than its
// line ends as it stores them: by a clean filter, ident or working-tree-encoding.
// It starts no process if no attribute could do that.
func (r *Repo) Filtered(paths []string) ([]string, error) {
	files := r.attributeFiles()
	var request []byte
	for _, path := range paths {
		if files.maySet(path, filterAttributes) {
			request = append(request, path+"\x00"...)
		}
	}
	if request == nil {
		return nil, nil
	}
	out, err := r.git.Input(request, append([]string{"check-attr", "-z", "--stdin"}, filterAttributes...)...)
	var filtered []string
	for answer := range slices.Chunk(gitcmd.Fields(out), 3) { // path, attribute, value
		if value := answer[len(answer)-1]; value != "unspecified" && value != "unset" {
			filtered = append(filtered, answer[0])
		}
	}
	return slices.Compact(filtered), err
}

// StoredID returns the id that git add would give the work tree's file at path if
// it had this content. It starts no process if git could not convert the content.
func (r *Repo) StoredID(path string, content []byte) (refs.ID, error) {
	converts, err := r.converts(path, content)
	if !converts {
		return r.BlobID(content), err
	}
	return hashFile(r.git, path, content)
}

// Stored is [Repo.StoredID] for a caller that needs the stored content itself.
func (r *Repo) Stored(path string, content []byte) ([]byte, error) {
	converts, err := r.converts(path, content)
	if !converts {
		return content, err
	}
	objects, err := os.MkdirTemp("", "byleave-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(objects) //nolint:errcheck // a leftover temporary folder harms nothing
	// The repository's own objects stay readable, for attributes that only the index has.
	aside := r.git.WithEnv("GIT_OBJECT_DIRECTORY="+objects, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+filepath.Join(r.git.Common, "objects"))
	id, err := hashFile(aside, path, content, "-w")
	if err != nil {
		return nil, err
	}
	stored, err := aside.Output("cat-file", "blob", string(id))
	return []byte(stored), err
}

func hashFile(git *gitcmd.Runner, path string, content []byte, options ...string) (refs.ID, error) {
	args := append([]string{"-c", "core.safecrlf=false", "hash-object", "--stdin", "--path=" + path}, options...)
	id, err := git.Input(content, args...)
	return refs.ID(strings.TrimSpace(id)), err
}

// converts reports whether git may store content at path as anything but itself.
func (r *Repo) converts(path string, content []byte) (bool, error) {
	if filtered, err := r.Filtered([]string{path}); err != nil || len(filtered) > 0 {
		return err == nil, err
	}
	if !bytes.Contains(content, []byte("\r\n")) || !r.git.Settings.AutoCRLF && !r.attributeFiles().maySet(path, lineEndAttributes) {
		return false, nil
	}
	kept, err := r.keepsCRLF(path)
	return !kept && err == nil, err
}

// keepsCRLF reports whether git add leaves a file's line ends alone because it
// only guesses that the file is text, and has CRLF in the index already. Git's
// hash-object does not look at the index.
func (r *Repo) keepsCRLF(path string) (bool, error) {
	out, err := r.git.Output("ls-files", "-z", "--eol", "--", ":(literal)"+path)
	info, _, _ := strings.Cut(out, "\t")
	words := strings.Fields(info) // i/INDEX w/DISK attr/ATTRIBUTES
	if len(words) < 3 {
		return false, err
	}
	return (words[0] == "i/crlf" || words[0] == "i/mixed") && (words[2] == "attr/" || words[2] == "attr/text=auto"), err
}

// HashFile is [Repo.StoredID] for the file as it is on disk, however large.
func (r *Repo) HashFile(path string) (refs.ID, error) {
	id, err := r.git.Line("-c", "core.safecrlf=false", "hash-object", "--", path)
	return refs.ID(id), err
}

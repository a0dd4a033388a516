package graph

import (
	"os"
	"path/filepath"

	"github.com/byleave/byleave/internal/graph/lang"
)

// SourcesOf returns those of a work tree's files that the index takes for one language.
func SourcesOf(root string, paths []string, language string) lang.Sources {
	s := sources{root: root}
	for _, file := range paths {
		switch l, manifest := classify(file); {
		case l == nil || l.name != language:
		case manifest:
			s.manifests = append(s.manifests, file)
		default:
			s.files = append(s.files, file)
		}
	}
	return s
}

type sources struct {
	root             string
	files, manifests []string
}

func (s sources) Files() []string     { return s.files }
func (s sources) Manifests() []string { return s.manifests }

func (s sources) Read(file string) ([]byte, error) {
	name := filepath.Join(s.root, filepath.FromSlash(file))
	status, err := lstat(name)
	if err != nil {
		return nil, err
	}
	if status.size > MaxFileSize {
		return nil, errTooLarge
	}
	src, err := os.ReadFile(name)
	return trimBOM(src), err
}

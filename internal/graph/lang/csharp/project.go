//go:build cgo

package csharp

import (
	"bytes"
	"encoding/xml"
	"path"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
)

// arrange puts each file in the assembly of the nearest .csproj above it, which
// is as far as global usings and partial types reach.
func arrange(p lang.Project, files []*nominal.File) {
	assemblies := map[string]*nominal.Assembly{}
	for _, manifest := range p.Manifests() {
		if dir := path.Dir(manifest); assemblies[dir] == nil {
			src, _ := p.Read(manifest) // without it, the project only lacks its usings
			assemblies[dir] = &nominal.Assembly{Usings: usings(src)}
		}
	}
	for _, f := range files {
		dir := path.Dir(f.Path)
		for assemblies[dir] == nil && dir != "." {
			dir = path.Dir(dir)
		}
		if assemblies[dir] != nil {
			f.Assembly = assemblies[dir]
		}
	}
}

// usings returns the namespaces that a project file imports into all its sources.
func usings(csproj []byte) (names []string) {
	var project struct {
		Usings []struct {
			Include string `xml:",attr"`
			Alias   string `xml:",attr"`
		} `xml:"ItemGroup>Using"`
	}
	if !bytes.Contains(csproj, []byte("<Using")) || xml.Unmarshal(csproj, &project) != nil {
		return nil
	}
	for _, u := range project.Usings {
		if u.Include != "" && u.Alias == "" {
			names = append(names, u.Include)
		}
	}
	return names
}

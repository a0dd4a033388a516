package judge

import (
	"path"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/scope"
)

// A Terraform block belongs to its folder. Any file there can override it, or
// hold a moved, removed or import block for it, which goes by the same name.

// besideProtected reports whether the file at p shares a Terraform folder with a
// protected symbol's.
func besideProtected(it scope.Item, p string) bool {
	if !lang.FolderWide(it.Path) || !lang.FolderWide(scope.OnWindows(p)) {
		return false
	}
	it.Path = path.Join(path.Dir(it.Path), "*")
	return it.Protects(p)
}

// isOverride reports whether Terraform merges the file at p into its neighbours.
func isOverride(p string) bool {
	name := "_" + strings.ToLower(path.Base(scope.OnWindows(p)))
	return strings.HasSuffix(name, "_override.tf") || strings.HasSuffix(name, "_override.tf.json")
}

// actsOnBlock reports whether a touch is to something that acts on a block from
// outside. That can be any kind of change: an override can set count to 0.
func actsOnBlock(p string, touch change.Touch) bool {
	return lang.FolderWide(p) && (isOverride(p) || touch.Within[len(touch.Within)-1].Kind == lang.Block)
}

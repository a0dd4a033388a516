package git

import (
	"errors"

	"github.com/byleave/byleave/internal/gitcmd"
)

// What a remote that refused a push objected to.
const (
	RefusedOther    = gitcmd.RefusedOther
	RefusedUnsigned = gitcmd.RefusedUnsigned
	RefusedName     = gitcmd.RefusedName
)

// RefusalKind says why a push failed with refs.ErrRefused.
func RefusalKind(err error) gitcmd.RefusalKind {
	if refusal, ok := errors.AsType[*gitcmd.Refusal](err); ok {
		return refusal.Kind()
	}
	return RefusedOther
}

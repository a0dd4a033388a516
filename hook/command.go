package hook

import (
	"github.com/byleave/byleave/hook/internal/shell"
	"github.com/byleave/byleave/internal/session"
)

func kindOf(e shell.Effects) session.CommandKind {
	switch {
	case !e.Moves:
		return session.Writing
	case e.Opaque || len(e.Writes)+len(e.Patches) > 0:
		return session.Mixed
	}
	return session.Moving
}

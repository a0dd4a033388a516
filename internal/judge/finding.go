package judge

import (
	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// A Finding is one thing that a guard has to say about a change.
// [Finding.Message] puts it in words.
type Finding struct {
	Level  policy.Level
	Guard  Guard
	Path   string
	Line   int
	Symbol string // written path::Name
	Rule   string // its id
	Detail Detail

	// Needs is the scope whose grant would settle a block, and Approvers is who
	// can give it. With Pin, only a pinned grant will do.
	Needs     []scope.Item
	Approvers []string
	Pin       bool
	Shortfall Shortfall

	// Key is the same for findings that are worth saying only once.
	Key string
	// SaidBy, if set, is the key of a louder finding that says as much.
	SaidBy string
}

// Blocks reports whether the finding refuses every time.
func (f Finding) Blocks() bool { return f.Level == policy.Block }

// A Shortfall is why the grants at hand are not enough.
type Shortfall struct {
	NoKeys       bool // the target has no approver, so nobody could grant
	Have, Wanted int  // how many people have signed, and how many must

	// These are grants that the author may have counted on.
	Rejected *grants.Rejection // one that does not count
	Outsider *grants.Grant     // one by somebody who has no say here
	Narrow   *grants.Grant     // one for symbols that the change does not stay within
}

// A Detail is what a guard found: one of the types below.
type Detail interface {
	sentence(f Finding) string
}

// The details of the protection and gate guards.
type (
	// ProtectedPath is a change to a file that an entry protects whole.
	ProtectedPath struct {
		Reason  string
		Changes []policy.Change // the kinds that the entry stops; empty: all
	}
	// ProtectedSymbol is a change to a symbol that an entry protects.
	ProtectedSymbol struct {
		How     change.How
		Reason  string
		Changes []policy.Change
	}
	// HighImpact is a change to a symbol that the gate watches. Only a file's
	// first few have their blast radius.
	HighImpact struct {
		How    change.How
		Slight change.Slight
		Radius *graph.Summary
	}
	// MissingPin is granted work under an entry that takes pins to merge.
	MissingPin struct{}
)

// The details of the guards that apply the catalogue.
type (
	// Breach is a line that a rule forbids, or several.
	Breach struct {
		Rule *policy.Rule
		Text string
	}
	// TooLarge is a file that a rule cannot search.
	TooLarge struct{ Rule *policy.Rule }
	// NewFile is a file that appears under a checkpoint rule.
	NewFile struct {
		Rule   *policy.Rule
		Others []*policy.Rule // that govern it too
	}
)

// The details of the guards that look at tasks and callers.
type (
	// Claimed is a change to code that another task has declared.
	Claimed struct{ Claim board.Claim }
	// ChangedNearby is a change to a symbol that a neighbour has changed too.
	ChangedNearby struct {
		Neighbour string // in words
		Name      string
		How       change.How // the neighbour's change
	}
	// Collided is the references to one symbol that stop working once the change meets a
	// neighbour's. With Theirs, the references are the neighbour's, and else the change to the symbol is.
	Collided struct {
		Neighbour string // in words
		Breaks    []breaks.Break
		Theirs    bool
	}
	// Undeclared is a change outside the task's declaration.
	Undeclared struct{ Item scope.Item }
	// MissingTrailer is a commit that relies on a grant which the check would not find.
	MissingTrailer struct{ Grant *grants.Grant }
	// Broken is the references to one changed symbol that no longer work, or with
	// Unsure, that may not.
	Broken struct {
		Breaks []breaks.Break
		Unsure bool
	}
)

// The details of the policy guard.
type (
	// PolicyRemoved is a change that leaves no policy.
	PolicyRemoved struct{}
	// PolicyInvalid is a change that leaves a policy with a problem.
	PolicyInvalid struct{ Problem policy.Problem }
	// PolicyFutile is a change that adds a part which can never take effect.
	PolicyFutile struct{ Warning policy.Problem }
	// LastKeyRemoved is a change that leaves no approver.
	LastKeyRemoved struct{}
	// MissingSymbol is a protected symbol that does not exist.
	MissingSymbol struct{}
)

// The details of the landing guard, which wrap a block that only one way of
// landing would meet.
type (
	// RebaseDiffers is a block on what a rebase would land, and a merge would not.
	RebaseDiffers struct{ Block Finding }
	// QueuedAhead is a block on an earlier entry of a merge queue.
	QueuedAhead struct {
		Block  Finding
		Commit string
	}
)

package judge

import (
	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/policy"
)

// TaskTrailer is the key of the commit trailer that names a task.
const TaskTrailer = "Byleave-Task"

// NeedsTrailer returns the nudge for a commit that relies on the grants in uses,
// if the check would not know to look for one of them. found says whether it would.
func NeedsTrailer(uses []Use, found func(*grants.Grant) bool) (Finding, bool) {
	for _, use := range uses {
		if !isPin(use.Grant) && !found(use.Grant) {
			task := use.Grant.Statement().Task
			return Finding{Level: policy.Nudge, Guard: Trailer, Path: use.Path, Detail: MissingTrailer{Grant: use.Grant}, Key: "trailer " + task}, true
		}
	}
	return Finding{}, false
}

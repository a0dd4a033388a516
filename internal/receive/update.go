package receive

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

const branchPrefix = "refs/heads/"

// An Update is what a push asks of one ref. Old is only the pusher's word, though
// git moves no ref that is elsewhere by then.
type Update struct {
	Ref string
	Old refs.ID // empty for a new ref
	New refs.ID // empty for a deletion
}

func (u Update) deletes() bool { return u.New == "" }

// ReadUpdates reads what git gives its pre-receive and post-receive hooks.
func ReadUpdates(r io.Reader) (updates []Update, err error) {
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		if lines.Text() == "" {
			continue
		}
		// Not at any space: a ref's name may hold Unicode's.
		words := strings.Split(lines.Text(), " ")
		if len(words) != 3 || !gitcmd.IsID(words[0]) || !gitcmd.IsID(words[1]) || !strings.HasPrefix(words[2], "refs/") || strings.Contains(words[2], "..") {
			return nil, fmt.Errorf("%q is not an update; git gives its hooks one a line, as OLD NEW REF", text.Cut(lines.Text(), 200))
		}
		updates = append(updates, Update{Ref: words[2], Old: orNone(words[0]), New: orNone(words[1])})
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("cannot read the push's updates: %w", err)
	}
	return updates, nil
}

func orNone(id string) refs.ID {
	if id == gitcmd.FormatOf(id).ZeroID() {
		return ""
	}
	return refs.ID(id)
}

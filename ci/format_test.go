package ci_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "\x1b[2J\u202e<img src=x>|[a](http://e)`@all ##[error]x\n::stop-commands::y%0A"
	name := strings.ReplaceAll(hostile, "/", "")
	w := simple(t)
	w.dev.Offer("fix", "Edit", "infra/granted/"+name, "a\n", "infra/,"+name, "b\n", "src/a.ts", "\n"+strings.ReplaceAll(hostile, "\n", "\r")+cast)
	task := w.dev.Declare(hostile, "infra/granted/")
	w.Approver("ana").Grant(team.Grant{Task: task})
	r := w.fails(w.dev, head, "from ana")

	for format, out := range map[string]string{"text": r.Text(false), "markdown": r.Markdown(), "annotations": r.Annotations()} {
		w.holds(out, "!\x1b", "!\u202e", "!\r")
		for line := range strings.Lines(out) {
			command := strings.HasPrefix(strings.TrimSpace(line), "::")
			if command && (format != "annotations" || !strings.HasPrefix(line, "::error file=")) || !command && format == "annotations" && strings.Contains(line, "##[") {
				t.Errorf("in %s, a runner would obey %q", format, line)
			}
		}
	}
	w.holds(r.Annotations(), "::error file=src/a.ts,line=2,title=byleave::", "::error file=infra/%2C", "%250A")
	w.holds(r.Markdown(), "| Protected file | Grant | Signer | Reason |", "| ana |", "!<img", "![a](", "!x>|", "!`@all")

	var fields struct {
		OK       *bool
		Findings []struct{ Level, Path, Message string }
		Grants   []struct{ ID, Approver, Reason string }
	}
	data, err := json.Marshal(r)
	w.must(err)
	w.must(json.Unmarshal(data, &fields))
	if fields.OK == nil || fields.Findings[0].Path != "infra/,"+name || fields.Findings[0].Level != "block" || fields.Grants[0].Reason != hostile {
		t.Errorf("JSON does not hold the text as it was written: %s", data)
	}
}

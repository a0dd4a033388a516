package agent

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"
)

func read(t *testing.T, payload string) Event {
	t.Helper()
	e, err := Read(strings.NewReader(payload), Hint{})
	if err != nil {
		t.Fatalf("%s: %v", payload, err)
	}
	return e
}

// documented calls f with each payload that was built from an agent's
// documentation or source, and with what it should read as.
func documented(t *testing.T, f func(e Event, want string)) {
	t.Helper()
	data, err := os.ReadFile("testdata/documented.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range strings.Split(withEnding(string(data), "\n"), "\n\n")[1:] {
		payload, want, _ := strings.Cut(strings.TrimSpace(entry), "\n")
		name, _, _ := strings.Cut(want, " ")
		hint := Hint{}
		if name == "windsurf" { // Devin's payloads do not say whose they are
			hint.Agent = name
		}
		e, err := Read(strings.NewReader(payload), hint)
		if err != nil {
			t.Errorf("%s: %v", payload, err)
		}
		f(e, want)
	}
}

func TestDocumentedPayloads(t *testing.T) {
	documented(t, func(e Event, want string) {
		if got := describe(e); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	})
}

func TestReplies(t *testing.T) {
	var got strings.Builder
	seen := map[string]bool{}
	answer := func(e Event) {
		title := fmt.Sprintf("%s %s: nudge=%t advise=%t", strings.TrimSpace(e.Agent+" "+string(e.variant)), e.Moment, e.CanNudge(), e.CanAdvise())
		var silent strings.Builder
		pass := map[string]string{"cursor": "{}\n"}[e.Agent]
		if exit := e.Reply(Answer{}, &silent, &silent); exit != 0 || silent.String() != pass {
			t.Errorf("%s: an empty answer gives %q, exit %d", title, &silent, exit)
		}
		if seen[title] || e.Moment == Other {
			return
		}
		seen[title] = true
		fmt.Fprintln(&got, title)
		for _, a := range []Answer{{Deny: "D"}, {Advice: "A"}, {Notice: "N"}, {"D", "A", "N"}} {
			var stdout, stderr strings.Builder
			exit := e.Reply(a, &stdout, &stderr)
			line := fmt.Sprintf("  %-3s %s", a.Deny+a.Advice+a.Notice, strings.TrimSpace(stdout.String()))
			if exit != 0 || stderr.Len() > 0 {
				line += fmt.Sprintf(" stderr=%q exit=%d", &stderr, exit)
			}
			fmt.Fprintln(&got, strings.TrimRight(line, " "))
			if a == (Answer{Advice: "A"}) && e.CanAdvise() != (stdout.String()+stderr.String() != pass) {
				t.Errorf("%s: advice gives %s", title, line)
			}
		}
	}
	payloads(t, func(_ string, data []byte, hint Hint) {
		e, _ := Read(strings.NewReader(string(data)), hint)
		answer(e)
	})
	documented(t, func(e Event, _ string) { answer(e) })
	golden(t, "replies.golden", got.String())
}

func TestLongTextIsClipped(t *testing.T) {
	for _, unit := range []string{"€", "a whole line\n"} {
		got := Answer{Advice: strings.Repeat(unit, 20000)}.fit(usualChannels(After)).Advice
		if len(got) > maxText || !utf8.ValidString(got) || !strings.HasSuffix(got, strings.TrimSpace(unit)+"\n[cut short]") {
			t.Errorf("got %d bytes ending in %q", len(got), got[len(got)-30:])
		}
	}
}

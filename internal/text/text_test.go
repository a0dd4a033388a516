package text_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/byleave/byleave/internal/text"
)

func TestLineSpellsOutWhatCouldDeceive(t *testing.T) {
	for in, want := range map[string]string{
		"plain, naïve 日本語": "plain, naïve 日本語",
		"a\x1b[2Jb":        `a\x1b[2Jb`,
		"two\nlines\r":     `two\nlines\r`,
		"fdp.\u202eexe":    `fdp.\u202eexe`,
		"if (a,\u3164)":    `if (a,\u3164)`,
		"ad\u200dmin":      `ad\u200dmin`,
		"ok\ufe0f":         `ok\ufe0f`,
		"⚠\ufe0f\ufe0f":    "⚠\ufe0f" + `\ufe0f`,
		"می\u200cخواهم":    "می\u200cخواهم",
		"\u009b31m":        `\u009b31m`,
		"bad \xff byte":    `bad \xff byte`,
		"👩\u200d💻":         "👩\u200d💻",
	} {
		if got := text.Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestNothingIsInvisibleInCode(t *testing.T) {
	const hidden = "\u00a0\u00ad\u034f\u061c\u115f\u1160\u1680\u17b4\u180b\u180e\u2003\u200b\u200c\u200d\u202f\u2060\u2065\u2800" +
		"\u3000\u3164\ue000\ufe00\ufe0f\ufeff\uffa0\ufff0\ufffc\uffff\U0001d159\U0001d173\U000e0041\U000e0100\U000e0fff"
	for _, r := range hidden {
		if got, want := text.Code("\t❤"+string(r)+"é"), "\t❤"+strings.Trim(strconv.QuoteRuneToASCII(r), "'")+"é"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if visible := "e\u0301 日本語 😀 \ufffd"; text.Code(visible) != visible {
		t.Errorf("got %q", text.Code(visible))
	}
}

func TestLinesKeepsLayout(t *testing.T) {
	if got, want := text.Lines("a\tb\r\nc\x07", "> "), "a\tb\n> c\\a"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkdownMakesNoMarkup(t *testing.T) {
	got := text.Markdown("a|b <img> [x](https://example.com) `c` @ana\n# d")
	if want := "a\\|b &lt;img&gt; \\[x\\](https\\://example.com) \\`c\\` \\@ana\\\\n\\# d"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShellWordsSurviveAShell(t *testing.T) {
	for _, word := range []string{"infra/db.tf", "", "a b", "it's", "$(false)", "`false`", "*", "~", "a;b", `\`, "#x", "a=b", "{a,b}"} {
		out, err := exec.Command("sh", "-c", "printf '[%s]' "+text.Shell(word)).Output()
		if err != nil || string(out) != "["+word+"]" {
			t.Errorf("%q came back as %q, %v", word, out, err)
		}
	}
}

func TestCutKeepsCharactersWhole(t *testing.T) {
	if got := text.Cut("日本語", 4); got != "日…" {
		t.Errorf("got %q", got)
	}
}

func TestParseDuration(t *testing.T) {
	for in, want := range map[string]time.Duration{"90s": 90 * time.Second, "2H": 2 * time.Hour, "7d": 7 * text.Day, "1d12h": 36 * time.Hour} {
		if got, err := text.ParseDuration(in); got != want || err != nil {
			t.Errorf("%q = %v, %v", in, got, err)
		}
	}
	for _, in := range []string{"", "7", "d", "-1h", "1d-2h", "1w", "99999999d", "30000d2000000h"} {
		if got, err := text.ParseDuration(in); err == nil {
			t.Errorf("%q was read as %v", in, got)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("a\x1b]0;title\a\xff\u2028")
	f.Fuzz(func(t *testing.T, s string) {
		if got := text.Line(s); strings.ContainsFunc(got, unicode.IsControl) || text.Line(got) != got {
			t.Errorf("Line(%q) = %q", s, got)
		}
	})
}

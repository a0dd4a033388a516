package agent

import (
	"bytes"
	"embed"
	"fmt"
	"strings"
)

// What the parts are called in File.What.
const (
	whatHook   = "hook"
	whatRules  = "rules"
	whatSkill  = "skill"
	whatServer = "MCP server"
	whatTools  = "MCP permissions"
)

const (
	sharedRules  = "AGENTS.md"
	sharedSkills = ".agents/skills"
)

//go:embed assets
var assets embed.FS

func asset(name string) string {
	data, err := assets.ReadFile("assets/" + name)
	if err != nil {
		panic(err) // the names are constants
	}
	return withEnding(string(data), "\n")
}

func skillNames() []string {
	return []string{"byleave-understand", "byleave-safe-edit", "byleave-review-pr"}
}

// skills returns the three skills as parts in dir, followed by more parts.
func skills(dir string, more ...part) (parts []part) {
	for _, name := range skillNames() {
		parts = append(parts, part{path: dir + "/" + name + "/SKILL.md", what: whatSkill, content: ownFile{text: asset(name + ".md")}})
	}
	return append(parts, more...)
}

// rules is the short block for an agent's rule file.
func rules(path string) part {
	return part{path: path, what: whatRules, content: markdownBlock(asset("rules.md"))}
}

// usersRules returns a rule file without our block.
func (p *plan) usersRules(name string) []byte {
	file := p.peek(name)
	if rest, err := markdownBlock("").remove(file); err == nil {
		return rest
	}
	return file
}

// Signature is in every file that is wholly ours. A user who takes it out keeps
// the file.
const Signature = "Written by byleave init"

// An ownFile is a file that holds nothing but our text.
type ownFile struct {
	text    string
	instead string // what to do if someone else has the name
}

func (o ownFile) add(file []byte) ([]byte, error) {
	switch {
	case file != nil && !bytes.Contains(file, []byte(Signature)):
		return nil, leftAlone(strings.TrimSpace("byleave did not write it. " + o.instead))
	case withEnding(string(file), "\n") == o.text && !strings.HasPrefix(o.text, "#!"):
		return file, nil // git may have checked it out with CRLF, which breaks only a script
	}
	return []byte(o.text), nil
}

func (ownFile) remove(file []byte) ([]byte, error) {
	if bytes.Contains(file, []byte(Signature)) {
		return nil, nil
	}
	return file, nil
}

// A block is our text between two marker lines in the user's file. It goes at
// the end, after a blank line, and ends with a newline only if the file did:
// that is how remove knows what to restore.
type block struct{ begin, text, end string }

func markdownBlock(text string) block {
	return block{begin: "<!-- byleave:begin -->", text: text, end: "<!-- byleave:end -->"}
}

// cut returns what is on either side of the block.
func (b block) cut(file []byte) (before, after string, found bool, err error) {
	before, rest, found := strings.Cut(string(file), b.begin)
	_, after, closed := strings.Cut(rest, b.end)
	if found && !closed {
		err = fmt.Errorf("line %d: %s has no %s after it", 1+strings.Count(before, "\n"), b.begin, b.end)
	}
	return before, after, found, err
}

func (b block) add(file []byte) ([]byte, error) {
	if bytes.IndexByte(file, 0) >= 0 {
		return nil, leftAlone("it is not UTF-8 text. Save it as UTF-8 and run byleave init again.")
	}
	before, after, found, err := b.cut(file)
	eol := lineEnding(string(file))
	switch {
	case found:
	case file == nil:
		after = eol
	case before == "" || strings.HasSuffix(before, "\n"):
		before += eol
		after = eol
	default:
		before += eol + eol
	}
	return []byte(before + withEnding(b.begin+"\n"+b.text+b.end, eol) + after), err
}

func (b block) remove(file []byte) ([]byte, error) {
	before, after, found, err := b.cut(file)
	if !found || err != nil {
		return file, err
	}
	eol := lineEnding(string(file))
	switch {
	case before == "" && strings.TrimSpace(after) == "":
		return nil, nil
	case after == "":
		before = strings.TrimSuffix(before, eol+eol)
	case before == eol || strings.HasSuffix(before, "\n"+eol):
		before = strings.TrimSuffix(before, eol)
	}
	return append([]byte{}, before+strings.TrimPrefix(after, eol)...), nil
}

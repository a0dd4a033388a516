package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A mutation returns a file's text with one declaration changed, or "" if it does
// not apply to that one. It works on text, and the checker weeds out what it botches.
type mutation struct {
	kind  string
	apply func(d declaration) string
}

var mutations = []mutation{
	{kind: "a function renamed", apply: renameIf(func(d declaration) bool { return d.Kind == lang.Function })},
	{kind: "an optional parameter", apply: addOptionalParameter},
	{kind: "a required parameter", apply: addRequiredParameter},
	{kind: "a field renamed", apply: renameIf(func(d declaration) bool { return d.Kind == lang.Field })},
	{kind: "an interface gains a method", apply: addInterfaceMethod},
	{kind: "a parameter renamed", apply: renameParameter},
	{kind: "an export withdrawn", apply: withdrawExport},
	{kind: "a method renamed", apply: renameIf(func(d declaration) bool { return d.Kind == lang.Method })},
	{kind: "a field added", apply: addField},
	{kind: "a parameter dropped", apply: dropParameter},
	{kind: "an optional member", apply: addOptionalMember},
	{kind: "a type or value renamed", apply: renameIf(func(d declaration) bool { return !d.isCallable() && d.Kind != lang.Field })},
	{kind: "an interface's method gains a parameter", apply: func(d declaration) string {
		if d.owner != lang.Interface {
			return ""
		}
		return addRequiredParameter(d)
	}},
	{kind: "a declaration removed", apply: remove},
}

// A dialect is how a language writes what the mutations add. What it lacks is empty.
type dialect struct {
	required, optional string // parameters
	method, field      string // required members
	optionalMember     string
	export             string // the keyword, with the space after it
}

var dialects = map[string]dialect{
	"go": {required: "seeded int", optional: "seeded ...int", method: "Seeded() int", field: "Seeded int"},
	"typescript": {
		required: "seeded: number", optional: "seeded?: number", method: "seeded(): number;", field: "seeded: number;",
		optionalMember: "seeded?: number;", export: "export ",
	},
	"python": {
		required: "seeded: int", optional: "seeded: int = 0", method: "def seeded(self) -> int: ...", field: "seeded: int",
		optionalMember: "seeded: int = 0",
	},
	"rust": {
		required: "seeded: u8", method: "fn seeded(&self) -> u8;", field: "pub seeded: u8,",
		optionalMember: "fn seeded(&self) {}", export: "pub ",
	},
}

func (d declaration) dialect() dialect { return dialects[d.language] }

func (d declaration) splice(start, end int, text string) string {
	return d.text[:start] + text + d.text[end:]
}

// renameIf renames throughout the declaration's own file, as one who forgets the other files does.
func renameIf(applies func(declaration) bool) func(declaration) string {
	return func(d declaration) string {
		if !applies(d) || strings.HasPrefix(d.word, "__") || d.word == "constructor" {
			return ""
		}
		return wordPattern(d.word).ReplaceAllLiteralString(d.text, d.word+"2")
	}
}

func withdrawExport(d declaration) string {
	if d.language == "go" {
		return wordPattern(d.word).ReplaceAllLiteralString(d.text, strings.ToLower(d.word[:1])+d.word[1:])
	}
	keyword := d.dialect().export
	line := strings.LastIndexByte(d.text[:d.at], '\n') + 1
	i := strings.Index(d.text[line:d.at], keyword)
	if keyword == "" || i < 0 || strings.Contains(d.text[line:d.at], "default") {
		return ""
	}
	return d.splice(line+i, line+i+len(keyword), "")
}

func remove(d declaration) string {
	if !d.isCallable() {
		return ""
	}
	return d.splice(d.Start, d.End, "")
}

// A parameterList is the text between a function's brackets, split at its commas.
type parameterList struct {
	start, end int
	items      []string
}

// listStart matches from a function's name to its opening bracket.
var listStart = regexp.MustCompile(`^\w+(?:\s*=\s*(?:async\s*)?)?(?:<[^()]*>|\[[^()]*\])?\(`)

func (d declaration) parameters() (list parameterList, ok bool) {
	lead := listStart.FindString(d.text[d.at:d.End])
	if !d.isCallable() || lead == "" {
		return list, false
	}
	list.start = d.at + len(lead)
	item := list.start
	depth := 0
	for i := list.start; i < d.End; i++ {
		switch c := d.text[i]; {
		case depth == 0 && (c == ',' || c == ')'):
			if strings.TrimSpace(d.text[item:i]) != "" {
				list.items = append(list.items, d.text[item:i])
			}
			item = i + 1
			if c == ')' {
				list.end = i
				return list, true
			}
		case strings.IndexByte("([{", c) >= 0, c == '<' && d.text[i+1] != '-':
			depth++
		case strings.IndexByte(")]}", c) >= 0, c == '>' && d.text[i-1] != '=' && d.text[i-1] != '-':
			depth--
		}
	}
	return list, false
}

func (d declaration) withParameters(list parameterList, items []string) string {
	return d.splice(list.start, list.end, strings.Join(items, ","))
}

var (
	optionalParameter = regexp.MustCompile(`^\s*(?:\*|\.\.\.|\w+\?|\w+ \.\.\.)|=[^>]`)
	restParameter     = regexp.MustCompile(`^\s*(?:\*\*|\.\.\.|\w+ \.\.\.)`)
	receiverParameter = regexp.MustCompile(`^[^:]*\b(?:self|cls|this)\b`)
	parameterName     = regexp.MustCompile(`^\s*(?:mut )?([a-z]\w*)`)
)

// addParameter puts a parameter before the first that matches, or else last.
func addParameter(d declaration, parameter string, before *regexp.Regexp) string {
	list, ok := d.parameters()
	if !ok || parameter == "" {
		return ""
	}
	i := slices.IndexFunc(list.items, before.MatchString)
	if i < 0 {
		i = len(list.items)
	}
	return d.withParameters(list, slices.Insert(list.items, i, " "+parameter))
}

func addRequiredParameter(d declaration) string {
	return addParameter(d, d.dialect().required, optionalParameter)
}

func addOptionalParameter(d declaration) string {
	return addParameter(d, d.dialect().optional, restParameter)
}

// lastParameter returns the name of the last parameter, if it has a plain one.
func lastParameter(d declaration) (parameterList, string) {
	list, ok := d.parameters()
	if !ok || list.items == nil {
		return list, ""
	}
	last := list.items[len(list.items)-1]
	name := parameterName.FindStringSubmatch(last)
	if name == nil || receiverParameter.MatchString(last) {
		return list, ""
	}
	return list, name[1]
}

func dropParameter(d declaration) string {
	list, name := lastParameter(d)
	if name == "" {
		return ""
	}
	return d.withParameters(list, list.items[:len(list.items)-1])
}

func renameParameter(d declaration) string {
	list, name := lastParameter(d)
	if name == "" {
		return ""
	}
	unqualified := regexp.MustCompile(`(^|[^.\w])` + name + `\b`)
	return d.splice(list.start, d.End, unqualified.ReplaceAllString(d.text[list.start:d.End], "${1}"+name+"2"))
}

// addMember adds to a type whose first line matches a pattern.
func addMember(d declaration, member string, heading *regexp.Regexp) string {
	line := strings.LastIndexByte(d.text[:d.at], '\n') + 1
	first, _, _ := strings.Cut(d.text[line:], "\n")
	switch {
	case member == "" || d.isCallable() || d.Kind == lang.Field || !heading.MatchString(first):
		return ""
	case d.language == "python":
		return d.splice(d.End, d.End, "\n"+first[:strings.Index(first, "class")]+"    "+member+"\n")
	}
	return d.splice(line+len(first), line+len(first), "\n"+member)
}

var (
	interfaceHeading = regexp.MustCompile(`\b(?:interface|trait)\b.*\{\s*$|\bclass .*\bProtocol\b`)
	recordHeading    = regexp.MustCompile(`\b(?:struct|interface \w+|type \w+.* =)\W.*\{\s*$|\bstruct \{\s*$|= \{\s*$|\bclass .*:\s*$`)
	openHeading      = regexp.MustCompile(`\b(?:trait|interface|type)\b.*\{\s*$|\bclass .*:\s*$`)
)

func addInterfaceMethod(d declaration) string {
	return addMember(d, d.dialect().method, interfaceHeading)
}

func addField(d declaration) string {
	if d.Kind == lang.Variable || d.Kind == lang.Constant {
		return ""
	}
	return addMember(d, d.dialect().field, recordHeading)
}

func addOptionalMember(d declaration) string {
	return addMember(d, d.dialect().optionalMember, openHeading)
}

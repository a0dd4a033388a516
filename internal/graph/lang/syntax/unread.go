//go:build cgo

package syntax

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A region is text that the grammar could not read. To the byte, it counts
// towards the declarations that its span reaches and those that it names.
type region struct {
	span
	text string
}

func (s *Survey) addRegion(start, end int) {
	if text := s.tree.between(start, end); text != "" {
		s.regions = append(s.regions, region{span: span{start, end}, text: unix(text)})
	}
}

// Unread reports code that belongs to the file, and is not in its tree. It counts
// towards the declarations that it names.
func (s *Survey) Unread(text string) {
	s.regions = append(s.regions, region{span: span{-1, -1}, text: unix(text)})
}

// Misread reports that the grammar has taken one statement for several, from first to last.
func (s *Survey) Misread(first, last Node) { s.addRegion(first.Start(), last.End()) }

// findUnread finds the regions around syntax errors, and those that were
// overwritten for the grammar's sake.
func (s *Survey) findUnread() {
	root := s.tree.Root()
	s.findOverwritten(root, span{0, len(s.tree.src)})
	for n := range root.Descendants() {
		if !n.isLeaf() && s.rules.List(n) {
			s.findOverwritten(n, span{n.Start(), n.End()})
		}
	}
	if !root.HasError() {
		return
	}
	if from, ok := s.confine(root); !ok || root.IsError() {
		s.addRegion(from, len(s.tree.src))
		s.broken = !ok
	}
}

// findOverwritten finds the text between a list's children. It may be the start
// of the next one, or the end of the last.
func (s *Survey) findOverwritten(list Node, whole span) {
	var before Node
	var text strings.Builder
	at := whole.start
	flush := func(after Node) {
		if text.Len() == 0 {
			return
		}
		r := region{span: span{at, at}, text: unix(text.String())}
		if before.Named() && !isTerminated(before.Text()) {
			r.start = before.Start()
		}
		if after.Named() && !isTerminated(r.text) {
			r.end = after.End()
		}
		s.regions = append(s.regions, r)
		text.Reset()
	}
	for c := range list.All() {
		text.WriteString(s.tree.between(at, c.Start()))
		if !c.IsExtra() {
			flush(c)
			before = c
		}
		at = max(at, c.End())
	}
	text.WriteString(s.tree.between(at, whole.end))
	flush(Node{})
}

func isTerminated(code string) bool {
	return strings.HasSuffix(code, ";") || strings.HasSuffix(code, "}")
}

// confine gives each error in a list a region: the shortest run of children
// around it that is balanced and clearly apart from its neighbours. If there is
// none, it returns the offset from which the list is in doubt.
func (s *Survey) confine(list Node) (from int, ok bool) {
	items := slices.DeleteFunc(slices.Collect(list.All()), Node.IsExtra)
	if !slices.ContainsFunc(items, Node.HasError) || list.IsError() {
		var b brackets
		b.read(s.rules.Style, list)
		s.addRegion(list.Start(), list.End())
		return list.Start(), b.balanced()
	}
	for i := 0; i < len(items); i++ {
		if !items[i].HasError() {
			continue
		}
		first := i
		for first > 0 && !s.apart(items[first-1], items[first]) {
			first--
		}
		var b brackets
		b.read(s.rules.Style, items[i])
		for i+1 < len(items) && (!b.balanced() || !s.apart(items[i], items[i+1])) {
			i++
			b.read(s.rules.Style, items[i])
		}
		switch {
		case b.garbled: // what a stray bracket closes may lie anywhere before it
			return list.Start(), false
		case !b.balanced():
			return items[first].Start(), false
		case first == i:
			s.confineWithin(items[i])
		default:
			s.addRegion(items[first].Start(), items[i].End())
		}
	}
	return 0, true
}

// confineWithin narrows the errors of one statement down to the lists in it, or
// else to all of it but its body.
func (s *Survey) confineWithin(n Node) {
	body := n.Field("body")
	if i, ok := s.at[n]; ok {
		body = s.list[i].Body
	}
	inHeading := n.IsError() || !s.confinedToLists(n, body)
	if body.Exists() && !n.IsError() && s.confinedToLists(body, Node{}) {
		if inHeading {
			s.addRegion(n.Start(), body.Start())
			s.addRegion(body.End(), n.End())
		}
	} else if inHeading || body.Exists() {
		s.addRegion(n.Start(), n.End())
	}
}

// confinedToLists confines the errors in n, but for those in one node that it
// skips, and reports whether each lay in a list.
func (s *Survey) confinedToLists(n, skip Node) bool {
	switch {
	case !n.HasError() || n == skip:
		return true
	case n.IsError():
		return false
	case s.rules.List(n):
		_, ok := s.confine(n)
		return ok
	}
	found := false
	for c := range n.All() {
		if !s.confinedToLists(c, skip) {
			return false
		}
		found = found || c.HasError()
	}
	return found
}

// apart reports whether one child of a list cannot be a continuation of the one before.
func (s *Survey) apart(before, after Node) bool {
	if isPunctuation(before) || isPunctuation(after) {
		return true
	}
	code := strings.TrimSpace(s.tree.src[before.Start():lastToken(before).End()])
	if strings.HasSuffix(code, ";") {
		return true
	}
	if !s.rules.LineEnds {
		return strings.HasSuffix(code, "}")
	}
	word := after.Text()[:len(after.Text())-len(strings.TrimLeftFunc(after.Text(), lang.IsWordRune))]
	if word == "" && !strings.HasPrefix(after.Text(), "@") || slices.Contains(continuations, word) || before.Kind() == "decorator" {
		return false
	}
	outer, _ := before.Indentation()
	inner, startsLine := after.Indentation()
	last, _ := utf8.DecodeLastRuneInString(code)
	return startsLine && len(inner) <= len(outer) && (lang.IsWordRune(last) || strings.ContainsRune(")]}>\"'`.", last)) ||
		!startsLine && last == '}' && !before.HasError()
}

// continuations are the words that go on with a statement, even on a new line.
var continuations = []string{"as", "catch", "elif", "else", "except", "extends", "finally", "implements", "in", "instanceof", "satisfies"}

func isPunctuation(n Node) bool { return !n.Named() && !n.IsError() }

// brackets tracks what the tokens around an error leave open.
type brackets struct {
	open    []byte // the closers that are due
	garbled bool
}

func (b *brackets) balanced() bool { return len(b.open) == 0 && !b.garbled }

func (b *brackets) read(style Style, n Node) {
	isLiteral := strings.HasSuffix(n.Kind(), "_literal") || style(n) == Verbatim && n.Parent().Kind() != "ERROR"
	if !n.HasError() && (!n.isLeaf() || n.IsExtra() || isLiteral) {
		return
	}
	// An escape or an unclosed comment can hide any bracket, and a conflict has two of everything.
	rest := n.tree.src[n.Start():]
	for _, mark := range [...]string{`\u`, "/*", "<<<<<<<", "=======", ">>>>>>>"} {
		b.garbled = b.garbled || n.Text() != "" && strings.HasPrefix(rest, mark)
	}
	if n.isLeaf() {
		b.readText(n.Text())
	}
	for c := range n.All() {
		b.read(style, c)
	}
}

func (b *brackets) readText(text string) {
	const openers, closers = "([{\"`", ")]}\"`"
	text = strings.ReplaceAll(text, "'''", `"`)
	b.garbled = b.garbled || strings.Contains(text, `\u`) || strings.Contains(text, "/*")
	for _, c := range []byte(text) {
		last := len(b.open) - 1
		switch opener := strings.IndexByte(openers, c); {
		case last >= 0 && b.open[last] == c:
			b.open = b.open[:last]
		case opener >= 0:
			b.open = append(b.open, closers[opener])
		case strings.IndexByte(closers, c) >= 0:
			b.garbled = true
		}
	}
}

// addUnread makes each region count towards the declarations that it may bear on.
func (s *Survey) addUnread(shapes []lang.Shape, frames map[Node]frame) {
	if len(s.regions) == 0 {
		return
	}
	reached := map[Node]string{}
	named := map[string]string{}
	for _, r := range s.regions {
		digest := lang.Digest(r.text)
		for _, n := range s.reachedBy(r.span) {
			reached[n] = lang.Digest(reached[n], digest)
		}
		// It may assign what it names, and then what encloses it counts as for any assignment.
		digest = lang.Digest(digest, frames[s.siteOf(r)].context())
		words := lang.Words(r.text)
		slices.Sort(words)
		for _, word := range slices.Compact(words) {
			if s.names.simple[word] {
				named[word] = lang.Digest(named[word], digest)
			}
		}
	}
	for i := range shapes {
		_, simple := splitName(s.names.of[i].name)
		if unread := lang.Digest(reached[s.list[i].Node], named[simple]); unread != "" {
			shapes[i].Context = lang.Digest(shapes[i].Context, unread)
		}
	}
}

// siteOf returns the node at which a region begins, or the root if it is not in the tree.
func (s *Survey) siteOf(r region) Node {
	if r.start < 0 {
		return s.tree.Root()
	}
	return s.tree.At(r.start)
}

// reachedBy returns the nodes of the declarations that start in a span, and of
// the innermost one that holds its start.
func (s *Survey) reachedBy(r span) (nodes []Node) {
	next := sort.Search(len(s.list), func(i int) bool { return s.list[i].first().Start() > r.start })
	holder := next - 1
	for holder >= 0 && s.list[holder].Node.End() <= r.start {
		holder = s.list[holder].Parent
	}
	if holder >= 0 {
		nodes = append(nodes, s.list[holder].Node)
	}
	for ; next < len(s.list) && s.list[next].first().Start() < r.end; next++ {
		nodes = append(nodes, s.list[next].Node)
	}
	return slices.Compact(nodes)
}

//go:build cgo

package syntax

import "github.com/byleave/byleave/internal/graph/lang"

// A Rank is what the position of a member means to it and to those after it.
type Rank uint8

// The ranks.
const (
	// Unranked is a member that may stand anywhere, such as a method.
	Unranked Rank = iota
	// Counted takes its value from its position, as an enum's member or a
	// record's component does.
	Counted
	// Anchor states its value, and those after it are counted from there.
	Anchor
	// Shifting may move those after it, as a member under a condition does.
	Shifting
)

// A frame is what surrounds a node.
type frame struct {
	enclosure string // a digest of the headings and conditions around it
	position  string // a digest of the ranked members before it
	counted   bool   // the position gives it its value
	condition string
	decl      int    // the innermost declaration that holds it, or -1
	function  string // a digest that names the outermost function around it, if any
}

func (f frame) context() string {
	if f.counted {
		return lang.Digest(f.enclosure, f.condition, "at", f.position)
	}
	return lang.Digest(f.enclosure, f.condition)
}

func (f *frame) enclose(headings ...string) {
	for _, heading := range headings {
		if heading != "" {
			f.enclosure = lang.Digest(f.enclosure, heading)
		}
	}
}

// A framer walks down to the nodes whose frames are wanted, and nowhere else.
type framer struct {
	*Survey
	frames map[Node]frame
	onPath []bool          // by node: it is wanted, or holds one that is
	shared map[Node]string // the headings of nodes that declarations count as their own
}

// frames returns those of the declarations, the bindings and the unread regions.
func (s *Survey) frames() map[Node]frame {
	w := framer{
		Survey: s,
		frames: make(map[Node]frame, len(s.list)+len(s.bindings)),
		onPath: make([]bool, len(s.tree.nodes)),
		shared: map[Node]string{},
	}
	for i := range s.list {
		w.want(s.list[i].Node)
		for _, n := range s.list[i].Shared {
			if _, ok := w.shared[n]; !ok {
				w.shared[n] = lang.Abridge(s.heading(n))
			}
		}
	}
	for _, b := range s.bindings {
		w.want(b.site)
	}
	for _, r := range s.regions {
		w.want(s.siteOf(r))
	}
	w.descend(s.tree.Root(), frame{decl: -1})
	return w.frames
}

func (w *framer) want(n Node) {
	w.frames[n] = frame{}
	for ; n.Exists() && !w.onPath[n.index]; n = n.Parent() {
		w.onPath[n.index] = true
	}
}

func (w *framer) descend(n Node, f frame) {
	i, declares := w.at[n]
	if declares {
		f.decl = i
	}
	if _, wanted := w.frames[n]; wanted {
		f.condition = w.conditionAt(n.Start())
		w.frames[n] = f
	}
	f.counted = false
	if declares {
		f.position = ""
		for _, shared := range w.list[i].Shared {
			f.enclose(w.shared[shared])
		}
		for lead := w.list[i].first(); lead.index < n.index; lead.index = lead.data().after {
			f.enclose(w.heading(lead))
		}
	}
	switch {
	case w.rules.Function(n):
		w.function(n, f)
	case w.rules.List(n), n.IsError():
		w.siblings(n, f)
	default:
		w.wrapper(n, f)
	}
}

// function leaves the signature out, or a new parameter of a constructor would
// count against every field that it sets. What the grammar could not read of it
// stays in, as that may be where the function ends.
func (w *framer) function(n Node, f frame) {
	f.enclose(n.Kind() + " " + n.Field("name").Text())
	for c := range n.All() {
		if c.IsError() {
			f.enclose(c.Text())
		}
	}
	if f.function == "" {
		f.function = f.enclosure
	}
	for c := range n.All() {
		if w.onPath[c.index] {
			w.descend(c, f)
		}
	}
}

func (w *framer) siblings(list Node, f frame) {
	f.enclose(w.governors[list]...)
	for c := range list.Children() {
		rank := Unranked
		if f.function == "" {
			rank = w.rules.Rank(c)
		}
		if w.onPath[c.index] {
			f.counted = rank == Counted
			w.descend(c, f)
		}
		if !w.rules.List(c) {
			f.enclose(w.governors[c]...)
		}
		switch rank {
		case Counted:
			f.position = lang.Digest(f.position, "next")
		case Anchor:
			f.position = lang.Digest(w.tokens(c))
		case Shifting:
			f.position = lang.Digest(f.position, w.tokens(c))
		case Unranked:
		}
	}
}

func (w *framer) wrapper(n Node, f frame) {
	var last Node
	for c := range n.All() {
		if w.onPath[c.index] {
			last = c
		}
	}
	if !last.Exists() {
		return
	}
	at := n.Start()
	for c := range n.All() {
		f.enclose(w.tree.between(at, c.Start()))
		at = max(at, c.End())
		if w.onPath[c.index] {
			w.descend(c, f)
		}
		if c == last {
			return
		}
		_, declares := w.at[c]
		if _, shared := w.shared[c]; !declares && !shared {
			f.enclose(w.heading(c))
		}
	}
}

// heading returns the tokens by which n governs what follows it. The statements
// of an earlier branch are none of those.
func (s *Survey) heading(n Node) string {
	if n.IsExtra() || n.Text() == "," || n.Text() == ";" || s.rules.List(n) {
		return ""
	}
	branch := n.Last()
	if !branch.Exists() || !s.rules.List(branch) || branch.NextToken().Exists() {
		return s.tokens(n)
	}
	var heading tokens
	for c := range n.All() {
		if c != branch {
			heading = append(heading, s.tokens(c)...)
		}
	}
	return string(heading)
}

package breaks

import (
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A search tells breaks from the other faults in a result.
type search struct {
	*graph.Comparison
	changes *changes
	report  Report
}

// A place identifies a site in both versions of a file, by the text of its line.
type place struct {
	use
	text string
}

// A use is all the sites of one file that make the same demand of one name.
type use struct {
	demand lang.Demand
	name   string
}

// lines is the text of a file, without indentation.
type lines []string

func (s *search) lines(side graph.Side, path string) (text lines) {
	for line := range strings.Lines(string(s.Read(side, path))) {
		text = append(text, strings.TrimSpace(line))
	}
	return text
}

func (l lines) place(site lang.Site) place {
	p := place{use: use{demand: site.Demand, name: site.Name}}
	if site.Line >= 1 && site.Line <= len(l) {
		p.text = l[site.Line-1]
	}
	return p
}

// A flaw identifies a fault. The import of a module out of sight has one, which
// must not excuse the uses of its name once it is gone.
type flaw struct {
	place
	unbound bool
}

func (l lines) flaw(site lang.Site) flaw { return flaw{place: l.place(site), unbound: site.Unbound} }

// anywhere returns the flaw on no line in particular.
func (f flaw) anywhere() flaw {
	f.text = ""
	return f
}

// excuses reports whether a comment tells the language's own checker to allow a fault on a line.
func (l lines) excuses(line int) bool {
	has := func(line int, marks ...string) bool {
		return line >= 1 && line <= len(l) && slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(l[line-1], mark) })
	}
	return has(line, "# type: ignore", "# ty: ignore", "# pyright: ignore") || has(line-1, "@ts-expect-error", "@ts-ignore")
}

// A past is what the base has of one file.
type past struct {
	path    string // in the result
	lines   map[string]bool
	working map[place]lang.Site
	uses    map[use]lang.Site        // one that works, for each
	targets map[string][]lang.Symbol // of the working sites, by the text of their line
	faults  map[flaw]int
	calls   map[string]lang.Site // those that work, by their callText
}

func (s *search) recall(path string, base map[string][]lang.Site) *past {
	p := &past{
		path: path, lines: map[string]bool{}, working: map[place]lang.Site{}, uses: map[use]lang.Site{},
		targets: map[string][]lang.Symbol{}, faults: map[flaw]int{}, calls: map[string]lang.Site{},
	}
	for _, origin := range s.changes.origins(path) {
		text := s.lines(graph.Base, origin)
		for _, line := range text {
			p.lines[line] = true
		}
		for _, site := range base[origin] {
			at := text.place(site)
			if site.Fault != "" {
				p.faults[text.flaw(site)]++
				continue
			}
			p.working[at] = site
			p.uses[at.use] = site
			if site.Passed != nil {
				p.calls[callText(site)] = site
			}
			p.targets[at.text] = append(p.targets[at.text], site.Target)
		}
	}
	return p
}

// newFaults returns the faults that the base does not have, even on a line that
// has since been edited.
func (p *past) newFaults(text lines, sites []lang.Site) []lang.Site {
	vanished := maps.Clone(p.faults)
	faults := slices.DeleteFunc(slices.Clone(sites), func(site lang.Site) bool {
		if site.Fault == "" {
			return true
		}
		at := text.flaw(site)
		vanished[at]--
		return p.faults[at] > 0
	})
	edited := map[flaw]int{}
	for at, n := range vanished {
		edited[at.anywhere()] += max(n, 0)
	}
	return slices.DeleteFunc(faults, func(site lang.Site) bool {
		at := text.flaw(site)
		if _, worked := p.working[at.place]; worked || edited[at.anywhere()] == 0 {
			return false
		}
		edited[at.anywhere()]--
		return true
	})
}

// A verdict is what a new fault amounts to.
type verdict uint8

const (
	unexplained verdict = iota
	doubtful
	broken
)

// compare adds the breaks and the advice in one file of the result.
func (s *search) compare(path string, p *past, sites []lang.Site) {
	text := s.lines(graph.Result, path)
	for _, site := range p.newFaults(text, sites) {
		symbol, v := s.judge(site, text.place(site), p)
		// A syntax error may be hiding the declaration.
		hidden := s.HasGap(graph.Result, symbol.Path) && !s.HasGap(graph.Base, symbol.Path)
		if hidden || text.excuses(site.Line) {
			v = min(v, doubtful)
		}
		s.add(Break{Symbol: symbol.String(), Path: path, Line: site.Line, Why: site.Fault}, v)
	}
	for _, site := range sites {
		if why, v := judgeShift(p.calls[callText(site)], site); v != unexplained {
			s.add(Break{Symbol: site.Target.String(), Path: path, Line: site.Line, Why: why}, v)
		}
		was, ok := p.working[text.place(site)]
		if ok && s.mayBeRetyped(site) && was.Target.Name == site.Target.Name && retyped(was.Types, site.Types) {
			why := "the types of " + site.Name + " changed, and may no longer fit"
			s.add(Break{Symbol: site.Target.String(), Path: path, Line: site.Line, Why: why}, doubtful)
		}
	}
}

func (s *search) add(b Break, v verdict) {
	switch v {
	case broken:
		s.report.Breaks = append(s.report.Breaks, b)
	case doubtful:
		s.report.Advice = append(s.report.Advice, b)
	case unexplained:
	}
}

// needsBase reports whether it takes the base to tell if a site of the result is broken.
func (s *search) needsBase(site lang.Site, o Options) bool {
	return site.Fault != "" || (o.Advice || site.Passed != nil) && s.mayBeRetyped(site)
}

// judge takes a new fault, and returns its cause.
func (s *search) judge(site lang.Site, at place, p *past) (lang.Symbol, verdict) {
	switch {
	case site.Demand == lang.Resolves:
		return s.judgeUnresolved(site, at, p)
	case site.Demand != lang.Unique:
		return s.judgeMisfit(site, at, p)
	case s.changes.isNew(site.Target):
		return site.Target, broken
	}
	return lang.Symbol{}, unexplained
}

// judgeUnresolved takes a name that does not resolve, and returns what it meant.
func (s *search) judgeUnresolved(site lang.Site, at place, p *past) (lang.Symbol, verdict) {
	was, sameLine := p.working[at]
	worked := sameLine
	if !worked {
		was, worked = p.uses[at.use]
	}
	// A module from outside the project may take the place of a declaration.
	fromOutside := site.Module && was.Target.Name != ""
	gone := worked && !fromOutside && !s.Declares(graph.Result, was.Target)
	lost, isLost := s.changes.lost(site)
	_, edited := s.changes.edits[p.path]
	lostBinding := site.Unbound && edited
	_, wasLocal := p.working[place{use: use{demand: lang.Binds, name: site.Name}, text: at.text}]
	_, targetEdited := s.changes.edits[was.Target.Path]
	lostNameless := sameLine && targetEdited && was.Target.Name == "" && !site.Module // as from a type that is written in place
	switch {
	case site.Confidence == lang.Potential && sameLine && gone && s.looksRenamed(was.Target):
		return was.Target, broken
	case site.Confidence == lang.Potential:
	case lostBinding && (sameLine && !gone || wasLocal):
		return lang.Symbol{Path: p.path}, broken
	case gone, lostNameless, sameLine && site.Confidence == lang.Confirmed:
		return was.Target, broken
	case isLost && (!sameLine || slices.Contains(p.targets[at.text], lost)):
		return lost, broken
	case lostBinding && site.Confidence == lang.Confirmed && p.lines[at.text]:
		return lang.Symbol{Path: p.path}, broken
	case site.Confidence == lang.Confirmed && p.lines[at.text]:
		return s.explainOldLine(site, at, p)
	}
	if sameLine {
		return was.Target, doubtful
	}
	return lang.Symbol{}, unexplained
}

// looksRenamed reports whether a symbol's file gains a sibling of it, and neither serves
// the old name from a string, as Python's __getattr__ can, nor shows that an ancestor has it.
func (s *search) looksRenamed(gone lang.Symbol) bool {
	name := gone.Name[strings.LastIndexByte(gone.Name, '.')+1:]
	source := string(s.Read(graph.Result, gone.Path))
	signs := []string{`"` + name + `"`, "'" + name + "'", "super." + name + "(", "super()." + name + "("}
	return s.changes.gainsSibling(gone) && !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(source, sign) })
}

// judgeMisfit takes a call, a type or a literal that does not fit, and returns the cause.
func (s *search) judgeMisfit(site lang.Site, at place, p *past) (lang.Symbol, verdict) {
	cause, altered := s.changes.altered(site.Involves, site.Target)
	_, sameLine := p.working[at]
	_, worked := p.uses[at.use]
	switch {
	case altered && (site.Confidence == lang.Confirmed || site.Confidence == lang.Likely && worked):
		return cause, broken
	case site.Confidence == lang.Confirmed && p.lines[at.text]:
		return s.explainOldLine(site, at, p)
	case altered && sameLine:
		return cause, doubtful
	}
	return lang.Symbol{}, unexplained
}

// explainOldLine looks further afield for why a line that was sound is not.
func (s *search) explainOldLine(site lang.Site, at place, p *past) (lang.Symbol, verdict) {
	if cause, ok := s.changes.altered(site.Nearby, site.Target); ok {
		return cause, broken
	}
	for _, target := range slices.Backward(p.targets[at.text]) {
		if _, edited := s.changes.edits[target.Path]; edited {
			return target, broken
		}
	}
	return lang.Symbol{}, unexplained
}

// mayBeRetyped reports whether a site works, and relies on the types of a declaration that changed.
func (s *search) mayBeRetyped(site lang.Site) bool {
	_, edited := s.changes.edits[site.Target.Path]
	return edited && site.Fault == "" && site.Types != nil && s.changes.isTouched(site.Target)
}

func retyped(before, after []string) bool {
	for i := range min(len(before), len(after)) {
		if before[i] != "" && after[i] != "" && before[i] != after[i] {
			return true
		}
	}
	return false
}

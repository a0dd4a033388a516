package query

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// What each signal adds to the log of the odds that a task changes a file. The
// weights were fitted to real commits; make replay measures them.
const (
	bySymbol   = 0.6  // its best symbol, beside the best of all
	byText     = 0.44 // the words in it, by BM25
	byCompound = 0.36 // the same for words that are written as code
	byPath     = 2.4  // the words in its path, beside the best path
	bySaid     = 2.4  // the earlier commits to it that read like the task
	byRecency  = 0.33 // the log of how much it has changed of late
	bySize     = 0.11 // the log of its length
	byName     = 4    // the task names it, or a symbol in it
	// These two are for the chance of other files.
	byNamesake = 0.85 // it is their test, or they are its
	byEdge     = 1.35 // it uses them, or they use it
)

const (
	maxFiles      = 8
	maxLeads      = 20    // how many of the likeliest files raise their neighbours
	minChance     = 0.015 // of a file that is worth listing, beside that of the likeliest
	maxCompanions = 3
	// A file usually changes with another if it was in this share of its commits, and this many.
	usualShare   = 0.4
	usualCommits = 3
)

// A LikelyFile is one that a task will probably change.
type LikelyFile struct {
	Path string `json:"path"`
	Why  string `json:"why,omitempty"` // unless its own words are the reason
}

// A candidate is an indexed file, and the evidence that a task is about it.
type candidate struct {
	graph.Symbol
	matches []*match
	// How often its text has each term and each compound; nil until it is read.
	terms, compounds []int
	named            bool

	inPath, said, recency float64
	precedent             string  // the subject of its commit that is most like the task
	likeness              float64 // that commit's

	forPast  bool // its history is much of what put it there
	relevant bool // by the task's words, or as a neighbour
	odds     float64
	chance   float64 // all add up to 1
}

// rarity weighs a word that so many of all the files or commits have.
func rarity(having, all int) float64 {
	return math.Log(1 + (float64(all-having)+0.5)/(float64(having)+0.5))
}

func (s *search) matchPaths() {
	having := make([][]*candidate, len(s.terms))
	for _, f := range s.files {
		own := words(f.Path)
		for i, term := range s.terms {
			if slices.Contains(own, term) {
				having[i] = append(having[i], f)
			}
		}
	}
	for _, files := range having {
		for _, f := range files {
			f.inPath += rarity(len(files), len(s.files))
		}
	}
}

// matchPast credits each file with its commits: recent ones, small ones, and above
// all those whose words are the task's.
func (s *search) matchPast(p past) {
	for age, likeness := range p.likeness(s.terms) {
		commit := p.commits[age]
		files := slices.DeleteFunc(slices.Clone(commit.paths), func(file string) bool { return s.byPath[file] == nil })
		share := 1 / math.Sqrt(float64(len(files)))
		said := math.Pow(likeness, 4) * share * fade(age)
		for _, file := range files {
			f := s.byPath[file]
			f.recency += share / float64(age+2)
			f.said += said
			if said > f.likeness {
				f.likeness = said
				f.precedent, _, _ = strings.Cut(commit.message, "\n")
			}
		}
	}
}

// likeness says how like some terms each commit's message is.
func (p past) likeness(terms []string) []float64 {
	const inBody = 0.4 // beside a word of the subject
	hits := make([]map[int]float64, len(terms))
	for i := range hits {
		hits[i] = map[int]float64{}
	}
	note := func(age int, prose string, weight float64) {
		for _, word := range words(prose) {
			if i := slices.Index(terms, word); i >= 0 {
				hits[i][age] = weight
			}
		}
	}
	for age, commit := range p.commits {
		subject, body, _ := strings.Cut(commit.message, "\n")
		note(age, body, inBody)
		note(age, subject, 1)
	}
	likeness := make([]float64, len(p.commits))
	for _, commits := range hits {
		for age, weight := range commits {
			likeness[age] += weight * rarity(len(commits), len(p.commits))
		}
	}
	return likeness
}

// bm25 scores each file by its counts of some words. A count stops mattering at
// about saturation, and length says how far a long file needs more.
func (s *search) bm25(countsOf func(*candidate) []int, saturation, length float64) []float64 {
	having := map[int]int{}
	read := 0
	lines := 0
	for _, f := range s.files {
		lines += f.EndLine
		read += min(len(countsOf(f)), 1)
		for word, n := range countsOf(f) {
			having[word] += min(n, 1)
		}
	}
	scores := make([]float64, len(s.files))
	for i, f := range s.files {
		enough := saturation * (1 - length + length*float64(f.EndLine*len(s.files))/float64(max(lines, 1)))
		for word, n := range countsOf(f) {
			scores[i] += rarity(having[word], read) * float64(n) / (float64(n) + enough)
		}
	}
	return scores
}

// weighFiles sorts the files by all that is known of each by itself.
func (s *search) weighFiles() {
	beside := func(signal func(*candidate) float64) func(*candidate) float64 {
		best := math.SmallestNonzeroFloat64
		for _, f := range s.files {
			best = max(best, signal(f))
		}
		return func(f *candidate) float64 { return signal(f) / best }
	}
	symbol := beside((*candidate).bestScore)
	inPath := beside(func(f *candidate) float64 { return f.inPath })
	said := beside(func(f *candidate) float64 { return f.said })
	inText := s.bm25(func(f *candidate) []int { return f.terms }, 2, 0.5)
	compound := s.bm25(func(f *candidate) []int { return f.compounds }, 1, 0.3)
	for i, f := range s.files {
		byWords := bySymbol*symbol(f) + byText*inText[i] + byCompound*compound[i] + byPath*inPath(f)
		byPast := bySaid * math.Sqrt(said(f))
		f.forPast = byPast > max(byWords, bySaid)/2
		f.odds = byWords + byPast + byRecency*math.Log(f.recency+0.005) + bySize*math.Log(float64(f.EndLine+10))
		if f.named {
			f.odds += byName
		}
		f.relevant = f.named || byWords+byPast > 0
	}
	s.sortFiles()
}

func (f *candidate) bestScore() (best float64) {
	for _, m := range f.matches {
		best = max(best, m.score)
	}
	return best
}

func (s *search) sortFiles() {
	slices.SortStableFunc(s.files, func(a, b *candidate) int { return cmp.Compare(b.odds, a.odds) })
	total := 0.0
	for _, f := range s.files {
		f.chance = math.Exp(f.odds - s.files[0].odds)
		total += f.chance
	}
	for _, f := range s.files {
		f.chance /= total
	}
}

// raiseNeighbours raises the files that the likeliest ones use, are used by, test or are tested by.
func (s *search) raiseNeighbours() {
	type role struct {
		topic string
		test  bool
	}
	linked := map[string]float64{}
	namesakes := map[role]float64{}
	for _, lead := range s.files[:min(len(s.files), maxLeads)] {
		if !lead.relevant {
			continue
		}
		namesakes[role{topic: topic(lead.Path), test: !lead.Test}] += lead.chance
		for _, file := range slices.Concat(s.g.FileDependents(lead.Path), s.fileDependencies(lead)) {
			linked[file] += lead.chance
		}
	}
	for _, f := range s.files {
		lift := byEdge*math.Sqrt(linked[f.Path]) + byNamesake*math.Sqrt(namesakes[role{topic: topic(f.Path), test: f.Test}])
		f.odds += lift
		f.relevant = f.relevant || lift > 0
	}
	s.sortFiles()
}

func (s *search) fileDependencies(f *candidate) (files []string) {
	for _, symbol := range s.g.File(f.Path) {
		for _, e := range s.g.Dependencies(symbol) {
			if e.Confidence != lang.Potential && e.To.Path != f.Path {
				files = append(files, e.To.Path)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// likelyFiles lists the likeliest files, and then those of any kind that usually
// change with the first. It takes the work tree's paths, sorted.
func (s *search) likelyFiles(p past, paths []string) (files []LikelyFile) {
	for _, f := range s.files {
		if !f.relevant || len(files) == maxFiles || f.chance < minChance*s.files[0].chance {
			continue
		}
		files = append(files, LikelyFile{Path: f.Path})
		if f.forPast {
			files[len(files)-1].Why = "changed by \"" + oneLine(f.precedent, 60) + "\""
		}
	}
	if len(files) == 0 {
		return nil
	}
	companions := p.companions([]string{files[0].Path})
	maps.DeleteFunc(companions, func(file string, c companion) bool {
		_, exists := slices.BinarySearch(paths, file)
		listed := slices.ContainsFunc(files, func(f LikelyFile) bool { return f.Path == file })
		return !exists || listed || c.share < usualShare || c.commits < usualCommits
	})
	usual := slices.SortedFunc(maps.Keys(companions), func(a, b string) int {
		return cmp.Or(cmp.Compare(companions[b].share, companions[a].share), cmp.Compare(a, b))
	})
	for _, file := range usual[:min(len(usual), maxCompanions)] {
		why := "changed with " + path.Base(files[0].Path) + " in " + text.Count(companions[file].commits, "commit")
		files = append(files, LikelyFile{Path: file, Why: why})
	}
	return files
}

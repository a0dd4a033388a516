// Package policy reads the reviewed files under .byleave: the config, the
// approvers' keys and the rule catalogue.
//
// [Parse] never gives up on the whole for the sake of a part. It returns what it
// could read together with a [Problem] for the rest, because the two doors treat
// problems differently: the hook carries on without the broken part, and the
// check stops.
package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Where the policy lives, from the repository's root.
const (
	Dir        = ".byleave"
	ConfigPath = Dir + "/config.yaml"
	KeysDir    = Dir + "/keys"
	BotsDir    = Dir + "/bots"
	RulesDir   = Dir + "/rules"
)

// MaxFile is the size of the largest config, key or rule file.
const MaxFile = 1 << 20

// A Level is how hard a finding pushes back.
type Level string

// The levels.
const (
	Block    Level = "block"    // refuses every time
	Nudge    Level = "nudge"    // refuses once
	Advisory Level = "advisory" // never interrupts
	Off      Level = "off"
)

// A Policy is all that a team has written down for byleave.
type Policy struct {
	ID         string // empty if the config could not be read
	Groups     []Group
	Targets    []string // patterns for the other branches that the policy governs
	Protect    []Entry
	Gates      []Gate // none if disabled; two if the work tree's differs from a target's that blocks
	ScopeLevel Level
	Advise     []Advice
	MaxTTL     time.Duration
	Revoked    []string // grant ids, or prefixes of them
	Once       bool     // a scope grant is spent by the first landing that uses it
	Follow     bool     // a pin survives other changes to its files, while they merge cleanly
	RemoteRefs string
	// ProposedRefs is the work tree's remote_refs where it is not the target's.
	// On a host that refuses the latter, the grant for the move can go nowhere else.
	ProposedRefs string

	// Governed is set if the keys are the default branch's: see [Govern].
	Governed bool

	KeyFiles []File
	BotFiles []File
	Rules    []*Rule
	Problems []Problem
	// Warnings are parts that can never take effect. A policy that has one still
	// holds, and a change that adds one is blocked.
	Warnings []Problem

	keyring keyring
}

// Holds reports whether the file at p is part of the policy, on any system.
func Holds(p string) bool { return scope.Patterns{"/" + Dir}.Match(p) }

// A Gate stops edits to high-impact symbols.
type Gate struct {
	Sensitivity lang.Sensitivity
	Level       Level
	Bodies      Level // in place of a nudge, for a change that is no signature's and no deletion
}

// GateBlocks reports whether high-impact symbols need a grant.
func (p *Policy) GateBlocks() bool {
	return slices.ContainsFunc(p.Gates, func(g Gate) bool { return g.Level == Block })
}

// Sensitivity returns the gate's sensitivity, or the default if it is off.
func (p *Policy) Sensitivity() lang.Sensitivity {
	if len(p.Gates) == 0 {
		return lang.Balanced
	}
	return p.Gates[len(p.Gates)-1].Sensitivity
}

// A Moment is when an advise command runs.
type Moment string

// The moments.
const (
	AtStart    Moment = "start"
	AtEdit     Moment = "edit"
	AtRequest  Moment = "request"
	AtDecision Moment = "decision"
)

// Advice is a command that runs without a shell and never changes a verdict.
type Advice struct {
	When    Moment
	Paths   scope.Patterns // for AtEdit; empty: every file
	Run     []string
	Timeout time.Duration
}

// A File is one file of the policy, by its path from the repository's root.
type File struct {
	Path string
	Data []byte
}

// A Problem is a part of the policy that cannot be used.
type Problem struct {
	Path    string
	Line    int
	Message string
	// UnknownKey is set if the part is a key that this byleave does not know. All
	// the rest of its file was read.
	UnknownKey string
}

func (p Problem) Error() string {
	return fmt.Sprintf("%s:%d: %s", p.Path, max(p.Line, 1), p.Message)
}

// Default returns the policy of a config that says only what it must.
func Default() *Policy {
	return &Policy{
		Gates:      []Gate{{Sensitivity: lang.Balanced, Level: Nudge, Bodies: Nudge}},
		ScopeLevel: Advisory,
		MaxTTL:     30 * text.Day,
		RemoteRefs: refs.LogPrefix,
	}
}

// Parse reads the files under [Dir]. It returns nil if there are none.
func Parse(files []File) *Policy {
	if len(files) == 0 {
		return nil
	}
	p := Default()
	if !slices.ContainsFunc(files, func(f File) bool { return f.Path == ConfigPath }) {
		p.problem(ConfigPath, errors.New("the file is missing; give the config exactly this name, or run byleave init"))
	}
	for _, f := range files {
		p.problem(f.Path, p.read(f))
	}
	p.checkBots()
	problems, warnings := p.checkSigners()
	p.Problems = append(p.Problems, problems...)
	p.Warnings = append(p.Warnings, warnings...)
	return p
}

func (p *Policy) read(f File) error {
	name := strings.ToLower(path.Base(f.Path))
	lower := strings.ToLower(f.Path)
	isKey := strings.HasPrefix(lower, KeysDir+"/")
	isBot := strings.HasPrefix(lower, BotsDir+"/") && isKeyFile(f.Path)
	isRule := strings.HasPrefix(lower, RulesDir+"/")
	switch {
	case f.Path != ConfigPath && !isKey && !isBot && !isRule,
		name == "readme.md", strings.HasPrefix(name, "."), strings.HasSuffix(name, "~"):
		return nil
	case len(f.Data) > MaxFile:
		return fmt.Errorf("the file is larger than %d bytes", MaxFile)
	case isKey:
		return p.readKey(f)
	case isBot:
		return p.readBot(f)
	case isRule:
		return p.readRule(f)
	}
	return p.readConfig(f.Data)
}

func (p *Policy) problem(path string, err error) {
	if err == nil {
		return
	}
	problem := Problem{Message: err.Error()}
	errors.As(err, &problem)
	problem.Path = path
	p.Problems = append(p.Problems, problem)
}

// note keeps what a reader passed over in the file at path.
func (p *Policy) note(path string, r *reader) {
	for _, problem := range r.unknown {
		p.problem(path, problem)
	}
	for _, warning := range r.warnings {
		warning.Path = path
		p.Warnings = append(p.Warnings, warning)
	}
}

// UnknownKeys returns the problems that an upgrade of byleave may cure.
func (p *Policy) UnknownKeys() []Problem {
	return slices.DeleteFunc(slices.Clone(p.Problems), func(problem Problem) bool { return problem.UnknownKey == "" })
}

// Err returns all the policy's problems as one error, or nil.
func (p *Policy) Err() error {
	errs := make([]error, len(p.Problems))
	for i, problem := range p.Problems {
		errs[i] = problem
	}
	return errors.Join(errs...)
}

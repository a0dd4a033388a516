package script

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// A Signature says which calls a function takes.
type Signature struct {
	Params []Formal
	Result string // see [TypeText]
	// Rest and NamedRest are set if it takes any further arguments of that kind.
	Rest, NamedRest bool
	// Receiver is set if a call through its class passes the instance as well.
	Receiver bool
	// Unsure is set if something may stand between it and its callers, or if it
	// is not certain which parameters are optional.
	Unsure bool
	// Overload is set if it hides the function of its name that has a body.
	Overload bool
	// Fields is set if it is made of a class's fields, and so follows those of its ancestors.
	Fields bool
}

// A Formal is a parameter.
type Formal struct {
	Name     string
	Type     string // see [TypeText]
	Optional bool
	// ByName and ByPosition say how it may be passed. With neither, it is the one that takes the rest.
	ByName, ByPosition bool
	// Ignored is set if the function would take anything for it.
	Ignored bool
}

// An Argument is what a call passes for one parameter.
type Argument struct {
	Text    string
	Name    string // if it is passed by name
	Literal string // its form, if it is a literal
	// Spread is set if it stands for any number of arguments, by position or by name.
	Spread bool
}

// The forms of literals. A type whose text starts with one takes no literal of another.
const (
	String  = "string"
	Number  = "number"
	Boolean = "boolean"
	Record  = "record"
)

// List returns the form of a list of n elements.
func List(n int) string { return "list of " + strconv.Itoa(n) }

// TypeText returns what a [Signature] keeps of a type that is not primitive: a
// short text that differs if its source does. Where none is written, it is empty.
func TypeText(source string) string {
	if source == "" {
		return ""
	}
	return "#" + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(source), "")))), 36)
}

// Sign gives a [Func] its signature.
func (b *Builder) Sign(function *Expr, s Signature) {
	part := b.New(Shape)
	part.Name = s.encode()
	function.Add(part)
}

func (s Signature) encode() string {
	var e cache.Encoder
	cache.PutList(&e, s.Params, func(e *cache.Encoder, p Formal) {
		e.Text(p.Name)
		e.Text(p.Type)
		for _, flag := range [...]bool{p.Optional, p.ByName, p.ByPosition, p.Ignored} {
			e.Bool(flag)
		}
	})
	e.Text(s.Result)
	for _, flag := range [...]bool{s.Rest, s.NamedRest, s.Receiver, s.Unsure, s.Overload, s.Fields} {
		e.Bool(flag)
	}
	return e.String()
}

// signature returns what [Builder.Sign] gave a function, if anything.
func (e *Expr) signature() (Signature, bool) {
	i := slices.IndexFunc(e.Args, func(p *Expr) bool { return p.is(Shape) })
	if i < 0 {
		return Signature{}, false
	}
	d := cache.NewDecoder(e.Args[i].Name)
	params := cache.GetList(d, func(d *cache.Decoder) Formal {
		return Formal{Name: d.Text(), Type: d.Text(), Optional: d.Bool(), ByName: d.Bool(), ByPosition: d.Bool(), Ignored: d.Bool()}
	})
	return Signature{
		Params: params, Result: d.Text(), Rest: d.Bool(), NamedRest: d.Bool(),
		Receiver: d.Bool(), Unsure: d.Bool(), Overload: d.Bool(), Fields: d.Bool(),
	}, true
}

// positional returns how many arguments s needs by position or name, and how many it takes by position.
func (s Signature) positional() (needed, taken int) {
	for _, p := range s.Params {
		if p.ByPosition {
			taken++
			if !p.Optional {
				needed = taken
			}
		}
	}
	return needed, taken
}

// position returns where a parameter that may be named stands, or -1. One behind the rest has no place.
func (s Signature) position(name string) int {
	return slices.IndexFunc(s.Params, func(p Formal) bool { return p.ByName && p.Name == name && (p.ByPosition || !s.Rest) })
}

// bind returns the types of the parameters that take the arguments, after that of
// the result, or else says what is wrong with them.
func (s Signature) bind(args []Argument) (types []string, fault string) {
	types = []string{s.Result}
	given := make([]bool, len(s.Params))
	spread := false
	for position, arg := range args {
		spread = spread || arg.Spread
		i := slices.IndexFunc(s.Params, func(p Formal) bool { return p.ByName && p.Name == arg.Name })
		if arg.Name == "" {
			i = position
		}
		switch _, taken := s.positional(); {
		case arg.Name == "" && (spread || i >= taken && s.Rest), i < 0 && s.NamedRest:
			types = append(types, "")
			continue
		case i < 0:
			return nil, "has no parameter " + arg.Name
		case arg.Name == "" && i >= taken:
			return nil, fmt.Sprintf("takes at most %s by position, and is given more", text.Count(taken, "argument"))
		case given[i]:
			return nil, "is given " + s.Params[i].Name + " twice"
		case arg.Literal != "" && s.Params[i].form() != "" && s.Params[i].form() != arg.Literal:
			return nil, fmt.Sprintf("takes a %s for %s, and is given a %s", s.Params[i].form(), s.Params[i].Name, arg.Literal)
		}
		given[i] = true
		types = append(types, s.Params[i].Type)
	}
	for i, p := range s.Params {
		if !given[i] && !p.Optional && !spread {
			return nil, "needs an argument for " + p.Name
		}
	}
	return types, ""
}

// passed returns the arguments before the first that is named or spread, and the names of all the parameters.
func (s Signature) passed(args []Argument) (passed []lang.Argument, parameters []string) {
	_, taken := s.positional()
	for i, arg := range args {
		i = min(i, taken)
		if arg.Name != "" || arg.Spread || i == len(s.Params) || i == taken && s.Params[i].ByName {
			break
		}
		passed = append(passed, lang.Argument{Text: arg.Text, Parameter: s.Params[i].Name, Type: s.Params[i].Type})
	}
	for _, p := range s.Params {
		parameters = append(parameters, p.Name)
	}
	return passed, parameters
}

func (s Signature) takesPrimitive(i int) bool {
	return i < len(s.Params) && (s.Params[i].Type == String || s.Params[i].Type == Number || s.Params[i].Type == Boolean)
}

// form returns the one form of literal that a parameter takes, or "".
func (p Formal) form() string {
	form, _, _ := strings.Cut(p.Type, "#")
	return form
}

// canReplace reports whether s takes every call that another signature does, by
// the number of arguments. If spare is set, it may ignore the last of them.
func (s Signature) canReplace(other Signature, spare bool) bool {
	needed, taken := s.positional()
	otherNeeded, otherTaken := other.positional()
	if spare {
		return needed <= otherTaken || other.Rest
	}
	lacks := func(wanted Formal) bool {
		return wanted.ByName && !wanted.ByPosition && !s.NamedRest && !slices.ContainsFunc(s.Params, func(p Formal) bool { return p.Name == wanted.Name })
	}
	return (needed <= otherNeeded || other.Rest) && (taken >= otherTaken || s.Rest) && !slices.ContainsFunc(other.Params, lacks)
}

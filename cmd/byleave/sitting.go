package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
)

// A sitting is one run of byleave grant: a screen and an answer for each proposal.
type sitting struct {
	*app
	c      *checkout.Checkout
	prompt prompt
	yes    bool // sign without asking
	named  bool // the command line names the proposals, and they are not the inbox's

	shown   int
	leftOut int // items of the inbox that --yes does not sign
}

var (
	errQuit      = errors.New("quit")
	errTakenBack = errors.New("the no was taken back")
	errNotSigned = approve.Refusal{Message: "nothing was signed for that"}
)

// answerAll goes on past a proposal that is declined, and stops at a fault.
func (s *sitting) answerAll(proposals approve.Proposals, report func(*approve.Signed)) error {
	var declined []error
	for p, err := range proposals {
		if err == nil {
			var signed *approve.Signed
			signed, err = s.answer(p)
			if signed != nil {
				report(signed)
			}
		}
		switch {
		case errors.Is(err, errQuit):
			return cmp.Or(errors.Join(declined...), s.unsigned())
		case errors.As(err, new(approve.Refusal)):
			declined = append(declined, err)
		case err != nil:
			for _, earlier := range declined {
				s.env.Notify(earlier.Error())
			}
			return err
		}
	}
	return errors.Join(declined...)
}

// unsigned is the outcome of a proposal that is passed over. One that she has named must not look signed to a script.
func (s *sitting) unsigned() error {
	if s.named {
		return errNotSigned
	}
	return nil
}

// answer shows one proposal and does what the approver says.
func (s *sitting) answer(p *approve.Proposal) (*approve.Signed, error) {
	s.shown++
	fmt.Fprintln(s.stderr)
	if p.Pins() {
		if err := s.showDiff(p); err != nil {
			return nil, err
		}
	}
	screen := p.Screen(s.palette(s.stderr))
	fmt.Fprint(s.stderr, screen)
	for !s.yes {
		choice, err := s.prompt.choose("Sign?", signOptions...)
		switch {
		case err != nil:
			return nil, err
		case choice == yes:
			return p.Sign()
		case choice == no:
			if err := s.decline(p); !errors.Is(err, errTakenBack) {
				return nil, err
			}
			continue
		case choice == skip:
			return nil, s.unsigned()
		case choice == quit:
			return nil, errQuit
		}
		if err := s.showDiff(p); err != nil {
			s.env.Notify(err.Error())
		}
		fmt.Fprint(s.stderr, screen)
	}
	return p.Sign()
}

var signOptions = []option{
	{word: yes, help: "sign what is shown, and publish it"},
	{word: no, help: "refuse, with a reason that the author is shown"},
	{word: diff, help: "show the change"},
	{word: skip, help: "leave it in the inbox, and go on to the next"},
	{word: quit, help: "leave this and all the rest in the inbox"},
}

// showDiff writes the whole diff to the terminal. A long one goes through her pager
// first, under the screen that says whose it is. That is only for reading it: a pager
// that cuts or hides lines has hidden nothing.
func (s *sitting) showDiff(p *approve.Proposal) error {
	shown, err := p.Diff(s.palette(s.stderr))
	if err != nil {
		return err
	}
	if !s.yes {
		s.page(s.c, p.Screen(s.palette(s.stderr))+"\n"+shown)
	}
	fmt.Fprintln(s.stderr, shown)
	return nil
}

// decline answers no. For a pin that she has named, the exit code says so as well.
func (s *sitting) decline(p *approve.Proposal) error {
	if !p.Refusable() && s.named {
		return errNotSigned
	}
	if !p.Refusable() {
		s.env.Notify("it stays in the inbox until it is ratified or reverted")
		return nil
	}
	reason, err := s.prompt.ask("Why not? The author is shown this:") // from a pipe, silence is an answer too
	if s.prompt.terminal != nil && (err != nil || reason == "") {
		fmt.Fprintln(s.stderr, "Without a reason, nothing was refused.")
		return errTakenBack
	}
	refused, err := p.Refuse(cmp.Or(reason, "no reason given"))
	if remote.Kept(err) {
		fmt.Fprintln(s.stderr, s.palette(s.stderr).Red(refused.Describe()))
	}
	if err == nil && s.named && p.Pins() {
		return errNotSigned
	}
	return err
}

package approve

import (
	"errors"
	"fmt"
	"slices"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
)

// pulls is the remote's pull requests, reached on first use. No verdict rests on them.
type pulls struct {
	c *checkout.Checkout

	api         forge.API
	unavailable error

	listed  bool
	list    []forge.PullRequest
	listErr error
}

func (p *pulls) connect() (forge.API, error) {
	if p.api == nil && p.unavailable == nil {
		p.api, p.unavailable = connect(p.c)
	}
	return p.api, p.unavailable
}

func connect(c *checkout.Checkout) (forge.API, error) {
	if c.Remote() == "" {
		return nil, &forge.UnavailableError{Reason: "no remote is in use"}
	}
	url, err := c.Repo.RemoteURL(c.Remote())
	if err != nil {
		return nil, err
	}
	get, err := c.Repo.Config()
	if err != nil {
		return nil, err
	}
	return forge.Connect(c.Context(), forge.Remote{
		URL:     url,
		Kind:    get("byleave.forge"),
		Environ: c.Environ,
		Dir:     c.Repo.Root(),
		Waiting: func(what string) { c.Notifyf("waiting for %s", what) },
	})
}

// worthSaying reports whether an error of the API is something that the user can mend.
// A remote that is on no forge, or whose API she has turned off, is not.
func worthSaying(err error) bool {
	unavailable, ok := errors.AsType[*forge.UnavailableError](err)
	return err != nil && (!ok || unavailable.Fix != "")
}

// open returns the open pull requests. It asks the forge once.
func (p *pulls) open() ([]forge.PullRequest, error) {
	api, err := p.connect()
	if err != nil {
		return nil, err
	}
	if !p.listed {
		p.list, p.listErr = api.PullRequests(p.c.Context())
		p.listed = true
	}
	return p.list, p.listErr
}

// forget has the next call ask the forge again.
func (p *pulls) forget() { p.listed = false }

// numbered returns one pull request.
func (p *pulls) numbered(number int) (forge.PullRequest, error) {
	if i := slices.IndexFunc(p.list, func(pr forge.PullRequest) bool { return pr.Number == number }); i >= 0 && p.listed {
		return p.list[i], nil
	}
	api, err := p.connect()
	if err != nil {
		return forge.PullRequest{}, err
	}
	return api.PullRequest(p.c.Context(), number)
}

// relyingOn returns the open pull requests whose verdict a grant bears on.
func (p *pulls) relyingOn(h Held) (found []forge.PullRequest, err error) {
	prs, err := p.open()
	var others []offered
	for _, pr := range prs {
		switch offer := offerOf(pr); {
		case offer.Target != h.Target:
		case offer.Branch != "" && offer.Branch == h.Statement.Branch:
			found = append(found, pr)
		case h.Statement.Pin != nil || h.Statement.Task != "":
			others = append(others, offered{Offer: offer, pull: pr})
		}
	}
	if len(others) == 0 {
		return found, err
	}
	remote.FetchBranch(p.c, h.Target)
	err = assess(p.c, others)
	for _, o := range others {
		if slices.Contains(o.need.Grants, h.ID) {
			found = append(found, o.pull)
		}
	}
	return found, err
}

// recheck runs the checks of some pull requests again, and returns those that it has started.
func (p *pulls) recheck(prs ...forge.PullRequest) (started []int) {
	for _, pr := range prs {
		switch err := p.start(pr.Number); {
		case err == nil:
			started = append(started, pr.Number)
		case worthSaying(err):
			p.c.Notifyf("run the check of %s again by hand: %v", pullName(pr.Number), err)
		default:
			p.c.Notifyf("run the check of %s again by hand", pullName(pr.Number))
		}
	}
	return started
}

func (p *pulls) start(number int) error {
	pr, err := p.numbered(number)
	if err != nil {
		return err
	}
	return p.api.Recheck(p.c.Context(), pr)
}

// reportUnlisted says what is left to do for a grant whose pull requests could not be found.
func (p *pulls) reportUnlisted(err error) {
	if worthSaying(err) {
		p.c.Notifyf("if a pull request is open for this, run its check again by hand: %v", err)
	}
}

// comment posts a message, and reports whether it could.
func (p *pulls) comment(pr forge.PullRequest, message string) bool {
	api, err := p.connect()
	if err == nil {
		err = api.Comment(p.c.Context(), pr, message)
	}
	if err != nil {
		p.c.Notifyf("post the reason on %s by hand: %v", pullName(pr.Number), err)
	}
	return err == nil
}

func pullName(number int) string { return fmt.Sprint("pull request ", number) }

// DescribeRechecks says which checks are running again, or returns "".
func DescribeRechecks(numbers []int) string {
	var names []string
	for _, number := range numbers {
		names = append(names, pullName(number))
	}
	if len(names) == 0 {
		return ""
	}
	return " The check of " + text.List(names, "and") + " is running again."
}

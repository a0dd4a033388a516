package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/text"
)

const (
	maxAnswer = 32 << 20 // bytes
	maxPages  = 100
	// maxPause is the longest that a call waits out a rate limit, which it does once.
	maxPause = 10 * time.Second
	// noticeable is how long a wait is before the user is told of it.
	noticeable = 2 * time.Second
)

// A client speaks JSON to one forge. It is the only code that sends a token.
type client struct {
	repository
	root   string      // the URL that paths are appended to
	header http.Header // of every request
	rights string      // says what a token needs

	// answers lets a repeated GET be conditional, which costs nothing of GitHub's rate limit.
	answers      map[string]answer
	limitedUntil time.Time
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func newClient(repo repository, root, rights string) *client {
	header := http.Header{}
	header.Set("Accept", "application/json")
	header.Set("Authorization", "Bearer "+repo.token.secret)
	header.Set("User-Agent", "byleave")
	return &client{repository: repo, root: root, header: header, rights: rights, answers: map[string]answer{}}
}

// get decodes the resource at path.
func (c *client) get(ctx context.Context, path string, into any) error {
	a, err := c.call(ctx, http.MethodGet, c.root+path, nil)
	if err != nil {
		return err
	}
	return c.decode(a, into)
}

// send makes a change. The body may be nil.
func (c *client) send(ctx context.Context, method, path string, body any) (err error) {
	var data []byte
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return err
		}
	}
	_, err = c.call(ctx, method, c.root+path, data)
	return err
}

// list returns the items on every page of a list.
func list[T any](ctx context.Context, c *client, path string) ([]T, error) {
	var items []T
	address := c.root + path
	for range maxPages {
		a, err := c.call(ctx, http.MethodGet, address, nil)
		if err != nil {
			return nil, err
		}
		var page []T
		if err := c.decode(a, &page); err != nil {
			return nil, err
		}
		items = append(items, page...)
		address = nextPage(address, a.header)
		if address == "" {
			return items, nil
		}
	}
	return nil, fmt.Errorf("%s lists more than %d pages, which is more than byleave reads", c.site.Host, maxPages)
}

var nextLink = lazyRegexp(`<([^>]*)>\s*;\s*rel="?next\b`)

// nextPage returns the address of the page after this one, or "". Only the
// link's query is taken, so no link can lead the token elsewhere, and a forge
// that goes by another name behind a proxy still works.
func nextPage(address string, header http.Header) string {
	m := nextLink().FindStringSubmatch(strings.Join(header.Values("Link"), ","))
	if m == nil {
		return ""
	}
	path, _, _ := strings.Cut(address, "?")
	_, query, _ := strings.Cut(m[1], "?")
	return path + "?" + query
}

func (c *client) decode(a answer, into any) error {
	if json.Unmarshal(a.body, into) != nil {
		return fmt.Errorf("%s does not answer as its API should; check the remote's URL and git config byleave.forge", c.site.Host)
	}
	return nil
}

// call makes a request that must succeed.
func (c *client) call(ctx context.Context, method, address string, body []byte) (answer, error) {
	for range 2 {
		pause := time.Until(c.limitedUntil)
		if pause > maxPause {
			break
		}
		if pause > 0 {
			c.Waiting(c.site.Host + " to lift its rate limit")
			if err := sleep(ctx, pause); err != nil {
				return answer{}, err
			}
		}
		a, err := c.roundTrip(ctx, method, address, body)
		if err != nil {
			return a, err
		}
		pause, limited := rateLimit(a)
		if !limited {
			return a, c.refusal(a)
		}
		c.limitedUntil = time.Now().Add(pause)
	}
	return answer{}, fmt.Errorf("%s is limiting this token's requests; try again in %s", c.site.Host, text.Span(max(time.Until(c.limitedUntil), time.Second)))
}

func (c *client) roundTrip(ctx context.Context, method, address string, body []byte) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	defer tellIfSlow(c.Waiting, c.site.Host+" to answer")()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return answer{}, c.unreachable(err)
	}
	request.Header = c.header.Clone()
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	known, isKnown := c.answers[method+address]
	if isKnown {
		request.Header.Set("If-None-Match", known.header.Get("ETag"))
	}
	// A transport, unlike an http.Client, follows no redirect.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return answer{}, c.unreachable(err)
	}
	defer response.Body.Close()
	a := answer{status: response.StatusCode, header: response.Header}
	a.body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	switch {
	case err != nil:
		return a, c.unreachable(err)
	case len(a.body) > maxAnswer:
		return a, fmt.Errorf("%s answered with more than %d MiB, which is more than byleave reads", c.site.Host, maxAnswer>>20)
	case a.status == http.StatusNotModified && isKnown:
		return known, nil
	case a.status == http.StatusOK && method == http.MethodGet && a.header.Get("ETag") != "":
		c.answers[method+address] = a
	}
	return a, nil
}

func (c *client) unreachable(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer in time; check the network, and try again", c.site.Host)
	}
	return fmt.Errorf("cannot reach %s: %s; check the network, and try again", c.site.Host, c.show(err.Error()))
}

// rateLimit reports whether an answer is a rate limit's, and how long that lasts.
func rateLimit(a answer) (time.Duration, bool) {
	if a.status != http.StatusTooManyRequests && a.status != http.StatusForbidden {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(a.header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		reset, err := strconv.ParseInt(a.header.Get(prefix+"Reset"), 10, 64)
		if err == nil && a.header.Get(prefix+"Remaining") == "0" {
			return time.Until(time.Unix(reset, 0)), true
		}
	}
	return time.Minute, a.status == http.StatusTooManyRequests || bytes.Contains(a.body, []byte("rate limit"))
}

// A statusError is an answer that is no success.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string { return e.message }

func (e *statusError) Is(target error) bool {
	return target == ErrNotFound && e.status == http.StatusNotFound
}

// hasStatus reports whether err is an answer with one of these statuses.
func hasStatus(err error, statuses ...int) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, e.status)
}

// refusal returns the error that an answer stands for, or nil.
func (c *client) refusal(a answer) error {
	if a.status/100 == 2 {
		return nil
	}
	var said struct {
		Message     string
		Error       string
		Description string `json:"error_description"`
	}
	_ = json.Unmarshal(a.body, &said) // a proxy's page says nothing, and the status is enough
	words := c.show(cmp.Or(said.Message, said.Description, said.Error, http.StatusText(a.status)))
	message := fmt.Sprintf("%s answered %d for %s (%s)", c.site.Host, a.status, text.Line(c.path), words)
	switch {
	case a.status/100 == 3:
		message += "; a token follows no redirect, so if the repository has moved, run git remote set-url"
	case a.status == http.StatusUnauthorized:
		message += "; renew the token from " + c.token.source
	case a.status == http.StatusForbidden:
		message += "; the token from " + c.token.source + " needs " + c.rights
	case a.status == http.StatusNotFound:
		message += "; that does not exist, or the token from " + c.token.source + " cannot see it"
	case a.status/100 == 5:
		message += "; try again later"
	}
	return &statusError{status: a.status, message: message}
}

// show makes a server's words fit to print. They may repeat the request.
func (c *client) show(words string) string {
	_, credential, _ := strings.Cut(c.header.Get("Authorization"), " ")
	hide := strings.NewReplacer(credential, "***", c.token.secret, "***", url.QueryEscape(c.token.secret), "***")
	return text.Line(text.Cut(hide.Replace(words), 300))
}

// await asks every second until done says yes, for as long as three requests may take.
func (c *client) await(ctx context.Context, what string, done func() (bool, error)) error {
	deadline := time.Now().Add(3 * c.Timeout)
	for attempt := 0; time.Now().Before(deadline); attempt++ {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if attempt == 0 {
			c.Waiting(what)
		}
		if err := sleep(ctx, time.Second); err != nil {
			return err
		}
	}
	return fmt.Errorf("gave up waiting for %s; run the check again on %s", what, c.site.Host)
}

// tellIfSlow calls waiting if stop is not called soon. It is not running once stop has returned.
func tellIfSlow(waiting func(string), what string) (stop func()) {
	told := make(chan struct{})
	timer := time.AfterFunc(noticeable, func() {
		defer close(told)
		waiting(what)
	})
	return func() {
		if !timer.Stop() {
			<-told
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// escapePath escapes each part of a path for a URL.
func escapePath(path string) string { return strings.ReplaceAll(url.PathEscape(path), "%2F", "/") }

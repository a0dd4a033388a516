package advise

import (
	"encoding/json"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
)

// An Announcement is what a request or decision command reads on its stdin.
type Announcement struct {
	Event    policy.Moment `json:"event"`
	Decision string        `json:"decision,omitempty"` // granted, ratified, refused or revoked
	Grant    string        `json:"grant,omitempty"`
	Task     string        `json:"task,omitempty"`
	Title    string        `json:"title,omitempty"`
	By       string        `json:"by"`
	Reason   string        `json:"reason,omitempty"`
	Target   string        `json:"target"`
	Branch   string        `json:"branch,omitempty"`
	Scope    []string      `json:"scope"`
	// Approvers is who can answer a request.
	Approvers []string `json:"approvers,omitempty"`
	// Head and PR are the change that a pinned grant is for.
	Head string `json:"head,omitempty"`
	PR   int    `json:"pr,omitempty"`
}

// Announce runs the commands for a request or a decision that has been published.
// They are always those of the work tree's own target, since anybody who can push
// can make a branch with commands of his own and name it as a target.
func Announce(c *checkout.Checkout, a Announcement) {
	if c.Offline && c.Repo.Settings().Remote != "" {
		return // nobody could act on it yet
	}
	p, err := c.Policy()
	if err != nil {
		return
	}
	data, _ := json.Marshal(a) // strings always encode
	for _, report := range Run(c, p, a.Event, append(data, '\n')) {
		c.Notifyf("%s", report)
	}
}

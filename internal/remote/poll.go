package remote

import (
	"time"

	"github.com/byleave/byleave/internal/checkout"
)

// Poll fetches the logs again and again until done says so, or the time is up.
func Poll(c *checkout.Checkout, limit time.Duration, done func() (bool, error)) error {
	deadline := time.Now().Add(limit)
	for pause := 250 * time.Millisecond; ; pause = min(pause*3/2, 3*time.Second) {
		if finished, err := done(); finished || err != nil || !time.Now().Before(deadline) {
			return err
		}
		select {
		case <-time.After(min(pause, time.Until(deadline))):
		case <-c.Context().Done():
			return c.Context().Err()
		}
		_, _ = Fetch(c) // the remote may be back before the time is up
	}
}

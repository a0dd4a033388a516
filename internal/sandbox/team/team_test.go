package team

import (
	"testing"

	"github.com/byleave/byleave/internal/checkout"
)

func TestRequestIsGrantedAndRevoked(t *testing.T) {
	tm := New(t, Spec{Config: "protect: [{paths: [infra/]}]\n", Files: map[string]string{"infra/a.tf": "a\n"}, Approvers: []string{"ana"}})
	dev := tm.Clone("dev")
	wantState := func(want checkout.State) {
		t.Helper()
		dev.Do(func(c *checkout.Checkout) error {
			task, err := c.FindTask("")
			if err != nil {
				return err
			}
			s, err := c.Standing(task)
			if err == nil && s.State() != want {
				t.Errorf("the task is %s, want %s", s.State(), want)
			}
			return err
		})
	}
	_, grant := dev.Obtain([]string{"infra/a.tf"}, "ana")
	wantState(checkout.Granted)
	tm.Approver("ana").Revoke(grant)
	dev.Sync()
	wantState(checkout.Pending)
}

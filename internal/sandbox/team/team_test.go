package team

import (
	"testing"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/task"
)

func TestRequestIsGrantedAndRevoked(t *testing.T) {
	tm := New(t, Spec{Config: "protect: [{paths: [infra/]}]\n", Files: map[string]string{"infra/a.tf": "a\n"}, Approvers: []string{"ana"}})
	dev := tm.Clone("dev")
	wantState := func(want task.State) {
		t.Helper()
		dev.Do(func(c *checkout.Checkout) error {
			found, err := task.Find(c, "")
			if err != nil {
				return err
			}
			s, err := task.StatusOf(c, found)
			if err == nil && s.State() != want {
				t.Errorf("the task is %s, want %s", s.State(), want)
			}
			return err
		})
	}
	_, grant := dev.Obtain([]string{"infra/a.tf"}, "ana")
	wantState(task.Granted)
	tm.Approver("ana").Revoke(grant)
	dev.Sync()
	wantState(task.Pending)
}

package board

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/refs"
)

func pinFile(t testing.TB, change func(*PinRecord)) ledger.Record {
	r := PinRecord{Kind: Ask, Version: ledger.Version, At: time.Unix(1e9, 0).UTC(), Target: "main", Branch: "fix", Commit: refs.ID(strings.Repeat("a", 40))}
	change(&r)
	file, err := ledger.New(r)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestRequestsFoldAlikeInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var files []ledger.Record
	for range 40 {
		files = append(files, pinFile(t, func(r *PinRecord) {
			r.Kind = []Kind{Ask, Refuse}[random.IntN(2)]
			r.At = r.At.Add(time.Duration(random.IntN(3)) * time.Second)
			r.Branch = []string{"fix", "other"}[random.IntN(2)]
			r.Reason = strings.Repeat("x", random.IntN(9))
		}))
	}
	var first map[string]string
	for range 20 {
		random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
		var rows []cache.Row
		for _, part := range [][]ledger.Record{files[:25], files[15:]} {
			rows, _, _ = foldRequests(rows, part)
		}
		got := map[string]string{}
		for _, row := range rows {
			got[row.Key] = row.Value
		}
		if first == nil {
			first = got
		}
		if len(got) != 3 || !maps.Equal(got, first) {
			t.Fatalf("got %v, and at first %v", got, first)
		}
	}
}

func TestMalformedRequestsAreSkipped(t *testing.T) {
	for name, spoil := range map[string]func(*PinRecord){
		"kind":      func(r *PinRecord) { r.Kind = Finish },
		"commit":    func(r *PinRecord) { r.Commit = "--all" },
		"base":      func(r *PinRecord) { r.Base = "HEAD" },
		"no branch": func(r *PinRecord) { r.Branch = "" },
		"target":    func(r *PinRecord) { r.Target = "a b" },
		"task":      func(r *PinRecord) { r.Task = "x" },
		"time":      func(r *PinRecord) { r.At = time.Time{} },
		"reason":    func(r *PinRecord) { r.Reason = strings.Repeat("x", maxReason+1) },
	} {
		if rows, skipped, err := foldRequests(nil, []ledger.Record{pinFile(t, spoil)}); len(rows) > 0 || len(skipped) != 1 || err != nil {
			t.Errorf("%s: got %v, %v, %v", name, rows, skipped, err)
		}
	}
}

package ledger

import (
	"slices"

	"github.com/byleave/byleave/internal/friend"
	"github.com/byleave/byleave/refs"
)

// Skim returns all the records that a log holds at any of tips, and a report on
// each other file. Signatures are half of a log and few are ever checked, so they
// are not read: a record's Signature is a handle for [Signatures].
func Skim(repo *refs.Repo, tips ...refs.ID) (records []Record, skipped []string, err error) {
	var all []refs.Batch
	for _, tip := range slices.Compact(slices.Clone(tips)) {
		batches, err := friend.SkimLog(repo, string(tip), ".sig")
		if err != nil {
			return nil, nil, err
		}
		for _, batch := range batches {
			all = append(all, batch)
		}
	}
	records, skipped = Records(all)
	return records, skipped, nil
}

// Signatures reads the signatures that [Skim] left out, and returns them in byte order.
func Signatures(repo *refs.Repo, handles []string) ([]string, error) {
	ids := make([]refs.ID, len(handles))
	for i, handle := range handles {
		ids[i] = refs.ID(handle)
	}
	blobs, err := repo.Blobs(refs.MaxRecord, ids...)
	signatures := make([]string, len(blobs))
	for i, blob := range blobs {
		signatures[i] = string(blob)
	}
	slices.Sort(signatures)
	return signatures, err
}

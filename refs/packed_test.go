package refs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// FuzzPackedRefs reads any file without harm, and finds in a sorted one what a
// plain search does.
func FuzzPackedRefs(f *testing.F) {
	f.Add("refs/heads/a refs/heads/a-b refs/heads/a/b refs/tags/v1", "refs/heads/a")
	f.Add("# pack-refs with: sorted \n^\n \n1 r\n2 s", "s")
	f.Add(strings.Repeat("x", 9000)+" y z", "y")
	path := filepath.Join(f.TempDir(), "packed-refs")
	f.Fuzz(func(t *testing.T, data, prefix string) {
		scan := func(content string) (found []string, err error) {
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			err = scanPacked(path, prefix, func(name, _ string) bool { found = append(found, name); return true })
			return found, err
		}
		_, _ = scan(data)

		var file strings.Builder
		var want []string
		file.WriteString("# pack-refs with: peeled fully-peeled sorted \n")
		for _, name := range slices.Sorted(strings.FieldsSeq(data)) {
			fmt.Fprintf(&file, "%01000d %s\n^%040d\n", 1, name, 2) // long lines, so that a few are bisected
			if strings.HasPrefix(name, prefix) {
				want = append(want, name)
			}
		}
		if got, err := scan(file.String()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

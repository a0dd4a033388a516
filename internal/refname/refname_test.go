package refname

import "testing"

func TestIsOurs(t *testing.T) {
	const prefix = "refs/heads/byleave"
	for ref, want := range map[string]bool{
		prefix + "/board":                  true,
		prefix + "/requests":               true,
		prefix + "/" + Grants("release/1"): true,
		prefix + "/" + Landed("release/1"): true,
		prefix + "/notes":                  true,
		prefix + "-pins/blobs":             true,
		prefix + "/blobs":                  false,
		prefix + "/try":                    false,
		prefix + "/grants/a/b":             false,
		"refs/heads/board":                 false,
	} {
		if got := IsOurs(prefix, ref); got != want {
			t.Errorf("IsOurs(%q) = %v, want %v", ref, got, want)
		}
	}
}

package refs

import (
	"slices"
	"testing"

	"github.com/byleave/byleave/internal/gitcmd"
)

// FuzzWideTree reads any SHA-256 tree without harm, and reads what it finds there
// as go-git reads the same entries under SHA-1.
func FuzzWideTree(f *testing.F) {
	id := string(make([]byte, gitcmd.SHA256.Size()))
	f.Add([]byte("100644 a\x00" + id + "40000 b c\x00" + id + "100775 d\x00" + id + "120000 e\x00" + id + "160000 f\x00" + id))
	f.Add([]byte("100644 a\x00short"))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, err := decodeWideTree(rawObject{kind: "tree", data: data})
		if err != nil {
			return
		}
		again, err := encodeWideTree(files)
		if err != nil {
			t.Fatal(err)
		}
		if same, err := decodeWideTree(rawObject{kind: "tree", data: again}); err != nil || !slices.Equal(same, files) {
			t.Fatalf("%v came back as %v, %v", files, same, err)
		}
		for i := range files {
			files[i].ID = files[i].ID[:2*gitcmd.SHA1.Size()]
		}
		narrow, err := encodeWideTree(files)
		if err != nil {
			t.Fatal(err)
		}
		if same, err := decodeNarrowTree(rawObject{kind: "tree", data: narrow}); err != nil || !slices.Equal(same, files) {
			t.Fatalf("go-git read %v as %v, %v", files, same, err)
		}
	})
}

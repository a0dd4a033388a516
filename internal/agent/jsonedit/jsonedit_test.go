package jsonedit

import (
	"encoding/json"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) *Doc {
	t.Helper()
	d, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestAppendFollowsTheFilesStyle(t *testing.T) {
	for before, want := range map[string]string{
		"{\n\t\"z\": 1 // why\n}\n":                      "{\n\t\"z\": 1, // why\n\t\"a\": [\n\t\t7\n\t]\n}\n",
		"{\r\n    \"a\": [\r\n        1,\r\n    ],\r\n}": "{\r\n    \"a\": [\r\n        1,\r\n        7,\r\n    ],\r\n}",
		"\ufeff{}\n":             "\ufeff{\n\n  \"a\": [\n    7\n  ]\n}\n",
		"":                       "{\n  \"a\": [\n    7\n  ]\n}",
		`{"a":0,"a":[1]} // end`: "{\"a\":0,\"a\":[1,\n  7]} // end",
	} {
		d := parse(t, before)
		if err := d.Append(json.RawMessage("7"), "a"); err != nil || string(d.Bytes()) != want {
			t.Errorf("%q: got %q, %v; want %q", before, d.Bytes(), err, want)
		}
		keys := d.Keys("a")
		if err := d.Delete("a", keys[len(keys)-1]); err != nil || d.Bytes() == nil || string(d.Bytes()) != before {
			t.Errorf("%q: came back as %q, %v", before, d.Bytes(), err)
		}
	}
}

func TestDeleteKeepsWhatTheUserAddedSince(t *testing.T) {
	for before, want := range map[string]string{
		"{\n  \"a\": 7,\n  \"b\": 1\n}":       "{\n  \"b\": 1\n}",
		"{\n  // mine\n  \"a\": 7, \"b\": 1}": "{\n  // mine\n   \"b\": 1}",
		"{\n  \"a\": 7 // mine\n}":            "{ // mine\n}",
		"// mine\n{\n  \"a\": 7\n}\n":         "// mine\n{\n}\n",
	} {
		d := parse(t, before)
		if err := d.Delete("a"); err != nil || string(d.Bytes()) != want {
			t.Errorf("%q: got %q, %v; want %q", before, d.Bytes(), err, want)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\" 1}":           "line 2",
		"\n[]":                  "line 2: the file is not an object",
		"{\n\n\"a\": null}":     "line 3: a is not an object",
		"{\"a\": {\n\"b\": 1}}": "line 2: a.b is not an array",
	} {
		d, err := Parse([]byte(text))
		if err == nil {
			err = d.Append(json.RawMessage("7"), "a", "b")
		}
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzAddThenDelete(f *testing.F) {
	for _, seed := range []string{"", "{}", "{/*c*/}", "{\"a\":{//c\n}}", "{\"a\":{\"x\":1 , } ,}\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse([]byte(text))
		if err != nil || d.Get("a", "b") != nil || d.Add(json.RawMessage("7"), "a", "b") != nil {
			return
		}
		d = parse(t, string(d.Bytes()))
		if got := d.Get("a", "b"); string(got) != "7" {
			t.Fatalf("added 7, got %s", got)
		}
		if err := d.Delete("a", "b"); err != nil || d.Bytes() == nil || string(d.Bytes()) != text {
			t.Fatalf("%q came back as %q, %v", text, d.Bytes(), err)
		}
	})
}

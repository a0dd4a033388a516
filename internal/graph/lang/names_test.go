package lang

import "testing"

func TestQuoteKey(t *testing.T) {
	for key, want := range map[string]string{
		"@types/node": "@types/node", "build:prod": "build:prod", "a b": "a b", "é": "é",
		"": `""`, "a.b": `"a.b"`, "*": `"*"`, "a::b": `"a::b"`, "a:": `"a:"`, " a": `" a"`,
		`a"\`: `"a\"\\"`, "a\n\U000E0041": `"a\u000a\udb40\udc41"`,
	} {
		if got := QuoteKey(key); got != want {
			t.Errorf("QuoteKey(%q) = %s, want %s", key, got, want)
		}
	}
}

func TestOf(t *testing.T) {
	for file, want := range map[string]string{
		"db.tf": "terraform", "db.TF.json": "terraform", "tf.json": "json", "a.tf/b.json": "json", "a.YML": "yaml", "a.tfvars": "",
	} {
		if got := Of(file); got != want {
			t.Errorf("Of(%s) = %q, want %q", file, got, want)
		}
	}
}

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

func TestAffects(t *testing.T) {
	for file, want := range map[string]bool{
		"infra/override.tf": true, "infra/x.tf.json": true,
		"infra/db.tf": false, "infra/x.json": false, "infra/net/x.tf": false,
	} {
		if got := Affects(file, "infra/db.tf"); got != want {
			t.Errorf("Affects(%s) = %v", file, got)
		}
	}
}

package policy

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

func readSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	data, err := os.ReadFile("../../docs/config.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	schema := new(jsonschema.Schema)
	if err := json.Unmarshal(data, schema); err != nil {
		t.Fatal(err)
	}
	return schema
}

// offered returns the words that the parser lists, after lead, when it refuses config.
func offered(t *testing.T, config, lead string) []string {
	t.Helper()
	_, list, found := strings.Cut(parse("config.yaml", head+config).Problems[0].Message, lead)
	if !found {
		t.Fatalf("%s: the parser offers nothing", config)
	}
	list, _, _ = strings.Cut(list, ".")
	return slices.Sorted(slices.Values(regexp.MustCompile(`, | and | or `).Split(list, -1)))
}

func TestTheSchemaHasTheParsersKeysAndWords(t *testing.T) {
	root := readSchema(t)
	for config, schema := range map[string]*jsonschema.Schema{
		"x: 1":              root,
		"gate: {x: 1}":      root.Properties["gate"],
		"scope: {x: 1}":     root.Properties["scope"],
		"grants: {x: 1}":    root.Properties["grants"],
		"protect: [{x: 1}]": root.Definitions["entry"],
		"advise: [{x: 1}]":  root.Definitions["advice"],
	} {
		got := slices.Sorted(maps.Keys(schema.Properties))
		if want := offered(t, config, "the keys here are "); !slices.Equal(got, want) {
			t.Errorf("%s: docs/config.schema.json has %v, and the parser %v", config, got, want)
		}
	}
	for config, schema := range map[string]*jsonschema.Schema{
		"gate: {level: x}":        root.Properties["gate"].Properties["level"],
		"gate: {sensitivity: x}":  root.Properties["gate"].Properties["sensitivity"],
		"scope: {level: x}":       root.Properties["scope"].Properties["level"],
		"advise: [{when: x}]":     root.Definitions["advice"].Properties["when"],
		"protect: [{changes: x}]": root.Definitions["change"],
	} {
		var got []string
		for _, word := range schema.Enum {
			got = append(got, word.(string))
		}
		slices.Sort(got)
		if want := offered(t, config, "is not one of "); !slices.Equal(got, want) {
			t.Errorf("%s: docs/config.schema.json has %v, and the parser %v", config, got, want)
		}
	}
}

func TestTheSchemaAndTheParserAgree(t *testing.T) {
	schema, err := readSchema(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	samples := map[string]bool{"version: 1": false, "version: 2\nid: a": false}
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		if strings.Contains(block[1], "version: 1") {
			samples[block[1]] = true
		} else {
			samples[head+block[1]] = true
		}
	}
	for _, valid := range []string{
		"protect:", "gate:", "groups: {db: ana}", "targets: stable", "scope: {level: off}", "grants: {once: yes, max_ttl: 1d12h, revoked: [1234, 4be1]}",
		"protect: {paths: infra/, changes: delete, bots: [renovate]}", "advise: [{when: start, run: [sleep, 1]}]",
	} {
		samples[head+valid] = true
	}
	for _, invalid := range []string{
		"protekt: []", "groups: {db: []}", "groups: {'@db': [ana]}", "groups: [ana]", "targets: ['!old']", "remote_refs: byleave", "gate: {enabled: maybe}",
		"grants: {max_ttl: 30}", "grants: {revoked: [xyz]}", "advise: [{when: start}]", "protect: [{reason: x}]", "protect: [{symbols: [a.go]}]",
		"protect: [{paths: ['a.go::F']}]", "protect: [{paths: [a], changes: []}]", "protect: [{paths: [a], approvers: []}]",
		"protect: [{paths: [a], threshold: 0}]", "protect: [{paths: [a], bots: [a/b]}]",
	} {
		samples[head+invalid] = false
	}
	bot := publicKeys(t)("bot")
	for config, want := range samples {
		var value any
		if err := yaml.Unmarshal([]byte(config), &value); err != nil {
			t.Fatal(err)
		}
		bySchema := schema.Validate(value)
		byParser := parse("config.yaml", config, "bots/renovate.pub", bot).Err()
		if (bySchema == nil) != want || (byParser == nil) != want {
			t.Errorf("%s\nwant valid: %v\nschema: %v\nparser: %v", config, want, bySchema, byParser)
		}
	}
}

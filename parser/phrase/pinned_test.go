package phrase_test

import (
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/test/testenv"
)

// Trained models know phrases by id, so an id in testdata/ids.tsv never changes, and a new phrase gets a line there.
func TestBuiltInIDsArePinned(t *testing.T) {
	rules, err := catalog.Load()
	testenv.Must(t, err)
	text, err := os.ReadFile("testdata/ids.tsv")
	testenv.Must(t, err)
	table, pinned := phrase.NewTable(rules), map[string]bool{}
	for line := range strings.Lines(string(text)) {
		want, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if got := table.Lookup(message); got.ID.String() != want {
			t.Errorf("%q is now %s, %q; trained models know it as %s", message, got.ID, got.Template, want)
		}
		pinned[message] = true
	}

	var written struct {
		Rules []struct{ Phrases [][]string }
	}
	testenv.Must(t, yaml.Unmarshal(rules.Text(), &written))
	fill := strings.NewReplacer("^", "", "{nodes}", "c0-0c0s0n1", "{node}", "c0-0c0s0n1", "{nid}", "7", "{code}", "7", "{word}", "x", "#", "7", "*", "x")
	for _, rule := range written.Rules {
		for _, spellings := range rule.Phrases {
			if message := fill.Replace(strings.TrimSuffix(spellings[0], "$")); !pinned[message] {
				t.Errorf("add to testdata/ids.tsv: %s\t%s", table.Lookup(message).ID, message)
			}
		}
	}
}

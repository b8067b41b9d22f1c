package phrase_test

import (
	"testing"

	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
)

func newTable(t testing.TB, siteYAML ...[]byte) *phrase.Table {
	t.Helper()
	c, err := catalog.Parse(siteYAML...)
	if err != nil {
		t.Fatal(err)
	}
	return phrase.NewTable(c)
}

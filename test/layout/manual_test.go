package layout

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"forewarn/test/testenv"
)

func pages(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(testenv.Root(t), pattern))
		testenv.Must(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			testenv.Must(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

func TestTheManualStaysShort(t *testing.T) {
	manual, words := pages(t, "docs/*.md"), 0
	for _, text := range manual {
		words += len(strings.Fields(text))
	}
	if len(manual) == 0 || len(manual) > 10 || words > 20_000 {
		t.Errorf("the manual has %d pages and %d words", len(manual), words)
	}
}

func anchors(text string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	texts := pages(t, "*.md", "docs/*.md", "docs/internals/*.md")
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	for path, text := range texts {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !slices.Contains(anchors(texts[target]), found[2]) {
				t.Errorf("%s: %s leads nowhere", path, found[0])
			}
		}
	}
}

package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// everyHelp returns the help of a command and of all that are under it, by their command lines.
func everyHelp(t *testing.T, path ...string) map[string]string {
	t.Helper()
	help, _ := outputOf(t, "", slices.Concat(path, []string{"--help"})...)
	all := map[string]string{strings.Join(path, " "): help}
	_, listing, _ := strings.Cut(help, "[command]\n")
	listing, _, _ = strings.Cut(listing, "\nFlags:")
	for _, row := range regexp.MustCompile(`(?m)^  ([a-z-]+)  +[A-Z]|^  ([a-z-]+) [A-Z]`).FindAllStringSubmatch(listing, -1) {
		for name, text := range everyHelp(t, slices.Concat(path, []string{row[1] + row[2]})...) {
			all[name] = text
		}
	}
	return all
}

func TestNoFlagPrintsTwoDefaultsOrAnEmptyOne(t *testing.T) {
	all := everyHelp(t)
	if !strings.Contains(all["train"], "--lead-classes") || all["model promote"] == "" {
		t.Fatalf("only %d commands were found", len(all))
	}
	for name, help := range all {
		for row := range strings.Lines(help) {
			if strings.Count(row, "(default") > 1 || strings.Contains(row, "(default [])") {
				t.Errorf("%s: %s", name, row)
			}
		}
	}
}

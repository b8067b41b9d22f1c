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

func TestEveryCommandStandsUnderATask(t *testing.T) {
	help, _ := outputOf(t, "", "--help")
	tasks, rest, _ := strings.Cut(help, "Additional Commands:")
	rest, _, _ = strings.Cut(rest, "Flags:")
	if !strings.Contains(tasks, "Try it on old logs:\n  survey") || strings.Count(strings.TrimSpace(rest), "\n") != 1 { // help and completion
		t.Error(help)
	}
}

func TestMistakesAreToldInPlainWords(t *testing.T) {
	for args, want := range map[string]string{
		"replay - --mdel x":                      "write --model",
		"replay - --model":                       "--model needs a value",
		"replay - --threshold high":              `cannot use --threshold "high": give a number`,
		"explain - --node a --back 2w":           "such as 90s, 30m, 48h or 2d",
		"watchlist --top -1":                     "a whole number, 0 or more",
		"resend":                                 "add --config FILE",
		"agent site.yaml":                        "run `forewarn agent [--config FILE]",
		"model bogus":                            "use one of promote, rollback, status",
		"model promote a b":                      "run `forewarn model promote",
		"forecast - --node a --at now --until x": "--at and --until cannot be used together",
	} {
		var stdout, stderr strings.Builder
		if execute(strings.Fields(args), strings.NewReader(""), &stdout, &stderr) == 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: %q lacks %q", args, &stderr, want)
		}
	}
}

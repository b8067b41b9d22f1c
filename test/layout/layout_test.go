// Package layout holds the tree to the directions that docs/internals/architecture.md gives it.
package layout

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"forewarn/test/testenv"
)

func TestNoPackageDependsOnWhatComesAfterIt(t *testing.T) {
	outside := []string{"forewarn/agent", "forewarn/internal/deliver", "forewarn/internal/respond", "forewarn/internal/service", "franz-go"}
	for from, forbidden := range map[string][]string{
		"parser/...":              outside,
		"internal/pipeline/...":   outside,
		"model/...":               outside,
		"internal/deliver/spool":  {"forewarn/internal/pipeline", "forewarn/model", "forewarn/internal/respond"},
		"internal/respond/drain":  {"scheduler/slurm"},
		"internal/respond/notify": {"scheduler/slurm"},
		"internal/...":            {"forewarn/agent", "forewarn/plugin"},
		"plugin":                  {"forewarn/agent", "ingest/logfile", "eval/backtest", "model/train"},
	} {
		listed, err := exec.Command("go", "list", "-deps", "forewarn/"+from).Output()
		testenv.Must(t, err)
		for _, dependency := range strings.Fields(string(listed)) {
			if slices.ContainsFunc(forbidden, func(part string) bool { return strings.Contains(dependency, part) }) {
				t.Errorf("%s depends on %s", from, dependency)
			}
		}
	}
}

package control

import (
	"maps"
	"slices"
	"strings"
	"time"

	"forewarn/internal/orders"
	"forewarn/parser/nodename"
)

// failureRows returns a file of failures: those that only the verdicts know of.
func failureRows(source Source) [][]string {
	rows := [][]string{{"time", "node"}}
	for _, f := range source.Controls().Orders.State().Verdicts.Unlogged() {
		if fitsACell(f.Node) {
			rows = append(rows, []string{f.Time.UTC().Format(time.RFC3339Nano), f.Node})
		}
	}
	return rows
}

// exclusionRows returns a file of exclusions. That takes no patterns, so each known node has its own row.
func exclusionRows(source Source) [][]string {
	rows, aliases := [][]string{{"start", "end", "node"}}, source.Aliases()
	known := slices.Sorted(maps.Keys(aliases))
	for _, v := range source.Controls().Orders.State().Verdicts.Of(orders.Planned) {
		var nodes []string
		switch {
		case !v.Failure.IsZero():
			nodes = v.Nodes
		case v.Whole():
			nodes = []string{"all"}
		default:
			nodes = slices.DeleteFunc(slices.Clone(known), func(node string) bool { return !v.Holds([]string{node}) && !v.Holds(aliases[node]) })
		}
		for _, node := range nodes {
			if fitsACell(node) {
				rows = append(rows, []string{v.From.Format(time.RFC3339Nano), v.Until.Format(time.RFC3339Nano), node})
			}
		}
	}
	return rows
}

// fitsACell keeps out a name from the logs that the ledger would refuse, or a spreadsheet take for a formula.
func fitsACell(node string) bool { return nodename.Check(node) == nil && !strings.HasPrefix(node, "-") }

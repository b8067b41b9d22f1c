package learn

import (
	"maps"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/orders"
	"forewarn/model/learn/eventlog"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

const (
	// One format is a source of its own once it was heard in so many minutes, and until it has been silent for retiredAfter.
	steadyMinutes = 360
	retiredAfter  = 24 * time.Hour
)

// coverage knows when, and of which nodes, the logs tell the whole story.
type coverage struct {
	minutes map[parser.Format][]stamp.Time
	hidden  map[string][]eval.Span // by node; "" stands for all
	now     stamp.Time             // the minute that was heard last

	verdicts orders.Verdicts
}

func (c *coverage) add(entry *eventlog.Entry) {
	if entry.Kind == eventlog.Heard {
		c.minutes[entry.Format], c.now = append(c.minutes[entry.Format], entry.Time), entry.Time
		return
	}
	node := ""
	if entry.Node != nil {
		node = entry.Node.Name
	}
	c.hidden[node] = append(c.hidden[node], eval.Span{From: entry.Time, To: entry.Until})
}

// review returns when the history of use begins, and a test for the moments that are within a horizon of
// a gap, a drain or a planned reboot: what came before those may have ended unseen, and what came after may have begun unseen.
func (c *coverage) review(horizon time.Duration) (from stamp.Time, hidden func(node string, at stamp.Time) bool) {
	machine, all := slices.Clone(c.hidden[""]), []stamp.Time{c.now}
	for _, format := range slices.Sorted(maps.Keys(c.minutes)) {
		heard := slices.DeleteFunc(c.minutes[format], func(at stamp.Time) bool { return c.now.Sub(at).Abs() > eventlog.Retention })
		slices.Sort(heard)
		c.minutes[format] = slices.Compact(heard)
		if heard = c.minutes[format]; len(heard) >= steadyMinutes {
			machine = append(machine, gaps(heard, min(c.now, heard[len(heard)-1].Add(retiredAfter)))...)
		}
		all = append(all, heard...)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	machine = append(machine, gaps(all, c.now)...)

	c.heed()
	planned := c.verdicts.Of(orders.Planned)
	for i := range planned {
		planned[i].From = planned[i].From.Add(-horizon) // what follows the window is the node's own again
	}
	return all[0], func(node string, at stamp.Time) bool {
		near := func(s eval.Span) bool { return at >= s.From.Add(-horizon) && at <= s.To.Add(horizon) }
		return slices.ContainsFunc(machine, near) || slices.ContainsFunc(c.hidden[node], near) || planned.Cover(node, at)
	}
}

// gaps finds the unusual pauses between rising times, and from the last of them to end.
func gaps(heard []stamp.Time, end stamp.Time) []eval.Span {
	var source eval.Heard
	for _, at := range heard {
		source.Add(at)
	}
	source.Add(max(end, heard[len(heard)-1]))
	return source.Gaps()
}

package report

import (
	"slices"
	"time"

	"forewarn/internal/eval/backtest"
	"forewarn/parser/catalog"
)

// groupSize is how many cases unfold at once. A browser lays out only the open groups, and still searches them all.
const groupSize = 200

// listed is a false alarm or a missed failure.
type listed struct {
	Time  time.Time
	Node  string
	Class catalog.Class
	Risk  float32
	Why   string
	Lines []backtest.Line
}

type group struct {
	First, Last int
	From, To    time.Time
	Cases       []listed
}

func grouped(cases []listed) (groups []group) {
	for part := range slices.Chunk(cases, groupSize) {
		before := len(groups) * groupSize
		groups = append(groups, group{before + 1, before + len(part), part[0].Time, part[len(part)-1].Time, part})
	}
	return groups
}

func falseAlarms(alerts []backtest.FalseAlert) []group {
	var cases []listed
	for _, a := range alerts {
		why := sentence(a.Reason.Meaning())
		if !a.FailedAt.IsZero() {
			why += " That was " + duration(a.FailedAt.Sub(a.Time).Round(time.Minute)) + " after it fired."
		}
		cases = append(cases, listed{a.Time, a.Node, a.Class, a.Risk, why, a.Lines})
	}
	return grouped(cases)
}

func misses(missed []backtest.Miss) []group {
	var cases []listed
	for _, m := range missed {
		why, lines := sentence(m.Reason.Meaning()), m.Lines
		if !m.AlertTime.IsZero() {
			why += " It fired at " + m.AlertTime.Format(time.TimeOnly) + "."
		}
		if m.Line != "" {
			lines = append(slices.Clip(lines), backtest.Line{Time: m.Time, Message: m.Line})
		}
		cases = append(cases, listed{m.Time, m.Node, m.Class, m.Risk, why, lines})
	}
	return grouped(cases)
}

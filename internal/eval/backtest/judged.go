package backtest

import (
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/parser/stamp"
)

// maxProbes bounds how often the ledger is asked about single nodes.
const maxProbes = 1 << 17

// judged is the time that the figures rest on.
type judged struct {
	eval.Period
	days float64 // less the windows of single nodes, as a share of the machine
}

// judgedOf takes the excluded windows out of the time with logs. nodes are the names heard, of a machine of some size.
func judgedOf(heard eval.Period, ledger *operators.Ledger, nodes []string, size int) judged {
	p := heard.Without(func(at stamp.Time) bool { return ledger.Excluded("", at) })
	// Each node is asked at even steps, and the nodes take turns within a step.
	step := max(time.Minute, time.Duration(p.Days()*float64(24*time.Hour)*float64(len(nodes))/maxProbes))
	var asked, excluded float64
	for i, node := range nodes {
		ahead := step / time.Duration(len(nodes)) * time.Duration(i)
		for _, s := range p {
			at := s.From.Add(ahead)
			for ; at < s.To; at = at.Add(step) {
				if asked++; ledger.Excluded(node, at) && !ledger.Excluded("", at) {
					excluded++
				}
			}
			ahead = at.Sub(s.To)
		}
	}
	return judged{p, p.Days() * (1 - eval.Share(excluded*float64(len(nodes)), asked*float64(max(size, len(nodes)))))}
}

// calendar returns the UTC days that hold judged time, rising.
func (j judged) calendar() (days []int64) {
	for _, s := range j.Period {
		for day := dayOf(s.From); day <= dayOf(s.To-1); day++ {
			if len(days) == 0 || days[len(days)-1] < day {
				days = append(days, day)
			}
		}
	}
	return days
}

package scoreboard

import (
	"cmp"

	"forewarn/internal/eval"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
)

// verdicts are the administrators' words, which go before the logs'.
type verdicts struct {
	from    *orders.State
	onAlert map[string]*orders.Verdict
	planned orders.Verdicts
}

func (s *score) heed(state *orders.State) {
	if state == s.verdicts.from {
		return
	}
	s.verdicts, s.stale = verdicts{state, map[string]*orders.Verdict{}, state.Verdicts.Of(orders.Planned)}, true
	for i := range state.Verdicts {
		s.verdicts.onAlert[state.Verdicts[i].ID] = &state.Verdicts[i]
	}
}

// overrule counts the alerts whose outcomes the verdicts decide, and returns the rest. It changes the failures that those alerts meet.
func (s *score) overrule(sum *Score, alerts []ended, failures eval.Failures) (rest []ended) {
	for _, a := range alerts {
		next := failures.After(a.node, a.Time)
		met := next != nil && next.Time <= a.at
		switch v := s.verdicts.onAlert[a.id]; {
		case v == nil && a.Cut == 0 && s.verdicts.planned.Cover(a.node, a.Time):
			sum.Cancelled++
		case v == nil, v.Kind == orders.Right && met:
			rest = append(rest, a)
		case v.Kind == orders.Wrong:
			if sum.False++; met {
				next.Warning = life.Unpredicted
			}
		case s.verdicts.planned.Cover(a.node, stamp.Of(cmp.Or(v.Failure, v.Expected))):
			sum.Cancelled++
		case next == nil || next.Time > v.Reach():
			sum.vouch()
		case !next.Outage && next.Warning != life.Predicted: // or else a later alert has the credit
			failures.Withdraw(eval.MomentOf(next.Failure))
			sum.vouch()
		}
	}
	return rest
}

// vouch counts a failure that was caught on an administrator's word. No log proves its warning, so that is taken to be the least.
func (s *Score) vouch() {
	s.Failures, s.Caught, s.Leads = s.Failures+1, s.Caught+1, keep(s.Leads, eval.MinLead)
}

package scoreboard

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
)

// Score is how a model's alerts have turned out. Alerts that were cancelled, intervened or unknown count neither way.
// Alerts, Corrected, Outcomes and LeadTotal are for metrics, and start at zero with the process.
type Score struct {
	// Counts has the failures that are settled and isolated, and the alerts that ended. A correction may lower it.
	eval.Counts
	InOutages int64 // failures
	Excused   int64 // failures after another model's alert
	Unsettled int   // failures that may yet prove part of an outage
	Declining DecliningScore

	Alerts    map[alert.State]int64 // how many have taken each state
	Corrected map[alert.State]int64 // how many of those a late line has shown to be wrong
	// Outcomes holds the most failures that each outcome has had, since a metric's counter must never fall.
	Outcomes map[string]int64

	LeadTotal time.Duration   // of the failures that were caught; it never falls either
	Leads     []time.Duration // of the latest of them, with each unproven one as in eval.MedianLead
}

const (
	// settling is how long a failure waits for others that would make it an outage, late lines included.
	settling = life.OutageWindow + 30*time.Second
	// maxOpen bounds the failures and ended alerts that stay open to correction.
	maxOpen = 1 << 12
)

// score judges the latest failures and alerts anew whenever they change, as the backtest does at the end of its logs.
type score struct {
	closed   Score // of what is no longer open
	failures map[eval.Moment]found
	alerts   []ended
	declines []endedDecline
	horizon  time.Duration
	verdicts verdicts

	resumed Score // as it stood after a restart
	latest  Score
	stale   bool
}

type found struct {
	eval.Failure
	arrived time.Time
}

// ended is one of the model's alerts that is over.
type ended struct {
	id, node string
	eval.Step
	at stamp.Time
}

func newScore() score {
	closed := Score{Alerts: map[alert.State]int64{}, Corrected: map[alert.State]int64{}, Outcomes: map[string]int64{}}
	return score{closed: closed, failures: map[eval.Moment]found{}, stale: true}
}

// scores reports whether an output can change a score.
func scores(out *pipeline.Output) bool {
	return len(out.Alerts)+len(out.Declines)+len(out.Failures)+len(out.Corrections) > 0
}

func (s *score) add(out *pipeline.Output, model string, nodes int, now time.Time) {
	s.stale = s.stale || scores(out)
	s.addDeclines(out.Declines)
	for i := range out.Alerts {
		a := &out.Alerts[i]
		if a.Model != model {
			continue
		}
		step := eval.Step{Time: a.Raised, Cut: a.Changed}
		switch s.closed.Alerts[a.State]++; a.State {
		case alert.Firing:
			continue
		case alert.Expired:
			step.Cut = 0
		}
		if a.Corrects != "" {
			s.closed.Corrected[a.Corrects]++
			s.alerts = slices.DeleteFunc(s.alerts, func(was ended) bool { return was.id == a.ID })
		}
		s.alerts, s.horizon = append(s.alerts, ended{a.ID, a.Node, step, a.Changed}), a.Deadline.Sub(a.Raised)
	}
	for batch := range life.Batches(out.Failures) {
		s.trim(nodes)
		for _, failure := range batch {
			s.put(failure, now)
		}
	}
	for _, change := range out.Corrections {
		if was, open := s.failures[eval.MomentOf(*change.Was)]; open {
			if delete(s.failures, eval.MomentOf(*change.Was)); change.Now != nil {
				s.put(corrected(was.Failure.Failure, change), was.arrived)
			}
		}
	}
}

// corrected keeps what only the first report knew.
func corrected(was life.Failure, change life.Change) life.Failure {
	now := *change.Now
	if now.Warning == life.Unpredicted || was.Warning == life.Predicted {
		now.Warning = was.Warning
	}
	return now
}

func (s *score) put(failure life.Failure, arrived time.Time) {
	failure.Line = "" // many are kept
	s.failures[eval.MomentOf(failure)] = found{eval.Failure{Failure: failure}, arrived}
}

// split returns the open failures of a machine of so many nodes, with those of outages marked and the planned ones left out.
func (s *score) split(nodes int) eval.Failures {
	var all []life.Failure
	for _, f := range s.failures {
		if !s.verdicts.planned.Cover(f.Node, f.Time) {
			all = append(all, f.Failure.Failure)
		}
	}
	failures := eval.NewFailures(life.SplitOutages(all, nodes))
	for _, own := range failures {
		for _, f := range own {
			f.Outage = f.Outage || s.failures[eval.MomentOf(f.Failure)].Outage
		}
	}
	return failures
}

// episodes joins alerts with the failures that followed them. What the verdicts decide goes straight into sum.
func (s *score) episodes(sum *Score, alerts []ended, failures eval.Failures) []eval.Episode {
	alerts = s.overrule(sum, alerts, failures)
	cutter := eval.NewCutter(s.horizon)
	for _, a := range slices.SortedStableFunc(slices.Values(alerts), func(a, b ended) int { return cmp.Compare(a.Time, b.Time) }) {
		cutter.Add([]eval.Step{a.Step}, 1, func(at stamp.Time) *eval.Failure { return failures.Next(a.node, at, s.horizon) })
	}
	return cutter.Close(failures.ByTime())
}

// trim closes the older half of what is open, once that is too much.
func (s *score) trim(nodes int) {
	if len(s.failures)+len(s.alerts) <= maxOpen {
		return
	}
	var times []stamp.Time
	for moment := range s.failures {
		times = append(times, moment.Time)
	}
	for _, a := range s.alerts {
		times = append(times, a.at)
	}
	slices.Sort(times)
	middle, failures := times[len(times)/2], eval.Failures{}
	for _, f := range s.split(nodes).ByTime() {
		if moment := eval.MomentOf(f.Failure); f.Time <= middle {
			failures.Add(f.Failure, f.Outage)
		} else { // the rest of its outage may be among those that are closed
			s.failures[moment] = found{*f, s.failures[moment].arrived}
		}
	}
	maps.DeleteFunc(s.failures, func(m eval.Moment, _ found) bool { return m.Time <= middle })
	old := slices.DeleteFunc(slices.Clone(s.alerts), func(a ended) bool { return a.at > middle })
	s.alerts = slices.DeleteFunc(s.alerts, func(a ended) bool { return a.at <= middle })
	for _, e := range s.episodes(&s.closed, old, failures) {
		s.closed.count(&e, s.horizon)
	}
}

// judge counts the failures that have waited long enough, by the logs' clock or by ours.
func (s *score) judge(nodes int, clock stamp.Time, now time.Time) Score {
	if !s.stale && s.latest.Unsettled == 0 {
		return s.latest
	}
	sum := s.closed
	sum.Leads = slices.Clone(sum.Leads)
	sum.Declining.count(s.declines, &s.verdicts)
	for _, e := range s.episodes(&sum, s.alerts, s.split(nodes)) {
		if f := e.Failure; f != nil && clock.Sub(f.Time) <= settling && now.Sub(s.failures[eval.MomentOf(f.Failure)].arrived) <= settling {
			sum.Unsettled++
		} else {
			sum.count(&e, s.horizon)
		}
	}
	for outcome, count := range map[string]int64{
		"caught": int64(sum.Caught), "unproven": int64(sum.Unproven), "late": int64(sum.Late),
		"missed": int64(sum.Failures - sum.Caught - sum.Unproven - sum.Late), "outage": sum.InOutages, "excused": sum.Excused,
	} {
		s.closed.Outcomes[outcome] = max(s.closed.Outcomes[outcome], count)
	}
	sum.LeadTotal = max(sum.LeadTotal, s.latest.LeadTotal)
	sum.Alerts, sum.Corrected, sum.Outcomes = maps.Clone(sum.Alerts), maps.Clone(sum.Corrected), maps.Clone(sum.Outcomes)
	s.latest, s.stale = sum, false
	return sum
}

// count takes an episode whose every step is an alert.
func (s *Score) count(e *eval.Episode, horizon time.Duration) {
	o := eval.Outcome{Episode: e}
	for i := range e.Steps {
		o.Add(&e.Steps[i], horizon)
	}
	switch f := e.Failure; {
	case f != nil && f.Outage:
		s.InOutages++
		s.Add(o)
	case f != nil && f.Warning == life.Predicted && o.Alert == nil:
		s.Excused++
	default:
		if s.Add(o); o.Verdict == eval.InTime {
			s.LeadTotal += o.Lead
		}
		if o.Verdict >= eval.Unproven {
			s.Leads = keep(s.Leads, max(o.Lead, eval.MinLead))
		}
	}
}

// Judged is how many alerts Precision rests on.
func (s Score) Judged() int { return s.Caught + int(s.Wrong()) }

// Lead returns a quantile of Leads, which must not be empty. Between two it lies in proportion, as a median does.
func (s Score) Lead(quantile float64) time.Duration {
	leads := slices.Sorted(slices.Values(s.Leads))
	place, part := math.Modf(quantile * float64(len(leads)-1))
	below, above := leads[int(place)], leads[min(int(place)+1, len(leads)-1)]
	return below + time.Duration(part*float64(above-below))
}

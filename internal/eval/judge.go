// Package eval holds the rules by which predictions are judged. The backtest, the live scoreboard, the survey and
// training all go by them, so their figures can be compared. docs/internals/scoring.md defines each figure.
package eval

import (
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser/stamp"
)

const (
	// MinLead is the least warning that anything can be done with.
	MinLead = 10 * time.Second
	// Soon is how long after an event another still counts as its successor.
	Soon = 5 * time.Minute
	// Never is a threshold that no risk reaches.
	Never = 2
)

// Verdict is what an alert, or a line, was to a failure.
type Verdict uint8

const (
	Unrelated Verdict = iota // the failure did not follow within the horizon
	Late                     // under MinLead ahead: the alert is neither true nor false, and the failure is missed
	Unproven                 // the node may have died under MinLead after it, or later: it too is neither true nor false
	InTime
)

// Meet holds the time of an alert, or of a line, against a failure. Every lead that is judged is worked out here.
// It runs to the node's last sign of life, so it is never longer than the true one.
func Meet(raised stamp.Time, failure *life.Failure, horizon time.Duration) (time.Duration, Verdict) {
	return meet(raised, failure, MinLead, horizon)
}

func meet(raised stamp.Time, failure *life.Failure, least, horizon time.Duration) (time.Duration, Verdict) {
	switch most, proven := failure.Time.Sub(raised), max(failure.LastSign, raised).Sub(raised); {
	case most <= 0 || most > horizon:
		return 0, Unrelated
	case most < least:
		return proven, Late
	case proven < least:
		return proven, Unproven
	default:
		return proven, InTime
	}
}

// AtDeath returns a failure as it would be had the log shown the best guess of its death.
// What is learned or chosen goes by that, and what is claimed never does.
func AtDeath(f life.Failure) life.Failure {
	f.Time, f.LastSign = f.Died, f.Died
	return f
}

// Outcome is how an episode goes under one way of raising alerts.
type Outcome struct {
	*Episode
	False     int           // alerts that no failure followed within the horizon
	Cancelled int           // alerts that were cut short
	Alert     *Step         // the first alert that the failure did follow, or nil
	Lead      time.Duration // of that alert
	Verdict   Verdict       // on that alert
	Repeated  int           // later alerts of the same failure
}

// Add takes the episode's next alert.
func (o *Outcome) Add(raised *Step, horizon time.Duration) {
	switch lead, verdict := o.Meet(raised.Time, horizon); {
	// A ticket, which has no phrase, may be dated after the reboot that it tells of.
	case raised.Cut != 0 && (verdict == Unrelated || o.Failure.Time > raised.Cut && o.Failure.Phrase != 0):
		o.Cancelled++
	case verdict == Unrelated:
		o.False++
	case o.Alert != nil:
		o.Repeated++
	default:
		o.Alert, o.Lead, o.Verdict = raised, lead, verdict
	}
}

// Judge fires alerts on the episode as the pipeline would at this threshold.
func (e *Episode) Judge(threshold float32, horizon time.Duration) Outcome {
	outcome, last := Outcome{Episode: e}, Latch{}
	for i := range e.Steps {
		if last.Fires(&e.Steps[i], threshold, horizon) {
			outcome.Add(&e.Steps[i], horizon)
		}
	}
	return outcome
}

// JudgeAll sums the outcomes of episodes at one threshold.
func JudgeAll(episodes []Episode, threshold float32, horizon time.Duration) (results Results) {
	for i := range episodes {
		results.Add(episodes[i].Judge(threshold, horizon))
	}
	return results
}

// Estimate counts as JudgeAll does, but against each failure's likeliest time of death, so nothing is unproven.
func Estimate(episodes []Episode, threshold float32, horizon time.Duration) (counts Counts) {
	for _, e := range episodes {
		if e.Failure != nil {
			e.Failure = &Failure{AtDeath(e.Failure.Failure), e.Failure.Outage}
		}
		counts.Add(e.Judge(threshold, horizon))
	}
	return counts
}

// ThresholdOf returns the risk from which a model raises alerts.
func ThresholdOf(m *model.Manifest) float32 {
	if m.Silent != "" {
		return Never
	}
	return m.Threshold
}

// Latch is a node's latest alert at one threshold, which holds back others while it lasts.
type Latch struct{ raised, end stamp.Time }

// Fires reports whether a step raises a new alert.
func (l *Latch) Fires(step *Step, threshold float32, horizon time.Duration) bool {
	if !step.Fires(threshold) {
		return false
	}
	last := alert.Alert{State: alert.Expired, Raised: l.raised, Deadline: l.raised.Add(horizon), Changed: l.end}
	if last.Episode().Covers(step.Time) {
		return false
	}
	*l = Latch{step.Time, step.Time.Add(horizon)}
	return true
}

// Release ends the alert early, as a failure, a shutdown or a boot does.
func (l *Latch) Release(at stamp.Time) {
	if at >= l.raised {
		l.end = min(l.end, at)
	}
}

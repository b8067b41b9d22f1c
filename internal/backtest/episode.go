// Package backtest judges a model's predictions against the failures that followed.
package backtest

import (
	"time"

	"forewarn/internal/alert"
	"forewarn/internal/health"
	"forewarn/model"
	"forewarn/parser/stamp"
)

// MinLead is the least warning that counts. A later alert is neither true nor false, and its failure is missed.
const MinLead = 10 * time.Second

// Step is one run of the network on a node.
type Step struct {
	Time stamp.Time
	model.Prediction
}

// Episode is a candidate chain: one node's steps in time order, up to a pause longer than the horizon,
// a failure, a shutdown or a boot. No alert carries over from one episode to the next.
type Episode struct {
	Steps   []Step
	Failure *health.Failure // the failure that ended it, if any
	Outage  bool            // that failure was part of an outage, so it counts neither way
	Weight  float64         // how many like it this one stands for, where quiet stretches were sampled
}

// Fails reports whether the episode's failure comes within the horizon after a time.
func (e *Episode) Fails(after stamp.Time, horizon time.Duration) bool {
	return e.Failure != nil && e.Failure.Time > after && e.Failure.Time.Sub(after) <= horizon
}

// Outcome is how an episode goes at one threshold.
type Outcome struct {
	False  int   // alerts that no failure followed within the horizon
	Alert  *Step // the alert that the failure did follow, or nil
	Caught bool  // that alert came at least MinLead ahead
}

// Judge fires alerts on the episode as the pipeline would at this threshold.
func (e *Episode) Judge(threshold float32, horizon time.Duration) Outcome {
	var outcome Outcome
	var open alert.Alert
	for i := range e.Steps {
		step := &e.Steps[i]
		if !step.Fires(threshold) || open.Covers(step.Time) {
			continue
		}
		open = alert.Alert{State: alert.Firing, Raised: step.Time, Deadline: step.Time.Add(horizon)}
		if !e.Fails(step.Time, horizon) {
			outcome.False++
			continue
		}
		outcome.Alert, outcome.Caught = step, e.Failure.Time.Sub(step.Time) >= MinLead
	}
	return outcome
}

// Counts sums the outcomes of episodes at one threshold.
type Counts struct {
	Failures, Caught, Late int
	False                  float64 // an estimate where episodes have weights
}

// Add counts one episode. What an outage ends counts for nothing, except false alerts from well before it.
func (c *Counts) Add(e *Episode, outcome Outcome) {
	c.False += e.Weight * float64(outcome.False)
	if e.Failure == nil || e.Outage {
		return
	}
	c.Failures++
	if outcome.Caught {
		c.Caught++
	} else if outcome.Alert != nil {
		c.Late++
	}
}

// Precision is the share of alerts, late ones aside, that were true.
func (c Counts) Precision() float64 { return share(float64(c.Caught), float64(c.Caught)+c.False) }

// Recall is the share of failures that were caught in time.
func (c Counts) Recall() float64 { return share(float64(c.Caught), float64(c.Failures)) }

// F1 is the harmonic mean of precision and recall.
func (c Counts) F1() float64 { return share(2*float64(c.Caught), float64(c.Caught+c.Failures)+c.False) }

func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

package model

import (
	"math"
	"time"

	"forewarn/parser/catalog"
)

// Prediction is a model's view of one node at one moment.
type Prediction struct {
	Risk float32 // probability of a failure within the horizon
	// Seconds to the failure, if it comes: the median, and the 10% and 90% quantiles.
	Lead, LeadLow, LeadHigh float32
	Class                   catalog.Class
	// Wait is the probability that, if the failure comes, another telling line comes well before it.
	Wait float32
}

// sureEnough is the share of the way from the threshold to certainty that a risk must reach when waiting is free.
const sureEnough = 0.6

// noTimeToWait is the lead, in seconds, under which waiting for another line would use up the warning.
const noTimeToWait = 20

// Fires reports whether the prediction calls for an alert. Halfway through a chain the next line will
// settle the matter at little cost, so the risk must then clear the threshold by more.
func (p Prediction) Fires(threshold float32) bool {
	if p.Lead < noTimeToWait {
		return p.Risk >= threshold
	}
	return p.Risk >= threshold+(1-threshold)*sureEnough*p.Wait
}

// After returns what remains of the prediction once the node has survived for elapsed with no news.
func (p Prediction) After(elapsed, horizon time.Duration) Prediction {
	if elapsed <= 0 {
		return p
	}
	if elapsed >= horizon {
		return Prediction{}
	}
	now := float32(elapsed.Seconds())
	times := [...]float32{0, p.LeadLow, p.Lead, p.LeadHigh, float32(horizon.Seconds())}
	shares := [...]float32{0, 0.1, 0.5, 0.9, 1}
	past := interpolate(times, shares, now)
	quantile := func(q float32) float32 { return max(interpolate(shares, times, past+q*(1-past))-now, 0) }
	return Prediction{
		Risk: p.Risk * (1 - past) / max(1-p.Risk*past, 1e-9),
		Lead: quantile(0.5), LeadLow: quantile(0.1), LeadHigh: quantile(0.9),
		Class: p.Class,
	}
}

// interpolate reads the polyline through (xs, ys) at x. xs must not fall.
func interpolate(xs, ys [5]float32, x float32) float32 {
	for i := 1; i < len(xs); i++ {
		if x < xs[i] {
			return ys[i-1] + (ys[i]-ys[i-1])*(x-xs[i-1])/(xs[i]-xs[i-1])
		}
	}
	return ys[len(ys)-1]
}

// Calibration turns a network's raw risk into a probability, by a line through their logits.
type Calibration struct {
	Slope  float64 `json:"slope"`
	Offset float64 `json:"offset"`
}

// Apply returns the calibrated risk.
func (c Calibration) Apply(raw float32) float32 {
	return float32(1 / (1 + math.Exp(-c.Slope*Logit(raw)-c.Offset)))
}

// Logit is the inverse of the logistic function, kept finite.
func Logit(p float32) float64 {
	const margin = 1e-7
	q := min(max(float64(p), margin), 1-margin)
	return math.Log(q / (1 - q))
}

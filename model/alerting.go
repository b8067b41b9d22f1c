package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// Alerting is an operator's choice of when alerts fire, in place of the threshold that training chose. It may be empty.
type Alerting struct {
	Threshold *float32 `yaml:"threshold"`
	// FalseAlarms is a budget for a day on the whole machine.
	FalseAlarms *float64 `yaml:"false_alarms"`
}

// Validate checks what can be checked without a model.
func (a Alerting) Validate() error {
	switch {
	case a.Threshold != nil && a.FalseAlarms != nil:
		return errors.New("a threshold and a budget of false alarms are both given, and the budget chooses a threshold: keep one")
	case a.Threshold != nil && !(*a.Threshold > 0 && *a.Threshold < 1):
		return fmt.Errorf("cannot use the threshold %v: give a probability between 0 and 1, such as 0.5", *a.Threshold)
	case a.FalseAlarms != nil && (!(*a.FalseAlarms > 0) || math.IsInf(*a.FalseAlarms, 0)):
		return fmt.Errorf("cannot use a budget of %v false alarms: give a number a day above 0, such as 0.5", *a.FalseAlarms)
	}
	return nil
}

// Given is what an Alerting comes to for one model, and holds for the models that are learned from it. Zero is not given.
type Given struct {
	Threshold   float32 `json:"threshold,omitzero"`
	FalseAlarms float64 `json:"false_alarms,omitzero"`
}

// For returns the choice for a model. A silent one stays silent, which meets any budget.
func (a Alerting) For(m *Manifest) (given Given, err error) {
	if a.Threshold != nil {
		given.Threshold = *a.Threshold
	}
	if a.FalseAlarms == nil {
		return given, nil
	}
	if given.FalseAlarms = *a.FalseAlarms; m.Silent == "" {
		if given.Threshold, err = m.thresholdWithin(given.FalseAlarms); err != nil {
			return Given{}, fmt.Errorf("cannot keep to %v false alarms a day: %w", given.FalseAlarms, err)
		}
	}
	return given, nil
}

// Apply puts the threshold in force in a model that is not in use yet, with the held-out figures at that threshold, or
// with none if it has no such figures. The model keeps its id.
func (g Given) Apply(m *Model) {
	if g.Threshold != 0 && g.Threshold != m.Threshold {
		m.Threshold, m.Training.Metrics = g.Threshold, m.Training.metricsNear(g.Threshold)
	}
}

// metricsNear returns the nearest row of the trade-off, or nil if it has none within half of its step.
func (t *Training) metricsNear(threshold float32) (nearest json.RawMessage) {
	var metrics struct {
		TradeOff []json.RawMessage `json:"trade_off"`
	}
	_ = json.Unmarshal(t.Metrics, &metrics) // without a table there is no row
	within := 0.026
	for _, row := range metrics.TradeOff {
		var point struct{ Threshold float32 }
		err := json.Unmarshal(row, &point)
		if distance := math.Abs(float64(point.Threshold - threshold)); err == nil && distance < within {
			nearest, within = row, distance
		}
	}
	return nearest
}

// LoadAlerting is Load, with an operator's choice in force.
func LoadAlerting(dir, engineName string, a Alerting) (*Model, Given, error) {
	m, err := Load(dir, engineName)
	if err != nil {
		return nil, Given{}, err
	}
	given, err := a.For(&m.Manifest)
	if err != nil {
		return nil, Given{}, errors.Join(err, m.Close())
	}
	given.Apply(m)
	return m, given, nil
}

// LeastPrecision is "right at least half of the time", below which alerts are not worth raising.
const LeastPrecision = 0.5

// thresholdWithin returns the lowest of the thresholds that caught most held-out failures within a daily budget.
func (m *Manifest) thresholdWithin(budget float64) (threshold float32, err error) {
	var metrics struct {
		TradeOff []struct {
			Threshold      float32
			True, Unproven int
			False          float64
			FalsePerDay    float64 `json:"false_alarms_per_day"`
		} `json:"trade_off"`
	}
	switch days := cmp.Or(m.Training.JudgedDays, m.Training.To.Sub(m.Training.HeldOut).Hours()/24); {
	case m.Starter:
		return 0, errors.New("the starter has never been tried on this site; train a model, or give a threshold")
	case json.Unmarshal(m.Training.Metrics, &metrics) != nil || len(metrics.TradeOff) == 0:
		return 0, errors.New("the model holds no table of thresholds against false alarms; train it again, or give a threshold from the table of `forewarn evaluate`")
	case math.Round(budget*days) < 1:
		return 0, fmt.Errorf("the model was tried on %.1f days, which cannot show so low a rate; give %.2g or more, or train on a longer period", days, 1/days)
	}
	most, fewest := 0, math.Inf(1)
	for _, point := range metrics.TradeOff {
		caught := point.True + point.Unproven
		if caught == 0 || float64(caught) < LeastPrecision*(float64(caught)+point.False) {
			continue
		}
		if fewest = min(fewest, point.FalsePerDay); point.FalsePerDay <= budget && caught > most {
			threshold, most = point.Threshold, caught
		}
	}
	if most == 0 {
		return 0, fmt.Errorf("no threshold caught failures with fewer than %.3g a day; raise the budget, or give a threshold", fewest)
	}
	return threshold, nil
}

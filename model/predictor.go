package model

import (
	"errors"
	"math"
	"slices"

	"forewarn/internal/base/hashed"
	"forewarn/internal/pipeline/history"
)

// network runs one kind of SavedModel signature. A window holds at least one slot, newest first.
type network interface {
	// predict fills out with uncalibrated predictions.
	predict(windows [][]Slot, out []Prediction) error
	// forecast returns up to count tokens that are likeliest to come next, one after the other.
	forecast(window []Slot, count int) ([]Token, error)
}

// Predictor runs a model for one goroutine.
type Predictor struct {
	model   *Model
	network network
	slots   []Slot
	windows [][]Slot
	asked   []int // for each of windows, its place among the caller's
	answers []Prediction
	lone    hashed.Table[Prediction] // by loneKey
}

// NewPredictor prepares the model's network.
func (m *Model) NewPredictor() (*Predictor, error) {
	var network network
	var err error
	if m.Arch == TimeMachine {
		network, err = newGenerativeNetwork(m)
	} else {
		network, err = newWindowNetwork(m)
	}
	if err != nil {
		return nil, err
	}
	return &Predictor{model: m, network: network}, nil
}

// Predict fills out with one prediction for each window, as of the window's last line.
// A prediction does not depend on the other windows.
func (p *Predictor) Predict(windows [][]history.Run, out []Prediction) error {
	p.slots, p.windows, p.asked = p.slots[:0], p.windows[:0], p.asked[:0]
	for i, window := range windows {
		slots := p.slotsOf(window)
		if key, ok := loneKey(slots); ok && p.lone.Get(key) != nil {
			out[i] = *p.lone.Get(key)
		} else {
			p.windows, p.asked = append(p.windows, slots), append(p.asked, i)
		}
	}
	p.answers = slices.Grow(p.answers[:0], len(p.asked))[:len(p.asked)]
	if err := p.PredictSlots(p.windows, p.answers); err != nil {
		return err
	}
	for row, i := range p.asked {
		out[i] = p.answers[row]
		if key, ok := loneKey(p.windows[row]); ok {
			p.lone.Put(key, new(out[i]))
		}
	}
	return nil
}

// loneKey numbers the windows that hold a single line. They are the commonest, and there are few different ones.
func loneKey(window []Slot) (key uint64, ok bool) {
	slot := &window[0]
	return uint64(slot.Token)*(history.MaxCrowd+1) + uint64(slot.Crowd),
		len(window) == 1 && slot.Age == 0 && slot.Span == 0 && slot.Count == 1 && slot.Crowd <= history.MaxCrowd
}

// PredictSlots is Predict for windows that are already in the network's form.
func (p *Predictor) PredictSlots(windows [][]Slot, out []Prediction) error {
	if err := p.network.predict(windows, out); err != nil {
		return err
	}
	horizon := float32(p.model.HorizonSeconds)
	for i := range windows {
		o := &out[i]
		if math.IsNaN(float64(o.Risk + o.Lead + o.LeadLow + o.LeadHigh + o.Wait)) {
			return errors.New("the model gave a result that is not a number")
		}
		o.Risk = p.model.Calibration.Apply(o.Risk)
		o.Wait = min(max(o.Wait, 0), 1)
		o.Lead = min(max(o.Lead, 0), horizon)
		o.LeadLow, o.LeadHigh = min(max(o.LeadLow, 0), o.Lead), min(max(o.LeadHigh, o.Lead), horizon)
	}
	return nil
}

// Forecast returns up to count tokens that the model expects after a window.
func (p *Predictor) Forecast(window []history.Run, count int) ([]Token, error) {
	p.slots = p.slots[:0]
	return p.ForecastSlots(p.slotsOf(window), count)
}

// ForecastSlots is Forecast for a window that is already in the network's form.
func (p *Predictor) ForecastSlots(window []Slot, count int) ([]Token, error) {
	return p.network.forecast(window, count)
}

func (p *Predictor) slotsOf(window []history.Run) []Slot {
	start := len(p.slots)
	p.slots = p.model.Vocabulary.Slots(p.slots, window)
	if len(p.slots) == start {
		p.slots = append(p.slots, Slot{})
	}
	return p.slots[start:min(len(p.slots), start+p.model.Context)]
}

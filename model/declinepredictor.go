package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"forewarn/internal/pipeline/decline"
	"forewarn/model/engine"
	"forewarn/model/savedmodel"
	"forewarn/parser/stamp"
)

// The signature that looks days ahead, and its own keys. docs/internals/declining.md describes them.
const (
	DeclineSignature = "declining"

	TroublesInput = "troubles" // int32 [B, S]
	TrendsInput   = "trends"   // [B, S, decline.TrendSize]
	WhenOutput    = "when"     // [B, DeclineSteps]
)

// Symptom is a spell as the network reads it.
type Symptom struct {
	Token Token
	Trend decline.Trend
}

// Symptoms appends a symptom for each of a node's spells that is one of these troubles.
func (d *Declines) Symptoms(dst []Symptom, state *decline.State, at stamp.Time) []Symptom {
	for spell := range state.Spells(at) {
		if token := d.Token(spell.Phrase); token != 0 {
			dst = append(dst, Symptom{token, spell.Trend(at)})
		}
	}
	return dst
}

// SymptomFeed holds the input tensors of a batch of nodes.
type SymptomFeed [2]engine.Tensor

// Reset empties the inputs for nodes with up to so many symptoms.
func (f *SymptomFeed) Reset(width int) {
	f[0].Shape, f[0].Ints = append(f[0].Shape[:0], 0, width), f[0].Ints[:0]
	f[1].Shape, f[1].Floats = append(f[1].Shape[:0], 0, width, decline.TrendSize), f[1].Floats[:0]
}

// Add appends one node's symptoms, padded to the feed's width.
func (f *SymptomFeed) Add(symptoms []Symptom) {
	var padding Symptom
	for i := range f[0].Shape[1] {
		symptom := &padding
		if i < len(symptoms) {
			symptom = &symptoms[i]
		}
		f[0].Ints, f[1].Floats = append(f[0].Ints, symptom.Token), append(f[1].Floats, symptom.Trend[:]...)
	}
	f[0].Shape[0]++
	f[1].Shape[0]++
}

// DeclinePredictor runs the declining signature for one goroutine.
type DeclinePredictor struct {
	*Declines
	function engine.Function
	feed     SymptomFeed
	waiting  [decline.MaxSpells + 1][]int // nodes, by their number of symptoms
}

// NewDeclinePredictor returns nil for a model that does not look days ahead. A network that was trained
// elsewhere and copied into a folder is such a one, whatever the manifest lists.
func (m *Model) NewDeclinePredictor() (*DeclinePredictor, error) {
	if m.Declines == nil || len(m.Declines.Troubles) == 0 {
		return nil, nil
	}
	p, err := m.Declines.NewPredictor(m.graph)
	if errors.Is(err, savedmodel.ErrNoSignature) {
		return nil, nil
	}
	return p, err
}

// NewPredictor prepares a network that reads these troubles, and tries it, so that a mismatch shows at start.
func (d *Declines) NewPredictor(graph engine.Graph) (*DeclinePredictor, error) {
	function, err := graph.Function(DeclineSignature, []string{TroublesInput, TrendsInput}, []string{RiskOutput, WhenOutput, ClassOutput})
	if err != nil {
		return nil, err
	}
	p := &DeclinePredictor{Declines: d, function: function}
	if err = d.validate(); err == nil {
		err = p.Predict([][]Symptom{{{Token: Token(len(d.Troubles))}}}, make([]Decline, 1))
	}
	if err != nil {
		return nil, fmt.Errorf("its part for declining alerts: %w", err)
	}
	return p, nil
}

// Predict fills out with one view for each node. A view does not depend on the other nodes. With no symptom there is no risk.
func (p *DeclinePredictor) Predict(nodes [][]Symptom, out []Decline) error {
	for width := range p.waiting {
		p.waiting[width] = p.waiting[width][:0]
	}
	for i, symptoms := range nodes {
		out[i], p.waiting[len(symptoms)] = Decline{}, append(p.waiting[len(symptoms)], i)
	}
	for width := 1; width < len(p.waiting); width++ {
		for batch := range slices.Chunk(p.waiting[width], batchSize) {
			if err := p.run(width, batch, nodes, out); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *DeclinePredictor) run(width int, batch []int, nodes [][]Symptom, out []Decline) error {
	p.feed.Reset(width)
	for _, i := range batch {
		p.feed.Add(nodes[i])
	}
	for p.feed[0].Shape[0]%rowsAtOnce != 0 {
		p.feed.Add(nil)
	}
	results, err := p.function.Run(p.feed[:])
	if err != nil {
		return err
	}
	risk, when, class, rows, classes := results[0].Floats, results[1].Floats, results[2].Floats, p.feed[0].Shape[0], len(p.Classes)
	if len(risk) != rows || len(when) != DeclineSteps*rows || len(class) != classes*rows {
		return fmt.Errorf("for %d nodes and %d classes the outputs have the shapes %v, %v and %v", rows, classes, results[0].Shape, results[1].Shape, results[2].Shape)
	}
	for row, i := range batch {
		view := Decline{p.Calibration.Apply(risk[row]), [DeclineSteps]float32(when[DeclineSteps*row:]), p.Classes[ArgMax(class[row*classes:][:classes])]}
		if math.IsNaN(float64(view.Risk + view.When[0])) {
			return errors.New("the model gave a result that is not a number")
		}
		out[i] = view
	}
	return nil
}

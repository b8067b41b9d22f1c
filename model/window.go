package model

import (
	"errors"
	"fmt"
	"slices"

	"forewarn/model/engine"
)

// The signatures of a network that reads a whole window in one run, and their keys. docs/internals/models.md describes them.
const (
	PredictSignature  = "serving_default"
	ForecastSignature = "forecast"

	PhrasesInput  = "phrases"  // int32 [B, W]
	FeaturesInput = "features" // [B, W, FeatureCount]

	RiskOutput  = "risk"  // [B]
	LeadOutput  = "lead"  // [B, 3]: the 10%, 50% and 90% quantiles in seconds
	ClassOutput = "class" // [B, classes]
	WaitOutput  = "wait"  // [B]
	NextOutput  = "next"  // [B, tokens]
)

// FeatureCount is the size of a slot without its token: age, span, count and crowd.
const FeatureCount = 4

// batchSize keeps a batch's tensors in the processor's cache.
const batchSize = 64

// rowsAtOnce is what batches are padded to a multiple of. The native engine plans for each shape, so there should be few.
const rowsAtOnce = 8

// Inputs holds the input tensors of a batch of windows.
type Inputs [2]engine.Tensor

// Reset empties the inputs for windows of one width.
func (f *Inputs) Reset(width int) {
	f[0].Shape, f[0].Ints = append(f[0].Shape[:0], 0, width), f[0].Ints[:0]
	f[1].Shape, f[1].Floats = append(f[1].Shape[:0], 0, width, FeatureCount), f[1].Floats[:0]
}

// Add appends a window, cut or padded to the feed's width.
func (f *Inputs) Add(window []Slot) {
	for i := range f[0].Shape[1] {
		var slot Slot
		if i < len(window) {
			slot = window[i]
		}
		f[0].Ints = append(f[0].Ints, slot.Token)
		f[1].Floats = append(f[1].Floats, slot.Age, slot.Span, slot.Count, slot.Crowd)
	}
	f[0].Shape[0]++
	f[1].Shape[0]++
}

// windowNetwork serves hazard, desh and models trained elsewhere.
type windowNetwork struct {
	model             *Model
	predictFn, nextFn engine.Function
	feed              Inputs
	waiting           [][]int // for each width, the windows of the batch being gathered
}

func newWindowNetwork(m *Model) (*windowNetwork, error) {
	if len(m.Widths) == 0 {
		return nil, errors.New("the manifest lists no window widths")
	}
	predictFn, err := m.graph.Function(PredictSignature, []string{PhrasesInput, FeaturesInput}, []string{RiskOutput, LeadOutput, ClassOutput, WaitOutput})
	if err != nil {
		return nil, err
	}
	return &windowNetwork{model: m, predictFn: predictFn, waiting: make([][]int, len(m.Widths))}, nil
}

// fit returns the index of the narrowest width that holds a window. Most windows are short, and padding costs time.
func (n *windowNetwork) fit(window []Slot) int {
	i, _ := slices.BinarySearch(n.model.Widths, len(window))
	return min(i, len(n.model.Widths)-1)
}

func (n *windowNetwork) predict(windows [][]Slot, out []Prediction) error {
	for w := range n.waiting {
		n.waiting[w] = n.waiting[w][:0]
	}
	for i, window := range windows {
		w := n.fit(window)
		n.waiting[w] = append(n.waiting[w], i)
	}
	for w, waiting := range n.waiting {
		for batch := range slices.Chunk(waiting, batchSize) {
			if err := n.run(n.model.Widths[w], batch, windows, out); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *windowNetwork) run(width int, batch []int, windows [][]Slot, out []Prediction) error {
	n.feed.Reset(width)
	for _, i := range batch {
		n.feed.Add(windows[i])
	}
	for len(batch) > 1 && n.feed[0].Shape[0]%rowsAtOnce != 0 {
		n.feed.Add(windows[batch[0]])
	}
	rows := n.feed[0].Shape[0]
	results, err := n.predictFn.Run(n.feed[:])
	if err != nil {
		return err
	}
	risk, lead, class, wait, classes := results[0].Floats, results[1].Floats, results[2].Floats, results[3].Floats, n.model.Classes
	if len(risk) != rows || len(lead) != 3*rows || len(class) != len(classes)*rows || len(wait) != rows {
		return fmt.Errorf("for %d windows and %d classes the outputs have the shapes %v, %v, %v and %v",
			rows, len(classes), results[0].Shape, results[1].Shape, results[2].Shape, results[3].Shape)
	}
	for row, i := range batch {
		out[i] = Prediction{
			Risk: risk[row], Wait: wait[row], LeadLow: lead[3*row], Lead: lead[3*row+1], LeadHigh: lead[3*row+2],
			Class: classes[ArgMax(class[row*len(classes):][:len(classes)])],
		}
	}
	return nil
}

func (n *windowNetwork) forecast(window []Slot, count int) ([]Token, error) {
	// typicalGap is assumed between forecast events: these networks say what comes next, not when.
	const typicalGap = 20
	if n.nextFn == nil {
		nextFn, err := n.model.graph.Function(ForecastSignature, []string{PhrasesInput, FeaturesInput}, []string{NextOutput})
		if err != nil {
			return nil, err
		}
		n.nextFn = nextFn
	}
	window = slices.Clone(window)
	var tokens []Token
	for range count {
		n.feed.Reset(n.model.Widths[n.fit(window)])
		n.feed.Add(window)
		results, err := n.nextFn.Run(n.feed[:])
		if err != nil {
			return nil, err
		}
		token := Token(ArgMax(results[0].Floats))
		if token == 0 { // the node is expected to fall quiet
			break
		}
		tokens = append(tokens, token)
		for i := range window {
			window[i].Age += typicalGap
		}
		window = slices.Insert(window[:min(len(window), n.model.Context-1)], 0, Slot{Token: token, Count: 1, Crowd: window[0].Crowd})
	}
	return tokens, nil
}

// ArgMax returns the index of the first of the highest scores.
func ArgMax(scores []float32) int {
	best := 0
	for i, score := range scores {
		if score > scores[best] {
			best = i
		}
	}
	return best
}

package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"forewarn/model/engine"
)

// The signatures of a network that reads one event at a time, and their keys. docs/internals/models.md describes them.
const (
	EventsSignature = "serving_default" // gives EntryOutput and NextOutput
	LeadSignature   = "lead"            // gives EntryOutput, LeadClassOutput and ClassOutput

	PhraseInput    = "phrase"    // int32 [B]
	DistancesInput = "distances" // [1+S]: 0, then how many events ago each entry of the cache was
	CacheInput     = "cache"     // [S, B, EntryParts, PartSize]

	EntryOutput     = "entry"      // [B, EntryParts, PartSize]
	LeadClassOutput = "lead_class" // [B, lead classes]
)

// A cache entry holds one event's key and value for each head of each block.
const (
	EntryParts = 8
	PartSize   = 16
	entrySize  = EntryParts * PartSize
)

// Unseen is the distance of what attention must not see.
const Unseen = 1e9

// Terminal ends a forecast in which the node fails. It stands for every terminal phrase.
const Terminal Token = math.MaxInt32

// Lookahead bounds the events that are generated for one prediction.
const Lookahead = 12

// settled is the probability, left over by failure and quiet, below which a path is not followed.
const settled = 0.02

// stack steps one decoder through a batch of sequences, all of one length.
type stack struct {
	function engine.Function
	inputs   [3]engine.Tensor
	cache    []float32 // time comes first, so that an entry is appended and nothing moves
	length   int
}

// start empties the cache, with room for the given number of events.
func (s *stack) start(rows, events int) {
	size := roomFor(events) * rows * entrySize
	s.cache, s.length = slices.Grow(s.cache[:0], size)[:size], 0
	clear(s.cache)
}

// roomFor rounds a cache's length up, since an engine plans anew for each shape.
func roomFor(length int) int {
	room := 8
	for room < length {
		room += min(room, 128)
	}
	return room
}

// step reads one more event of each row, and returns the outputs that follow the entry.
func (s *stack) step(tokens []Token) ([]engine.Tensor, error) {
	rows, room := len(tokens), roomFor(s.length)
	phrase, distances, cache := &s.inputs[0], &s.inputs[1], &s.inputs[2]
	phrase.Shape, phrase.Ints = append(phrase.Shape[:0], rows), tokens
	distances.Shape, distances.Floats = append(distances.Shape[:0], 1+room), append(distances.Floats[:0], 0)
	for ago := s.length; ago > 0; ago-- {
		distances.Floats = append(distances.Floats, float32(ago))
	}
	for range room - s.length {
		distances.Floats = append(distances.Floats, Unseen)
	}
	cache.Shape, cache.Floats = append(cache.Shape[:0], room, rows, EntryParts, PartSize), s.cache[:room*rows*entrySize]
	results, err := s.function.Run(s.inputs[:])
	if err != nil {
		return nil, err
	}
	if len(results[0].Floats) != rows*entrySize {
		return nil, fmt.Errorf("for %d rows the cache entry has the shape %v", rows, results[0].Shape)
	}
	copy(s.cache[s.length*rows*entrySize:], results[0].Floats)
	s.length++
	return results[1:], nil
}

// generativeNetwork serves timemachine.
type generativeNetwork struct {
	model        *Model
	events, lead stack
	order        []int // of the windows, by length
	batch        [][]Slot
	tokens       []Token
	open         []float32 // for each row, the probability that its path has not ended yet
}

func newGenerativeNetwork(m *Model) (*generativeNetwork, error) {
	n := &generativeNetwork{model: m}
	inputs := []string{PhraseInput, DistancesInput, CacheInput}
	var err error
	if n.events.function, err = m.graph.Function(EventsSignature, inputs, []string{EntryOutput, NextOutput}); err != nil {
		return nil, err
	}
	n.lead.function, err = m.graph.Function(LeadSignature, inputs, []string{EntryOutput, LeadClassOutput, ClassOutput})
	return n, err
}

// predict batches only windows of one length. No row is padded, so none depends on another.
func (n *generativeNetwork) predict(windows [][]Slot, out []Prediction) error {
	n.order = n.order[:0]
	for i := range windows {
		n.order = append(n.order, i)
	}
	slices.SortFunc(n.order, func(a, b int) int { return cmp.Compare(len(windows[a]), len(windows[b])) })
	for rest := n.order; len(rest) > 0; rest = rest[len(n.batch):] {
		n.batch = n.batch[:0]
		for _, i := range rest[:min(len(rest), batchSize)] {
			if len(windows[i]) == len(windows[rest[0]]) {
				n.batch = append(n.batch, windows[i])
			}
		}
		if err := cmp.Or(n.classify(rest[:len(n.batch)], out), n.generate(rest[:len(n.batch)], out)); err != nil {
			return err
		}
	}
	return nil
}

// read steps a stack through the batch, oldest event first, and leaves room for more.
func (n *generativeNetwork) read(s *stack, more int) (results []engine.Tensor, err error) {
	s.start(len(n.batch), len(n.batch[0])+more)
	for i := len(n.batch[0]) - 1; i >= 0 && err == nil; i-- {
		n.tokens = n.tokens[:0]
		for _, window := range n.batch {
			n.tokens = append(n.tokens, window[i].Token)
		}
		results, err = s.step(n.tokens)
	}
	return results, err
}

// classify sets the lead and the class of the batch's predictions, and clears the rest.
func (n *generativeNetwork) classify(places []int, out []Prediction) error {
	results, err := n.read(&n.lead, 0)
	if err != nil {
		return err
	}
	leads, classes := len(n.model.LeadClasses)+1, n.model.Classes
	if len(results[0].Floats) != len(places)*leads || len(results[1].Floats) != len(places)*len(classes) {
		return fmt.Errorf("for %d windows, %d lead classes and %d classes the outputs have the shapes %v and %v",
			len(places), leads, len(classes), results[0].Shape, results[1].Shape)
	}
	for row, i := range places {
		shares := results[0].Floats[row*leads:][:leads]
		out[i] = Prediction{
			LeadLow: n.quantile(shares, 0.1), Lead: n.quantile(shares, 0.5), LeadHigh: n.quantile(shares, 0.9),
			Class: classes[ArgMax(results[1].Floats[row*len(classes):][:len(classes)])],
		}
	}
	return nil
}

// quantile spreads each lead class's share evenly over its seconds.
func (n *generativeNetwork) quantile(shares []float32, q float32) float32 {
	from := float32(0)
	for class, to := range n.model.LeadClasses {
		if q <= shares[class] {
			return from + (to-from)*q/shares[class]
		}
		from, q = to, q-shares[class]
	}
	return from + (float32(n.model.HorizonSeconds)-from)*q/max(shares[len(shares)-1], q)
}

// generate follows each row's likeliest events, and adds up the probability of a terminal phrase along the way.
// At each step the node fails, falls quiet or logs the likeliest event; any other event only puts that choice off.
func (n *generativeNetwork) generate(places []int, out []Prediction) error {
	n.open = n.open[:0]
	for range places {
		n.open = append(n.open, 1)
	}
	results, err := n.read(&n.events, Lookahead)
	for step := 0; err == nil; step++ {
		size := len(results[0].Floats) / len(places)
		if size < 2 {
			return fmt.Errorf("for %d windows the next events have the shape %v", len(places), results[0].Shape)
		}
		for row, i := range places {
			if n.open[row] < settled {
				continue
			}
			next := results[0].Floats[row*size:][:size]
			quiet, terminal, onward := next[0], next[size-1], float32(0)
			if phrases := next[1 : size-1]; len(phrases) > 0 {
				best := ArgMax(phrases)
				n.tokens[row], onward = Token(best+1), phrases[best]
			}
			share := n.open[row] / (quiet + terminal + onward)
			out[i].Risk, n.open[row] = out[i].Risk+share*terminal, share*onward
		}
		if step == Lookahead || slices.Max(n.open) < settled {
			break
		}
		results, err = n.events.step(n.tokens)
	}
	return err
}

func (n *generativeNetwork) forecast(window []Slot, count int) ([]Token, error) {
	n.batch = append(n.batch[:0], window)
	results, err := n.read(&n.events, count)
	var tokens []Token
	for err == nil && len(tokens) < count {
		switch token := ArgMax(results[0].Floats); token {
		case 0:
			return tokens, nil
		case len(results[0].Floats) - 1:
			return append(tokens, Terminal), nil
		default:
			tokens = append(tokens, Token(token))
			results, err = n.events.step(tokens[len(tokens)-1:])
		}
	}
	return tokens, err
}

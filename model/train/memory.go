package train

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	// A memory holds the latest failures that fit in rememberedDoomed lines, and rememberedQuiet lines of the same time.
	rememberedDoomed, rememberedQuiet = 100_000, 100_000
	// maxMemoryBytes bounds it unpacked. Ours are a tenth of that at most.
	maxMemoryBytes = 64 << 20
	millisecond    = stamp.Time(1000)
)

// memory is the sample of chains and look-alikes that a model carries, so that fine-tuning does not forget them.
// It holds no text of a line and no name of a node.
type memory struct {
	From, To  stamp.Time
	Phrases   []phrase.ID
	Failures  []pastFailure // by time
	Stretches []pastStretch
}

type pastFailure struct {
	Node      int
	Time      stamp.Time
	Class     catalog.Class
	Unnoticed stamp.Time `json:",omitzero"` // from the death to Time
}

type pastStretch struct {
	Node, LeadIn int
	Start        stamp.Time
	Weight       float32
	Lines        [][3]uint32 // milliseconds after the line before, an index of Phrases, and the crowd
}

// remember packs a sample of the period.
func remember(p *period, words []model.Word) ([]byte, error) {
	m := memory{To: p.to}
	var kept []*stretch
	kept, m.From = worthRemembering(p, model.NewVocabulary(words))
	nodes, phrases := numbering[string]{}, numbering[uint32]{}
	for _, s := range kept {
		past := pastStretch{Node: nodes.of(s.node), LeadIn: s.leadIn, Start: s.lines[0].time, Weight: float32(s.weight)}
		at := past.Start
		for _, l := range s.lines {
			index, gap := phrases.of(l.phrase), max(l.time-at, 0)/millisecond
			if index == len(m.Phrases) {
				m.Phrases = append(m.Phrases, p.phrases[l.phrase].phrase.ID)
			}
			past.Lines, at = append(past.Lines, [3]uint32{uint32(gap), uint32(index), uint32(l.crowd)}), at+gap*millisecond
		}
		m.Stretches = append(m.Stretches, past)
	}
	for _, failure := range p.between(m.From, m.To).isolated() {
		m.Failures = append(m.Failures, pastFailure{nodes.of(failure.Node), failure.Time, failure.Class, failure.Time - failure.Died})
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(packer).Encode(m), packer.Close())
	return packed.Bytes(), err
}

// numbering counts things in the order in which they first come.
type numbering[T comparable] map[T]int

func (n numbering[T]) of(thing T) int {
	if _, ok := n[thing]; !ok {
		n[thing] = len(n)
	}
	return n[thing]
}

// worthRemembering returns stretches whose outcome is known, and the time from which they stand for the period.
// A rare mix of precursors is likelier to be kept, since it may be the only look-alike of a chain.
func worthRemembering(p *period, vocabulary model.Vocabulary) (kept []*stretch, from stamp.Time) {
	var quiet []*stretch
	var mixes []phrase.ID
	common := map[phrase.ID]float64{}
	from, room := p.from, rememberedDoomed
	for _, s := range slices.Backward(p.stretches) {
		first, last := p.next(s.node, s.start()), p.next(s.node, s.end())
		if !p.teaches(s.node, s.start(), first) || !p.teaches(s.node, s.end(), last) {
			continue
		}
		if first == nil && last == nil {
			mix := p.mixOf(s, vocabulary)
			quiet, mixes = append(quiet, s), append(mixes, mix)
			common[mix] += s.weight
			continue
		}
		if room -= len(s.lines) + stretchLines; room < 0 {
			from = s.start() + 1
			break
		}
		kept = append(kept, s)
	}
	chosen := sample{salt: uint64(p.to)}
	for i, s := range quiet {
		chosen.offer(s, 1/math.Sqrt(common[mixes[i]]*float64(len(s.lines)+stretchLines)), rememberedQuiet)
	}
	return byTime(append(kept, chosen.take()...)), from
}

// mixOf is the same number for stretches with the same precursors.
func (p *period) mixOf(s *stretch, vocabulary model.Vocabulary) (mix phrase.ID) {
	var seen []phrase.ID
	for _, l := range s.lines {
		if word := vocabulary[p.phrases[l.phrase].phrase.ID]; word != nil && word.Precursor && !slices.Contains(seen, word.ID) {
			seen, mix = append(seen, word.ID), mix^word.ID
		}
	}
	return mix
}

func unpack(packed []byte) (*memory, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	m := new(memory)
	if err := json.NewDecoder(io.LimitReader(unpacker, maxMemoryBytes)).Decode(m); err != nil {
		return nil, err
	}
	for _, s := range m.Stretches {
		unknown := func(l [3]uint32) bool { return int(l[1]) >= len(m.Phrases) }
		if s.LeadIn < 0 || s.LeadIn >= len(s.Lines) || !(s.Weight > 0) || slices.ContainsFunc(s.Lines, unknown) {
			return nil, errors.New("a stretch of lines is malformed")
		}
	}
	return m, nil
}

// recall puts what a model remembers directly before the period. It returns the time from which the period is
// news to the model: its start, unless the model learned from these very logs.
func (p *period) recall(parent *model.Model) (fresh stamp.Time, err error) {
	fresh = p.from
	if len(parent.Memory) == 0 {
		return fresh, nil
	}
	m, err := unpack(parent.Memory)
	if err != nil {
		return 0, fmt.Errorf("cannot read the chains that it remembers: %w", err)
	}
	until := m.To
	if slices.ContainsFunc(p.failures(), m.holds) {
		fresh, until = m.To, p.from // where they overlap, the period has more than a sample
	}
	if until <= m.From {
		return fresh, nil
	}

	// The time in between is left out, since it would pass for a time without failures.
	own, shift := p.from, p.from-until
	p.from = m.From + shift
	name := func(node int) string { return "remembered " + strconv.Itoa(node) }
	for _, f := range m.Failures {
		if node := name(f.Node); f.Time < until {
			p.outcomes.Add(life.Failure{Node: node, Time: f.Time + shift, Died: f.Time + shift - f.Unnoticed, Class: f.Class}, false)
		}
	}
	indices := p.include(m.Phrases, parent.Vocabulary)
	var recalled []*stretch
	for _, past := range m.Stretches {
		s := &stretch{node: name(past.Node), leadIn: past.LeadIn, weight: float64(past.Weight)}
		at := past.Start + shift
		for _, l := range past.Lines {
			at += stamp.Time(l[0]) * millisecond
			s.lines = append(s.lines, line{time: at, phrase: indices[l[1]], crowd: uint8(l[2])})
		}
		if at.Add(p.horizon) < own || p.next(s.node, at) != nil {
			recalled = append(recalled, s)
		}
	}
	p.stretches = append(recalled, p.stretches...)
	excluded := p.excluded
	p.setExcluded(func(node string, at stamp.Time) bool { return at >= own && excluded(node, at) })
	return fresh, nil
}

func (m *memory) holds(failure *eval.Failure) bool {
	_, found := slices.BinarySearchFunc(m.Failures, failure.Time, func(f pastFailure, at stamp.Time) int { return int(f.Time - at) })
	return found
}

// include returns where each phrase is among the period's, and adds those that are not.
func (p *period) include(ids []phrase.ID, vocabulary model.Vocabulary) (indices []uint32) {
	known := numbering[phrase.ID]{}
	for _, seen := range p.phrases {
		known.of(seen.phrase.ID)
	}
	p.phrases = slices.Clip(p.phrases)
	for _, id := range ids {
		index := known.of(id)
		if index == len(p.phrases) {
			recalled := &phrase.Phrase{ID: id, Rule: &catalog.Rule{}}
			if word := vocabulary[id]; word != nil {
				recalled.Template, recalled.Rule.Label = word.Template, word.Label
			}
			p.phrases = append(p.phrases, &seenPhrase{phrase: recalled})
		}
		indices = append(indices, uint32(index))
	}
	return indices
}

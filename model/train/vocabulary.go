package train

import (
	"cmp"
	"slices"

	"forewarn/internal/eval"
	"forewarn/model"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

const (
	// maxTokens bounds the phrases that a network reads, and maxWords those that a model labels.
	maxTokens = 512
	maxWords  = 20_000
	// A phrase that is no precursor is safe once it has been seen this often.
	leastAppearances = 20
	// A precursor is an error if this share of its appearances ended in a failure.
	errorShare = 0.5
	// suspectChance is the most failures that chance may put after a suspect, for each that came.
	suspectChance = 0.02
)

// learnWords labels the period's phrases by how often they come before a failure, and gives out tokens.
// Precursors always get one; with readsAll, the commonest other phrases do too.
func learnWords(p *period, readsAll bool) []model.Word {
	counts := countPhrases(p)
	horizons := max(p.judged().Days*24/p.horizon.Hours(), 1)
	baseRate := float64(len(p.isolated())) / (float64(p.nodes) * horizons)
	// Precursors must come first, since their tokens run from 1 without a gap.
	evidence := func(c *eval.PhraseCount) float64 {
		if suspect(c, baseRate) {
			return max(c.Surprise(baseRate), 1)
		}
		return c.Surprise(baseRate)
	}
	slices.SortFunc(counts, func(a, b *eval.PhraseCount) int {
		return cmp.Or(cmp.Compare(evidence(b), evidence(a)), cmp.Compare(b.Appearances, a.Appearances), cmp.Compare(a.ID, b.ID))
	})

	var words []model.Word
	for _, c := range counts[:min(len(counts), maxWords)] {
		word := model.Word{ID: c.ID, Template: c.Template, Label: c.Rule.Label}
		precursor := evidence(c) > 0
		switch {
		case precursor && float64(c.Failures) >= errorShare*c.Appearances:
			word.Label = catalog.Error
		case precursor:
		case c.Appearances < leastAppearances:
			continue
		case word.Label != catalog.Error:
			word.Label = catalog.Safe
		}
		if (precursor || readsAll) && len(words)+1 < maxTokens {
			word.Token, word.Precursor = model.Token(len(words)+1), precursor
		}
		words = append(words, word)
	}
	return words
}

// suspect reports whether a fault that the catalog knows came before a failure, and is too rare for that to be chance.
// It needs less proof than an unknown phrase, so a chain can be learned from its first failure.
func suspect(c *eval.PhraseCount, baseRate float64) bool {
	return c.KnownTrouble() && c.Failures > 0 && c.Appearances*baseRate < suspectChance*float64(c.Failures)
}

func countPhrases(p *period) []*eval.PhraseCount {
	type sighting struct {
		at     stamp.Time
		doomed *eval.Failure
	}
	counts, latest := make([]*eval.PhraseCount, len(p.phrases)), map[uint32]sighting{}
	for _, s := range p.stretches {
		if s.end() < p.from {
			continue
		}
		clear(latest)
		for _, l := range s.lines[s.leadIn:] {
			next := p.next(s.node, l.time)
			if !p.teaches(s.node, l.time, next) {
				continue
			}
			if counts[l.phrase] == nil {
				counts[l.phrase] = &eval.PhraseCount{Phrase: p.phrases[l.phrase].phrase}
			}
			c, last := counts[l.phrase], latest[l.phrase]
			if c.Appear(last.at, l.time, p.horizon, s.weight) {
				last.at = l.time
			}
			if next != nil && next != last.doomed {
				c.Failures++
				last.doomed = next
			}
			latest[l.phrase] = last
		}
	}
	return slices.DeleteFunc(counts, func(c *eval.PhraseCount) bool { return c == nil })
}

// Precursors counts the words that come before failures more often than chance.
func Precursors(words []model.Word) (count int) {
	for _, word := range words {
		if word.Precursor {
			count++
		}
	}
	return count
}

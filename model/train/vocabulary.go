package train

import (
	"cmp"
	"math"
	"slices"

	"forewarn/model"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

const (
	// maxTokens bounds the phrases that a network reads, and maxWords those that a model labels.
	maxTokens = 512
	maxWords  = 20_000
	// A phrase is a precursor if it came before leastFailures, and chance explains that with at most this probability.
	leastFailures = 2
	chance        = 1e-4
	// It must also raise the odds this many times, or routine lines that are a little commoner on sick nodes would count.
	leastLift = 5
	// A phrase that is no precursor is safe once it has been seen this often.
	leastSightings = 20
	// A precursor is an error if this share of its sightings ended in a failure.
	errorShare = 0.5
)

// tally counts a phrase's sightings. A node that logs it again within the horizon is the same sighting.
type tally struct {
	*seenPhrase
	sightings float64
	failures  int
	surprise  float64 // minus the log of the probability of so many failures by chance
	precursor bool
}

// learnWords labels the period's phrases by how often they come before a failure, and gives out tokens.
// Precursors always get one; with readsAll, the commonest other phrases do too.
func learnWords(p *period, readsAll bool) []model.Word {
	tallies := countSightings(p)
	baseRate := float64(len(p.isolated())) * p.horizon.Seconds() / (float64(p.nodes) * max(p.to.Sub(p.from), p.horizon).Seconds())
	for _, t := range tallies {
		t.surprise = surprise(t.failures, t.sightings*baseRate)
		t.precursor = t.failures >= leastFailures && t.surprise > -math.Log(chance) && float64(t.failures) >= leastLift*t.sightings*baseRate
		if !t.precursor {
			t.surprise = 0
		}
	}
	slices.SortFunc(tallies, func(a, b *tally) int {
		return cmp.Or(cmp.Compare(b.surprise, a.surprise), cmp.Compare(b.sightings, a.sightings), cmp.Compare(a.phrase.ID, b.phrase.ID))
	})

	var words []model.Word
	for _, t := range tallies[:min(len(tallies), maxWords)] {
		word := model.Word{ID: t.phrase.ID, Template: t.phrase.Template, Label: t.phrase.Rule.Label}
		switch {
		case t.precursor && float64(t.failures) >= errorShare*t.sightings:
			word.Label = catalog.Error
		case t.precursor:
		case t.sightings < leastSightings:
			continue
		case word.Label != catalog.Error:
			word.Label = catalog.Safe
		}
		if (t.precursor || readsAll) && len(words)+1 < maxTokens {
			word.Token, word.Precursor = model.Token(len(words)+1), t.precursor
		}
		words = append(words, word)
	}
	return words
}

func countSightings(p *period) []*tally {
	type sighting struct {
		at     stamp.Time
		doomed *outcome
	}
	tallies, latest := make([]*tally, len(p.phrases)), map[uint32]sighting{}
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
			if tallies[l.phrase] == nil {
				tallies[l.phrase] = &tally{seenPhrase: p.phrases[l.phrase]}
			}
			t, last := tallies[l.phrase], latest[l.phrase]
			if l.time.Sub(last.at) >= p.horizon {
				t.sightings += s.weight
				last.at = l.time
			}
			if next != nil && next != last.doomed {
				t.failures++
				last.doomed = next
			}
			latest[l.phrase] = last
		}
	}
	return slices.DeleteFunc(tallies, func(t *tally) bool { return t == nil })
}

// surprise is minus the log of a bound on the chance that a Poisson count with this mean reaches observed.
func surprise(observed int, mean float64) float64 {
	k := float64(observed)
	if k <= mean {
		return 0
	}
	logFactorial, _ := math.Lgamma(k + 1)
	return mean - k*math.Log(mean) + logFactorial + math.Log(1-mean/(k+1))
}

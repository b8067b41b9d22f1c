package wording

import (
	"math"
	"slices"

	"forewarn/parser/catalog"
)

const (
	// alike is the likeness from which a stranger is taken for a known phrase.
	alike = 0.55
	// benefitOfDoubt lets a harmless phrase win against a precursor that is hardly nearer.
	benefitOfDoubt = 0.03
	// A class that both have is worth this much, and classes that differ cost as much.
	classWorth = 0.05
	// aside is the weight of a tag or a field that only one side has, since upgrades add and drop them freely.
	aside = 0.35
	// replaced is the weight of a tag that has given way to another.
	replaced = 0.8
	// hidden is the weight of the words at the end of a stranger, where a template of the catalog's stops early.
	hidden = 0.15
)

// stranger is a phrase that the model does not have.
type stranger struct {
	text           // the line's own words
	name     *text // the catalog's template, if it names the phrase
	template string
	rule     *catalog.Rule
}

// likeness is about 1 for the same words, and 0 for a stranger that must not be taken for k.
func (s *stranger) likeness(k *known) float32 {
	if s.differs(k) {
		return 0
	}
	kept, tail := share(k.terms, s.terms, 1), float32(1)
	if k.code == "" && (kept.same-kept.sameTag <= kept.other || kept.words == 1 && kept.other > 0) || kept.words == 0 {
		return 0 // most of what k says is missing, whoever speaks
	}
	if k.hides {
		tail = min(hidden+2*(1-kept.of(0)), 1) // where k's words are missing, these may stand in their place
		if s.name != nil && !s.mayBe(k, kept) {
			return 0
		}
	}
	own := share(s.terms, k.terms, tail)
	// A tag that is replaced, and not just added or dropped, means another speaker. Two words say too little without theirs.
	tagWeight := float32(aside)
	if kept.sameTag == 0 && (own.otherTag > 0 || kept.words <= 2 && own.other > 0) {
		tagWeight = replaced
	}
	likeness := kept.of(tagWeight) * float32(math.Pow(float64(own.of(aside)), k.strictness(kept.words)))
	switch {
	case k.named == s.template: // a later release's catalog has given the phrase this name
		likeness = alike + likeness/2
	case s.rule.Class == "" || k.class == "":
	case s.rule.Class == k.class:
		likeness += classWorth
	default:
		likeness -= classWorth
	}
	return likeness
}

// differs reports whether something rules k out, however many words agree.
func (s *stranger) differs(k *known) bool {
	switch {
	case s.code != "" && s.code != k.code, s.rule.Label == catalog.Error && k.word.Label == catalog.Safe:
		return true
	case k.code != "" && k.sense == 0: // the code is all that the template says
		return false
	case !k.hides && k.program != "" && s.program != "" && !s.mentions(k.program) && !k.mentions(s.program):
		return true // a library says the same in each program, and it means something else in each
	}
	return s.contradicts(k.senses, k.hides) || s.negates(&k.text) || k.negates(&s.text)
}

// mayBe is for a stranger and a phrase that the catalog names apart. It knows better, unless the line has nearly all
// of the phrase's words, and has only fallen to a wider pattern or to one for another part of it.
func (s *stranger) mayBe(k *known, kept overlap) bool {
	shared := share(s.name.terms, k.terms, 1).words
	if shared == len(s.name.terms) {
		return k.code != "" || kept.of(aside) >= 0.85
	}
	return 2*shared <= len(s.name.terms) && kept.words-kept.tags >= 4 && kept.of(aside) >= 0.75
}

// strictness is how much a stranger's other words count against it: less, the more words agree.
func (k *known) strictness(agreeing int) float64 {
	switch {
	case k.code != "":
		return 0.2
	case k.hides && (agreeing > 1 || k.says(fault)):
		return 0.75 / float64(agreeing)
	}
	return max(0.4, 1.6/float64(agreeing))
}

// overlap weighs one text's terms by whether another text has them.
type overlap struct {
	words, tags                    int
	same, other, sameTag, otherTag float32
}

func (o overlap) of(tagWeight float32) float32 {
	return o.same / (o.same + o.other + tagWeight*o.otherTag)
}

// share gives the weight tail to the terms after the last that others has.
func share(terms, others []term, tail float32) (o overlap) {
	var since float32 // the weight of those since the last
	for i := range terms {
		switch t := &terms[i]; {
		case isAmong(terms, i, others):
			o.words, o.other, since = o.words+1, o.other+since, 0
			if o.same += t.weight; t.part == tag {
				o.tags, o.sameTag = o.tags+1, o.sameTag+t.weight
			}
		case t.part == tag:
			o.otherTag += t.weight
		case t.part == field:
			since += aside * t.weight
		default:
			since += t.weight
		}
	}
	o.other += tail * since
	return o
}

// isAmong reports whether others has the i-th term, be it as the end of a word that joins it to the one before.
func isAmong(terms []term, i int, others []term) bool {
	for j := range others {
		if other := &others[j]; terms[i].resembles(other) || i > 0 && same(terms[i-1].joined, other.stem) {
			return true
		}
	}
	return false
}

// same spares most words that differ a call.
func same(a, b string) bool { return len(a) == len(b) && (a == "" || a[0] == b[0] && a == b) }

// resembles knows a word that is cut short, and one that is written together with the next.
func (t *term) resembles(other *term) bool {
	const shortest = 4
	common := min(len(t.stem), len(other.stem))
	return (common >= shortest || len(t.stem) == len(other.stem)) && same(t.stem[:common], other.stem[:common]) ||
		same(t.joined, other.stem) || same(t.stem, other.joined)
}

// negates reports whether t has such a word as "unbound" where the other has "bound".
func (t *text) negates(other *text) bool {
	return slices.ContainsFunc(t.negatives, func(n negative) bool {
		return other.find(n.plain) >= 0 && t.find(n.plain) < 0 && other.find(n.stem) < 0
	})
}

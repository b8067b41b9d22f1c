package wording

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"forewarn/model"
	"forewarn/parser/catalog"
)

const (
	// maxPostings bounds the phrases filed under one key. A manifest lists its precursors first, and then the commonest.
	maxPostings = 640
	// maxCompared is how many phrases, of those that share most with a stranger, are compared with it in full.
	maxCompared = 24
	// keyLength letters file a word, so that its abbreviations and compounds find it.
	keyLength = 3
)

// known is one of the model's phrases.
type known struct {
	text
	word  *model.Word
	total float32 // the weight of its terms

	// The catalog is asked when the phrase is first compared.
	candidates catalog.Candidates
	example    string
	class      catalog.Class
	named      string // the template that the catalog gives the example
	hides      bool   // its template is the catalog's, so its lines may have more words
}

// index finds the known phrases that a stranger may be.
type index struct {
	rules    *catalog.Catalog
	known    []known
	postings map[string][]int32
	weights  map[string]float32 // of the stems that weigh less than 1, since several phrases have them

	shared  []float32 // for each known phrase, during one search
	touched []int32
}

func keyOf(stem string) string { return stem[:min(len(stem), keyLength)] }

func newIndex(words []model.Word, rules *catalog.Catalog) *index {
	x := &index{rules: rules, postings: map[string][]int32{}, weights: map[string]float32{}}
	phrases := map[string]int{}
	for i := range words {
		if isImitation(words[i].Template) {
			continue
		}
		k, place := known{text: readText(words[i].Template), word: &words[i]}, int32(len(x.known))
		for _, t := range k.terms {
			phrases[t.stem]++
			if filed := x.postings[keyOf(t.stem)]; len(filed) == 0 || len(filed) < maxPostings && filed[len(filed)-1] != place {
				x.postings[keyOf(t.stem)] = append(filed, place)
			}
		}
		x.known = append(x.known, k)
	}
	for stem, count := range phrases {
		if count > 1 {
			x.weights[stem] = float32(1 / (1 + 0.2*math.Log(float64(count))))
		}
	}
	for i := range x.known {
		x.known[i].total = x.weigh(x.known[i].terms)
	}
	x.shared = make([]float32, len(x.known))
	return x
}

// weigh gives less weight to a word that many phrases have, and returns the sum.
func (x *index) weigh(terms []term) (total float32) {
	for i := range terms {
		terms[i].weight = cmp.Or(x.weights[terms[i].stem], 1)
		total += terms[i].weight
	}
	return total
}

// shortlist returns the phrases that seem to share most with a stranger. It is valid until the next call.
func (x *index) shortlist(s *stranger) []int32 {
	for _, place := range x.touched {
		x.shared[place] = 0
	}
	x.touched = x.touched[:0]
	total := x.weigh(s.terms)
	for _, t := range s.terms {
		for _, place := range x.postings[keyOf(t.stem)] {
			if x.shared[place] == 0 {
				x.touched = append(x.touched, place)
			}
			x.shared[place] += t.weight
		}
	}
	const leastShare = 0.3
	likely := 0
	for i, place := range x.touched {
		if k := &x.known[place]; x.shared[place] >= leastShare*k.total && (k.code == "" || s.code == "" || k.code == s.code) {
			x.shared[place] /= k.total + 0.25*total
			x.touched[i], x.touched[likely] = x.touched[likely], place
			likely++
		}
	}
	slices.SortFunc(x.touched[:likely], func(a, b int32) int { return cmp.Or(cmp.Compare(x.shared[b], x.shared[a]), cmp.Compare(a, b)) })
	return x.touched[:min(likely, maxCompared)]
}

// nearest returns the phrases that a stranger may be, best first, up to the first that needs no code.
func (x *index) nearest(s *stranger, who *catalog.Speaker) (like []*known) {
	type match struct {
		*known
		likeness float32
	}
	var matches []match
	for _, place := range x.shortlist(s) {
		k := &x.known[place]
		x.consult(k)
		if likeness := s.likeness(k); likeness >= alike && k.mayComeFrom(who) {
			if !k.word.Precursor {
				likeness += benefitOfDoubt
			}
			matches = append(matches, match{k, likeness})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, m := range matches {
		if like = append(like, m.known); m.code == "" {
			break
		}
	}
	return like
}

// exampleOf returns a line that has the template.
func exampleOf(template string) string { return strings.ReplaceAll(template, catalog.Variable, "0") }

func (x *index) consult(k *known) {
	if k.example != "" {
		return
	}
	k.example = exampleOf(k.word.Template)
	k.candidates = x.rules.Candidates(string(catalog.AppendSkeleton(nil, k.example)))
	match := k.candidates.Match(k.example, catalog.Anyone())
	k.class, k.named = match.Rule().Class, nameOf(match)
	k.hides = k.named == k.word.Template
}

// mayComeFrom reports whether the catalog would believe the phrase's own words from a speaker.
func (k *known) mayComeFrom(who *catalog.Speaker) bool {
	if isImitation(k.named) { // its rule is for some hosts only
		return isDriver(who)
	}
	return !isImitation(nameOf(k.candidates.Match(k.example, who)))
}

// nameOf returns what the catalog puts in a template, without the line's own text.
func nameOf(match catalog.Match) string { return match.Template(func() string { return "" }) }

package survey

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"forewarn/internal/health"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
)

func (w *warnings) leadsOf(f health.Failure, names *nodename.Map) leads {
	for _, e := range slices.Backward(w.ends[f.Time]) {
		if names.Resolve(e.node) == f.Node {
			return e.leads
		}
	}
	return nil
}

func (w *warnings) report(failures []health.Failure, names *nodename.Map) (Warnings, []Class) {
	before := make([]leads, len(failures))
	for i, f := range failures {
		before[i] = w.leadsOf(f, names)
		for t := range before[i] {
			t.followed++
		}
	}
	r := w.reportPhrases()
	classes := map[catalog.Class]Class{}
	var earliest []time.Duration
	for i, f := range failures {
		var lead time.Duration
		known := false
		for t, l := range before[i] {
			if !t.routine() {
				lead, known = max(lead, l), known || t.knownTrouble()
			}
		}
		class := classes[f.Class]
		class.Name = f.Class
		class.Failures++
		if lead > 0 {
			class.Warned++
			earliest = append(earliest, lead)
		}
		if known {
			r.ByKnownTrouble++
		}
		classes[f.Class] = class
	}
	if r.Warned = len(earliest); r.Warned > 0 {
		slices.Sort(earliest)
		r.MedianLeadSeconds = earliest[len(earliest)/2].Seconds()
	}
	byCount := slices.AppendSeq([]Class{}, maps.Values(classes))
	slices.SortFunc(byCount, func(a, b Class) int { return cmp.Or(b.Failures-a.Failures, cmp.Compare(a.Name, b.Name)) })
	return r, byCount
}

func (w *warnings) reportPhrases() Warnings {
	r := Warnings{Phrases: []Phrase{}}
	for _, t := range slices.AppendSeq([]*tally{&w.overflow}, maps.Values(w.phrases)) {
		if t.routine() {
			continue
		}
		r.Appearances += t.appearances
		r.WithoutFailure += max(0, t.appearances-int64(t.followed))
		if t.followed > 0 {
			r.Phrases = append(r.Phrases, Phrase{ID: t.phrase.ID, Template: t.phrase.Template, Failures: t.followed, Appearances: t.appearances})
		}
	}
	slices.SortFunc(r.Phrases, func(a, b Phrase) int {
		return cmp.Or(b.Failures-a.Failures, cmp.Compare(a.Appearances, b.Appearances), cmp.Compare(a.ID, b.ID))
	})
	r.Phrases = r.Phrases[:min(len(r.Phrases), listedPhrases)]
	return r
}

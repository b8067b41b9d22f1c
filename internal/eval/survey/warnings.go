package survey

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	maxPhrases       = 1 << 16
	listedPhrases    = 10
	overflowTemplate = "(phrases beyond the survey's limit)"
)

// leads holds the phrases that came before one failure, with how long before.
type leads map[*eval.PhraseCount]time.Duration

// warnings keeps what each node logged lately, and a copy of that for each failure.
type warnings struct {
	horizon  time.Duration
	ledger   *operators.Ledger
	phrases  map[phrase.ID]*eval.PhraseCount
	overflow eval.PhraseCount
	nodes    map[string]*recentPhrases
	before   map[eval.Moment]leads // each failure, found or on a ticket, under the name that its node had then
}

func newWarnings(ledger *operators.Ledger, horizon time.Duration) *warnings {
	return &warnings{
		horizon: horizon, ledger: ledger,
		phrases: map[phrase.ID]*eval.PhraseCount{}, nodes: map[string]*recentPhrases{}, before: map[eval.Moment]leads{},
		overflow: eval.PhraseCount{Phrase: &phrase.Phrase{Template: overflowTemplate, Rule: &catalog.Rule{}}},
	}
}

func (w *warnings) node(name string) *recentPhrases {
	node := w.nodes[name]
	if node == nil {
		node = &recentPhrases{name: name}
		w.nodes[name] = node
	}
	return node
}

func (w *warnings) countOf(p *phrase.Phrase) *eval.PhraseCount {
	c := w.phrases[p.ID]
	if c == nil {
		if len(w.phrases) >= maxPhrases && p.Rule.Label != catalog.Error || len(w.phrases) >= 2*maxPhrases {
			return &w.overflow
		}
		c = &eval.PhraseCount{Phrase: p}
		w.phrases[p.ID] = c
	}
	return c
}

func (w *warnings) saw(recent *recentPhrases, node *pipeline.Node, at stamp.Time, p *phrase.Phrase) {
	i := recent.find(p.ID)
	if i < 0 {
		i = recent.admit(sighting{id: p.ID, count: w.countOf(p)}, at, w.horizon)
	}
	s, last := &recent.seen[i], &recent.last[i]
	if s.count.Appear(s.first, at, w.horizon, 1) {
		s.before, s.first, *last = *last, at, at
	}
	*last = max(*last, at)
	if !w.ledger.HasTickets() {
		return
	}
	for _, ticket := range w.ledger.TicketsOf(recent.name, node.NID, at, at.Add(w.horizon)) {
		w.precede(ticket, s.count, at)
	}
}

// precede records a line that may have come in time before a failure.
func (w *warnings) precede(f *life.Failure, count *eval.PhraseCount, at stamp.Time) {
	if lead, verdict := eval.Meet(at, new(eval.AtDeath(*f)), w.horizon); verdict == eval.InTime {
		w.add(eval.MomentOf(*f), count, lead)
	}
}

func (w *warnings) add(failure eval.Moment, count *eval.PhraseCount, lead time.Duration) {
	if w.before[failure] == nil {
		w.before[failure] = leads{}
	}
	w.before[failure][count] = max(w.before[failure][count], lead)
}

// follow takes what a line says of any node's life.
func (w *warnings) follow(event *pipeline.Event) {
	for _, change := range event.Corrections {
		if change.Now != nil && change.Now.Time != change.Was.Time {
			w.failed(change.Now)
		}
	}
	for i := range event.Failures {
		w.failed(&event.Failures[i])
	}
	for ended, at := range event.Ended() {
		if node := w.nodes[ended.Name]; node != nil {
			node.end(at)
		}
	}
}

func (w *warnings) failed(f *life.Failure) {
	delete(w.before, eval.MomentOf(*f)) // a ticket of the same time knows nothing of the node's reboots
	node := w.nodes[f.Node]
	if node == nil {
		return
	}
	life := &node.sightings
	if f.Time <= node.ended {
		life = &node.former
	}
	for i, s := range life.seen {
		for _, at := range [...]stamp.Time{s.before, s.first, life.last[i]} {
			w.precede(f, s.count, at)
		}
	}
}

// credit counts each failure for the phrases that came before it, and returns its warning. It is called once.
func (w *warnings) credit(failures []life.Failure, names *nodename.Map) map[eval.Moment]Warning {
	for failure, before := range maps.Clone(w.before) {
		for count, lead := range before {
			w.add(eval.Moment{Node: names.Resolve(failure.Node), Time: failure.Time}, count, lead)
		}
	}
	for _, f := range failures {
		for count := range w.before[eval.MomentOf(f)] {
			count.Failures++
		}
	}
	found := map[eval.Moment]Warning{}
	for failure, before := range w.before {
		for count, lead := range before {
			if !count.Routine() {
				found[failure] = Warning{max(found[failure].Lead, lead), found[failure].Known || count.KnownTrouble()}
			}
		}
	}
	return found
}

func phraseOf(c *eval.PhraseCount) Phrase {
	return Phrase{ID: c.ID, Template: c.Template, Failures: c.Failures, Appearances: int64(c.Appearances)}
}

// report describes the phrases that are not routine, once they have been credited.
func (w *warnings) report() Warnings {
	r := Warnings{Phrases: []Phrase{}}
	for _, c := range slices.AppendSeq([]*eval.PhraseCount{&w.overflow}, maps.Values(w.phrases)) {
		if c.Routine() {
			continue
		}
		p := phraseOf(c)
		r.Appearances += p.Appearances
		r.WithoutFailure += max(0, p.Appearances-int64(p.Failures))
		if p.Failures > 0 {
			r.Phrases = append(r.Phrases, p)
		}
	}
	slices.SortFunc(r.Phrases, func(a, b Phrase) int {
		return cmp.Or(b.Failures-a.Failures, cmp.Compare(a.Appearances, b.Appearances), cmp.Compare(a.ID, b.ID))
	})
	r.Phrases = r.Phrases[:min(len(r.Phrases), listedPhrases)]
	return r
}

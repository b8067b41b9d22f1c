package backtest

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/model/wording"
	"forewarn/parser"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	// ForecastLength is how many events are forecast at a time.
	ForecastLength = 5
	// maxForecasts bounds the sample of events from which forecasts are made.
	maxForecasts = 2000
	// Following every phrase would cost more than the model does. So after each thinAfter events, half as many
	// of the nodes are followed for that, down to one in 2^mostThinning. They take turns by the day.
	thinAfter    = 4096
	mostThinning = 5
)

// NextEvent says how well a node's coming events were forecast. An Overlap is nil where there was no event to forecast from.
type NextEvent struct {
	Events    int      `json:"events"`   // estimated beyond thinAfter
	Coverage  float64  `json:"coverage"` // the share of them whose phrase the model reads
	Forecasts int      `json:"forecasts"`
	Quiet     float64  `json:"quiet_share"` // of the forecasts, those after which nothing came
	Model     *Overlap `json:"model"`
	NGram     *Overlap `json:"ngram"`            // on the same forecasts
	NGramAll  *Overlap `json:"ngram_all_events"` // on every phrase, read by the model or not
}

// trial is one sampled event. The model is asked at the end, so that it runs only for those that stay in the sample.
type trial struct {
	lot           uint64
	window        []history.Run
	ngram, actual []model.Token
}

// sequence is one node's events since its last pause.
type sequence struct {
	history history.History
	past    past
	last    stamp.Time
	begun   bool
	open    []*trial // still collecting what came next
}

// sequences follows the events of one vocabulary, in histories like those of serving.
type sequences struct {
	trigger  pipeline.Trigger
	nodes    *nodeStates
	ngram    *ngram
	events   int
	trials   []*trial
	thinning int    // one node in two to this power is followed
	bar      uint64 // an event is sampled if its lot is no higher
}

func newSequences(trigger pipeline.Trigger) *sequences {
	return &sequences{trigger: trigger, nodes: new(nodeStates), ngram: newNGram(), bar: math.MaxUint64}
}

// add reports whether the line was an event, and not one more of a flood.
func (s *sequences) add(node *pipeline.Node, word *model.Word, at stamp.Time, crowd func() uint8) bool {
	q := &s.nodes.Of(node).sequence
	q.begun = true
	if s.trigger.Add(&q.history, word, at, "", crowd) == pipeline.NoNews {
		return false
	}
	s.events++
	s.follow(q, at, word.Token)
	if lot := xxh3.HashStringSeed(node.Name, uint64(at)^uint64(word.ID)) >> s.thinning; lot <= s.bar {
		t := &trial{lot: lot, window: slices.Clone(q.history.Window(s.trigger.Shape, at)), ngram: s.ngram.forecast(q.past, ForecastLength)}
		q.open, s.trials = append(q.open, t), append(s.trials, t)
		if len(s.trials) > maxForecasts {
			s.bar -= s.bar / 4
			s.trials = slices.DeleteFunc(s.trials, func(t *trial) bool { return t.lot > s.bar })
		}
	}
	return true
}

func (s *sequences) follow(q *sequence, at stamp.Time, token model.Token) {
	if at.Sub(q.last).Abs() > eval.Soon {
		s.pause(q)
	}
	s.ngram.learn(q.past, token)
	q.past, q.last = q.past.then(token), at
	q.open = slices.DeleteFunc(q.open, func(t *trial) bool {
		t.actual = append(t.actual, token)
		return len(t.actual) == ForecastLength
	})
}

func (s *sequences) pause(q *sequence) {
	if q.past != (past{}) {
		s.ngram.learn(q.past, quiet)
	}
	q.past, q.open = past{}, nil
}

// end closes a node's sequence, with one last event unless that is quiet.
func (s *sequences) end(node *pipeline.Node, at stamp.Time, last model.Token) {
	if state := s.nodes.Get(node); state != nil && state.sequence.begun {
		q := &state.sequence
		if last != quiet {
			s.follow(q, at, last)
		}
		s.pause(q)
		q.history.Forget(at)
	}
}

func (s *sequences) ngramOverlap() *Overlap {
	var m matches
	for _, t := range s.trials {
		m.add(t.ngram, t.actual)
	}
	return m.overlap()
}

// nextEvents sets a model's forecasts beside an n-gram's.
type nextEvents struct {
	model           *model.Model
	crowds          map[phrase.ID]*history.Crowd // of the phrases that the model reads
	known, all      *sequences
	events, covered int // of the whole machine
	reader          *wording.Reader
	err             error // why there is no reader
}

func newNextEvents(m *model.Model) *nextEvents {
	const floodsAtOnce = 16 // the history of all phrases only serves to collapse floods
	n := &nextEvents{
		model: m, crowds: map[phrase.ID]*history.Crowd{},
		known: newSequences(pipeline.NewTrigger(&m.Manifest)), all: newSequences(pipeline.Trigger{Shape: history.Shape{Capacity: floodsAtOnce, Horizon: m.Horizon()}}),
	}
	n.reader, n.err = wording.NewReader(m)
	for _, word := range m.Words {
		if word.Token != 0 {
			n.crowds[word.ID] = &history.Crowd{}
		}
	}
	return n
}

// anyToken stands for a phrase in no vocabulary. It is positive, and two phrases hardly ever share one.
func anyToken(id phrase.ID) model.Token { return model.Token(id>>33) | 1 }

func (n *nextEvents) follows(event *pipeline.Event, at stamp.Time) bool {
	return (int64(event.Key)+dayOf(at))&(1<<n.all.thinning-1) == 0
}

// add takes a line that a model has served, which is a later one where models are learned on the way.
func (n *nextEvents) add(event *pipeline.Event, record *parser.Record, served *model.Model) {
	node, id, at := event.Node, record.Phrase.ID, record.Time
	events := 0
	if n.follows(event, at) && n.all.add(node, &model.Word{ID: id, Token: anyToken(id)}, at, func() uint8 { return 0 }) {
		events = 1 << n.all.thinning
		n.events, n.all.thinning = n.events+events, min(n.all.events/thinAfter, mostThinning)
	}
	word := event.Word
	if served != n.model && n.err == nil {
		word = n.reader.Read(record).Word
	}
	if word != nil && word.Token != 0 {
		n.known.add(node, word, at, func() uint8 { return n.crowds[word.ID].Join(event.Key, at) })
		n.covered += events
	}
}

// end takes the line of a failure, a shutdown or a boot. A terminal line is the last event, for those that can forecast it.
func (n *nextEvents) end(event *pipeline.Event, record *parser.Record) {
	node, known, all := event.Node, quiet, quiet
	if event.Verdict == life.Failed {
		all = anyToken(record.Phrase.ID)
		if n.model.Arch == model.TimeMachine {
			known = model.Terminal
		}
	}
	n.known.end(node, record.Time, known)
	if n.follows(event, record.Time) {
		n.all.end(node, record.Time, all)
	}
}

func (n *nextEvents) summary() (*NextEvent, error) {
	predictor, err := n.model.NewPredictor()
	if err = cmp.Or(n.err, err); err != nil {
		return nil, err
	}
	var m matches
	silences := 0.0
	for _, t := range n.known.trials {
		forecast, err := predictor.Forecast(t.window, ForecastLength)
		if err != nil {
			return nil, err
		}
		m.add(forecast, t.actual)
		if len(t.actual) == 0 {
			silences++
		}
	}
	return &NextEvent{
		Events: n.events, Coverage: eval.Share(float64(n.covered), float64(n.events)),
		Forecasts: len(n.known.trials), Quiet: eval.Share(silences, m.forecasts),
		Model: m.overlap(), NGram: n.known.ngramOverlap(), NGramAll: n.all.ngramOverlap(),
	}, nil
}

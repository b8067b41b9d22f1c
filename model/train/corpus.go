// Package train learns a model from a site's old logs, with no labels but the failures that they show.
//
// A Corpus takes the pipeline's output once, as a stream, and keeps what leads up to each failure and a
// weighted sample of the rest. Train then fits one model to the early part, to judge it on the late part,
// and one to the whole.
package train

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"forewarn/internal/health"
	"forewarn/internal/history"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// maxPhrases bounds the distinct phrases that training follows. Later newcomers stay unknown.
const maxPhrases = 1 << 18

// longestStretch, in horizons, is where the log of a node that never pauses is cut.
const longestStretch = 4

// line is a log line as training keeps it.
type line struct {
	time   stamp.Time
	phrase uint32 // an index of Corpus.phrases
	crowd  uint8
}

// stretch is one node's lines from one pause to the next. No window reaches across a pause.
type stretch struct {
	node  string
	lines []line
	// leadIn counts the first lines that only repeat the end of the stretch before, as context.
	leadIn int
	// weight is how many stretches like it this one stands for.
	weight float64
}

func (s *stretch) start() stamp.Time { return s.lines[s.leadIn].time }
func (s *stretch) end() stamp.Time   { return s.lines[len(s.lines)-1].time }

type seenPhrase struct {
	phrase    *phrase.Phrase
	crowd     history.Crowd
	stretches int
}

// track is what is still open for one node.
type track struct {
	history history.History
	// open and the stretch that it was cut from wait to learn whether a failure follows.
	open, cut *stretch
}

// Corpus gathers training material in memory that follows the number of failures, not the length of the logs.
type Corpus struct {
	shape    history.Shape
	tickets  map[string][]stamp.Time
	phrases  []*seenPhrase
	indexOf  map[phrase.ID]uint32
	tracks   map[*pipeline.Node]*track
	failures []health.Failure
	doomed   []*stretch // those that a failure follows: all are kept
	quiet    sample
}

// NewCorpus returns an empty corpus. tickets are the failures that an operator recorded.
func NewCorpus(horizon time.Duration, tickets []health.Failure) *Corpus {
	c := &Corpus{
		shape: history.Shape{Capacity: 64, Horizon: horizon}, tickets: map[string][]stamp.Time{},
		indexOf: map[phrase.ID]uint32{}, tracks: map[*pipeline.Node]*track{},
	}
	for _, ticket := range tickets {
		c.tickets[ticket.Node] = append(c.tickets[ticket.Node], ticket.Time)
	}
	return c
}

// Add takes records in time order, with what a pipeline made of them.
func (c *Corpus) Add(records []parser.Record, out *pipeline.Output) {
	for i := range records {
		record, event := &records[i], &out.Events[i]
		c.failures = append(c.failures, event.Failures...)
		for _, node := range event.Failed() {
			c.end(c.trackOf(node), record.Time)
		}
		switch {
		case event.Verdict == health.Precursor && record.Phrase.Rule.Label != catalog.Safe:
			c.addLine(event.Node, record)
		case pipeline.EndsEpisode(event.Verdict):
			c.end(c.trackOf(event.Node), 0)
		}
	}
}

func (c *Corpus) trackOf(node *pipeline.Node) *track {
	t := c.tracks[node]
	if t == nil {
		t = &track{}
		c.tracks[node] = t
	}
	return t
}

func (c *Corpus) addLine(node *pipeline.Node, record *parser.Record) {
	index, ok := c.indexOf[record.Phrase.ID]
	if !ok {
		if len(c.phrases) >= maxPhrases {
			return
		}
		index = uint32(len(c.phrases))
		c.indexOf[record.Phrase.ID], c.phrases = index, append(c.phrases, &seenPhrase{phrase: record.Phrase})
	}
	t, next := c.trackOf(node), line{time: record.Time, phrase: index}
	if t.open != nil && next.time.Sub(t.open.end()).Abs() >= c.shape.Horizon {
		c.end(t, 0)
	}
	join := func() uint8 {
		next.crowd = c.phrases[index].crowd.Join(node.Key, next.time)
		return next.crowd
	}
	if t.history.Add(c.shape, history.Line{Phrase: record.Phrase.ID, Time: next.time}, join) == history.Echo {
		return
	}
	if t.open == nil {
		t.open = &stretch{node: node.Name}
	} else if next.time.Sub(t.open.start()) > longestStretch*c.shape.Horizon {
		c.file(t.cut, 0)
		from := next.time.Add(-c.shape.Horizon)
		leadIn := t.open.lines[slices.IndexFunc(t.open.lines, func(l line) bool { return l.time > from }):]
		t.cut, t.open = t.open, &stretch{node: node.Name, lines: slices.Clone(leadIn), leadIn: len(leadIn)}
	}
	t.open.lines = append(t.open.lines, next)
}

// end closes a node's stretches. failed is the time of its failure, or zero.
func (c *Corpus) end(t *track, failed stamp.Time) {
	c.file(t.cut, failed)
	c.file(t.open, failed)
	t.open, t.cut = nil, nil
	t.history.Forget(math.MaxInt64)
}

func (c *Corpus) file(s *stretch, failed stamp.Time) {
	if s == nil {
		return
	}
	follows := func(failure stamp.Time) bool { return failure > s.start() && failure.Sub(s.end()) <= c.shape.Horizon }
	if follows(failed) || slices.ContainsFunc(c.tickets[s.node], follows) {
		s.weight = 1
		c.doomed = append(c.doomed, s)
		return
	}
	// A stretch that holds a rare phrase may be the only look-alike of a chain, so it is likelier to be kept.
	rarest := c.phrases[s.lines[0].phrase]
	for _, l := range s.lines {
		if p := c.phrases[l.phrase]; p.stretches < rarest.stretches {
			rarest = p
		}
	}
	rarest.stretches++
	c.quiet.offer(s, 1/float64(rarest.stretches), len(c.doomed))
}

// close files what is still open, and returns every stretch that was kept, by time.
func (c *Corpus) close() []*stretch {
	byName := func(a, b *pipeline.Node) int { return cmp.Compare(a.Name, b.Name) }
	for _, node := range slices.SortedFunc(maps.Keys(c.tracks), byName) {
		c.end(c.tracks[node], 0)
	}
	stretches := slices.Concat(c.doomed, c.quiet.take())
	slices.SortFunc(stretches, func(a, b *stretch) int {
		return cmp.Or(cmp.Compare(a.start(), b.start()), cmp.Compare(a.node, b.node))
	})
	return stretches
}

// Package train learns a model from a site's old logs, with no labels but the failures that they show.
//
// A Corpus takes the pipeline's output once, as a stream, and keeps what leads up to each failure and a
// weighted sample of the rest. Train then fits a model to the whole, and judges it by twins that each
// miss one fold of the time. Revise fine-tunes a model that is already serving.
package train

import (
	"cmp"
	"math"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/history"
	"forewarn/parser"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// maxPhrases bounds the distinct phrases that training follows. Later newcomers stay unknown.
const maxPhrases = 1 << 18

// lateWord is how long after its time a failure is commonly still reported. What led up to a later one is in the sample.
const lateWord = time.Hour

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
	node    *pipeline.Node
	history history.History
	open    *stretch
	held    []*stretch // closed, and waiting to learn whether a failure followed; oldest first
}

// Corpus gathers training material in memory that follows the number of failures, not the length of the logs.
type Corpus struct {
	shape       history.Shape
	ledger      *operators.Ledger
	phrases     []*seenPhrase
	indexOf     map[phrase.ID]uint32
	tracks      map[*pipeline.Node]*track
	failures    eval.Failures // as they stand, before the ledger has had its say
	machineSize eval.MachineSize
	heard       eval.Heard
	doomed      []*stretch // those that a failure follows: all are kept
	quiet       sample
}

// NewCorpus returns an empty corpus. It keeps what leads up to the ledger's failures too.
func NewCorpus(horizon time.Duration, ledger *operators.Ledger) *Corpus {
	return &Corpus{
		shape: history.Shape{Capacity: 64, Horizon: horizon}, ledger: ledger,
		failures: eval.Failures{}, indexOf: map[phrase.ID]uint32{}, tracks: map[*pipeline.Node]*track{},
	}
}

// Add takes records in time order, with what a pipeline made of them.
func (c *Corpus) Add(records []parser.Record, out *pipeline.Output) {
	c.machineSize.Add(out)
	for i := range records {
		if record := &records[i]; record.Phrase != nil && !record.Undated {
			c.heard.Add(record.Time)
		}
	}
	for note := range out.Notes(records) {
		c.take(note)
	}
}

// Note is Add for one line.
func (c *Corpus) Note(note pipeline.Note) {
	c.heard.Add(note.Time)
	c.take(note)
}

func (c *Corpus) take(note pipeline.Note) {
	switch {
	case note.Phrase != nil:
		c.addLine(note)
	case note.Failure != nil:
		c.failures.Add(*note.Failure, false)
		if t := c.tracks[note.Node]; t != nil && t.open != nil && t.open.lines[0].time <= note.Time { // or else its next life has begun
			c.end(t)
		}
	case note.Withdrawn:
		c.failures.Withdraw(eval.Moment{Node: note.Node.Name, Time: note.Time})
	default:
		c.end(c.trackOf(note.Node))
	}
}

// Forget drops what ended before a time.
func (c *Corpus) Forget(before stamp.Time) {
	over := func(s *stretch) bool { return s.end() < before }
	for node, own := range c.failures {
		c.failures[node] = slices.DeleteFunc(own, func(f *eval.Failure) bool { return f.Time < before })
	}
	for _, t := range c.tracks {
		t.held = slices.DeleteFunc(t.held, over)
	}
	c.doomed = slices.DeleteFunc(c.doomed, over)
	c.quiet.forget(over)
	c.heard.Forget(before)
}

func (c *Corpus) trackOf(node *pipeline.Node) *track {
	t := c.tracks[node]
	if t == nil {
		t = &track{node: node}
		c.tracks[node] = t
		c.machineSize.Count(node)
	}
	return t
}

func (c *Corpus) addLine(note pipeline.Note) {
	node := note.Node
	index, ok := c.indexOf[note.Phrase.ID]
	if !ok {
		if len(c.phrases) >= maxPhrases {
			return
		}
		index = uint32(len(c.phrases))
		c.indexOf[note.Phrase.ID], c.phrases = index, append(c.phrases, &seenPhrase{phrase: note.Phrase})
	}
	t, next := c.trackOf(node), line{time: note.Time, phrase: index}
	if t.open != nil && next.time.Sub(t.open.end()).Abs() >= c.shape.Horizon {
		c.end(t)
	}
	join := func() uint8 {
		next.crowd = c.phrases[index].crowd.Join(node.Key, next.time)
		return next.crowd
	}
	if t.history.Add(c.shape, history.Line{Phrase: note.Phrase.ID, Time: next.time}, join) == history.Echo {
		return
	}
	if t.open == nil {
		t.open = &stretch{node: node.Name, weight: 1}
	} else if eval.Overlong(t.open.start(), next.time, c.shape.Horizon) {
		c.close(t)
		from := next.time.Add(-c.shape.Horizon)
		leadIn := t.open.lines[slices.IndexFunc(t.open.lines, func(l line) bool { return l.time > from }):]
		t.open = &stretch{node: node.Name, lines: slices.Clone(leadIn), leadIn: len(leadIn), weight: 1}
	}
	t.open.lines = append(t.open.lines, next)
}

// end closes a node's stretch, and lets no later window reach back to it.
func (c *Corpus) end(t *track) {
	if t.open != nil {
		c.close(t)
	}
	t.open = nil
	t.history.Forget(math.MaxInt64)
}

// close holds the open stretch, and files those whose fate is known.
func (c *Corpus) close(t *track) {
	now := t.open.end()
	t.held = slices.DeleteFunc(append(t.held, t.open), func(s *stretch) bool {
		until := s.end().Add(c.shape.Horizon)
		switch next := c.failures.After(s.node, s.start()); {
		case next != nil && next.Died <= until, c.ledger.HasTickets() && c.ledger.TicketsOf(t.node.Name, t.node.NID, s.start(), until) != nil:
			c.doomed = append(c.doomed, s)
		case now.Sub(s.end()).Abs() > c.shape.Horizon+lateWord:
			c.offer(s)
		default:
			return false
		}
		return true
	})
}

func (c *Corpus) offer(s *stretch) {
	c.quiet.offer(s, c.interestOf(s), min(baseLines+linesPerFailure*len(c.doomed), mostLines))
}

// stretches returns every stretch that was kept or is still open, by time. They are valid until the next line.
func (c *Corpus) stretches() []*stretch {
	stretches := slices.Concat(c.doomed, c.quiet.take())
	for _, t := range c.tracks {
		stretches = append(append(stretches, t.held...), t.open)
	}
	return byTime(slices.DeleteFunc(stretches, func(s *stretch) bool { return s == nil }))
}

func byTime(stretches []*stretch) []*stretch {
	slices.SortFunc(stretches, func(a, b *stretch) int {
		return cmp.Or(cmp.Compare(a.start(), b.start()), cmp.Compare(a.node, b.node))
	})
	return stretches
}

package backtest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"forewarn/internal/eval"
	"forewarn/parser"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	quotedLines = 6
	quotedBytes = 240
)

// Line is a log line, or the first of several like it.
type Line struct {
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
	Count   int       `json:"count"`
}

// run is a node's lines of one phrase, within a horizon.
type run struct {
	phrase      phrase.ID
	first, last stamp.Time
	count       int
	text        []byte
	telling     bool // the model or the catalog takes it for trouble
	ignored     bool // the node did not count as running
}

// recentLines is what a missed failure can quote. It reuses its buffers, so a line costs no allocation.
type recentLines []run

func (r *recentLines) add(record *parser.Record, telling, ignored bool, horizon time.Duration) {
	spare, least := 0, stamp.Time(0)
	for i := range *r {
		old := &(*r)[i]
		if old.phrase == record.Phrase.ID && old.ignored == ignored && !eval.Apart(old.first, record.Time, horizon) {
			old.last, old.count = max(old.last, record.Time), old.count+1
			return
		}
		worth := old.last
		if old.telling { // chatter does not push it out while it may still matter
			worth = worth.Add(horizon)
		}
		if i == 0 || worth < least {
			spare, least = i, worth
		}
	}
	if len(*r) == 0 || len(*r) < quotedLines && record.Time.Sub(least) <= 2*horizon {
		spare, *r = len(*r), append(*r, run{})
	}
	place := &(*r)[spare]
	*place = run{record.Phrase.ID, record.Time, record.Time, 1, place.text[:0], telling, ignored}
	place.text = append(place.text, record.Message[:min(len(record.Message), quotedBytes)]...)
}

func (r recentLines) clone() recentLines {
	r = slices.Clone(r)
	for i := range r {
		r[i].text = slices.Clone(r[i].text)
	}
	return r
}

// within returns the runs that reach between two times, by time and each once.
func (r recentLines) within(from, to stamp.Time) recentLines {
	r = slices.DeleteFunc(slices.Clone(r), func(l run) bool { return l.last < from || l.first > to })
	slices.SortFunc(r, func(a, b run) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.phrase, b.phrase), b.count-a.count)
	})
	return slices.CompactFunc(r, func(a, b run) bool { return a.first == b.first && a.phrase == b.phrase })
}

func (r recentLines) quoted() []Line {
	lines := []Line{}
	for _, l := range r {
		lines = append(lines, quote(l.first, string(l.text), l.count))
	}
	return lines
}

// quote marks a line that may have been cut, and drops half a character at its end.
func quote(at stamp.Time, text string, count int) Line {
	if len(text) >= quotedBytes {
		text = strings.ToValidUTF8(text[:quotedBytes], "") + "…"
	}
	return Line{at.UTC(), text, count}
}

package history

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf8"

	"forewarn/internal/base/varint"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	// textBytes bounds the line that is kept as evidence.
	textBytes = 240
	cutMark   = "…"
)

// Quote is a run as people read it: its latest line, and how many lines it stands for, bursts included.
type Quote struct {
	Phrase      phrase.ID
	First, Last stamp.Time
	Text        string
	Lines       int
}

// repeats is written over by each line, so that a flood allocates nothing. The copies of a run share it,
// so it may be ahead of them, and nothing that is predicted or delivered may read it.
type repeats struct {
	last  stamp.Time
	lines int32
	text  []byte // empty while the run's first text is also its latest
}

// Cut returns a copy of at most limit bytes of a line, with a mark after it if there was more.
func Cut(line string, limit int) string {
	if kept, mark := cut(line, limit); mark != "" {
		return kept + mark
	}
	return strings.Clone(line)
}

func cut(line string, limit int) (kept, mark string) {
	if len(line) <= limit {
		return line, ""
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(line[end]) {
		end--
	}
	return line[:end], cutMark
}

// repeat takes one more line, before the run's own times and count do.
func (r *Run) repeat(line Line) {
	if line.Text == "" { // as in training
		return
	}
	if r.repeats == nil {
		r.repeats = &repeats{last: r.Last, lines: int32(r.Count)}
	}
	latest := r.repeats
	if latest.lines = min(latest.lines, math.MaxInt32-1) + 1; line.Time < latest.last {
		return
	}
	if latest.last, latest.text = line.Time, latest.text[:0]; line.Text != r.Text {
		kept, mark := cut(line.Text, textBytes)
		latest.text = append(append(latest.text, kept...), mark...)
	}
}

// Quotes returns copies of runs, for people.
func Quotes(runs []Run) []Quote {
	quotes := make([]Quote, len(runs))
	for i, run := range runs {
		quotes[i] = Quote{run.Phrase, run.First, run.Last, run.Text, int(run.Count)}
		if latest := run.repeats; latest != nil {
			if quotes[i].Last, quotes[i].Lines = latest.last, int(latest.lines); len(latest.text) > 0 {
				quotes[i].Text = string(latest.text)
			}
		}
	}
	return quotes
}

// AppendRepeats appends what a run knows beyond its exported fields.
func (r *Run) AppendRepeats(buf []byte) []byte {
	if r.repeats == nil {
		return binary.AppendVarint(buf, 0)
	}
	buf = binary.AppendVarint(binary.AppendVarint(buf, int64(r.repeats.lines)), int64(r.repeats.last-r.Last))
	return varint.AppendText(buf, r.repeats.text)
}

// ReadRepeats takes up what AppendRepeats wrote.
func (r *Run) ReadRepeats(in *varint.Reader) {
	if lines := int32(in.Number()); lines != 0 {
		r.repeats = &repeats{lines: lines, last: r.Last + stamp.Time(in.Number()), text: append([]byte(nil), in.Text()...)}
	}
}

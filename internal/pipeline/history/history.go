// Package history keeps what a model sees of a node: its recent phrases, with floods collapsed into runs.
// Serving and training both build model input here, so a backtest is a forecast of production.
package history

import (
	"cmp"
	"math"
	"slices"
	"time"

	"forewarn/parser/clock"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	// burst is the time within which repeats of a phrase count once: one fault often prints a line for each CPU.
	burst = time.Second
	// runGap is the pause after which a phrase starts a new run.
	runGap = 2 * time.Minute
	// earlyRepeats is how many lines of a run are each news. After that only doublings are.
	earlyRepeats = 8
	// crowdedRuns is more than a failure chain has. A window gets so many from a mix of floods.
	crowdedRuns = 10
)

// Run is one phrase, logged once or again and again by one node.
type Run struct {
	Phrase      phrase.ID
	First, Last stamp.Time
	Text        string // the first line
	Count       uint16
	Crowd       uint8    // other nodes that had just logged the phrase, at Last
	repeats     *repeats // nil for a single line
}

// Shape is how much history a model reads.
type Shape struct {
	Capacity int
	Horizon  time.Duration
}

// Line is one log line of a node.
type Line struct {
	Phrase phrase.ID
	Time   stamp.Time
	Text   string
}

// Effect is what a line did to a history.
type Effect uint8

const (
	Echo   Effect = iota // part of a burst: nothing changed that a model reads
	Repeat               // one more line of a flood: counted, but no reason to ask the model again
	News
)

// History holds one node's runs, ordered by Last. The zero value is empty.
type History struct {
	runs  []Run
	clock clock.Lines
}

// Add files a line under its own time, however late it comes.
// crowd counts the line and returns how many other nodes have just logged its phrase.
func (h *History) Add(shape Shape, line Line, crowd func() uint8) Effect {
	run, effect := Run{Phrase: line.Phrase, First: line.Time, Last: line.Time, Count: 1}, News
	if i := h.find(line); i < 0 {
		run.Text = Cut(line.Text, textBytes)
	} else {
		h.runs[i].repeat(line)
		run = h.runs[i]
		if line.Time.Sub(run.Last) < burst && run.First.Sub(line.Time) < burst {
			return Echo
		}
		// A flood's next line is news again when another phrase has begun since its last.
		interrupted := slices.ContainsFunc(h.runs[i+1:], func(r Run) bool { return r.First > run.Last })
		run.First, run.Last = min(run.First, line.Time), max(run.Last, line.Time)
		run.Count = min(run.Count, math.MaxUint16-1) + 1
		if !interrupted && run.Count > earlyRepeats && run.Count&(run.Count-1) != 0 {
			effect = Repeat
		}
		h.runs = slices.Delete(h.runs, i, i+1)
	}
	run.Crowd = crowd()

	h.Forget(h.clock.Hear(line.Time).Add(-shape.Horizon))
	if excess := len(h.runs) + 1 - shape.Capacity; excess > 0 {
		h.runs = slices.Delete(h.runs, 0, excess)
	}
	at := h.after(run.Last)
	h.runs = slices.Insert(h.runs, at, run)
	if effect == News && at >= crowdedRuns && chronic(h.runs[h.after(run.Last.Add(-shape.Horizon)):at], run) {
		return Repeat
	}
	return effect
}

// chronic reports whether a run only goes on with a crowded window's pattern: its phrase came before, no new one has
// come since, and it has not just doubled. Some nodes report the same corrected errors every few minutes for months.
func chronic(before []Run, run Run) bool {
	if len(before) < crowdedRuns || run.Count >= earlyRepeats && run.Count&(run.Count-1) == 0 {
		return false
	}
	for i := len(before) - 1; i >= 0; i-- {
		if before[i].Phrase == run.Phrase || run.Count > 1 && before[i].First <= run.First {
			return true
		}
		if !slices.ContainsFunc(before[:i], func(r Run) bool { return r.Phrase == before[i].Phrase }) {
			return false
		}
	}
	return false
}

// find returns the run that line continues, or -1.
func (h *History) find(line Line) int {
	for i := len(h.runs) - 1; i >= 0 && line.Time.Sub(h.runs[i].Last) <= runGap; i-- {
		if h.runs[i].Phrase == line.Phrase && h.runs[i].First.Sub(line.Time) <= runGap {
			return i
		}
	}
	return -1
}

// after returns the index of the first run that ends after t.
func (h *History) after(t stamp.Time) int {
	i := len(h.runs)
	for i > 0 && h.runs[i-1].Last > t {
		i--
	}
	return i
}

// Window returns the runs of the horizon that ends at t, oldest first. It is valid until the history changes.
func (h *History) Window(shape Shape, t stamp.Time) []Run {
	return h.runs[h.after(t.Add(-shape.Horizon)):h.after(t)]
}

// Runs returns everything that is kept, oldest first.
func (h *History) Runs() []Run { return h.runs }

// Of makes a history from what Runs returned.
func Of(runs []Run) History {
	if len(runs) == 0 {
		return History{}
	}
	return History{runs: runs, clock: clock.At(runs[len(runs)-1].Last)}
}

// Take moves the runs of another name of the same node into this history.
func (h *History) Take(other *History, shape Shape) {
	if len(other.runs) == 0 {
		return
	}
	runs := slices.Concat(h.runs, other.runs)
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.Last, b.Last) })
	*h, *other = Of(runs[max(len(runs)-shape.Capacity, 0):]), History{}
}

// Forget drops the runs that ended at or before t.
func (h *History) Forget(t stamp.Time) {
	if len(h.runs) > 0 && h.runs[0].Last <= t {
		h.runs = slices.Delete(h.runs, 0, h.after(t))
	}
}

// End drops what a window could show of a life that ended at t. Earlier runs may be of another that is still being read.
func (h *History) End(t stamp.Time, horizon time.Duration) {
	h.runs = slices.Delete(h.runs, h.after(t.Add(-horizon)), h.after(t))
}

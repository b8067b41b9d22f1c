package eval

import (
	"cmp"
	"slices"
	"time"

	"forewarn/parser/stamp"
)

const (
	// A gap is a pause of at least shortestGap, and pauseFactor times as long as nearly all others. A day is always one.
	shortestGap = 15 * time.Minute
	longestLull = 24 * time.Hour
	pauseFactor = 4
	// strayPauses is how many of the longest pauses say nothing of the usual one, however short the log.
	strayPauses = 10

	minute = stamp.Time(time.Minute / time.Microsecond)
)

// Period is a time with logs, as rising spans that do not overlap.
type Period []Span

// Days returns its length.
func (p Period) Days() float64 {
	var length time.Duration
	for _, s := range p {
		length += s.To.Sub(s.From)
	}
	return length.Hours() / 24
}

// Within returns the part between two times.
func (p Period) Within(from, to stamp.Time) (part Period) {
	first, _ := slices.BinarySearchFunc(p, from, func(s Span, at stamp.Time) int { return cmp.Compare(s.To, at) })
	for _, s := range p[first:] {
		if s.From >= to {
			break
		}
		part = part.with(Span{max(s.From, from), min(s.To, to)})
	}
	return part
}

// Without leaves out the minutes whose middle is excluded.
func (p Period) Without(excluded func(stamp.Time) bool) (rest Period) {
	for _, s := range p {
		for from := s.From; from < s.To; {
			to := min(from-from%minute+minute, s.To)
			if !excluded(from + (to-from)/2) {
				rest = rest.with(Span{from, to})
			}
			from = to
		}
	}
	return rest
}

func (p Period) with(s Span) Period {
	switch last := len(p) - 1; {
	case s.From >= s.To:
	case last >= 0 && p[last].To == s.From:
		p[last].To = s.To
	default:
		p = append(p, s)
	}
	return p
}

// Heard notes when there were logs. The zero value has heard nothing.
type Heard struct {
	minutes []Span // each from the first line of a minute to its last
	joined  int    // how many there were when they were last in order, and each minute once
}

// Add takes the time of a line, in any order.
func (h *Heard) Add(at stamp.Time) {
	const slack = 1 << 10
	if h.minutes = withinMinutes(h.minutes, Span{at, at}); len(h.minutes) > 2*h.joined+slack {
		h.join()
	}
}

func withinMinutes(minutes []Span, s Span) []Span {
	last := len(minutes) - 1
	if last < 0 || minutes[last].From/minute != s.From/minute {
		return append(minutes, s)
	}
	minutes[last] = Span{min(minutes[last].From, s.From), max(minutes[last].To, s.To)}
	return minutes
}

func (h *Heard) join() {
	slices.SortFunc(h.minutes, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	joined := h.minutes[:0]
	for _, s := range h.minutes {
		joined = withinMinutes(joined, s)
	}
	h.minutes, h.joined = joined, len(joined)
}

// Forget drops the minutes before a time.
func (h *Heard) Forget(before stamp.Time) {
	h.join()
	h.minutes = slices.DeleteFunc(h.minutes, func(s Span) bool { return s.To < before })
}

// Period returns the time from the first line to the last, without the gaps. A line between two gaps adds nothing.
func (h *Heard) Period() Period {
	p, _ := h.divide()
	return p
}

// Gaps returns the unusual pauses between lines.
func (h *Heard) Gaps() []Span {
	_, gaps := h.divide()
	return gaps
}

func (h *Heard) divide() (p Period, gaps []Span) {
	h.join()
	heard := h.minutes
	if len(heard) == 0 {
		return nil, nil
	}
	pauseBefore := func(i int) time.Duration { return heard[i].From.Sub(heard[max(i-1, 0)].To) }
	pauses := make([]time.Duration, len(heard))
	for i := range pauses {
		pauses[i] = min(max(pauseBefore(i), shortestGap/pauseFactor), longestLull/pauseFactor)
	}
	slices.Sort(pauses)
	n := len(pauses) - 1
	gap := pauseFactor * pauses[max(n-max(n/50, strayPauses), (n+1)/2)]
	for i, s := range heard {
		if pauseBefore(i) >= gap {
			gaps = append(gaps, Span{heard[i-1].To, s.From})
		} else if i > 0 {
			p = p.with(Span{heard[i-1].To, s.From})
		}
		p = p.with(s)
	}
	return p, gaps
}

package eval

import (
	"cmp"
	"maps"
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
	minutes map[stamp.Time]*Span // from the first line of each minute to its last
	latest  *Span
}

// Add takes the time of a line, in any order.
func (h *Heard) Add(at stamp.Time) {
	if h.latest == nil || at/minute != h.latest.From/minute {
		if h.minutes == nil {
			h.minutes = map[stamp.Time]*Span{}
		}
		if h.latest = h.minutes[at/minute]; h.latest == nil {
			h.latest = &Span{at, at}
			h.minutes[at/minute] = h.latest
		}
	}
	h.latest.From, h.latest.To = min(h.latest.From, at), max(h.latest.To, at)
}

// Forget drops the minutes before a time.
func (h *Heard) Forget(before stamp.Time) {
	maps.DeleteFunc(h.minutes, func(_ stamp.Time, s *Span) bool { return s.To < before })
	h.latest = nil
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
	heard := slices.SortedFunc(maps.Values(h.minutes), func(a, b *Span) int { return cmp.Compare(a.From, b.From) })
	if len(heard) == 0 {
		return nil, nil
	}
	pauses := make([]time.Duration, len(heard)) // the first stays zero
	for i := 1; i < len(heard); i++ {
		pauses[i] = heard[i].From.Sub(heard[i-1].To)
	}
	n := len(pauses) - 1
	usual := slices.Sorted(slices.Values(pauses))[max(n-max(n/50, strayPauses), (n+1)/2)]
	gap := max(shortestGap, pauseFactor*min(usual, longestLull/pauseFactor))
	for i, s := range heard {
		if pauses[i] >= gap {
			gaps = append(gaps, Span{heard[i-1].To, s.From})
		} else if i > 0 {
			p = p.with(Span{heard[i-1].To, s.From})
		}
		p = p.with(*s)
	}
	return p, gaps
}

package train

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"
)

// The sample holds this many lines, and more for each failure, up to a limit.
const (
	baseLines       = 400_000
	linesPerFailure = 500
	mostLines       = 4_000_000
	// stretchLines is what a stretch costs beside its lines.
	stretchLines = 4
)

// sample keeps a bounded share of the quiet stretches, by priority sampling (Duffield, Lund and Thorup):
// the weights that it gives make sums over the sample fair estimates of sums over everything.
type sample struct {
	kept  []candidate
	lines int
	bar   float64 // the highest priority that was turned away
	salt  uint64  // a sample of a sample needs luck of its own
}

type candidate struct {
	*stretch
	interest, priority float64
}

// offer keeps about budget lines in all.
func (s *sample) offer(st *stretch, interest float64, budget int) {
	luck := float64(xxh3.HashStringSeed(st.node, uint64(st.start())+s.salt)>>11+1) / (1 << 53)
	c := candidate{st, interest, st.weight * interest / luck}
	if c.priority <= s.bar {
		return
	}
	s.kept, s.lines = append(s.kept, c), s.lines+len(st.lines)+stretchLines
	if s.lines < budget+budget/4 {
		return
	}
	slices.SortFunc(s.kept, func(a, b candidate) int { return cmp.Compare(b.priority, a.priority) })
	for s.lines > budget {
		last := len(s.kept) - 1
		s.bar, s.lines = s.kept[last].priority, s.lines-len(s.kept[last].lines)-stretchLines
		s.kept = slices.Delete(s.kept, last, last+1)
	}
}

// take returns copies, so the sample may go on.
func (s *sample) take() []*stretch {
	stretches := make([]*stretch, len(s.kept))
	for i, c := range s.kept {
		stretches[i] = new(*c.stretch)
		stretches[i].weight = max(c.weight, s.bar/c.interest)
	}
	return stretches
}

func (s *sample) forget(over func(*stretch) bool) {
	s.kept = slices.DeleteFunc(s.kept, func(c candidate) bool {
		if over(c.stretch) {
			s.lines -= len(c.lines) + stretchLines
		}
		return over(c.stretch)
	})
}

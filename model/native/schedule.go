package native

import (
	"slices"

	"forewarn/model/native/kernel"
)

// schedule drops the steps that no result needs, and gives the others their places in the arena.
func (p *planner) schedule(results []*tensor) ([]step, error) {
	for _, t := range results {
		t.memory.needed, t.memory.lastRead = true, len(p.steps)
	}
	for i := len(p.steps) - 1; i >= 0; i-- {
		if s := &p.steps[i]; s.operands[0].memory.needed {
			for _, m := range s.reads() {
				if m != nil && m.role == scratch && !m.needed {
					m.needed, m.lastRead = true, i
				}
			}
		}
	}
	layout := arenaLayout{free: map[int][]int{}}
	for i := range p.steps {
		if s := &p.steps[i]; s.operands[0].memory.needed {
			layout.place(s, i)
		}
	}
	if layout.size > maxValues {
		return nil, tooLarge("memory")
	}
	// Older plans keep the arena that they have. Doubling bounds all of those together by the size of the newest.
	if layout.size > len(p.arena) {
		p.arena = kernel.Aligned(max(layout.size, min(2*len(p.arena), maxValues)))
	}
	for _, m := range layout.placed {
		m.data = p.arena[m.start : m.start+m.size : m.start+m.size]
	}
	return slices.DeleteFunc(p.steps, func(s step) bool { return !s.operands[0].memory.needed }), nil
}

func (s *step) reads() [3]*memory {
	return [3]*memory{s.operands[1].memory, s.operands[2].memory, s.addend}
}

// arenaLayout hands out the block that was freed last, which is the likeliest to be in the CPU's cache.
type arenaLayout struct {
	size   int
	free   map[int][]int // starts, by block size
	placed []*memory
}

func (l *arenaLayout) place(s *step, index int) {
	if dst := s.operands[0].memory; !dst.placed {
		if reused := s.reusable; reused != nil && reused.placed && reused.lastRead == index {
			dst.start, reused.placed = reused.start, false
		} else {
			dst.start = l.take(blockSize(dst))
		}
		dst.placed = true
		l.placed = append(l.placed, dst)
	}
	for _, m := range s.reads() {
		if m != nil && m.placed && m.lastRead == index {
			m.placed = false
			l.free[blockSize(m)] = append(l.free[blockSize(m)], m.start)
		}
	}
}

func (l *arenaLayout) take(size int) (start int) {
	if starts := l.free[size]; len(starts) > 0 {
		l.free[size] = starts[:len(starts)-1]
		return starts[len(starts)-1]
	}
	l.size += size
	return l.size - size
}

func blockSize(m *memory) int {
	return (m.size + kernel.LineValues - 1) / kernel.LineValues * kernel.LineValues
}

package native

import "forewarn/model/native/kernel"

// step is a kernel call, repeated over the axes that the kernel does not cover itself.
type step struct {
	kernel   kernel.Func
	operands [3]operand // dst, a, b
	grid     kernel.Grid
	outer    []loop

	addend   *memory // read by a fused product
	reusable *memory // an operand that dst may overwrite
}

type operand struct {
	memory *memory
	offset int
}

// loop is one axis of a step, with the stride of each operand.
type loop struct {
	n       int
	strides [3]int
}

func operands(dst, a, b *tensor) [3]operand {
	return [3]operand{{dst.memory, dst.offset}, {a.memory, a.offset}, {b.memory, b.offset}}
}

func (s *step) run() {
	dst, a, b := &s.operands[0], &s.operands[1], &s.operands[2]
	if len(s.outer) > 0 {
		s.repeat(s.outer, dst.offset, a.offset, b.offset)
		return
	}
	s.kernel(dst.memory.data[dst.offset:], a.memory.data[a.offset:], b.memory.data[b.offset:], &s.grid)
}

func (s *step) repeat(loops []loop, dst, a, b int) {
	l := &loops[0]
	for range l.n {
		if len(loops) > 1 {
			s.repeat(loops[1:], dst, a, b)
		} else {
			s.kernel(s.operands[0].memory.data[dst:], s.operands[1].memory.data[a:], s.operands[2].memory.data[b:], &s.grid)
		}
		dst, a, b = dst+l.strides[0], a+l.strides[1], b+l.strides[2]
	}
}

// appendLoops covers the first axes of dst, which a and b are broadcast to, with as few loops as their strides allow.
func appendLoops(loops []loop, axes int, dst, a, b *tensor) []loop {
	for axis, n := range dst.shape[:axes] {
		if n == 1 {
			continue
		}
		next := loop{n, [3]int{dst.strides[axis], a.strideIn(dst.rank(), axis), b.strideIn(dst.rank(), axis)}}
		if last := len(loops) - 1; last >= 0 && loops[last].strides == [3]int{n * next.strides[0], n * next.strides[1], n * next.strides[2]} {
			next.n *= loops[last].n
			loops = loops[:last]
		}
		loops = append(loops, next)
	}
	return loops
}

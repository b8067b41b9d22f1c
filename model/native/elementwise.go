package native

import (
	"fmt"
	"slices"

	"forewarn/model/native/kernel"
)

// mapInto plans dst = f(a, b), where a and b can be broadcast to dst.
func (p *planner) mapInto(dst *tensor, f kernel.Mapping, a, b *tensor) {
	var room [maxRank]loop
	loops := appendLoops(room[:0], dst.rank(), dst, a, b)
	s := step{operands: operands(dst, a, b), grid: kernel.Grid{Rows: 1, Cols: 1}}
	if last := len(loops) - 1; last >= 0 {
		if layout, ok := layoutOf(loops[last].strides); ok {
			s.grid.Cols, s.grid.Layout, loops = loops[last].n, layout, loops[:last]
		}
	}
	if last := len(loops) - 1; last >= 0 && slices.Min(loops[last].strides[:]) >= 0 {
		strides := loops[last].strides
		s.grid.Rows, loops = loops[last].n, loops[:last]
		s.grid.DstRow, s.grid.ARow, s.grid.BRow = strides[0], strides[1], strides[2]
	}
	s.kernel, s.outer = f[s.grid.Layout], append(s.outer, loops...)
	if overwritable(dst, a, b) {
		s.reusable = a.memory
	} else if overwritable(dst, b, a) {
		s.reusable = b.memory
	}
	p.emit(s, dst.size())
}

func layoutOf(strides [3]int) (kernel.Layout, bool) {
	switch strides {
	case [3]int{1, 1, 1}:
		return kernel.BothVary, true
	case [3]int{1, 0, 1}:
		return kernel.FixedA, true
	case [3]int{1, 1, 0}:
		return kernel.FixedB, true
	}
	return 0, false
}

// overwritable reports whether each value of t is read only by the value of dst that would replace it.
func overwritable(dst, t, other *tensor) bool {
	return t.size() == dst.size() && t.fillsMemory() && dst.fillsMemory() && (t == other || t.memory != other.memory)
}

func (p *planner) copyInto(dst, src *tensor) {
	p.mapInto(dst, p.kernels.Map[kernel.Copy], src, src)
}

// apply plans a function of one tensor.
func (p *planner) apply(f kernel.Mapping, result dataType, t *tensor) *tensor {
	out := p.resultOf(result, t.shape, t)
	p.mapInto(out, f, t, t)
	return out
}

// combine plans a function of two tensors, broadcast to each other.
func (p *planner) combine(f kernel.Mapping, result dataType, a, b *tensor) (*tensor, error) {
	shape, err := broadcastShape(a.shape, b.shape)
	if err != nil {
		return nil, err
	}
	out := p.resultOf(result, shape, a, b)
	p.mapInto(out, f, a, b)
	return out, nil
}

func broadcastShape(a, b []int) ([]int, error) {
	shape, short := a, b
	if len(a) < len(b) {
		shape, short = b, a
	}
	for i, n := range short {
		switch axis := i + len(shape) - len(short); {
		case n == 1 || n == shape[axis]:
		case shape[axis] == 1:
			shape = replaced(shape, axis, n)
		default:
			return nil, fmt.Errorf("the shapes %v and %v do not match", a, b)
		}
	}
	return shape, nil
}

func (p *planner) arithmetic(op kernel.Op, a, b *tensor) (*tensor, error) {
	if f := integerArithmetic(op); a.dataType == ints && b.dataType == ints && f != nil {
		return p.combine(kernel.Each(f), ints, a, b)
	}
	if err := wantType(floats, a, b); err != nil {
		return nil, err
	}
	if op == kernel.Add {
		if fused := p.fuseAddend(a, b); fused != nil {
			return fused, nil
		}
		if fused := p.fuseAddend(b, a); fused != nil {
			return fused, nil
		}
	}
	return p.combine(p.kernels.Map[op], floats, a, b)
}

func integerArithmetic(op kernel.Op) func(a, b int32) int32 {
	switch op {
	case kernel.Add:
		return func(a, b int32) int32 { return a + b }
	case kernel.Sub:
		return func(a, b int32) int32 { return a - b }
	case kernel.Mul:
		return func(a, b int32) int32 { return a * b }
	case kernel.Max:
		return func(a, b int32) int32 { return max(a, b) }
	case kernel.Min:
		return func(a, b int32) int32 { return min(a, b) }
	case kernel.SquaredDifference:
		return func(a, b int32) int32 { return (a - b) * (a - b) }
	default:
		return nil
	}
}

func arithmetic(op kernel.Op) planFunc {
	return func(p *planner, c call) (*tensor, error) { return p.arithmetic(op, c.in[0], c.in[1]) }
}

func biasAdd(p *planner, c call) (*tensor, error) {
	if c.attrs["data_format"].Text == "NCHW" {
		return nil, fmt.Errorf("the format NCHW is not supported; %s", useTensorFlow)
	}
	return p.arithmetic(kernel.Add, c.in[0], c.in[1])
}

func addAll(p *planner, c call) (sum *tensor, err error) {
	sum = c.in[0]
	for _, t := range c.in[1:] {
		if sum, err = p.arithmetic(kernel.Add, sum, t); err != nil {
			return nil, err
		}
	}
	return sum, nil
}

func negate(p *planner, c call) (*tensor, error) {
	return p.arithmetic(kernel.Mul, c.in[0], p.scalar(c.in[0].dataType, -1))
}

func absolute(p *planner, c call) (*tensor, error) {
	if c.in[0].dataType == floats {
		const allButSign = 1<<31 - 1
		return p.combine(p.kernels.Map[kernel.And], floats, c.in[0], p.literal(floats, nil, allButSign))
	}
	return p.apply(kernel.Each(func(a, _ int32) int32 { return max(a, -a) }), ints, c.in[0]), wantType(ints, c.in[0])
}

func square(p *planner, c call) (*tensor, error) {
	return p.arithmetic(kernel.Mul, c.in[0], c.in[0])
}

func relu(p *planner, c call) (*tensor, error) {
	if fused := p.fuseRelu(c.in[0]); fused != nil {
		return fused, nil
	}
	// The vector kernels pass on a NaN only from their second operand.
	return p.arithmetic(kernel.Max, p.scalar(c.in[0].dataType, 0), c.in[0])
}

func vectorFunction(op kernel.Op) planFunc {
	return func(p *planner, c call) (*tensor, error) {
		return p.apply(p.kernels.Map[op], floats, c.in[0]), wantType(floats, c.in[0])
	}
}

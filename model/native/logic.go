package native

import (
	"fmt"

	"forewarn/model/native/kernel"
	"forewarn/model/savedmodel"
)

func mask(b bool) int32 {
	if b {
		return -1
	}
	return 0
}

func comparer[T kernel.Value](name string) kernel.Mapping {
	switch name {
	case "Equal":
		return kernel.Each(func(a, b T) int32 { return mask(a == b) })
	case "NotEqual":
		return kernel.Each(func(a, b T) int32 { return mask(a != b) })
	case "Less":
		return kernel.Each(func(a, b T) int32 { return mask(a < b) })
	case "LessEqual":
		return kernel.Each(func(a, b T) int32 { return mask(a <= b) })
	case "Greater":
		return kernel.Each(func(a, b T) int32 { return mask(a > b) })
	default:
		return kernel.Each(func(a, b T) int32 { return mask(a >= b) })
	}
}

func (p *planner) compare(name string, a, b *tensor) (*tensor, error) {
	if err := wantType(a.dataType, b); err != nil {
		return nil, err
	}
	if a.dataType == floats {
		return p.combine(comparer[float32](name), bools, a, b)
	}
	return p.combine(comparer[int32](name), bools, a, b)
}

func comparison(name string) planFunc {
	return func(p *planner, c call) (*tensor, error) { return p.compare(name, c.in[0], c.in[1]) }
}

func logical(op kernel.Op) planFunc {
	return func(p *planner, c call) (*tensor, error) {
		if err := wantType(bools, c.in...); err != nil {
			return nil, err
		}
		return p.combine(p.kernels.Map[op], bools, c.in[0], c.in[1])
	}
}

func logicalNot(p *planner, c call) (*tensor, error) {
	return logical(kernel.AndNot)(p, call{in: []*tensor{c.in[0], p.scalar(bools, -1)}})
}

func (p *planner) choose(condition, yes, no *tensor) (chosen *tensor, err error) {
	if err := wantType(bools, condition); err != nil {
		return nil, err
	}
	if err := wantType(yes.dataType, no); err != nil {
		return nil, err
	}
	if yes, err = p.combine(p.kernels.Map[kernel.And], yes.dataType, condition, yes); err != nil {
		return nil, err
	}
	if no, err = p.combine(p.kernels.Map[kernel.AndNot], no.dataType, condition, no); err != nil {
		return nil, err
	}
	return p.combine(p.kernels.Map[kernel.Or], yes.dataType, yes, no)
}

func selectValues(p *planner, c call) (*tensor, error) { return p.choose(c.in[0], c.in[1], c.in[2]) }

func cast(p *planner, c call) (*tensor, error) {
	t := c.in[0]
	to, err := dataTypeOf(savedmodel.DataType(c.number("DstT")))
	switch {
	case err != nil || to == t.dataType:
		return t, err
	case to == bools:
		return p.compare("NotEqual", t, p.scalar(t.dataType, 0))
	case t.dataType == bools:
		return p.combine(p.kernels.Map[kernel.And], to, t, p.scalar(to, 1))
	case to == floats:
		return p.apply(kernel.Each(func(a, _ int32) float32 { return float32(a) }), to, t), nil
	default:
		return p.apply(kernel.Each(func(a, _ float32) int32 { return int32(a) }), to, t), nil
	}
}

func oneHot(p *planner, c call) (*tensor, error) {
	indices, axis := c.in[0], -1
	if _, set := c.attrs["axis"]; set {
		axis = c.number("axis")
	}
	axis, err := axisOf(axis, indices.rank()+1)
	if err != nil {
		return nil, err
	}
	depth, err := p.knownScalar(c.in[1])
	if err != nil {
		return nil, err
	}
	if depth < 0 {
		return nil, fmt.Errorf("its depth %d is negative", depth)
	}
	positions := sequence[int32](p, ints, 0, 1, depth)
	for range indices.rank() - axis {
		positions = positions.expand(1)
	}
	hot, err := p.compare("Equal", indices.expand(axis), positions)
	if err != nil {
		return nil, err
	}
	return p.choose(hot, c.in[2], c.in[3])
}

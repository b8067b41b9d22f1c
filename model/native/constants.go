package native

import (
	"errors"
	"fmt"
	"math"

	"forewarn/model/native/kernel"
)

func decodeConstant(p *planner, c call) (*tensor, error) {
	value, err := c.attrs["value"].Constant()
	if err != nil {
		return nil, err
	}
	dataType, err := dataTypeOf(value.Type)
	if err != nil {
		return nil, fmt.Errorf("its value is unreadable: %w", err)
	}
	t := p.literal(dataType, value.Shape, value.Words...)
	words := kernel.As[int32](t.memory.data)
	for i := range words {
		if i > 0 && i >= len(value.Words) {
			words[i] = words[i-1]
		} else if dataType == bools {
			words[i] = mask(words[i] != 0)
		}
	}
	return t, nil
}

func shapeOf(p *planner, c call) (*tensor, error) {
	var sizes [maxRank]uint32
	for i, n := range c.in[0].shape {
		sizes[i] = uint32(n)
	}
	return p.literal(ints, []int{c.in[0].rank()}, sizes[:]...), nil
}

func zerosLike(p *planner, c call) (*tensor, error) {
	return p.scalar(c.in[0].dataType, 0).broadcast(c.in[0].shape), nil
}

func fill(p *planner, c call) (*tensor, error) {
	return broadcastTo(p, call{in: []*tensor{c.in[1], c.in[0]}})
}

func rangeOf(p *planner, c call) (*tensor, error) {
	for _, t := range c.in {
		if t.memory.role != constant {
			return nil, errors.New("its length depends on the values of an input; " + useTensorFlow)
		}
		if t.size() != 1 || t.dataType != c.in[0].dataType || t.dataType == bools {
			return nil, errors.New("it takes three numbers of one type")
		}
	}
	if c.in[0].dataType == floats {
		return rangeOfType[float32](p, c)
	}
	return rangeOfType[int32](p, c)
}

func rangeOfType[T kernel.Value](p *planner, c call) (*tensor, error) {
	start, limit, delta := kernel.As[T](c.in[0].values())[0], kernel.As[T](c.in[1].values())[0], kernel.As[T](c.in[2].values())[0]
	n := (float64(limit) - float64(start)) / float64(delta)
	if c.in[0].dataType == floats {
		n = float64((limit - start) / delta) // rounded as TensorFlow rounds it
	}
	if !(n >= 0 && n <= maxValues) {
		return nil, fmt.Errorf("it cannot count from %v to %v by %v", start, limit, delta)
	}
	return sequence(p, c.in[0].dataType, start, delta, int(math.Ceil(n))), nil
}

func sequence[T kernel.Value](p *planner, dataType dataType, start, delta T, n int) *tensor {
	t := p.newTensor(dataType, []int{n}, constant)
	values := kernel.As[T](t.memory.data)
	for i := range values {
		values[i] = start + T(i)*delta
	}
	return t
}

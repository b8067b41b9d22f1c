//go:build tensorflow

package net

import (
	"fmt"
	"math"
)

// Standardize gives each row of x a mean of 0 and a deviation of 1.
func (x Value) Standardize() Value {
	mean := func(v Value) Value { return x.g.op("Mean", attrs{"keep_dims": true}, v, x.g.Ints(1)) }
	centred := x.Sub(mean(x))
	return centred.Mul(x.g.op("Rsqrt", nil, mean(centred.Square()).Add(x.g.Scalar(1e-5))))
}

// LayerNorm standardizes each row, and gives each column a learned scale and offset.
func (x Value) LayerNorm(name string) Value {
	return x.Standardize().Mul(x.g.Weight(name+"/scale", Given(1), x.Width())).Add(x.g.Weight(name+"/offset", Given(0), x.Width()))
}

// LSTM runs one layer over steps of [B, inputs], oldest first, and returns its [B, size] output after each.
// present holds a [B, 1] for each step. A 0 there marks leading padding, which leaves the state empty.
func LSTM(name string, size int, steps, present []Value) []Value {
	g := steps[0].g
	bias := make([]float32, 4*size)
	for i := range size {
		bias[i] = 1 // the forget gate starts open
	}
	recurrent := g.Weight(name+"/recurrent", Normal(0.5/math.Sqrt(float64(size))), size, 4*size)
	outputs := make([]Value, len(steps))
	var cell Value
	for t, x := range steps {
		sums := x.DenseFrom(name, 4*size, Normal(1/math.Sqrt(float64(x.Width()))), Given(bias...))
		if t > 0 {
			sums = outputs[t-1].MatMul(recurrent).Add(sums)
		}
		gates := sums.Slice(1, 0, 3*size).Sigmoid()
		forget, input, output := gates.Slice(1, 0, size), gates.Slice(1, size, size), gates.Slice(1, 2*size, size)
		fresh := input.Mul(sums.Slice(1, 3*size, size).Tanh()).Mul(present[t])
		if t > 0 {
			fresh = fresh.Add(forget.Mul(cell))
		}
		cell = fresh
		outputs[t] = output.Mul(cell.Tanh())
	}
	return outputs
}

// Decoder is a stack of transformer-decoder blocks. It has no table of positions: each head's attention falls in
// a straight line with distance (ALiBi), which holds at any length.
//
// Dimensions: B rows, T new events in each, S cached ones, H heads of E values, D = H*E.
type Decoder struct {
	Name     string
	Blocks   int
	HeadSize int
	Slopes   []float32 // of each head
}

// Decode reads x [B*T, D]. distances [B or 1, 1, T, T+S] says how far each new event lies after each new and then
// each cached one; a huge distance hides it. cache [S, B, Blocks*2*H, E] holds each block's keys and then its values,
// and may be given only with a T of 1. The results are [B*T, D] and the cache's next entries, [B*T, Blocks*2*H, E].
func (d Decoder) Decode(x Value, events int, distances Value, cache *Value) (hidden, entries Value) {
	heads, width := len(d.Slopes), x.Width()
	penalty := distances.Mul(x.g.Floats(d.Slopes, heads, 1, 1))
	var added []Value
	for block := range d.Blocks {
		name := fmt.Sprintf("%s/block%d/", d.Name, block)
		projected := x.LayerNorm(name+"before_attention").Dense(name+"projection", 3*width)
		added = append(added, projected.Slice(1, width, 2*width))
		parts := projected.Reshape(-1, events, 3*heads, d.HeadSize).Transpose(0, 2, 1, 3) // [B, 3H, T, E]
		queries := parts.Slice(1, 0, heads).Scale(float32(1 / math.Sqrt(float64(d.HeadSize))))
		keys, values := parts.Slice(1, heads, heads), parts.Slice(1, 2*heads, heads)

		var attended Value // [B, H, T, E]
		if cache == nil {
			attended = queries.dots(keys).Sub(penalty).Softmax().batchMatMul(values)
		} else {
			// Scores are joined, and not keys, so that the cache is read where it lies.
			cached := func(part int) Value { return cache.Slice(2, (2*block+part)*heads, heads).Transpose(1, 2, 0, 3) }
			shares := Concat(3, queries.dots(keys), queries.dots(cached(0))).Sub(penalty).Softmax()
			attended = shares.Slice(3, 0, 1).Mul(values).Add(shares.Slice(3, 1, -1).batchMatMul(cached(1)))
		}
		x = attended.Transpose(0, 2, 1, 3).Reshape(-1, width).Dense(name+"attention", width).Add(x)
		x = x.LayerNorm(name+"before_feed").Dense(name+"widen", 2*width).Relu().Dense(name+"narrow", width).Add(x)
	}
	return x.LayerNorm(d.Name + "/last"), Concat(1, added...).Reshape(-1, d.Blocks*2*heads, d.HeadSize)
}

func (x Value) batchMatMul(y Value) Value { return x.g.op("BatchMatMulV2", nil, x, y) }

// dots multiplies each row of x by each row of y.
func (x Value) dots(y Value) Value { return x.g.op("BatchMatMulV2", attrs{"adj_y": true}, x, y) }

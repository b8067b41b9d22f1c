package native

import (
	"fmt"
	"slices"
	"testing"

	"forewarn/model/engine"
	"forewarn/model/native/kernel"
)

// networks are small relatives of the three architectures. The first axis of each input and output is the batch.
func networks(batch int) map[string]func(*builder) []value {
	return map[string]func(*builder) []value{
		"pooling":   func(b *builder) []value { return pooling(b, batch) },
		"recurrent": func(b *builder) []value { return recurrent(b, batch, 5) },
		"decoder":   func(b *builder) []value { return decoder(b, batch, 75) },
	}
}

func pooling(b *builder, batch int) []value {
	const window, width = 16, 32
	timing := b.dense(b.reshape(b.floats(batch, window, 9), -1, 9), 9, width)
	events := b.op("Relu", b.op("AddV2", b.reshape(timing, -1, window, width), b.gather(b.weight(300, width), b.ids(300, batch, window), 0, 0)))
	gates := b.op("Sigmoid", b.op("BatchMatMulV2", events, b.weight(width, 1)))
	pooled := b.concat(1, b.op("Max", events, b.int(1)), b.op("Sum", b.op("Mul", events, gates), b.int(1)))
	return []value{b.op("Softmax", b.dense(b.op("Relu", b.dense(pooled, 2*width, width)), width, 11))}
}

func recurrent(b *builder, batch, steps int) []value {
	const width = 64
	sequence := b.with("Unpack", attrs{"num": steps, "axis": 1}, b.floats(batch, steps, width))
	var xs []value
	for i := range steps {
		xs = append(xs, sequence.output(i))
	}
	for range 2 {
		weights, bias := b.weight(2*width, 4*width), b.weight(4*width)
		h := b.op("ZerosLike", xs[0])
		c := h
		for i, x := range xs {
			gates := b.split(b.op("BiasAdd", b.op("MatMul", b.concat(1, x, h), weights), bias), 1, 4)
			c = b.op("AddV2", b.op("Mul", b.op("Sigmoid", gates), c), b.op("Mul", b.op("Sigmoid", gates.output(1)), b.op("Tanh", gates.output(2))))
			h = b.op("Mul", b.op("Sigmoid", gates.output(3)), b.op("Tanh", c))
			xs[i] = h
		}
	}
	last := xs[steps-1]
	return []value{last, b.op("Min", b.with("MatMul", attrs{"transpose_b": true}, last, b.weight(101, width)), b.int(1))}
}

func decoder(b *builder, batch, cached int) []value {
	const heads, headWidth, width = 4, 8, 32
	norm := func(x value) value {
		mean := b.with("Mean", attrs{"keep_dims": true}, x, b.int(1))
		variance := b.with("Mean", attrs{"keep_dims": true}, b.op("SquaredDifference", x, mean), b.int(1))
		return b.op("Mul", b.op("Sub", x, mean), b.op("Rsqrt", b.op("AddV2", variance, b.float(1e-5))))
	}
	x := b.gather(b.weight(300, width), b.ids(300, batch), 0, 0)
	for range 2 {
		query := b.reshape(b.dense(norm(x), width, width), -1, heads, 1, headWidth)
		attention := b.op("Softmax", b.with("BatchMatMulV2", attrs{"adj_y": true}, query, b.floats(batch, heads, cached, headWidth)))
		mixed := b.reshape(b.op("BatchMatMulV2", attention, b.floats(batch, heads, cached, headWidth)), -1, width)
		x = b.op("AddV2", x, b.dense(mixed, width, width))
		x = b.op("AddV2", x, b.dense(b.op("Relu", b.dense(norm(x), width, 2*width)), 2*width, width))
	}
	return []value{b.op("Softmax", b.dense(norm(x), width, 300))}
}

// rows cuts a batch out of each tensor.
func rows(tensors []engine.Tensor, from, to int) (cut []engine.Tensor) {
	for _, t := range tensors {
		size, part := volume(t.Shape[1:]), engine.Tensor{Shape: replaced(t.Shape, 0, to-from)}
		if t.Ints != nil {
			part.Ints = slices.Clone(t.Ints[from*size : to*size])
		} else {
			part.Floats = slices.Clone(t.Floats[from*size : to*size])
		}
		cut = append(cut, part)
	}
	return cut
}

func TestRowsHaveTheSameBitsInAnyBatch(t *testing.T) {
	const batch = 21
	for name, network := range networks(batch) {
		e := build(t, network)
		forEachSet(t, func(t *testing.T, load loader) {
			f := e.open(t, load)
			whole := rows(run(t, f, e.inputs), 0, batch)
			for _, size := range []int{1, 2, 3, 4, 5, 6, 7, 17} {
				for from := 0; from < batch; from += size {
					to := min(from+size, batch)
					want := rows(whole, from, to)
					for i, got := range run(t, f, rows(e.inputs, from, to)) {
						if !slices.Equal(kernel.As[uint32](got.Floats), kernel.As[uint32](want[i].Floats)) {
							t.Fatalf("%s: rows %d to %d differ from those of the whole batch", name, from, to)
						}
					}
				}
			}
		})
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	for name, network := range networks(3) {
		e := build(t, network)
		f, fewer := e.open(t, Load), rows(e.inputs, 0, 2)
		if n := testing.AllocsPerRun(5, func() { run(t, f, e.inputs); run(t, f, fewer) }); n > 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

// growing returns a decoder's inputs for each length of its cache, sharing their memory.
func growing(e example, length int) []engine.Tensor {
	inputs := slices.Clone(e.inputs)
	for i, t := range inputs[1:] {
		shape := replaced(t.Shape, 2, length)
		inputs[i+1] = engine.Tensor{Shape: shape, Floats: t.Floats[:volume(shape)]}
	}
	return inputs
}

func TestGrowingCacheIsNotCopiedAndItsPlansAreBounded(t *testing.T) {
	const longest = 1024
	e := build(t, func(b *builder) []value { return decoder(b, 1, longest) })
	f := e.open(t, Load).(*function)
	first := rows(run(t, f, growing(e, 1)), 0, 1)
	for length := range longest {
		run(t, f, growing(e, length+1))
	}
	if f.cachedBytes > maxCachedBytes || len(f.plans) == longest {
		t.Errorf("%d plans of %d bytes are kept", len(f.plans), f.cachedBytes)
	}
	if keys := len(e.inputs[1].Floats); len(f.arena) >= keys {
		t.Errorf("the arena has %d values, enough for a copy of %d keys", len(f.arena), keys)
	}
	wantClose(t, e.outKeys, run(t, f, growing(e, 1)), first)
}

func benchmarkNetworks(b *testing.B, load loader) {
	for _, batch := range []int{1, 64} {
		for name, network := range networks(batch) {
			b.Run(fmt.Sprint(name, "/", batch), func(b *testing.B) {
				e := build(b, network)
				f := e.open(b, load)
				run(b, f, e.inputs)
				for b.Loop() {
					if _, err := f.Run(e.inputs); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch), "ns/row")
			})
		}
	}
}

func BenchmarkNative(b *testing.B) { benchmarkNetworks(b, Load) }

// BenchmarkGrowingCache takes 1,024 steps from a cold start. Without padding, every step needs a new plan.
func BenchmarkGrowingCache(b *testing.B) {
	e := build(b, func(b *builder) []value { return decoder(b, 1, 1024) })
	for _, bucket := range []int{1, 32} {
		b.Run(fmt.Sprint("padded to ", bucket), func(b *testing.B) {
			for b.Loop() {
				f := e.open(b, Load)
				for length := range 1024 {
					run(b, f, growing(e, length/bucket*bucket+bucket))
				}
			}
		})
	}
}

package native

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	attrpb "github.com/wamuir/graft/tensorflow/core/framework/attr_value_go_proto"

	"forewarn/model/native/kernel"
	"forewarn/model/savedmodel"
)

// These tests use the reference kernels, which panic where assembly would stray out of bounds unnoticed.

func smallGraphs() []func(*builder) []value {
	return []func(*builder) []value{
		logicExample, fusionExample, shapesExample, slicesExample, gathersExample, emptyExample, doublings(2),
		func(b *builder) []value {
			x := b.floats(2, 3, 4)
			scores := b.op("Softmax", b.with("BatchMatMulV2", attrs{"adj_y": true}, x, b.floats(2, 5, 4)))
			mixed := b.with("Cumsum", attrs{"reverse": true}, b.op("BatchMatMulV2", scores, b.floats(2, 5, 4)), b.int(1))
			return []value{b.op("Mean", mixed, b.list(0, 2)), b.node("ArgMax", dtInt64, nil, mixed, b.int(1))}
		},
	}
}

// wantSoundOrRefused reports whether the model ran.
func wantSoundOrRefused(t *testing.T, e example) bool {
	t.Helper()
	results, err := e.try(loaderFor(kernel.Reference()))
	for _, result := range results {
		if size, ok := savedmodel.Size(result.Shape); !ok || size != len(result.Floats)+len(result.Ints) {
			t.Fatalf("a result of shape %v has %d values", result.Shape, len(result.Floats)+len(result.Ints))
		}
	}
	return err == nil
}

func TestDamagedBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, graph := range smallGraphs() {
		e := build(t, graph)
		sound := e.file
		for range 200 {
			e.file = slices.Clone(sound)
			e.file[random.IntN(len(sound))] ^= 1 << random.IntN(8)
			wantSoundOrRefused(t, e)
			if e.file = sound[:random.IntN(len(sound))]; wantSoundOrRefused(t, e) {
				t.Fatalf("a file cut to %d of %d bytes ran", len(e.file), len(sound))
			}
		}
	}
}

// mutate changes a graph so that it still parses, which reaches the planner far more often than a changed byte does.
func mutate(b *builder, random *rand.Rand) {
	nodes := b.graph.Node
	node, other := nodes[random.IntN(len(nodes))], nodes[random.IntN(len(nodes))]
	number := []int32{0, 1, -1, 2, -2, 3, 5, 9, 100, math.MaxInt32, math.MinInt32}[random.IntN(11)]
	switch values := node.GetAttr()["value"].GetTensor().GetIntVal(); {
	case len(values) > 0:
		values[random.IntN(len(values))] = number
	case len(node.Input) == 0:
		input := &b.inputs[random.IntN(len(b.inputs))]
		if len(input.Shape) > 0 {
			input.Shape = replaced(input.Shape, random.IntN(len(input.Shape)), random.IntN(4))
			input.Floats, input.Ints = make([]float32, volume(input.Shape)), make([]int32, volume(input.Shape))
		}
	case random.IntN(4) == 0 && len(other.Input) == len(node.Input):
		node.Op = other.Op
	case random.IntN(3) == 0 && len(node.Attr) > 0:
		key := slices.Sorted(maps.Keys(node.Attr))[random.IntN(len(node.Attr))]
		node.Attr[key] = &attrpb.AttrValue{Value: &attrpb.AttrValue_I{I: int64(number)}}
	default:
		node.Input[random.IntN(len(node.Input))] = other.Name
	}
}

func runMutant(t *testing.T, seed uint64) bool {
	t.Helper()
	random, graphs := rand.New(rand.NewPCG(seed, 7)), smallGraphs()
	return wantSoundOrRefused(t, build(t, func(b *builder) []value {
		outputs := graphs[random.IntN(len(graphs))](b)
		for range 1 + random.IntN(12) {
			mutate(b, random)
		}
		return outputs[random.IntN(len(outputs)):][:1]
	}))
}

func TestDamagedGraphs(t *testing.T) {
	const mutants = 3000
	ran := 0
	for seed := range uint64(mutants) {
		if runMutant(t, seed) {
			ran++
		}
	}
	if ran < mutants/10 || ran > mutants*9/10 {
		t.Errorf("%d of %d mutants ran, so the test has stopped reaching either the kernels or the checks", ran, mutants)
	}
}

func FuzzGraph(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) { runMutant(t, seed) })
}

func FuzzFile(f *testing.F) {
	var examples []example
	for i, graph := range smallGraphs() {
		examples = append(examples, build(f, graph))
		f.Add(uint8(i), examples[i].file)
	}
	f.Fuzz(func(t *testing.T, which uint8, file []byte) {
		e := examples[int(which)%len(examples)]
		e.file = file
		wantSoundOrRefused(t, e)
	})
}

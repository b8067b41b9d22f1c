package native

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	attrpb "github.com/wamuir/graft/tensorflow/core/framework/attr_value_go_proto"
	functionpb "github.com/wamuir/graft/tensorflow/core/framework/function_go_proto"
	oppb "github.com/wamuir/graft/tensorflow/core/framework/op_def_go_proto"
	tensorpb "github.com/wamuir/graft/tensorflow/core/framework/tensor_go_proto"

	"forewarn/model/engine"
	"forewarn/model/native/kernel"
	"forewarn/model/savedmodel"
)

func TestKnownAnswers(t *testing.T) {
	e := build(t, func(b *builder) []value {
		x := b.given([]int{2, 2}, 1, 2, 3, -4)
		w := b.constant(&tensorpb.TensorProto{Dtype: dtFloat, FloatVal: []float32{1, 0, 2, 0, 1, 1}}, 2, 3)
		layer := b.op("Relu", b.op("AddV2", b.op("MatMul", x, w), b.float(0.5)))
		return []value{
			layer, b.op("Max", layer, b.int(0)), b.gather(x, b.list(1, 1, 0), 1, 0),
			b.op("Softmax", b.op("Log", b.op("Abs", x))), b.node("ArgMin", dtInt64, attrs{"T": dtFloat}, x, b.int(1)),
		}
	})
	want := []engine.Tensor{
		{Shape: []int{2, 3}, Floats: []float32{1.5, 2.5, 4.5, 3.5, 0, 2.5}},
		{Shape: []int{3}, Floats: []float32{3.5, 2.5, 4.5}},
		{Shape: []int{2, 3}, Floats: []float32{2, 2, 1, -4, -4, 3}},
		{Shape: []int{2, 2}, Floats: []float32{1. / 3, 2. / 3, 3. / 7, 4. / 7}},
		{Shape: []int{2}, Ints: []int32{0, 1}},
	}
	forEachSet(t, func(t *testing.T, load loader) { wantClose(t, e.outKeys, run(t, e.open(t, load), e.inputs), want) })
}

func TestKernelSetsAgreeOnEveryOperation(t *testing.T) {
	for name, graph := range operationExamples() {
		t.Run(name, func(t *testing.T) {
			e := build(t, graph)
			want := run(t, e.open(t, loaderFor(kernel.Reference())), e.inputs)
			forEachSet(t, func(t *testing.T, load loader) {
				f := e.open(t, load)
				run(t, f, e.inputs) // leaves the arena dirty
				wantClose(t, e.outKeys, run(t, f, e.inputs), want)
			})
		})
	}
}

func TestResultsShareNothingWithInputsOrWeights(t *testing.T) {
	e := build(t, func(b *builder) []value {
		x := b.given([]int{2}, -1, 2)
		return []value{x, b.float(3), b.op("Relu", x)}
	})
	f := e.open(t, Load)
	for _, result := range run(t, f, e.inputs) {
		result.Floats[0] = 99
	}
	if results := run(t, f, e.inputs); !slices.Equal(e.inputs[0].Floats, []float32{-1, 2}) || results[1].Floats[0] != 3 {
		t.Errorf("the input is now %v and the constant %v", e.inputs[0].Floats, results[1].Floats)
	}
}

func TestBadIndexIsAnErrorForOneRunOnly(t *testing.T) {
	e := build(t, func(b *builder) []value { return []value{b.gather(b.weight(10, 4), b.ids(10, 3), 0, 0)} })
	f := e.open(t, Load)
	for _, index := range []int32{10, -1, math.MaxInt32, math.MinInt32} {
		_, err := f.Run([]engine.Tensor{{Shape: []int{3}, Ints: []int32{0, index, 9}}})
		if err == nil || !strings.Contains(err.Error(), "outside a table of 10 rows") {
			t.Errorf("index %d: %v", index, err)
		}
		run(t, f, e.inputs)
	}
}

// define makes a function of one argument from the nodes that body adds.
func (b *builder) define(name string, body func(arg value) value) {
	main := b.graph.Node
	b.graph.Node = nil
	result := body(value{"arg", dtFloat})
	if b.graph.Library == nil {
		b.graph.Library = &functionpb.FunctionDefLibrary{}
	}
	b.graph.Library.Function = append(b.graph.Library.Function, &functionpb.FunctionDef{
		Signature: &oppb.OpDef{Name: name, InputArg: []*oppb.OpDef_ArgDef{{Name: "arg"}}, OutputArg: []*oppb.OpDef_ArgDef{{Name: "result"}}},
		NodeDef:   b.graph.Node,
		Ret:       map[string]string{"result": result.name + ":output:0"},
	})
	b.graph.Node = main
}

func (b *builder) invoke(name string, arg value) value {
	return b.node("PartitionedCall", dtFloat, attrs{"f": &attrpb.NameAttrList{Name: name}}, arg)
}

// doublings squares its input 2^levels times, through functions that each call the one before twice.
func doublings(levels int) func(*builder) []value {
	return func(b *builder) []value {
		name := "f"
		b.define(name, func(x value) value { return b.op("Square", x) })
		for range levels {
			inner := name
			name += "f"
			b.define(name, func(x value) value { return b.invoke(inner, b.invoke(inner, x)) })
		}
		return []value{b.invoke(name, b.given([]int{1}, 2))}
	}
}

func TestFunctionCallsAreInlined(t *testing.T) {
	e := build(t, doublings(2))
	wantClose(t, e.outKeys, run(t, e.open(t, Load), e.inputs), []engine.Tensor{{Shape: []int{1}, Floats: []float32{65536}}})
}

func TestRefusals(t *testing.T) {
	one := func(graph func(*builder) value) func(*builder) []value {
		return func(b *builder) []value { return []value{graph(b)} }
	}
	huge := func(b *builder, rows, cols int32) value {
		return b.node("Fill", dtFloat, nil, b.list(rows, cols), b.floats())
	}
	for want, graph := range map[string]func(*builder) []value{
		`lacks the operation "Erf", used by "Erf_1"; run this model with ` + "`engine tensorflow`": one(func(b *builder) value { return b.op("Erf", b.floats(2)) }),

		"depends on itself":  one(func(b *builder) value { return b.op("Neg", b.op("Identity", value{"Neg_1", dtFloat})) }),
		"nothing computes":   one(func(b *builder) value { return b.op("Neg", b.op("Neg", b.floats(1)).output(1)) }),
		"which is not fed":   one(func(b *builder) value { return b.node("Placeholder", dtFloat, nil) }),
		"has 1 inputs":       one(func(b *builder) value { return b.op("MatMul", b.floats(2, 2)) }),
		"do not match":       one(func(b *builder) value { return b.op("Mul", b.floats(2), b.floats(3)) }),
		"cannot be multipli": one(func(b *builder) value { return b.op("MatMul", b.floats(2, 3), b.weight(4, 2)) }),
		"values of an input": one(func(b *builder) value { return b.op("Reshape", b.floats(1), b.ids(2, 1)) }),
		"got int32 where":    one(func(b *builder) value { return b.op("Exp", b.ids(2, 1)) }),
		"or too large":       one(func(b *builder) value { return huge(b, math.MaxInt32, math.MaxInt32) }),
		"too much memory":    one(func(b *builder) value { return b.op("Exp", huge(b, 1<<14, 1<<13)) }),
		"too much time":      one(func(b *builder) value { return b.op("MatMul", huge(b, 1<<12, 1<<12), huge(b, 1<<12, 1<<12)) }),
		"load the model: Const": one(func(b *builder) value {
			return b.constant(&tensorpb.TensorProto{Dtype: dtFloat}, 1<<14, 1<<14)
		}),
		"too large or too deep": doublings(60),
		"or too deep": one(func(b *builder) value {
			b.define("again", func(x value) value { return b.invoke("again", x) })
			return b.invoke("again", b.floats(1))
		}),
	} {
		if _, err := build(t, graph).try(Load); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnfrozenModelIsExplained(t *testing.T) {
	e := build(t, func(b *builder) []value {
		return []value{b.node("ReadVariableOp", dtFloat, nil, b.node("VarHandleOp", dtFloat, nil))}
	})
	if _, err := Load(e.file); !errors.Is(err, savedmodel.ErrNotFrozen) {
		t.Errorf("got %v", err)
	}
}

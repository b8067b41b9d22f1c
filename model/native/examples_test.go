package native

import (
	"math"

	tensorpb "github.com/wamuir/graft/tensorflow/core/framework/tensor_go_proto"
)

// operationExamples use every operation, with the sizes, strides and attributes that take different paths.
func operationExamples() map[string]func(*builder) []value {
	return map[string]func(*builder) []value{
		"arithmetic": arithmeticExample, "functions": functionsExample, "logic": logicExample, "products": productsExample,
		"fusion": fusionExample, "reductions": reductionsExample, "shapes": shapesExample, "slices": slicesExample,
		"gathers": gathersExample, "empty": emptyExample,
	}
}

func arithmeticExample(b *builder) (out []value) {
	for _, shapes := range [][2][]int{
		{{3, 37}, {3, 37}}, {{3, 37}, {37}}, {{3, 1}, {3, 41}}, {{}, {5}}, {{}, {}}, {{2, 3, 9}, {2, 1, 9}},
		{{2, 1, 4, 1, 3}, {5, 1, 2, 1}}, {{4, 1}, {1, 16}},
	} {
		x, y, i, j := b.floats(shapes[0]...), b.floats(shapes[1]...), b.ids(9, shapes[0]...), b.ids(9, shapes[1]...)
		for _, op := range []string{"Add", "AddV2", "Sub", "Mul", "Maximum", "Minimum", "SquaredDifference"} {
			out = append(out, b.op(op, x, y), b.op(op, j, i))
		}
		out = append(out, b.op("RealDiv", x, y), b.with("AddN", attrs{"N": 3}, x, x, b.op("Neg", x)))
	}
	// Reusing an operand's memory is wrong while a view of it is still being read.
	x := b.op("Tanh", b.floats(20, 20))
	return append(out, b.op("Sub", x, b.op("Transpose", x, b.list(1, 0))))
}

func functionsExample(b *builder) (out []value) {
	x, infinity := b.op("Mul", b.floats(5, 43), b.float(4)), float32(math.Inf(1))
	extremes := b.given([]int{11}, 0, 1e-20, 30, -30, 87, -87, 200, -200, -1e9, infinity, -infinity)
	for _, op := range []string{"Neg", "Abs", "Square", "Exp", "Tanh", "Sigmoid", "Relu", "Softplus", "Sqrt", "Rsqrt", "Log", "Log1p", "ZerosLike", "Identity", "StopGradient"} {
		out = append(out, b.op(op, x), b.op(op, extremes))
	}
	for _, op := range []string{"Exp", "Tanh", "Sigmoid", "Log"} {
		out = append(out, b.op(op, b.given([]int{1}, float32(math.NaN()))))
	}
	for _, v := range []value{x, b.floats(2, 3, 300), b.floats(1), b.given([]int{3}, -1e9, 500, 501)} {
		out = append(out, b.op("Softmax", v), b.op("LogSoftmax", v))
	}
	i := b.op("Sub", b.ids(9, 20), b.int(4))
	return append(out, b.op("Neg", i), b.op("Abs", i), b.op("Square", i), b.op("Relu", i))
}

func logicExample(b *builder) (out []value) {
	i, j := b.ids(4, 6, 11), b.ids(4, 11)
	x, y := b.cast(i, dtFloat), b.cast(j, dtFloat)
	for _, op := range []string{"Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"} {
		out = append(out, b.compare(op, i, j), b.compare(op, y, x))
	}
	less, some := b.compare("Less", i, j), b.cast(j, dtBool)
	truths := b.constant(&tensorpb.TensorProto{Dtype: dtBool, BoolVal: []bool{false, true}}, 11)
	for axis := -1; axis <= 2; axis++ {
		out = append(out, b.node("OneHot", dtFloat, attrs{"T": dtFloat, "TI": dtInt, "axis": axis}, i, b.int(3), b.float(2), b.float(-1)))
	}
	return append(out,
		b.node("LogicalAnd", dtBool, nil, less, some), b.node("LogicalOr", dtBool, nil, less, truths), b.node("LogicalNot", dtBool, nil, less),
		b.node("SelectV2", dtFloat, attrs{"T": dtFloat}, less, b.floats(2, 1, 1), b.floats(11)),
		b.node("SelectV2", dtInt, attrs{"T": dtInt}, some, i, b.int(-7)),
		b.cast(less, dtFloat), b.cast(x, dtBool), b.cast(b.op("Mul", b.floats(30), b.float(5)), dtInt), b.cast(i, dtInt64))
}

func productsExample(b *builder) (out []value) {
	for _, size := range [][3]int{{1, 1, 1}, {1, 9, 300}, {2, 33, 8}, {5, 4, 19}, {16, 8, 32}, {9, 7, 27}} {
		m, k, n := size[0], size[1], size[2]
		for _, flags := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
			left, right := []int{m, k}, []int{k, n}
			if flags[0] {
				left = []int{k, m}
			}
			if flags[1] {
				right = []int{n, k}
			}
			x, xs, w := b.floats(left...), b.floats(append([]int{2, 1}, left...)...), b.weight(right...)
			for _, y := range []value{w, b.floats(right...)} {
				out = append(out, b.with("MatMul", attrs{"transpose_a": flags[0], "transpose_b": flags[1]}, x, y))
			}
			for _, y := range []value{w, b.floats(append([]int{3}, right...)...)} {
				out = append(out, b.with("BatchMatMulV2", attrs{"adj_x": flags[0], "adj_y": flags[1]}, xs, y))
			}
		}
	}
	halves := b.split(b.floats(6, 12), 1, 2)
	return append(out, b.op("MatMul", halves.output(1), halves), b.op("MatMul", halves, b.op("Transpose", halves.output(1), b.list(1, 0))),
		b.op("MatMul", halves, b.op("MatMul", b.weight(6, 3), b.weight(3, 5))))
}

func fusionExample(b *builder) []value {
	x := b.floats(6, 10)
	product := func() value { return b.op("MatMul", x, b.weight(10, 6)) }
	shared := product()
	return []value{
		b.op("Relu", b.dense(x, 10, 21)),
		b.op("AddV2", b.op("Relu", product()), b.weight(6)),
		b.op("AddV2", b.op("AddV2", product(), product()), b.weight(6)),
		b.op("AddV2", product(), b.floats(6, 1)),
		b.op("AddV2", b.floats(1, 1, 6), product()),
		b.op("AddV2", b.reshape(product(), 2, 3, 6), b.weight(6)),
		b.op("AddV2", b.reshape(product(), 6, 2, 3), b.floats(6, 2, 3)),
		b.op("AddV2", b.reshape(product(), 6, 6, 1), b.weight(6)),
		shared, b.op("Relu", shared),
	}
}

func reductionsExample(b *builder) (out []value) {
	x, i := b.floats(3, 5, 2, 75), b.ids(3, 2, 3, 2, 2)
	for n, axes := range [][]int32{{}, {0}, {1}, {-1}, {2, 1}, {0, 2}, {1, 3}, {0, 1, 2, 3}} {
		for _, op := range []string{"Sum", "Mean", "Max", "Min", "Prod"} {
			out = append(out, b.with(op, attrs{"keep_dims": n%2 == 0}, x, b.list(axes...)), b.op(op, i, b.list(axes...)))
		}
	}
	for _, v := range []value{x, i} {
		for _, axis := range []int32{0, 1, -1} {
			out = append(out, b.node("ArgMax", dtInt64, attrs{"T": v.dataType}, v, b.int(axis)),
				b.node("ArgMin", dtInt, attrs{"T": v.dataType, "output_type": dtInt}, v, b.int(axis)))
			for n := range 4 {
				out = append(out, b.with("Cumsum", attrs{"exclusive": n&1 != 0, "reverse": n&2 != 0}, v, b.int(axis)))
			}
		}
	}
	return out
}

func shapesExample(b *builder) []value {
	x := b.floats(2, 1, 3, 10)
	shape, turned := b.node("Shape", dtInt, attrs{"T": dtFloat}, x), b.op("Transpose", x, b.list(3, 0, 2, 1))
	columns := b.with("Unpack", attrs{"num": 3, "axis": -2}, x)
	return []value{
		b.op("Identity", x), shape, turned, b.reshape(x, 4, -1), b.reshape(turned, -1), b.op("Reshape", turned, shape), b.op("ExpandDims", turned, b.int(-2)),
		b.op("Squeeze", x), b.with("Squeeze", attrs{"squeeze_dims": []int64{-1}}, turned),
		b.concat(-1, x, b.floats(2, 1, 3, 1), x), b.concat(0, turned, turned), b.concat(0, shape, b.list(7)),
		columns.output(2), b.with("Pack", attrs{"N": 2, "axis": -1}, columns, columns.output(1)),
		b.node("Fill", dtFloat, attrs{"T": dtFloat}, shape, b.floats()), b.op("BroadcastTo", x, b.list(3, 2, 4, 3, 10)),
		b.op("Tile", x, b.list(2, 3, 1, 2)), b.op("Tile", turned, b.list(1, 1, 1, 1)),
		b.node("Range", dtInt, nil, b.int(9), b.op("Sum", shape, b.int(0)), b.int(2)),
		b.node("Range", dtFloat, attrs{"Tidx": dtFloat}, b.float(1), b.float(-1), b.float(-0.3)),
		b.constant(&tensorpb.TensorProto{Dtype: dtFloat, FloatVal: []float32{1, 2}}, 2, 3), b.constant(&tensorpb.TensorProto{Dtype: dtInt}, 3),
		b.constant(&tensorpb.TensorProto{Dtype: dtInt64, TensorContent: []byte{254, 255, 255, 255, 255, 255, 255, 255}}, 1),
	}
}

func slicesExample(b *builder) []value {
	x := b.floats(4, 6, 20)
	strided := func(with attrs, from, to, by []int32) value {
		with["Index"] = dtInt
		return b.with("StridedSlice", with, x, b.list(from...), b.list(to...), b.list(by...))
	}
	thirds := b.split(x, -2, 3)
	uneven := b.with("SplitV", attrs{"num_split": 3, "Tlen": dtInt}, x, b.list(3, -1, 8), b.int(2))
	return []value{
		thirds, thirds.output(2), uneven.output(1), b.op("Sigmoid", uneven.output(2)),
		b.with("Slice", attrs{"Index": dtInt}, x, b.list(1, 2, 3), b.list(2, -1, 9)),
		strided(attrs{}, []int32{1, -5, 2}, []int32{99, -1, 19}, []int32{1, 2, 3}),
		strided(attrs{"begin_mask": 1, "end_mask": 5}, []int32{0, 99, -3}, []int32{0, 1, 0}, []int32{-1, -2, -1}),
		strided(attrs{"shrink_axis_mask": 2, "begin_mask": 1, "end_mask": 1}, []int32{0, -1}, []int32{0, 0}, []int32{1, 1}),
		strided(attrs{"ellipsis_mask": 2, "new_axis_mask": 9}, []int32{0, 0, 4, 0}, []int32{0, 0, 7, 0}, []int32{1, 1, 1, 1}),
		strided(attrs{}, []int32{3}, []int32{1}, []int32{1}),
	}
}

func gathersExample(b *builder) []value {
	x := b.floats(3, 7, 5)
	return []value{
		b.gather(b.weight(50, 37), b.ids(50, 3, 16), 0, 0), b.gather(b.ids(99, 50), b.ids(50, 4), 0, 0), b.gather(x, b.int(2), 0, 0),
		b.gather(x, b.ids(7, 2, 2), 1, 0), b.gather(x, b.ids(7, 3, 4), 1, 1), b.gather(x, b.ids(5, 3, 2), -1, 1),
		b.gather(x, b.cast(b.ids(7, 3), dtInt64), 1, 1),
	}
}

func emptyExample(b *builder) (out []value) {
	none := b.floats(3, 0)
	for _, op := range []string{"Sum", "Mean", "Max", "Min", "Prod"} {
		out = append(out, b.op(op, none, b.int(1)), b.op(op, none, b.int(0)))
	}
	return append(out, b.op("Exp", none), b.op("Softmax", none), b.concat(1, none, b.floats(3, 2)), b.op("MatMul", none, b.floats(0, 4)),
		b.dense(b.floats(0, 4), 4, 5), b.gather(b.weight(4, 4), b.ids(1, 0), 0, 0))
}

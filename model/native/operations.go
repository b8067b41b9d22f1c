package native

import (
	"fmt"

	"forewarn/model/native/kernel"
	"forewarn/model/savedmodel"
)

// operation plans one kind of node.
type operation struct {
	inputs   int
	variadic bool // takes more inputs too
	plan     func(*planner, call) ([]*tensor, error)
}

// planFunc plans an operation that has one output.
type planFunc func(*planner, call) (*tensor, error)

// call is one use of an operation.
type call struct {
	attrs map[string]savedmodel.Attr
	in    []*tensor
}

func (c call) number(attr string) int { return int(c.attrs[attr].Int) }

func (c call) flag(attr string) bool { return c.attrs[attr].Int != 0 }

func operationNamed(name string) (operation, bool) {
	switch name {
	case "Split":
		return operation{inputs: 2, plan: split}, true
	case "SplitV":
		return operation{inputs: 3, plan: splitSizes}, true
	case "Unpack":
		return operation{inputs: 1, plan: unpack}, true
	case "AddN":
		return operation{1, true, single(addAll)}, true
	case "ConcatV2":
		return operation{2, true, single(concat)}, true
	case "Pack":
		return operation{1, true, single(pack)}, true
	case "Const":
		return operation{plan: single(decodeConstant)}, true
	}
	for i, named := range []func(string) planFunc{ofOneInput, ofTwoInputs, ofThreeInputs, ofFourInputs} {
		if plan := named(name); plan != nil {
			return operation{inputs: i + 1, plan: single(plan)}, true
		}
	}
	return operation{}, false
}

func single(plan planFunc) func(*planner, call) ([]*tensor, error) {
	return func(p *planner, c call) ([]*tensor, error) {
		out, err := plan(p, c)
		if err != nil {
			return nil, err
		}
		return []*tensor{out}, nil
	}
}

func ofOneInput(name string) planFunc {
	switch name {
	case "Neg":
		return negate
	case "Abs":
		return absolute
	case "Square":
		return square
	case "Relu":
		return relu
	case "Sqrt":
		return vectorFunction(kernel.Sqrt)
	case "Rsqrt":
		return vectorFunction(kernel.Rsqrt)
	case "Exp":
		return vectorFunction(kernel.Exp)
	case "Tanh":
		return vectorFunction(kernel.Tanh)
	case "Sigmoid":
		return vectorFunction(kernel.Sigmoid)
	case "Log":
		return vectorFunction(kernel.Log)
	case "Log1p":
		return vectorFunction(kernel.Log1p)
	case "Softplus":
		return vectorFunction(kernel.Softplus)
	case "Softmax":
		return softmax(false)
	case "LogSoftmax":
		return softmax(true)
	case "LogicalNot":
		return logicalNot
	case "Cast":
		return cast
	case "Squeeze":
		return squeeze
	case "Shape":
		return shapeOf
	case "ZerosLike":
		return zerosLike
	}
	return nil
}

func ofTwoInputs(name string) planFunc {
	switch name {
	case "Add", "AddV2":
		return arithmetic(kernel.Add)
	case "BiasAdd":
		return biasAdd
	case "Sub":
		return arithmetic(kernel.Sub)
	case "Mul":
		return arithmetic(kernel.Mul)
	case "RealDiv":
		return arithmetic(kernel.Div)
	case "Maximum":
		return arithmetic(kernel.Max)
	case "Minimum":
		return arithmetic(kernel.Min)
	case "SquaredDifference":
		return arithmetic(kernel.SquaredDifference)
	case "LogicalAnd":
		return logical(kernel.And)
	case "LogicalOr":
		return logical(kernel.Or)
	case "Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual":
		return comparison(name)
	case "MatMul":
		return matMul("transpose_a", "transpose_b")
	case "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3":
		return matMul("adj_x", "adj_y")
	case "Sum":
		return reduction(kernel.Add)
	case "Prod":
		return reduction(kernel.Mul)
	case "Max":
		return reduction(kernel.Max)
	case "Min":
		return reduction(kernel.Min)
	case "Mean":
		return mean
	case "ArgMax":
		return argBest(true)
	case "ArgMin":
		return argBest(false)
	case "Cumsum":
		return cumsum
	case "Reshape":
		return reshape
	case "ExpandDims":
		return expandDims
	case "Transpose":
		return transpose
	case "Fill":
		return fill
	case "BroadcastTo":
		return broadcastTo
	case "Tile":
		return tile
	}
	return nil
}

func ofThreeInputs(name string) planFunc {
	switch name {
	case "GatherV2":
		return gather
	case "SelectV2":
		return selectValues
	case "Slice":
		return slice
	case "Range":
		return rangeOf
	}
	return nil
}

func ofFourInputs(name string) planFunc {
	switch name {
	case "StridedSlice":
		return stridedSlice
	case "OneHot":
		return oneHot
	}
	return nil
}

func dataTypeOf(t savedmodel.DataType) (dataType, error) {
	switch t {
	case savedmodel.Float:
		return floats, nil
	case savedmodel.Int32, savedmodel.Int64:
		return ints, nil
	case savedmodel.Bool:
		return bools, nil
	}
	return 0, fmt.Errorf("TensorFlow type %d is not float32, int32, int64 or bool; %s", t, useTensorFlow)
}

func (t dataType) String() string { return [...]string{"float32", "int32", "bool"}[t] }

// wantType checks that every tensor is of one type.
func wantType(want dataType, tensors ...*tensor) error {
	for _, t := range tensors {
		if t.dataType != want {
			return fmt.Errorf("it got %v where it takes %v", t.dataType, want)
		}
	}
	return nil
}

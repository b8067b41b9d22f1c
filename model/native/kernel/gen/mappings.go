package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instruction sets its last operand from the others. In Go's order, a - b is VSUBPS(b, a, result).
type instruction func(...Op)

type binaryOp struct {
	name string
	emit instruction
}

func reducingOps() []binaryOp {
	return []binaryOp{{"Add", VADDPS}, {"Mul", VMULPS}, {"Max", VMAXPS}, {"Min", VMINPS}}
}

// The vectors of an element-wise kernel.
const (
	inA = iota
	inB
	result
	temp1
	temp2
	temp3
	kept1
	kept2
)

func (v isa) mappings() {
	a, b, out := v.vector(inA), v.vector(inB), v.vector(result)
	for _, op := range append(reducingOps(),
		binaryOp{"Sub", VSUBPS}, binaryOp{"Div", VDIVPS},
		binaryOp{"And", VANDPS}, binaryOp{"AndNot", VANDNPS}, binaryOp{"Or", VORPS},
		binaryOp{"SquaredDifference", func(ops ...Op) { VSUBPS(ops...); VMULPS(out, out, out) }},
	) {
		for _, layout := range []string{"BothVary", "FixedA", "FixedB"} {
			v.mapping(op.name, layout, operand{"a", "ARow", layout == "FixedA"}, &operand{"b", "BRow", layout == "FixedB"}, 4, func() { op.emit(b, a, out) })
		}
	}
	v.mapping("Copy", "BothVary", operand{"a", "ARow", false}, nil, 4, func() { VMOVAPS(a, out) })
	for _, op := range []struct {
		name string
		emit func()
	}{
		{"Sqrt", func() { VSQRTPS(a, out) }},
		{"Rsqrt", func() { VSQRTPS(a, out); v.divide(1) }},
		{"Exp", v.exp},
		{"Sigmoid", func() { v.logistic(1) }},
		{"Tanh", func() { v.logistic(2); VSUBPS(v.constant(1), out, out) }},
		{"Log", v.log},
		{"Log1p", v.log1p},
		{"Softplus", v.softplus},
	} {
		v.mapping(op.name, "BothVary", operand{"a", "ARow", false}, nil, 1, op.emit)
	}
}

type operand struct {
	param, stride string
	fixed         bool
}

// mapping writes an element-wise kernel round compute, which sets result from inA and inB. b is nil for one operand.
func (v isa) mapping(op, layout string, a operand, b *operand, unroll int, compute func()) {
	v.function(fmt.Sprintf("Map[%s][%s]", op, layout), op+layout, gridSignature, func() {
		operands := []operand{a}
		if b != nil {
			operands = append(operands, *b)
		}
		g := fieldsOf("grid")
		dst, dstRow, cols := base("dst"), g.bytes("DstRow"), g.count("Cols")
		var pointers, strides []reg.Register
		for _, o := range operands {
			pointers, strides = append(pointers, base(o.param)), append(strides, g.bytes(o.stride))
		}
		tail := v.setTail(cols)
		times(g.count("Rows"), func() {
			for i, o := range operands {
				if o.fixed {
					VBROADCASTSS(Mem{Base: pointers[i]}, v.vector(inA+i))
				}
			}
			left, offset := copyOf(cols), GP64()
			XORQ(offset, offset)
			vectors := func(n int, tail reg.Register) {
				for j := range n {
					for i, o := range operands {
						if !o.fixed {
							v.load(Mem{Base: pointers[i], Index: offset, Scale: 1, Disp: j * v.bytes()}, inA+i, tail)
						}
					}
					compute()
					v.store(result, Mem{Base: dst, Index: offset, Scale: 1, Disp: j * v.bytes()}, tail)
				}
				advance(n*v.bytes(), offset)
			}
			if unroll > 1 {
				whileAtLeast(left, unroll*v.lanes, func() { vectors(unroll, nil) })
			}
			whileAtLeast(left, v.lanes, func() { vectors(1, nil) })
			ifNonZero(tail, func() { vectors(1, tail) })
			ADDQ(dstRow, dst)
			for i := range operands {
				ADDQ(strides[i], pointers[i])
			}
		})
	})
}

func (v isa) gather() {
	v.function("Gather", "Gather", gridSignature, func() {
		g := fieldsOf("grid")
		dst, table, indices, cols, rowBytes := base("dst"), base("a"), base("b"), g.count("Cols"), g.bytes("Cols")
		tail := v.setTail(cols)
		times(g.count("Rows"), func() {
			from, to, left := GP64(), copyOf(dst), copyOf(cols)
			MOVLQSX(Mem{Base: indices}, from)
			IMULQ(rowBytes, from)
			ADDQ(table, from)
			vectors := func(n int, tail reg.Register) {
				for j := range n {
					v.load(Mem{Base: from, Disp: j * v.bytes()}, 0, tail)
					v.store(0, Mem{Base: to, Disp: j * v.bytes()}, tail)
				}
				advance(n*v.bytes(), from, to)
			}
			whileAtLeast(left, 4*v.lanes, func() { vectors(4, nil) })
			whileAtLeast(left, v.lanes, func() { vectors(1, nil) })
			ifNonZero(tail, func() { vectors(1, tail) })
			ADDQ(rowBytes, dst)
			advance(valueBytes, indices)
		})
	})
}

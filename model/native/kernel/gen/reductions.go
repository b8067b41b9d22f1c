package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (v isa) reductions() {
	infinity := float32(math.Inf(1))
	identities := map[string]float32{"Add": 0, "Mul": 1, "Max": -infinity, "Min": infinity}
	for _, op := range reducingOps() {
		v.function("ReduceMiddle["+op.name+"]", op.name+"Middle", gridSignature, func() { v.reduceMiddle(op.emit, identities[op.name]) })
		v.function("ReduceLast["+op.name+"]", op.name+"Last", gridSignature, func() { v.reduceLast(op.emit, identities[op.name]) })
	}
}

func (v isa) reduceMiddle(op instruction, identity float32) {
	const unroll = 4
	g := fieldsOf("grid")
	dst, a, cols, rowBytes := base("dst"), base("a"), g.count("Cols"), g.bytes("Cols")
	depth, blockBytes := g.count("Depth"), copyOf(rowBytes)
	IMULQ(depth, blockBytes)
	tail := v.setTail(cols)
	times(g.count("Rows"), func() {
		left, top, to := copyOf(cols), copyOf(a), copyOf(dst)
		vectors := func(n int, tail reg.Register) {
			for j := range n {
				VMOVUPS(v.constant(identity), v.vector(j))
			}
			from := copyOf(top)
			times(copyOf(depth), func() {
				for j := range n {
					v.load(Mem{Base: from, Disp: j * v.bytes()}, unroll, tail)
					op(v.vector(unroll), v.vector(j), v.vector(j))
				}
				ADDQ(rowBytes, from)
			})
			for j := range n {
				v.store(j, Mem{Base: to, Disp: j * v.bytes()}, tail)
			}
			advance(n*v.bytes(), top, to)
		}
		whileAtLeast(left, unroll*v.lanes, func() { vectors(unroll, nil) })
		whileAtLeast(left, v.lanes, func() { vectors(1, nil) })
		ifNonZero(tail, func() { vectors(1, tail) })
		ADDQ(blockBytes, a)
		ADDQ(rowBytes, dst)
	})
}

func (v isa) reduceLast(op instruction, identity float32) {
	const total, one, other = 0, 1, 2
	g := fieldsOf("grid")
	dst, a, depth := base("dst"), base("a"), g.count("Depth")
	tail := v.setTail(depth)
	times(g.count("Rows"), func() {
		left := copyOf(depth)
		VMOVUPS(v.constant(identity), v.vector(total))
		whileAtLeast(left, 4*v.lanes, func() {
			for pair, to := range []int{one, other} {
				v.load(Mem{Base: a, Disp: 2 * pair * v.bytes()}, to, nil)
				op(Mem{Base: a, Disp: (2*pair + 1) * v.bytes()}, v.vector(to), v.vector(to))
			}
			op(v.vector(other), v.vector(one), v.vector(one))
			op(v.vector(one), v.vector(total), v.vector(total))
			advance(4*v.bytes(), a)
		})
		whileAtLeast(left, v.lanes, func() {
			op(Mem{Base: a}, v.vector(total), v.vector(total))
			advance(v.bytes(), a)
		})
		ifNonZero(tail, func() {
			v.load(Mem{Base: a}, one, tail)
			op(v.vector(one), v.vector(total), v.vector(one))
			v.keepTail(one, total)
			LEAQ(Mem{Base: a, Index: tail, Scale: valueBytes}, a)
		})
		if v.wide() {
			VEXTRACTF64X4(U8(1), v.vector(total), ymm(one))
			op(ymm(one), ymm(total), ymm(total))
		}
		VEXTRACTF128(U8(1), ymm(total), xmm(one))
		op(xmm(one), xmm(total), xmm(total))
		VMOVHLPS(xmm(total), xmm(total), xmm(one))
		op(xmm(one), xmm(total), xmm(total))
		VMOVSHDUP(xmm(total), xmm(one))
		op(xmm(one), xmm(total), xmm(total))
		VMOVSS(xmm(total), Mem{Base: dst})
		advance(valueBytes, dst)
	})
}

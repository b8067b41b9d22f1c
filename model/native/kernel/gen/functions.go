package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These functions use no comparisons, whose results differ in kind between AVX2 and AVX-512. Each may destroy inA.

const fractionBits = 23

// divide sets result to numerator / result.
func (v isa) divide(numerator float32) {
	VMOVUPS(v.constant(numerator), v.vector(temp1))
	VDIVPS(v.vector(result), v.vector(temp1), v.vector(result))
}

// logistic sets result to k / (1 + exp(-k·a)).
func (v isa) logistic(k float32) {
	VMULPS(v.constant(-k), v.vector(inA), v.vector(inA))
	v.exp()
	VADDPS(v.constant(1), v.vector(result), v.vector(result))
	v.divide(k)
}

// exp sets result to exp(a) = 2ⁿ·exp(r), with |r| ≤ ln(2)/2 and exp(r) by its series, to a relative error of 4e-7.
// The limits on a make n -127 or 128, whose powers have the bits of zero and of infinity.
func (v isa) exp() {
	const (
		exponentBias = 127
		rounder      = 3<<(fractionBits-1) + exponentBias // adding it leaves n + bias in the low bits
		terms        = 7
	)
	x, out, n, power := v.vector(inA), v.vector(result), v.vector(temp1), v.vector(temp2)
	VMOVUPS(v.constant(-88), n)
	VMAXPS(x, n, x) // in this order, a NaN survives
	VMOVUPS(v.constant(89), n)
	VMINPS(x, n, x)
	VMOVUPS(v.constant(rounder), power)
	VFMADD231PS(v.constant(math.Log2E), x, power)
	VSUBPS(v.constant(rounder), power, n)
	VFNMADD231PS(v.constant(math.Ln2), n, x)
	VPSLLD(U8(fractionBits), power, power)
	coefficient := func(i int) Mem { return v.constant(float32(1 / math.Gamma(float64(i+1)))) }
	VMOVUPS(coefficient(terms-1), out)
	for i := terms - 2; i >= 0; i-- {
		VFMADD213PS(coefficient(i), x, out)
	}
	VMULPS(power, out, out)
}

// log sets result to ln(a) = n·ln(2) + 2·atanh((m-1)/(m+1)), with a = m·2ⁿ and m between √½ and √2.
func (v isa) log() {
	const terms = 4
	x, out, n, s, edge := v.vector(inA), v.vector(result), v.vector(temp1), v.vector(temp2), v.vector(temp3)
	// √a - 1/√a is infinite or NaN just where the logarithm is. Elsewhere it is scaled to nothing.
	VADDPS(v.constant(0), x, edge) // makes -0 into 0
	VSQRTPS(edge, edge)
	VMOVUPS(v.constant(1), s)
	VDIVPS(edge, s, s)
	VSUBPS(s, edge, edge)

	VPSUBD(v.constant(math.Sqrt2/2), x, n)
	VPSRAD(U8(fractionBits), n, n)
	VPSLLD(U8(fractionBits), n, s)
	VPSUBD(s, x, x)
	VCVTDQ2PS(n, n)
	VSUBPS(v.constant(1), x, s)
	VADDPS(v.constant(1), x, x)
	VDIVPS(x, s, s)
	VMULPS(s, s, x)
	coefficient := func(i int) Mem { return v.constant(2 / float32(2*i+1)) }
	VMOVUPS(coefficient(terms-1), out)
	for i := terms - 2; i >= 0; i-- {
		VFMADD213PS(coefficient(i), x, out)
	}
	VMULPS(s, out, out)
	VFMADD231PS(v.constant(math.Ln2), n, out)
	VFMADD231PS(v.constant(1e-30), edge, out)
}

// log1p adds to ln(1 + a) what the rounding of 1 + a lost. That matters only near 1, where it is at most an epsilon.
func (v isa) log1p() {
	const epsilon = 1.0 / (1 << (fractionBits + 1))
	x, sum, lost := v.vector(inA), v.vector(temp1), v.vector(kept1)
	VADDPS(v.constant(1), x, sum)
	VSUBPS(v.constant(1), sum, lost)
	VSUBPS(lost, x, lost)
	VMAXPS(v.constant(-epsilon), lost, lost) // in this order, a NaN does not survive
	VMINPS(v.constant(epsilon), lost, lost)
	VMOVAPS(sum, x)
	v.log()
	VADDPS(lost, v.vector(result), v.vector(result))
}

// softplus sets result to max(a, 0) + ln(1 + exp(-|a|)).
func (v isa) softplus() {
	x, out, positive := v.vector(inA), v.vector(result), v.vector(kept2)
	VMAXPS(v.constant(0), x, positive)
	VMULPS(v.constant(-1), x, out)
	VMINPS(out, x, x)
	v.exp()
	VMOVAPS(out, x)
	v.log1p()
	VADDPS(positive, out, out)
}

package main

import (
	"fmt"
	"io"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	valueBytes = 4
	maxLanes   = 16
	maskVector = 15 // AVX2 keeps the tail's mask here; no kernel uses it otherwise
)

// isa holds all that differs between AVX2 and AVX-512: the width of a vector, and how a tail is masked.
type isa struct {
	name      string
	lanes     int
	constants *constants
	table     io.Writer
}

func (v isa) wide() bool { return v.lanes == maxLanes }

func (v isa) bytes() int { return v.lanes * valueBytes }

func (v isa) vector(i int) reg.Register {
	if v.wide() {
		return reg.Vector.Lookup(reg.Index(i), reg.S512)
	}
	return ymm(i)
}

func ymm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S256) }

func xmm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

// zero relies on a write to the low part clearing the rest.
func zero(i int) { VXORPS(xmm(i), xmm(i), xmm(i)) }

// setTail prepares loads and stores of the last count%lanes values, and returns that number.
func (v isa) setTail(count reg.Register) reg.Register {
	tail, scratch := copyOf(count), GP64()
	ANDQ(U8(v.lanes-1), tail)
	if v.wide() {
		MOVQ(I32(-1), scratch)
		BZHIQ(tail, scratch, scratch)
		KMOVW(scratch.As32(), reg.K1)
		return tail
	}
	LEAQ(NewDataAddr(NewStaticSymbol("tailMasks"), v.bytes()), scratch)
	back := copyOf(tail)
	NEGQ(back)
	VMOVUPS(Mem{Base: scratch, Index: back, Scale: valueBytes}, ymm(maskVector))
	return tail
}

// load reads a whole vector or, if tail is not nil, that many values followed by zeros.
func (v isa) load(from Mem, to int, tail reg.Register) {
	switch {
	case tail == nil:
		VMOVUPS(from, v.vector(to))
	case v.wide():
		VMOVUPS_Z(from, reg.K1, v.vector(to))
	default:
		VMASKMOVPS(from, ymm(maskVector), ymm(to))
	}
}

// keepTail replaces the tail's lanes of to with those of from.
func (v isa) keepTail(from, to int) {
	if v.wide() {
		VMOVAPS(v.vector(from), reg.K1, v.vector(to))
	} else {
		VBLENDVPS(ymm(maskVector), ymm(from), ymm(to), ymm(to))
	}
}

// store writes a whole vector or a tail, and may destroy the vector.
func (v isa) store(from int, to Mem, tail reg.Register) {
	switch {
	case tail == nil:
		VMOVUPS(v.vector(from), to)
	case v.wide():
		VMOVUPS(v.vector(from), reg.K1, to)
	default:
		// AVX2's masked store takes some 20 cycles on AMD.
		at := GP64()
		LEAQ(to, at)
		ifBit(tail, 4, func() {
			VMOVUPS(xmm(from), Mem{Base: at})
			VEXTRACTF128(U8(1), ymm(from), xmm(from))
			ADDQ(U8(4*valueBytes), at)
		})
		ifBit(tail, 2, func() {
			VMOVSD(xmm(from), Mem{Base: at})
			VMOVHLPS(xmm(from), xmm(from), xmm(from))
			ADDQ(U8(2*valueBytes), at)
		})
		ifBit(tail, 1, func() { VMOVSS(xmm(from), Mem{Base: at}) })
	}
}

// constant is a vector in memory, with value in every lane.
func (v isa) constant(value float32) Mem {
	i := slices.Index(v.constants.values, value)
	if i < 0 {
		i = len(v.constants.values)
		v.constants.values = append(v.constants.values, value)
	}
	return NewDataAddr(NewStaticSymbol("constants"), i*maxLanes*valueBytes)
}

type constants struct{ values []float32 }

func (c *constants) write() {
	GLOBL("constants", RODATA|NOPTR)
	for i, value := range c.values {
		bits := uint64(math.Float32bits(value))
		for pair := range maxLanes / 2 {
			DATA((i*maxLanes+2*pair)*valueBytes, U64(bits<<32|bits))
		}
	}
	GLOBL("tailMasks", RODATA|NOPTR)
	for i := range 4 {
		DATA(8*i, U64(math.MaxUint64))
	}
	for i := range 4 {
		DATA(8*(4+i), U64(0))
	}
}

// function writes one kernel, and assigns it to a field of its Set.
func (v isa) function(field, name, signature string, body func()) {
	TEXT(v.name+name, NOSPLIT, signature)
	Pragma("noescape")
	body()
	VZEROUPPER()
	RET()
	if field != "" {
		fmt.Fprintf(v.table, "s.%s = %s\n", field, v.name+name)
	}
}

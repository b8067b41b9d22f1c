package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const blockSize = 64

// The predicates of VPCMPUB.
const below, atLeast = U8(1), U8(5)

// vectors hands out a function's vector registers.
type vectors []reg.VecPhysical

// function begins a function. It gets only Z16 and above, so the SSE code that follows needs no VZEROUPPER.
func function(name, signature string) *vectors {
	TEXT(name, NOSPLIT, signature)
	return &vectors{reg.Z16, reg.Z17, reg.Z18, reg.Z19, reg.Z20, reg.Z21, reg.Z22, reg.Z23}
}

func (v *vectors) next() reg.VecPhysical {
	vector := (*v)[0]
	*v = (*v)[1:]
	return vector
}

// filled returns a vector with the value in every byte.
func (v *vectors) filled(value byte) reg.VecPhysical {
	scalar, vector := GP32(), v.next()
	MOVL(U32(value), scalar)
	VPBROADCASTB(scalar, vector)
	return vector
}

// span is the bytes that are left of a string or a slice.
type span struct{ at, left reg.GPVirtual }

func loadSpan(param string) span {
	s := span{GP64(), GP64()}
	Load(Param(param).Base(), s.at)
	Load(Param(param).Len(), s.left)
	return s
}

// block says which bytes of a vector were read.
type block struct {
	count, bits reg.GPVirtual // their number, and a bit for each
	mask        reg.OpmaskVirtual
}

// read loads the span's first 64 bytes, or as many as it has. It touches no memory past them.
func (s span) read(into reg.VecPhysical) block {
	b := block{GP64(), GP64(), K()}
	MOVQ(U32(blockSize), b.count)
	CMPQ(s.left, b.count)
	CMOVQLT(s.left, b.count)
	MOVQ(I32(-1), b.bits)
	BZHIQ(b.count, b.bits, b.bits)
	KMOVQ(b.bits, b.mask)
	VMOVDQU8_Z(Mem{Base: s.at}, b.mask, into)
	return b
}

// advance moves the span and any other pointers past a block, and jumps to the label unless nothing is left.
func (s span) advance(b block, label string, others ...reg.Register) {
	ADDQ(b.count, s.at)
	for _, pointer := range others {
		ADDQ(b.count, pointer)
	}
	SUBQ(b.count, s.left)
	JNZ(LabelRef(label))
}

// inFrame is an argument or a result as a memory operand.
func inFrame(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

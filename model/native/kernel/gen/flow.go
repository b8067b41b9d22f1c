package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	gridSignature    = "func(dst, a, b []float32, grid *Grid)"
	productSignature = "func(dst, a, b, addend []float32, p *Product, cols int)"
)

// labels numbers the labels of the output. Like avo's own build context, it lasts for the run.
var labels int

func newLabel() LabelRef {
	labels++
	return LabelRef(fmt.Sprint("L", labels))
}

func copyOf(r Op) reg.Register {
	to := GP64()
	MOVQ(r, to)
	return to
}

func base(slice string) reg.Register { return Load(Param(slice).Base(), GP64()) }

// fields reads the fields of a struct that a parameter points to.
type fields struct{ gotypes.Component }

func fieldsOf(param string) fields { return fields{Dereference(Param(param))} }

func (f fields) count(name string) reg.Register { return Load(f.Field(name), GP64()) }

func (f fields) bytes(name string) reg.Register {
	r := f.count(name)
	SHLQ(U8(2), r)
	return r
}

// times runs body count times, at least once, and destroys count.
func times(count reg.Register, body func()) {
	top := newLabel()
	Label(string(top))
	body()
	DECQ(count)
	JNZ(top)
}

// whileAtLeast runs body as often as step can be taken from left.
func whileAtLeast(left reg.Register, step int, body func()) {
	top, done := newLabel(), newLabel()
	CMPQ(left, U8(step))
	JLT(done)
	Label(string(top))
	body()
	SUBQ(U8(step), left)
	CMPQ(left, U8(step))
	JGE(top)
	Label(string(done))
}

func ifBit(r reg.Register, bit int, body func()) {
	TESTQ(U32(bit), r)
	unlessZero(body)
}

func ifNonZero(r reg.Register, body func()) {
	TESTQ(r, r)
	unlessZero(body)
}

func unlessZero(body func()) {
	done := newLabel()
	JZ(done)
	body()
	Label(string(done))
}

func advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p)
	}
}

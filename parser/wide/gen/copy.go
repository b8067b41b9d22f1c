package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// copyBlock moves the span's first block through a vector to dst.
func (s span) copyBlock(through reg.VecPhysical, dst reg.Register) block {
	b := s.read(through)
	VMOVDQU8(through, b.mask, Mem{Base: dst})
	return b
}

func (s span) copyAll(label string, through reg.VecPhysical, dst reg.Register) {
	Label(label)
	s.advance(s.copyBlock(through, dst), label, dst)
}

func copyIfPlain() {
	v := function("copyIfPlainWide", "func(dst *byte, s string) bool")
	dst, s, text := Load(Param("dst"), GP64()), loadSpan("s"), v.next()
	space, quote, backslash := v.filled(' '), v.filled('"'), v.filled('\\')

	Label("block")
	b := s.copyBlock(text, dst)

	Comment("With a sign, what is not ASCII is less than a space too.")
	unprintable, escaped, backslashes := K(), K(), K()
	VPCMPGTB(text, space, b.mask, unprintable)
	VPCMPEQB(text, quote, escaped)
	VPCMPEQB(text, backslash, backslashes)
	KORQ(escaped, backslashes, escaped)
	KORTESTQ(unprintable, escaped)
	JNZ(LabelRef("done"))
	s.advance(b, "block", dst)

	Label("done")
	Comment("The zero flag is set only if nothing is left.")
	SETEQ(inFrame(ReturnIndex(0)))
	RET()
}

func takeSteps() {
	v := function("takeStepsWide", "func(room, steps, text []byte, fragments [][]byte) (written, stepBytes, read int)")
	room, text, through := loadSpan("room"), loadSpan("text"), v.next()
	steps, stepBytes, step := Load(Param("steps").Base(), GP64()), GP64(), GP64()
	done := LabelRef("done")
	XORL(stepBytes.As32(), stepBytes.As32())
	MOVL(Mem{Base: steps}, step.As32())
	named("(const_begins-1)").apply("ANDL", step.As32())

	Label("step")
	Comment("A step without flags holds a fragment's number and the length of its own text.")
	own, fragment := span{text.at, GP64()}, span{GP64(), GP64()}
	named("const_defines").compare(step.As32())
	JCC(done)
	MOVWLZX(step.As16(), own.left.As32())
	named("const_fragmentShift").apply("SHRL", step.As32())
	CMPQ(step, inFrame(Param("fragments").Len()))
	JCC(done)

	Comment("A slice is three words, of which the first two are its start and its length.")
	header := Mem{Base: Load(Param("fragments").Base(), GP64()), Index: step, Scale: 8}
	LEAQ(Mem{Base: step, Index: step, Scale: 2}, step)
	MOVQ(header, fragment.at)
	MOVQ(header.Offset(8), fragment.left)

	Comment("There must be that much text, and room for both.")
	both := GP64()
	SUBQ(own.left, text.left)
	JCS(done)
	LEAQ(sum(own.left, fragment.left), both)
	SUBQ(both, room.left)
	JCS(done)

	fragment.copyAll("fragment", through, room.at)
	own.copyAll("text", through, room.at)

	Comment("Go on if there is another whole step.")
	const stepSize = "const_stepSize"
	nextEnd := GP64()
	named(stepSize).apply("ADDQ", stepBytes)
	LEAQ(Mem{Symbol: Symbol{Name: stepSize}, Base: stepBytes}, nextEnd)
	CMPQ(nextEnd, inFrame(Param("steps").Len()))
	JHI(done)
	MOVL(sum(steps, stepBytes), step.As32())
	JMP(LabelRef("step"))

	Label("done")
	SUBQ(inFrame(Param("room").Base()), room.at)
	SUBQ(inFrame(Param("text").Base()), text.at)
	Store(room.at, Return("written"))
	Store(stepBytes, Return("stepBytes"))
	Store(text.at, Return("read"))
	RET()
}

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func printable() {
	v := function("printable", "func(s string) int")
	s, text := loadSpan("s"), v.next()
	first, count := v.filled(' '), v.filled('~'-' '+1)

	Label("block")
	b, others := s.read(text), K()
	VPSUBB(first, text, text)
	VPCMPUB(atLeast, count, text, b.mask, others)
	KORTESTQ(others, others)
	JNZ(LabelRef("done"))
	s.advance(b, "block")

	Label("done")
	SUBQ(inFrame(Param("s").Base()), s.at)
	Store(s.at, ReturnIndex(0))
	RET()
}

// skeleton makes a mask of each class of byte, and finds the numbers of a whole block by arithmetic on the masks.
func skeleton() {
	v := function("skeleton", "func(dst *byte, s string) (written, read int)")
	dst, s, text := Load(Param("dst"), GP64()), loadSpan("s"), v.next()
	zero, digitCount := v.filled('0'), v.filled(10)
	lowerCase, letterA, letterCount, hexLetterCount := v.filled('a'-'A'), v.filled('a'), v.filled(26), v.filled(6)
	scratch := v.next()

	Label("block")
	b := s.read(text)
	isDigit, isLetter, isHexLetter := K(), K(), K()
	VPSUBB(zero, text, scratch)
	VPCMPUB(below, digitCount, scratch, isDigit)
	VPORQ(lowerCase, text, scratch)
	VPSUBB(letterA, scratch, scratch)
	VPCMPUB(below, letterCount, scratch, isLetter)
	VPCMPUB(below, hexLetterCount, scratch, isHexLetter)
	digits, words, hexLetters := GP64(), GP64(), GP64()
	KMOVQ(isDigit, digits)
	KMOVQ(isLetter, words)
	ORQ(digits, words)
	KMOVQ(isHexLetter, hexLetters)

	Comment("A word that may go on is left to the next block.")
	gaps := GP64()
	CMPQ(s.left, b.count)
	JEQ(LabelRef("whole"))
	ANDNQ(b.bits, words, gaps)
	JZ(LabelRef("done"))
	BSRQ(gaps, b.count)
	INCQ(b.count)
	BZHIQ(b.count, b.bits, b.bits)

	Label("whole")
	numbers := findNumbers(words, digits, hexLetters)

	Comment("Each number becomes zeros, and all but its first byte go.")
	isNumber, isKept, dropped, kept := K(), K(), GP64(), GP64()
	KMOVQ(numbers, isNumber)
	VMOVDQU8(zero, isNumber, text)
	LEAQ(sum(numbers, numbers), dropped)
	ANDQ(dropped, numbers)
	ANDNQ(b.bits, numbers, kept)
	KMOVQ(kept, isKept)
	VPCOMPRESSB_Z(text, isKept, scratch)
	VMOVDQU8(scratch, Mem{Base: dst})
	POPCNTQ(kept, kept)
	ADDQ(kept, dst)
	s.advance(b, "block")

	Label("done")
	SUBQ(inFrame(Param("dst")), dst)
	SUBQ(inFrame(Param("s").Base()), s.at)
	Store(dst, Return("written"))
	Store(s.at, Return("read"))
	RET()
}

// findNumbers returns a bit for each byte of a number, and spoils words.
// Adding a bit to a run of ones carries to the run's end, which finds all words at once.
func findNumbers(words, digits, hexLetters reg.Register) reg.Register {
	Comment("A number goes from a word's first digit to its end.")
	numbers := GP64()
	LEAQ(sum(words, digits), numbers)
	XORQ(words, numbers)
	ORQ(digits, numbers)
	ANDQ(words, numbers)

	Comment("Add the hexadecimal letters that begin a word and lead to a digit.")
	first, after, leadsToDigit := GP64(), GP64(), GP64() // of each run of them: its first byte, and the byte after it
	ADDQ(words, words)
	ANDNQ(hexLetters, words, first)
	LEAQ(sum(hexLetters, first), after)
	ANDNQ(after, hexLetters, after)
	PEXTQ(after, digits, leadsToDigit)
	PDEPQ(first, leadsToDigit, first)
	ANDQ(digits, after)
	SUBQ(first, after)
	ORQ(after, numbers)
	return numbers
}

func sum(a, b reg.Register) Mem { return Mem{Base: a, Index: b, Scale: 1} }

package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile is six rows by two vectors: with two of b, one of a and the mask, that fills AVX2's 16 registers.
const (
	tileRows     = 6
	panelVectors = 2
	fromB        = tileRows * panelVectors // and the next
	fromA        = fromB + panelVectors
)

func (v isa) products() {
	for vectors := 1; vectors <= panelVectors; vectors++ {
		for whole, name := range []string{"PartPanel", "Panel"} {
			v.function(fmt.Sprintf("panel[%d][%d]", vectors-1, whole), fmt.Sprint(name, vectors), productSignature, func() { v.panel(vectors, whole == 0) })
		}
	}
	for i, panels := range []int{2, 4} {
		v.function(fmt.Sprintf("row[%d]", i), fmt.Sprint("Row", panels), productSignature, func() { v.row(panels) })
	}
}

// tile is the sums in registers, row by row. tail, if set, applies to the last vector of each row.
type tile struct {
	isa
	p             fields
	rows, vectors int
	tail          reg.Register
}

func (t tile) sum(row, j int) reg.Register { return t.vector(row*t.vectors + j) }

func (t tile) tailOf(j int) reg.Register {
	if j == t.vectors-1 {
		return t.tail
	}
	return nil
}

func (t tile) clear() {
	for i := range t.rows * t.vectors {
		zero(i)
	}
}

// finish adds the addend, applies the ReLU and stores the tile. It moves dst and addend on to the next rows.
func (t tile) finish(dst, addend reg.Register) {
	ifNonZero(Load(Param("addend").Len(), GP64()), func() {
		stride := t.p.bytes("AddendRow")
		for row := range t.rows {
			for j := range t.vectors {
				t.load(Mem{Base: addend, Disp: j * t.bytes()}, fromB, t.tailOf(j))
				VADDPS(t.vector(fromB), t.sum(row, j), t.sum(row, j))
			}
			ADDQ(stride, addend)
		}
	})
	relu := Load(t.p.Field("Relu"), GP8())
	TESTB(relu, relu)
	unlessZero(func() {
		zero(fromB)
		for i := range t.rows * t.vectors {
			VMAXPS(t.vector(i), t.vector(fromB), t.vector(i))
		}
	})
	stride := t.p.bytes("Cols")
	for row := range t.rows {
		for j := range t.vectors {
			t.store(row*t.vectors+j, Mem{Base: dst, Disp: j * t.bytes()}, t.tailOf(j))
		}
		ADDQ(stride, dst)
	}
}

func (v isa) panel(vectors int, masked bool) {
	t := tile{isa: v, p: fieldsOf("p"), vectors: vectors}
	if masked {
		t.tail = v.setTail(Load(Param("cols"), GP64()))
	}
	dst, a, addend, left := base("dst"), base("a"), base("addend"), t.p.count("Rows")
	aRow, aCol, bRow := t.p.bytes("ARow"), t.p.bytes("ACol"), t.p.bytes("BRow")
	// With six rows at a time, at most one tile is shorter.
	for t.rows = tileRows; t.rows > 0; t.rows-- {
		whileAtLeast(left, t.rows, func() {
			// An address reaches three rows from one pointer.
			thirds := []reg.Register{copyOf(a)}
			for row := range t.rows {
				if row == 3 {
					thirds = append(thirds, copyOf(a))
				}
				ADDQ(aRow, a)
			}
			b := base("b")
			t.clear()
			times(t.p.count("Depth"), func() {
				for j := range vectors {
					v.load(Mem{Base: b, Disp: j * v.bytes()}, fromB+j, t.tailOf(j))
				}
				for row := range t.rows {
					at := Mem{Base: thirds[row/3]}
					if row%3 > 0 {
						at = at.Idx(aRow, uint8(row%3))
					}
					VBROADCASTSS(at, v.vector(fromA))
					for j := range vectors {
						VFMADD231PS(v.vector(fromB+j), v.vector(fromA), t.sum(row, j))
					}
				}
				for _, third := range thirds {
					ADDQ(aCol, third)
				}
				ADDQ(bRow, b)
			})
			t.finish(dst, addend)
		})
	}
}

func (v isa) row(panels int) {
	t := tile{isa: v, p: fieldsOf("p"), rows: 1, vectors: panels * panelVectors}
	a, aCol, bRow, bPanel := base("a"), t.p.bytes("ACol"), t.p.bytes("BRow"), t.p.bytes("BPanel")
	b := []reg.Register{base("b")}
	for i := 1; i < panels; i++ {
		b = append(b, copyOf(b[i-1]))
		ADDQ(bPanel, b[i])
	}
	t.clear()
	times(t.p.count("Depth"), func() {
		VBROADCASTSS(Mem{Base: a}, v.vector(fromA))
		for j := range t.vectors {
			VFMADD231PS(Mem{Base: b[j/panelVectors], Disp: j % panelVectors * v.bytes()}, v.vector(fromA), t.sum(0, j))
		}
		for _, panel := range b {
			ADDQ(bRow, panel)
		}
		ADDQ(aCol, a)
	})
	t.finish(base("dst"), base("addend"))
}

// dot serves both sets: attention heads are too narrow for wider vectors to help. Four rows of b are summed at a
// time, and one row by the same tree of additions.
func (v isa) dot() {
	const together = 4
	v.function("", "Dot", gridSignature, func() {
		g := fieldsOf("grid")
		dst, a, bRow := base("dst"), base("a"), g.bytes("BRow")
		tail := v.setTail(g.count("Depth"))
		times(g.count("Rows"), func() {
			b, left := base("b"), g.count("Cols")
			for _, n := range []int{together, 1} {
				whileAtLeast(left, n, func() {
					x, pairs, depth := copyOf(a), []reg.Register{}, g.count("Depth")
					for i := range n {
						if i%2 == 0 {
							pairs = append(pairs, copyOf(b))
						}
						ADDQ(bRow, b)
						zero(i)
					}
					accumulate := func(tail reg.Register) {
						v.load(Mem{Base: x}, fromA, tail)
						for i := range n {
							at := Mem{Base: pairs[i/2]}
							if i%2 > 0 {
								at = at.Idx(bRow, 1)
							}
							v.load(at, fromB, tail)
							VFMADD231PS(ymm(fromB), ymm(fromA), ymm(i))
						}
						advance(v.bytes(), append(pairs, x)...)
					}
					whileAtLeast(depth, v.lanes, func() { accumulate(nil) })
					ifNonZero(tail, func() { accumulate(tail) })
					VHADDPS(ymm(1%n), ymm(0), ymm(0))
					if n == together {
						VHADDPS(ymm(3), ymm(2), ymm(2))
					}
					VHADDPS(ymm(2%n), ymm(0), ymm(0))
					VEXTRACTF128(U8(1), ymm(0), xmm(1))
					VADDPS(xmm(1), xmm(0), xmm(0))
					if n == together {
						VMOVUPS(xmm(0), Mem{Base: dst})
					} else {
						VMOVSS(xmm(0), Mem{Base: dst})
					}
					advance(n*valueBytes, dst)
				})
			}
			ADDQ(g.bytes("ARow"), a)
		})
	})
}

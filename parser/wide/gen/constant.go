package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
)

// constant names a Go constant of the package. The assembler takes its value from go_asm.h, so the two cannot differ.
// avo's own instructions take only numbers, so those with a constant are put together here.
type constant struct {
	operand.Constant // only so that avo takes it for one
	name             string
}

func named(name string) constant { return constant{name: name} }

func includeConstants() {
	pass.Compile = pass.Concat(pass.Compile, pass.Func(func(f *ir.File) error {
		f.Includes = append(f.Includes, "go_asm.h")
		return nil
	}))
}

// Asm makes it an immediate operand.
func (c constant) Asm() string { return "$" + c.name }

// apply emits an instruction that changes a register by the constant.
func (c constant) apply(opcode string, r operand.Op) {
	build.Instruction(&ir.Instruction{Opcode: opcode, Operands: []operand.Op{c, r}, Inputs: []operand.Op{r}, Outputs: []operand.Op{r}})
}

func (c constant) compare(r32 operand.Op) {
	build.Instruction(&ir.Instruction{Opcode: "CMPL", Operands: []operand.Op{r32, c}, Inputs: []operand.Op{r32}})
}

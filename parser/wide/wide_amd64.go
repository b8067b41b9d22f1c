package wide

import "golang.org/x/sys/cpu"

// Supported says that the functions do anything. GODEBUG=cpu.avx512f=off turns it off, and so may a test.
var Supported = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasBMI2

//go:noescape
func printable(s string) int

//go:noescape
func skeleton(dst *byte, s string) (written, read int)

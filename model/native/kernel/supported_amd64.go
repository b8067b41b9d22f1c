package kernel

import "golang.org/x/sys/cpu"

// Supported returns the assembly sets that this CPU can run, fastest first. GODEBUG=cpu.avx512f=off and
// GODEBUG=cpu.avx2=off hide them.
func Supported() []*Set {
	switch x86 := &cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return nil
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasBMI2:
		return []*Set{avx512(), avx2()}
	default:
		return []*Set{avx2()}
	}
}

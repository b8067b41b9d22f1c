// Package blocks gives memory for direct I/O.
package blocks

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// hugePage is the usual size of one. The kernel pins and faults in a huge page for about the cost of a small one.
const hugePage = 2 << 20

// Aligned returns size bytes that start on a page. It reuses buffer, which is nil or from an earlier call, if that is large enough.
func Aligned(buffer []byte, size int) []byte {
	if cap(buffer) >= size {
		return buffer[:size]
	}
	unit := os.Getpagesize()
	if size >= hugePage/2 {
		unit = hugePage
	}
	room := (size + size/4 + unit - 1) / unit * unit
	buffer = make([]byte, room+unit)
	buffer = buffer[-uintptr(unsafe.Pointer(&buffer[0]))%uintptr(unit):][:room:room]
	if unit == hugePage {
		_ = unix.Madvise(buffer, unix.MADV_HUGEPAGE) // only advice
	}
	return buffer[:size]
}

// Package prefetch asks the CPU for memory that will soon be read, and does not wait for it. A machine's nodes do not fit
// in a core's cache, and waiting for one can take longer than all the work on its line. No address can fault, nil included.
package prefetch

import "unsafe"

// reach is how much one request covers: two cache lines, since most of what is wanted lies across a border.
const reach = 128

// Start asks for the start of a value.
func Start[T any](value *T) { request((*byte)(unsafe.Pointer(value))) }

// Whole asks for all of a value.
func Whole[T any](value *T) {
	if value != nil {
		All(unsafe.Slice(value, 1))
	}
}

// All asks for all of a few values.
func All[T any](values []T) {
	start := unsafe.SliceData(values)
	for offset := uintptr(0); offset < uintptr(len(values))*unsafe.Sizeof(*start); offset += reach {
		Start((*byte)(unsafe.Add(unsafe.Pointer(start), offset)))
	}
}

// Text asks for the start of a string.
func Text(text string) { Start(unsafe.StringData(text)) }

// Last asks for the last of some values, if there are any.
func Last[T any](values []T) {
	if len(values) > 0 {
		Start(&values[len(values)-1])
	}
}

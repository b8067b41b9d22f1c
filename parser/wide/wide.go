// Package wide scans text 64 bytes at a time, on CPUs that have AVX-512 with VBMI2. Each function does as much of a job
// as it can, which elsewhere is nothing, and its caller's plain code does the rest.
package wide

//go:generate go run -C gen . -out ../wide_amd64.s wide

// Block is how many bytes are read and written at once.
const Block = 64

// Printable returns the length of a start of s that holds only the bytes from ' ' to '~'.
func Printable(s string) int {
	if !Supported {
		return 0
	}
	return printable(s)
}

// Skeleton writes to dst what catalog.AppendSkeleton makes of a start of s, which ends with a whole word.
// It needs room for a Block more than s.
func Skeleton(dst []byte, s string) (written, read int) {
	if !Supported || len(dst) < len(s)+Block {
		return 0, 0
	}
	return skeleton(&dst[0], s)
}

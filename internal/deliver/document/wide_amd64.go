package document

//go:generate go run -C ../../../parser/wide/gen . -out ../../../internal/deliver/document/wide_amd64.s document

// These functions take 64 bytes at a time, and need wide.Supported.

// copyIfPlainWide is copyIfPlain.
//
//go:noescape
func copyIfPlainWide(dst *byte, s string) bool

// takeStepsWide does the part of appendRest that only copies. There must be a step.
// It stops at one that defines, that begins another document, that is wrong, or for which there is no room.
//
//go:noescape
func takeStepsWide(room, steps, text []byte, fragments [][]byte) (written, stepBytes, read int)

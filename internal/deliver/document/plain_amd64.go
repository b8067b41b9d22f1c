package document

// copyIfPlainWide is copyIfPlain for 64 bytes at a time. It needs wide.Supported.
//
//go:noescape
func copyIfPlainWide(dst *byte, s string) bool

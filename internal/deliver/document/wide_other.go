//go:build !amd64

package document

func copyIfPlainWide(*byte, string) bool { return false }

func takeStepsWide(_, _, _ []byte, _ [][]byte) (written, stepBytes, read int) { return 0, 0, 0 }

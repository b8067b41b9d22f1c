//go:build !amd64

package document

func copyIfPlainWide(*byte, string) bool { return false }

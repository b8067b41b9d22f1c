//go:build !amd64

package wide

// Supported says that the functions do anything.
var Supported = false

func printable(string) int { return 0 }

func skeleton(*byte, string) (written, read int) { return 0, 0 }

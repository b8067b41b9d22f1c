//go:build !amd64

package kernel

// Supported returns the assembly sets that this CPU can run, which are none.
func Supported() []*Set { return nil }

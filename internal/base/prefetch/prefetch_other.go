//go:build !amd64

package prefetch

func request(*byte) {}

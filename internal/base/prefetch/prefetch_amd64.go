package prefetch

//go:generate go run -C ../../../parser/wide/gen . -out ../../../internal/base/prefetch/prefetch_amd64.s prefetch

//go:noescape
func request(address *byte)

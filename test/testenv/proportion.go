package testenv

import (
	"runtime/metrics"
	"syscall"
	"testing"
	"time"
)

// InProportion fails the test if work takes much more CPU time, or allocates much more, than so many bytes of input justify.
// The bounds are loose: they catch a length that is trusted and work that is quadratic, on a busy machine too.
func InProportion(t testing.TB, inputBytes int, work func()) {
	t.Helper()
	const (
		baseTime, timePerByte   = 2 * time.Second, 10 * time.Microsecond
		baseBytes, bytesPerByte = 64 << 20, 1 << 10
	)
	spent, allocated := cpuTime(t), allocatedBytes()
	work()
	spent, allocated = cpuTime(t)-spent, allocatedBytes()-allocated
	if spent > baseTime+timePerByte*time.Duration(inputBytes) || allocated > baseBytes+bytesPerByte*uint64(inputBytes) {
		t.Errorf("%d bytes of input took %s and allocated %d MiB", inputBytes, spent, allocated>>20)
	}
}

func cpuTime(t testing.TB) time.Duration {
	var usage syscall.Rusage
	Must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

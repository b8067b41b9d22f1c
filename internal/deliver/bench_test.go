package deliver

import (
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"forewarn/internal/deliver/document/documenttest"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func startedOnFile(b *testing.B) *Delivery {
	dir := b.TempDir()
	return started(b, dir, Settings{Sinks: []Sink{fileSink(filepath.Join(dir, "out.jsonl"))}})
}

// BenchmarkSpoolAndFile reports user and system CPU from Append to a synced file.
func BenchmarkSpoolAndFile(b *testing.B) {
	const events = 15_000
	d, commit := startedOnFile(b), numbered(1, events)
	b.SetBytes(int64(len(documenttest.Unpack(commit.Events).JSON)))
	before := cpuTime(b)
	for b.Loop() {
		check(b, appendAndCheckpoint(d, commit))
	}
	check(b, d.Close(b.Context()))
	b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N*events), "cpu-ns/document")
}

// BenchmarkAlertLatency times an alert from Append to the file, among 50,000 events a second.
func BenchmarkAlertLatency(b *testing.B) {
	const events, interval = 250, 5 * time.Millisecond
	d, commit := startedOnFile(b), numbered(1, events)
	ticks := time.Tick(interval)
	var latencies []time.Duration
	for b.Loop() {
		<-ticks
		began := time.Now()
		check(b, appendAndCheckpoint(d, commit))
		for d.routes[0].delivered.Load() < int64((len(latencies)+1)*(events+1)) { // the events too, so an upper bound
			runtime.Gosched()
		}
		latencies = append(latencies, time.Since(began))
	}
	check(b, d.Close(b.Context()))
	slices.Sort(latencies)
	b.ReportMetric(latencies[b.N/2].Seconds()*1e3, "median-ms")
	b.ReportMetric(latencies[b.N*99/100].Seconds()*1e3, "p99-ms")
}

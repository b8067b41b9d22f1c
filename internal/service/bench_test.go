package service

import (
	"context"
	"syscall"
	"testing"
	"time"
)

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkChunkToFile counts all the process's work, the sink's and the collector's included. It is also the load of "make profile".
func BenchmarkChunkToFile(b *testing.B) {
	const perChunk = 12000 // about 2 MB, as tail makes them
	for form, format := range map[string]string{"plain": "ex", "located": "xc"} {
		lines := simulatedSite(b, format, 3000, 2, 3)
		var chunks [][]byte
		for from := 0; from+perChunk <= len(lines); from += perChunk {
			if form == "plain" {
				chunks = append(chunks, packed(1, lines[from:from+perChunk]...))
			} else {
				chunks = append(chunks, located(1, "/var/opt/cray/log/p0-20240304t000000/console-20240304", lines, from, from+perChunk))
			}
		}
		b.Run(form, func(b *testing.B) {
			var spent time.Duration
			for b.Loop() {
				s := newSite(b).open()
				start := processorTime()
				for _, chunk := range chunks {
					s.ingest(chunk)
				}
				must(b, s.Close(context.Background()))
				spent += processorTime() - start
			}
			b.ReportMetric(float64(spent)/float64(b.N*len(chunks)*perChunk), "cpu-ns/line")
		})
	}
}

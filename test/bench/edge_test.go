package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"forewarn/test/testenv"
)

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// sideBySide alternates two measurements of lines per CPU-second. It reports their medians, the ratio of those, and the
// lowest ratio of any pair of runs.
func sideBySide(b *testing.B, name, peerName string, ours, peer func() float64) {
	var mine, theirs, ratios []float64
	for i := range 5 {
		theirs, mine = append(theirs, peer()), append(mine, ours())
		ratios = append(ratios, mine[i]/theirs[i])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(mine), name+"-lines/CPU-s")
	b.ReportMetric(median(theirs), peerName+"-lines/CPU-s")
	b.ReportMetric(median(mine)/median(theirs), "ratio")
	b.ReportMetric(slices.Min(ratios), "lowest-ratio")
}

func trained(b *testing.B, logs string) string {
	dir := filepath.Join(b.TempDir(), "model")
	forewarn(b, nil, "train", logs, "--out", dir)
	return dir
}

func BenchmarkPluginBesideParsing(b *testing.B) {
	compare := func(b *testing.B, in input, model string) {
		sideBySide(b, "forewarn", "parsing",
			func() float64 { return drain(b, in, toForewarn(b, model)) },
			func() float64 { return drain(b, in, toJSONFile, "parser=line") })
	}
	b.Run("site-xc", func(b *testing.B) {
		compare(b, sharedSite(b, "data/site-xc"), trained(b, testenv.Shared(b, "data/site-xc/train")))
	})
	b.Run("iso-syslog", func(b *testing.B) {
		compare(b, simulated(b, "--format", "ex", "--nodes", "2048", "--days", "8"), "")
	})
	b.Run("site-gpu", func(b *testing.B) {
		model := trained(b, testenv.Shared(b, "data/site-gpu/train"))
		var alerts bytes.Buffer
		forewarn(b, &alerts, "replay", testenv.Shared(b, "data/site-gpu/test"), "--only", "alerts", "--model", model)
		for _, kind := range []string{"imminent", "declining"} {
			if !bytes.Contains(alerts.Bytes(), []byte(`"kind":"`+kind+`"`)) {
				b.Fatalf("the model raises no %s alert", kind)
			}
		}
		compare(b, sharedSite(b, "data/site-gpu"), model)
	})
}

// BenchmarkOpenSearchBesideParsing counts only the CPU of Fluent Bit. Both pipelines write to an index for each day.
func BenchmarkOpenSearchBesideParsing(b *testing.B) {
	in := simulated(b, "--format", "ex", "--nodes", "2048", "--days", "4")
	server, err := url.Parse(testenv.OpenSearch(b))
	must(b, err)
	ship := func(output func(dir, file string) []string, tailKeys ...string) float64 {
		f := newFluentBit(b, in.path, "0.1", append(tailKeys, "mem_buf_limit=20M"), output)
		must(b, f.Start())
		for stored, since := 0, time.Now(); stored < in.lines; time.Sleep(time.Second) {
			if now := testenv.Count(b, "bench", "*"); now > stored {
				stored, since = now, time.Now()
			} else if time.Since(since) > time.Minute {
				b.Fatalf("%d of %d lines were stored", stored, in.lines)
			}
		}
		must(b, errors.Join(f.Process.Signal(syscall.SIGTERM), f.Wait()))
		testenv.Request(b, http.MethodDelete, server.String()+"/bench-*", "")
		return float64(in.lines) / costOf(f.ProcessState).cpuSeconds
	}
	toOpenSearch := func(_, _ string) []string {
		return withKeys([]string{"-o", "opensearch", "-m", "*"}, "host="+server.Hostname(), "port="+server.Port(), "retry_limit=no_limits",
			"logstash_format=on", "logstash_prefix=bench-parsed", "suppress_type_name=on", "buffer_size=false")
	}
	sideBySide(b, "forewarn", "parsing",
		func() float64 { return ship(toForewarnAlone(b, "", "url="+server.String(), "index=bench-enriched")) },
		func() float64 { return ship(toOpenSearch, "parser=line") })
}

const fleet = 20_000

// BenchmarkStorm has every node log a failing file system's phrases at once, again and again.
func BenchmarkStorm(b *testing.B) {
	messages := []string{
		"Lustre: 27657:0:(client.c:1910:ptlrpc_expire_one_request()) @@@ Request sent has timed out for slow reply: [sent 1451687324/real 1451687324]",
		"Lustre: snx11036-OST000b-osc-ffff881039af7400: Connection to snx11036-OST000b (at 10.0.0.15@o2ib) was lost; in progress operations will wait",
		"LustreError: 11-0: snx11035-OST0005-osc-ffff880837139800: Communicating with 10.0.0.5@o2ib, operation ost_connect failed with -19.",
		"DVS: read_clustered_super: no servers functioning properly. Unable to mount /scratch from servers to /scratch.",
		"LNet: critical hardware error: Waiting for 3 threads to pause",
	}
	storm := newInput(b, func(w io.Writer) {
		start := time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC)
		for round := range 50 {
			lines := make([]string, fleet)
			for node := range lines {
				at := start.Add(time.Duration(round)*10*time.Second + time.Duration(node)*time.Microsecond)
				lines[node] = consoleLine(at, node, messages[round%len(messages)])
			}
			writeLines(b, w, lines)
		}
	})
	normal := simulated(b, "--nodes", fmt.Sprint(fleet), "--days", "0.5")
	sideBySide(b, "storm", "normal",
		func() float64 { return drain(b, storm, toForewarn(b, "")) },
		func() float64 { return drain(b, normal, toForewarn(b, "")) })
}

// running starts Fluent Bit on a file that the benchmark appends to. The plugin writes to a pipe, whose lines go to each.
func running(b *testing.B, flush string, each func(document []byte)) (*fluentBit, *os.File) {
	log, err := os.Create(filepath.Join(b.TempDir(), "console"))
	must(b, err)
	f := newFluentBit(b, log.Name(), flush, []string{"mem_buf_limit=20M"}, toForewarn(b, ""))
	must(b, syscall.Mkfifo(f.output, 0o600))
	pipe, err := os.OpenFile(f.output, os.O_RDWR, 0)
	must(b, err)
	must(b, f.Start())
	done := make(chan struct{})
	go func() {
		defer close(done)
		documents := bufio.NewScanner(pipe)
		for documents.Buffer(make([]byte, 1<<20), 1<<20); documents.Scan(); {
			each(documents.Bytes())
		}
	}()
	b.Cleanup(func() { // b's context has ended Fluent Bit by now
		_, _, _ = f.Wait(), pipe.Close(), log.Close()
		<-done
	})
	return f, log
}

// BenchmarkLatency times a line from its file to its alert's sink, at 50,000 lines a second.
// The figures include up to 10 ms of Fluent Bit's flush interval.
func BenchmarkLatency(b *testing.B) {
	const ticks, linesPerTick, tick, warmUp = 2000, 500, 10 * time.Millisecond, 200
	// The lines are dated ten minutes a tick, since so many alerts within seconds would be taken for a storm.
	const logTick = 10 * time.Minute
	first := time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC)
	var written [ticks]atomic.Int64
	delays := make(chan float64, ticks)
	_, log := running(b, "0.01", func(document []byte) {
		if bytes.Contains(document[:min(len(document), 120)], []byte(`"alert"`)) && bytes.Contains(document, []byte(`"firing"`)) {
			if raised, err := time.Parse(time.RFC3339, string(document[len(`{"@timestamp":"`):][:27])); err == nil {
				delays <- float64(time.Now().UnixMicro()-written[raised.Sub(first)/logTick].Load()) / 1000
			}
		}
	})
	start, lines := time.Now(), make([]string, linesPerTick)
	for t := range ticks {
		time.Sleep(time.Until(start.Add(time.Duration(t)*tick + rand.N(tick)))) // at any phase of the flush
		now := first.Add(time.Duration(t) * logTick)
		written[t].Store(time.Now().UnixMicro())
		for i := range lines {
			lines[i] = consoleLine(now, (t*linesPerTick+i)%fleet, "nscd: nss_ldap: reconnected to LDAP server ldap://ldap.example.org:636 after 1 attempt")
		}
		if t >= warmUp && t%2 == 0 {
			lines[0] = consoleLine(now, t, "Debug NMI detected on CPU 0")
		}
		writeLines(b, log, lines)
	}
	var all []float64
	for range (ticks - warmUp) / 2 {
		select {
		case delay := <-delays:
			all = append(all, delay)
		case <-time.After(10 * time.Second):
			b.Fatalf("only %d alerts came", len(all))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(all), "p50-ms")
	b.ReportMetric(all[len(all)*99/100], "p99-ms")
}

// BenchmarkSoak reports the resident memory of all of Fluent Bit in each third of a week of 100,000 nodes.
func BenchmarkSoak(b *testing.B) {
	in := simulated(b, "--format", "ex", "--nodes", "100000", "--days", "7", "--failures", "500")
	const samples = 300
	marks, seen := make(chan struct{}, 2*samples), 0
	f, log := running(b, "0.1", func([]byte) {
		if seen++; seen%(in.lines/samples) == 0 {
			marks <- struct{}{}
		}
	})
	source, err := os.Open(in.path)
	must(b, err)
	defer source.Close()
	size, err := source.Seek(0, io.SeekEnd)
	must(b, err)
	var peaks [3]float64
	// The file stays a few samples ahead of the plugin, as a live log would, and not the whole week.
	const ahead = 10
	for i := range int64(samples + ahead) {
		if i < samples {
			_, err := io.Copy(log, io.NewSectionReader(source, i*size/samples, (i+1)*size/samples-i*size/samples))
			must(b, err)
		}
		if i >= ahead {
			select {
			case <-marks:
			case <-time.After(time.Minute):
				b.Fatalf("the plugin stalled\n%s", &f.log)
			}
			third := (i - ahead) * 3 / samples
			peaks[third] = max(peaks[third], f.residentMB(b))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(in.lines), "lines")
	for i, peak := range peaks {
		b.ReportMetric(peak, fmt.Sprintf("third%d-MB", i+1))
	}
}

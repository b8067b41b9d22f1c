package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/test/testenv"
)

// timed holds the medians of a command's runs.
type timed struct{ cpuSeconds, wallSeconds, cores, peakMB float64 }

// inTurn runs commands in turn, so that a change in the machine's pace falls on all alike.
func inTurn(b *testing.B, commands ...[]string) []timed {
	const runs = 5
	type samples struct{ cpu, wall, cores, peak []float64 }
	all := make([]samples, len(commands))
	for range runs {
		for i, args := range commands {
			used, s := forewarn(b, nil, args...), &all[i]
			wall := used.wallSeconds
			*s = samples{append(s.cpu, used.cpuSeconds), append(s.wall, wall), append(s.cores, used.cpuSeconds/wall), append(s.peak, used.peakMB)}
		}
	}
	var medians []timed
	for _, s := range all {
		medians = append(medians, timed{median(s.cpu), median(s.wall), median(s.cores), median(s.peak)})
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

func replayOf(args ...string) []string {
	return append([]string{"replay", "--only", "alerts"}, args...)
}

// BenchmarkConManFiles sets a file for each of 4,608 nodes against one file of the same lines.
func BenchmarkConManFiles(b *testing.B) {
	for _, size := range []string{"15M", "100M"} {
		b.Run(size, func(b *testing.B) {
			logs, _ := site(b, "--format", "conman", "--nodes", "4608", "--size", size)
			for _, path := range filesIn(b, logs) {
				if !strings.HasPrefix(filepath.Base(path), "console.") {
					must(b, os.Remove(path))
				}
			}
			got := inTurn(b, replayOf(logs), replayOf("--iso-header", "console", joinedConsoles(b, logs).path))
			b.ReportMetric(got[0].cpuSeconds/got[1].cpuSeconds, "x-one-file")
			b.ReportMetric(got[0].cpuSeconds, "CPU-s")
			b.ReportMetric(got[0].peakMB, "MB")
			b.ReportMetric(got[1].peakMB, "one-file-MB")
		})
	}
}

// joinedConsoles puts each file's node into its lines, and sorts them all by time.
func joinedConsoles(b *testing.B, logs string) input {
	const dated = len(time.DateTime)
	return newInput(b, func(w io.Writer) {
		unsorted := newInput(b, func(w io.Writer) {
			for _, path := range filesIn(b, logs) {
				text, err := os.ReadFile(path)
				must(b, err)
				var lines []string
				for line := range strings.Lines(string(text)) {
					lines = append(lines, line[:10]+"T"+line[11:dated]+"+00:00 "+filepath.Ext(path)[1:]+line[dated:])
				}
				writeLines(b, w, lines)
			}
		})
		// Sorting here would raise this process's peak memory, which its children inherit.
		sort := exec.CommandContext(b.Context(), "sort", "--stable", "--key=1,1", unsorted.path)
		sort.Stdout, sort.Env = w, append(os.Environ(), "LC_ALL=C")
		must(b, sort.Run())
	})
}

// BenchmarkRotatedArchives reads eight days of logs, with a file a day, on all cores and on one.
// Files that are numbered, and not dated, must be unpacked in full before their order is known.
func BenchmarkRotatedArchives(b *testing.B) {
	for _, packer := range []string{"xz", "bzip2"} {
		for _, naming := range []string{"dated", "numbered"} {
			b.Run(packer+"/"+naming, func(b *testing.B) {
				if _, err := exec.LookPath(packer); err != nil {
					b.Skip(err)
				}
				logs, lines := site(b, "--nodes", "4608", "--days", "8", "--size", "120M")
				if naming == "numbered" {
					for i, path := range filesIn(b, logs) {
						must(b, os.Rename(path, filepath.Join(logs, fmt.Sprint("messages.", i))))
					}
				}
				must(b, exec.CommandContext(b.Context(), packer, append([]string{"-1"}, filesIn(b, logs)...)...).Run())
				got := inTurn(b, replayOf(logs), replayOf("-j", "1", logs))
				b.ReportMetric(got[0].cores, "cores")
				b.ReportMetric(got[1].wallSeconds/got[0].wallSeconds, "x-one-core")
				b.ReportMetric(float64(lines)/got[0].wallSeconds, "lines/s")
				b.ReportMetric(got[0].peakMB, "MB")
			})
		}
	}
}

// eachSite runs a benchmark on a simulated day, and on the shared sites.
func eachSite(b *testing.B, run func(b *testing.B, logs ...string)) {
	b.Run("simulated", func(b *testing.B) {
		logs, _ := site(b, "--nodes", "4608", "--failures", "40", "--size", "100M")
		run(b, logs)
	})
	for _, name := range []string{"site-xc", "site-gpu"} {
		b.Run(name, func(b *testing.B) {
			run(b, testenv.Shared(b, "data/"+name+"/train"), testenv.Shared(b, "data/"+name+"/test"))
		})
	}
}

// BenchmarkCoresKeptBusy also gives the CPU time against that of -j 1, which has no stages.
func BenchmarkCoresKeptBusy(b *testing.B) {
	eachSite(b, func(b *testing.B, logs ...string) {
		for _, command := range []string{"evaluate", "survey"} {
			b.Run(command, func(b *testing.B) {
				args := append([]string{command}, logs...)
				got := inTurn(b, args, slices.Concat(args, []string{"-j", "1"}))
				b.ReportMetric(got[0].cores, "cores")
				b.ReportMetric(got[1].cores, "j1-cores")
				b.ReportMetric(got[0].cpuSeconds/got[1].cpuSeconds, "x-j1-CPU")
			})
		}
		b.Run("train-reading", func(b *testing.B) {
			testenv.Binary(b, "forewarn-tf")
			var cores []float64
			for range 5 {
				cores = append(cores, coresWhileReading(b, logs))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(cores), "cores")
		})
	})
}

// coresWhileReading stops train at the warning about a stray line, which comes when the reading ends.
func coresWhileReading(b *testing.B, logs []string) float64 {
	stray := newInput(b, func(w io.Writer) { writeLines(b, w, []string{"in no known format\n"}) })
	cmd := exec.CommandContext(b.Context(), testenv.Binary(b, "forewarn-tf"), append([]string{"train", "--out", filepath.Join(b.TempDir(), "model"), stray.path}, logs...)...)
	warnings, err := cmd.StderrPipe()
	must(b, err)
	start := time.Now()
	must(b, cmd.Start())
	var warning string
	for lines := bufio.NewScanner(warnings); !strings.Contains(warning, "no known format") && lines.Scan(); {
		warning = lines.Text()
	}
	must(b, cmd.Process.Kill())
	wall := time.Since(start)
	if _ = cmd.Wait(); !strings.Contains(warning, "no known format") {
		b.Fatalf("train said %q", warning)
	}
	return costOf(cmd.ProcessState).cpuSeconds / wall.Seconds()
}

// BenchmarkEvaluateAgainstReplay uses the model in BENCH_MODEL, or the starter.
func BenchmarkEvaluateAgainstReplay(b *testing.B) {
	eachSite(b, func(b *testing.B, logs ...string) {
		args := append([]string{"--model", os.Getenv("BENCH_MODEL")}, logs...)
		got := inTurn(b, append([]string{"evaluate"}, args...), replayOf(args...))
		b.ReportMetric(got[0].cpuSeconds/got[1].cpuSeconds, "x-replay")
		b.ReportMetric(got[0].cpuSeconds, "CPU-s")
	})
}

package bench

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"forewarn/test/testenv"
)

var must = testenv.Must

// cost is what a finished process used.
type cost struct {
	cpuSeconds, peakMB float64
	wallSeconds        float64 // of a command alone
}

func costOf(state *os.ProcessState) cost {
	return cost{cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds(), peakMB: float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

// forewarn runs a command with its output going to stdout, which may be nil.
func forewarn(b *testing.B, stdout io.Writer, args ...string) cost {
	b.Helper()
	program := testenv.Binary(b, "forewarn")
	if args[0] == "train" {
		testenv.Binary(b, "forewarn-tf")
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("forewarn %v: %v\n%s", args, err, &stderr)
	}
	used := costOf(cmd.ProcessState)
	used.wallSeconds = time.Since(start).Seconds()
	return used
}

// input is a log file.
type input struct {
	path  string
	lines int
}

func newInput(b *testing.B, write func(io.Writer)) input {
	b.Helper()
	file, err := os.Create(filepath.Join(b.TempDir(), "input.log"))
	must(b, err)
	write(file)
	must(b, file.Close())
	return input{file.Name(), countLines(b, file.Name())}
}

func simulated(b *testing.B, flags ...string) input {
	b.Helper()
	return newInput(b, func(w io.Writer) { forewarn(b, w, append([]string{"simulate", "--seed", "99"}, flags...)...) })
}

func countLines(b *testing.B, path string) (lines int) {
	b.Helper()
	file, err := os.Open(path)
	must(b, err)
	defer file.Close()
	for block := make([]byte, 1<<20); ; {
		n, err := file.Read(block)
		if lines += bytes.Count(block[:n], []byte("\n")); err != nil {
			return lines
		}
	}
}

// sharedLines returns the lines of compressed shared files, by time.
func sharedLines(b *testing.B, folder, pattern string) (lines []string) {
	b.Helper()
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(b, folder), pattern))
	must(b, err)
	for _, path := range paths {
		packed, err := os.ReadFile(path)
		must(b, err)
		unpacked, err := gzip.NewReader(bytes.NewReader(packed))
		must(b, err)
		text, err := io.ReadAll(unpacked)
		must(b, err)
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	timeOf := func(line string) string {
		if line[0] == '<' {
			_, line, _ = strings.Cut(line, " ")
		}
		return line[:26]
	}
	slices.SortStableFunc(lines, func(x, y string) int { return strings.Compare(timeOf(x), timeOf(y)) })
	return lines
}

func sharedSite(b *testing.B, folder string) input {
	b.Helper()
	return newInput(b, func(w io.Writer) { writeLines(b, w, sharedLines(b, folder, "*/*.gz")) })
}

func writeLines(b *testing.B, w io.Writer, lines []string) {
	b.Helper()
	_, err := io.WriteString(w, strings.Join(lines, ""))
	must(b, err)
}

// consoleLine is a line of the numbered node of an XC as large as it takes.
func consoleLine(at time.Time, node int, message string) string {
	return fmt.Sprintf("%s c%d-%dc%ds%dn%d %s\n", at.UTC().Format("2006-01-02T15:04:05.000000-07:00"),
		node/192%24, node/192/24, node/64%3, node/4%16, node%4, message)
}

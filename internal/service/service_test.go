package service

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/file"
	"forewarn/internal/simulate"
	"forewarn/test/testenv"
)

// site is one state folder and one file sink, with whichever service has them open.
type site struct {
	*Service
	t       testing.TB
	dir     string
	setting *config.Config

	logMu sync.Mutex
	text  bytes.Buffer
}

func newSite(t testing.TB) *site {
	s := &site{t: t, dir: t.TempDir()}
	s.setting = s.settings("out.jsonl")
	return s
}

func (s *site) settings(name string) *config.Config {
	cfg := &config.Config{StateDir: filepath.Join(s.dir, "state")}
	cfg.Delivery.MinFree = 1
	cfg.Delivery.Sinks = []deliver.Sink{{File: &file.Settings{Path: filepath.Join(s.dir, name)}}}
	return cfg
}

func (s *site) Write(line []byte) (int, error) {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	return s.text.Write(line)
}

func (s *site) logged(text string) int {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	return strings.Count(s.text.String(), text)
}

var must = testenv.Must

func (s *site) open() *site {
	s.t.Helper()
	opened, err := Open(s.setting, slog.New(slog.NewTextHandler(s, nil)))
	must(s.t, err)
	s.Service = opened
	s.t.Cleanup(func() { must(s.t, opened.Close(context.Background())) })
	opened.Start()
	return s
}

// crash ends the service with no checkpoint, and opens another.
func (s *site) crash() {
	s.t.Helper()
	s.changing.Lock() // the service's own goroutines look at the delivery too
	s.InTurn(func(Turn) {
		must(s.t, s.delivery.Close(context.Background()))
		s.delivery = nil
	})
	s.changing.Unlock()
	s.open()
}

func (s *site) restart() {
	s.t.Helper()
	must(s.t, s.Close(context.Background()))
	s.open()
}

func (s *site) ingest(entries []byte) {
	s.t.Helper()
	must(s.t, s.IngestChunk("cray", entries, ""))
}

// finish stops the service and returns the lines of its sink.
func (s *site) finish(file string) []string {
	s.t.Helper()
	must(s.t, s.Close(context.Background()))
	text, err := os.ReadFile(filepath.Join(s.dir, file))
	must(s.t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

func (s *site) expectDocuments(want int) []string {
	s.t.Helper()
	got := s.finish("out.jsonl")
	if len(got) != want {
		s.t.Fatalf("got %d documents, want %d", len(got), want)
	}
	return got
}

// header starts an entry that was read a number of nanoseconds into one second.
func header(entries []byte, nanoseconds, fields int) []byte {
	entries = binary.BigEndian.AppendUint32(append(entries, "\x92\x92\xd7\x00\x65\xe5\x9b\x20"...), uint32(nanoseconds))
	return msgp.AppendMapHeader(append(entries, 0x80), uint32(fields))
}

func packed(nanoseconds int, lines ...string) (entries []byte) {
	for _, line := range lines {
		entries = msgp.AppendString(append(header(entries, nanoseconds, 1), "\xa3log"...), line)
	}
	return entries
}

// located packs lines[from:to] of a file as tail does with Path_Key and Offset_Key.
func located(nanoseconds int, path string, lines []string, from, to int) (entries []byte) {
	offset := 0
	for i, line := range lines[:to] {
		if i >= from {
			entries = msgp.AppendString(append(header(entries, nanoseconds, 3), "\xa4path"...), path)
			entries = msgp.AppendInt(append(entries, "\xa6offset"...), offset)
			entries = msgp.AppendString(append(entries, "\xa3log"...), line)
		}
		offset += len(line) + 1
	}
	return entries
}

const sameLine = "2024-03-04T10:00:00.000000+00:00 c0-0c0s1n1 LustreError: 11-0: lost connection"

func numbered(word string, count int) (lines []string) {
	for i := range count {
		lines = append(lines, fmt.Sprintf("2024-03-04T10:00:00.000000+00:00 c0-0c0s1n1 %s %06d", word, i))
	}
	return lines
}

func simulated(t testing.TB, days, linesPerSecond float64) []string {
	return simulatedSite(t, "xc", 192, days, linesPerSecond)
}

func simulatedSite(t testing.TB, format string, nodes int, days, linesPerSecond float64) []string {
	var text strings.Builder
	o := simulate.Options{Stream: &text, Format: format, Nodes: nodes, Days: days, FailuresPerDay: 40, LinesPerSecond: linesPerSecond, Seed: 7}
	must(t, o.Start.UnmarshalText([]byte("2024-03-04T00:00:00Z")))
	_, err := simulate.Run(context.Background(), o)
	must(t, err)
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

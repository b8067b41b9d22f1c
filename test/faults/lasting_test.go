package faults

import (
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"forewarn/test/testenv"
)

// These faults do not pass by themselves. More lines would show nothing new, so the full form runs them as the short does.
func TestLastingFaults(t *testing.T) {
	overMidnight := []string{"--nodes", "96", "--start", "2024-03-04T23:00:00Z", "--days", "0.5", "--failures", "80", "--rate", "2"}
	size := form{lines: 15_000, linesAtOnce: 500, simulation: overMidnight, program: testenv.Binary(t, "forewarn")}
	logs := simulate(t, size)
	for name, trial := range map[string]struct {
		way    scenario
		suffer func(s *site, lines []string)
	}{
		"dead-store":    {scenario{spoolSize: "2MiB"}, func(s *site, _ []string) { s.outlastTheSpool(logs) }},
		"blocked-index": {scenario{agent: true}, (*site).blockOldIndices},
		"damaged-state": {scenario{agent: true, damagesState: true}, (*site).damageState},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, size, trial.way, newStore(t))
			s.start()
			trial.suffer(s, logs.lines)
			if f1 := s.finish(logs); math.Abs(f1-logs.replayF1) > tolerance {
				t.Errorf("F1 is %.3f, and %.3f in replay", f1, logs.replayF1)
			}
		})
	}
}

// outlastTheSpool keeps the store dead until every line has been offered, and most of them refused.
func (s *site) outlastTheSpool(l *logs) {
	s.standIn.setsAside.Store(true)
	revive := s.store.suffer(outage)
	s.write(l.lines)
	alerted := func() int {
		s.file.follow(s.t, s.records)
		return int(1000 * l.f1(s.file.alerts))
	}
	if !awaitProgress(int(1000*(l.replayF1-tolerance)), alerted) || s.file.events > len(l.lines)/2 {
		s.t.Errorf("while the store is dead, the file has %d lines, and alerts with an F1 of %.3f", s.file.events, l.f1(s.file.alerts))
	}
	s.processes[0].awaitLog("refusing new logs", 1)
	revive()
	s.standIn.retry <- struct{}{}
}

// blockOldIndices makes the first day's indices read-only, as ILM would, while that day's lines still come.
func (s *site) blockOldIndices(lines []string) {
	day := func(line string) string { return timeOf(line)[:len("2006-01-02")] }
	early := slices.IndexFunc(lines, func(line string) bool { return day(line) != day(lines[0]) }) / 2
	if early <= 0 {
		s.t.Fatal("the lines are all of one day")
	}
	s.write(lines[:early])
	if !s.awaitStored(early) {
		s.t.Fatal("the first lines did not arrive")
	}
	testenv.Request(s.t, http.MethodPut, s.store.url+"/"+s.store.index+"-*/_settings", `{"index.blocks.write":true}`)
	s.write(lines[early:])
	s.processes[0].awaitLog("cluster_block_exception", 1)
}

// damageState harms every file that can be lost without a line, after a kill and with a backlog for the store.
func (s *site) damageState(lines []string) {
	spool, forewarn := filepath.Join(s.state, "state", "spool"), s.processes[0]
	harms := []struct {
		files string
		harm  func(path string) error
	}{
		{"*.cursor", os.Remove},
		{"*.cursor", func(path string) error { return os.Truncate(path, 0) }},
		{"format", func(path string) error { return os.Truncate(path, 0) }},
		{"inventory", func(path string) error { return os.WriteFile(path, []byte("garbled"), 0o600) }},
		{"acknowledged", os.Remove},
	}
	for i, h := range harms {
		revive := s.store.suffer(outage)
		written := (i + 1) * len(lines) / (len(harms) + 1)
		s.write(lines[i*len(lines)/(len(harms)+1) : written])
		awaitProgress(written, func() int { s.file.follow(s.t, s.records); return s.file.events })
		restart := forewarn.kill()
		paths, err := filepath.Glob(filepath.Join(spool, h.files))
		if must(s.t, err); len(paths) == 0 {
			s.t.Fatalf("there is no %s", h.files)
		}
		for _, path := range paths {
			must(s.t, h.harm(path))
		}
		must(s.t, os.WriteFile(filepath.Join(s.state, "state", "index-days.json"), nil, 0o600))
		restart()
		revive()
		for _, path := range paths {
			if log := testenv.Output(forewarn.current()); !strings.Contains(log, "file="+path) {
				s.t.Errorf("nothing is logged about %s:\n%s", path, log)
			}
		}
	}
	s.write(lines[len(harms)*len(lines)/(len(harms)+1):])
}

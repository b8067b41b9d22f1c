package service

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/ecs"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/ingest/limits"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// watched calls back before the real pipeline is fed, until that is reset.
type watched struct {
	Pipeline
	before func(records []parser.Record)
}

func (w *watched) Process(records []parser.Record) (*pipeline.Output, error) {
	w.before(records)
	return w.Pipeline.Process(records)
}

func (w *watched) Reset() error {
	w.before = func([]parser.Record) {}
	return w.Pipeline.Reset()
}

func (s *site) watch(before func([]parser.Record)) {
	s.mu.Lock() // the service's clock reads the pipeline too
	defer s.mu.Unlock()
	s.enricher.pipeline = &watched{s.enricher.pipeline, before}
}

// alertsWith sends each chunk twice, with a disturbance between, and returns the time, id and state of each alert.
func alertsWith(t *testing.T, lines []string, disturb func(*site)) []string {
	s := newSite(t)
	s.setting.Only = ecs.AlertsOnly
	s.open()
	for i, part := range slices.Collect(slices.Chunk(lines, len(lines)/30)) {
		s.ingest(packed(1+i, part...))
		disturb(s)
		s.ingest(packed(1+i, part...))
	}
	var alerts []string
	for _, line := range s.finish("out.jsonl") {
		alerts = append(alerts, regexp.MustCompile(`"@timestamp":"[^"]*"`).FindString(line)+regexp.MustCompile(`"alert":{[^}]*}`).FindString(line))
	}
	return alerts
}

func TestAlertsAreTheSameWhateverHappensBetweenChunks(t *testing.T) {
	lines := simulated(t, 0.25, 0)
	want := alertsWith(t, lines, func(*site) {})
	if !slices.ContainsFunc(want, func(line string) bool { return strings.Contains(line, `"state":"confirmed"`) }) {
		t.Fatalf("no alert was confirmed: %v", want)
	}
	for name, disturb := range map[string]func(*site){
		"crash":   (*site).crash,
		"restart": (*site).restart,
		"reload":  func(s *site) { must(t, s.Reload(s.setting)) },
		"panic": func(s *site) {
			s.watch(func([]parser.Record) { panic("injected") })
			must(t, s.IngestLines("syslog", "", []string{sameLine}))
		},
	} {
		if got := alertsWith(t, lines, disturb); !slices.Equal(got, want) {
			t.Errorf("with a %s there are %d alerts, against %d:\n%s\n\n%s", name, len(got), len(want), strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

func TestAFullSpoolPushesBackBeforeThePipelineIsFedOnAnEdge(t *testing.T) {
	s := newSite(t)
	s.setting.Delivery.MinFree, s.setting.RouteOnly = 1<<20*disk.GiB, true
	s.open().watch(func([]parser.Record) { t.Error("the pipeline was fed") })
	if err := s.IngestChunk("cray", packed(1, sameLine), ""); !errors.Is(err, deliver.ErrFull) {
		t.Fatalf("got %v", err)
	}
	must(t, s.Reload(s.settings("out.jsonl")))
	s.ingest(packed(1, sameLine))
	s.expectDocuments(1)
}

func TestADiskThatOthersFilledGetsACheckpoint(t *testing.T) {
	s := newSite(t).open()
	s.ingest(packed(1, sameLine))
	crowded := s.settings("out.jsonl")
	crowded.Delivery.MinFree = 1 << 20 * disk.GiB
	must(t, s.Reload(crowded))
	if err := s.IngestChunk("cray", packed(2, sameLine), ""); !errors.Is(err, deliver.ErrFull) {
		t.Fatalf("got %v", err)
	}
	_, err := os.Stat(filepath.Join(s.setting.StateDir, "spool", "checkpoint"))
	must(t, err)
}

func TestAFailedAppendIsFinishedFirstAndOnce(t *testing.T) {
	for name, offer := range map[string]func(*site) error{
		"chunk":         func(s *site) error { return s.IngestChunk("cray", packed(1, sameLine), "") },
		"whole seconds": func(s *site) error { return s.IngestChunk("cray", packed(0, sameLine), "") },
		"raw lines":     func(s *site) error { return s.IngestLines("syslog", "", []string{sameLine}) },
	} {
		t.Run(name, func(t *testing.T) {
			s, fed := newSite(t).open(), 0
			spool := filepath.Join(s.setting.StateDir, "spool")
			s.watch(func(records []parser.Record) {
				if fed += len(records); fed == 1 {
					must(t, os.Rename(spool, spool+".away"))
				}
			})
			if offer(s) == nil || s.IngestChunk("cray", packed(2, numbered("later", 1)...), "") == nil {
				t.Fatal("a chunk was acknowledged with no spool")
			}
			must(t, os.Rename(spool+".away", spool))
			s.ingest(packed(2, numbered("later", 1)...))
			must(t, offer(s))
			if got := s.expectDocuments(2); fed != 2 || !strings.Contains(got[1], "later") {
				t.Errorf("the pipeline was fed %d times, and gave %v", fed, got)
			}
		})
	}
}

type faultyParser struct{ chunk.LineParser }

func (faultyParser) Parse(*parser.Source, string, stamp.Time, *parser.Record) { panic("injected") }

func TestLinesAreDeliveredAfterAPanic(t *testing.T) {
	for want, inject := range map[string]func(*site){
		`"kind":"event"},"host":{"name":"c0-0c0s1n1"}`: func(s *site) { s.watch(func([]parser.Record) { panic("injected") }) },
		`"kind":"pipeline_error"},"message":"2024`:     func(s *site) { s.enricher.decoder = chunk.NewDecoder(faultyParser{}) },
	} {
		s := newSite(t).open()
		inject(s)
		s.ingest(packed(1, sameLine))
		s.ingest(packed(1, sameLine))
		if got := s.expectDocuments(1); !strings.Contains(got[0], want) || s.Stats().Panics != 1 || s.logged("injected") != 1 {
			t.Errorf("got %v and %+v", got, s.Stats())
		}
	}
}

func TestLinesThatCannotBeEncodedAreNotAcknowledged(t *testing.T) {
	s := newSite(t).open()
	working := s.enricher.encoder
	s.enricher.encoder = nil
	if err := s.IngestChunk("cray", packed(1, sameLine), ""); err == nil {
		t.Fatalf("got %v", err)
	}
	s.enricher.encoder = working
	s.ingest(packed(1, sameLine))
	s.expectDocuments(1)
}

func TestAMissingModelIsReportedEveryMinute(t *testing.T) {
	s := newSite(t)
	s.setting.Model = filepath.Join(s.dir, "absent")
	s.open()
	for i := range 5 {
		s.setClock(time.Now().Add(time.Duration(i) * 31 * time.Second))
		s.ingest(packed(1+i, sameLine))
	}
	if got := s.logged("NO PREDICTIONS"); got != 3 || s.Stats().Model != "none" {
		t.Errorf("it was reported %d times", got)
	}
	must(t, s.Reload(s.settings("out.jsonl")))
	s.ingest(packed(9, sameLine))
	if got := s.expectDocuments(6); strings.Contains(got[4], `"model"`) || !strings.Contains(got[5], `"model"`) {
		t.Errorf("got %v", got)
	}
}

func TestDamagedStateCostsNoLogs(t *testing.T) {
	for _, state := range []string{"\x09 from a later release", "\x01\xff\xff\xff\xff", "\x01\x00\x00\x00\x00\x00\x00\x00\x00\x01\x7f"} {
		s := newSite(t).open()
		s.ingest(packed(1, sameLine))
		must(t, s.delivery.Append(deliver.Commit{State: []byte(state)}))
		s.crash()
		s.ingest(packed(1, sameLine))
		s.ingest(packed(2, sameLine))
		if s.Stats().StateErrors != 1 || s.logged("cannot use part of the stored state") != 1 {
			t.Errorf("%q gave %+v", state, s.Stats())
		}
		s.expectDocuments(2)
	}
}

func TestABadReloadKeepsTheOldSettings(t *testing.T) {
	s := newSite(t).open()
	for name, spoil := range map[string]func(*config.Config){
		"model":     func(c *config.Config) { c.Model = s.dir },
		"zone":      func(c *config.Config) { c.Timezone = "Mars/Olympus" },
		"no sink":   func(c *config.Config) { c.Delivery.Sinks = nil },
		"bad sink":  func(c *config.Config) { c.Delivery.Sinks[0].File.Path = s.dir },
		"state_dir": func(c *config.Config) { c.StateDir += "2" },
	} {
		next := s.settings("new.jsonl")
		if spoil(next); s.Reload(next) == nil {
			t.Errorf("a wrong %s was taken", name)
		}
		must(t, s.IngestLines("syslog", "", []string{sameLine}))
	}
	s.restart()
	must(t, s.Reload(s.settings("new.jsonl")))
	s.ingest(packed(1, sameLine))
	if got := s.finish("new.jsonl"); len(got) != 1 {
		t.Errorf("the new sink has %v", got)
	}
	s.expectDocuments(5)
}

func TestFlawsAreCounted(t *testing.T) {
	s := newSite(t).open()
	s.ingest(make([]byte, limits.ChunkBytes+1))
	s.ingest(append(packed(1, sameLine, "no header"), "\x81\xa1m\x01\x92\x05"...))
	s.expectDocuments(4)
	if s.logged("lines=4 unparsed=3 alerts=0 duplicate_chunks=0 duplicate_lines=0 pushed_back=0 undecodable=2 truncated=0 untimed=0 not_logs=1") != 1 {
		t.Error(s.text.String())
	}
	if err := s.IngestChunk("cray", packed(2, sameLine), ""); err == nil {
		t.Errorf("a stopped service answered %v", err)
	}
}

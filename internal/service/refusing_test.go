package service

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/internal/ingest/limits"
	"forewarn/parser"
	"forewarn/test/testenv"
)

const panicText = "Kernel panic - not syncing: Fatal exception"

// setRoom makes the spool take events, or not.
func (s *site) setRoom(room bool) {
	s.t.Helper()
	next := *s.setting
	if next.Delivery.MinFree = 1; !room {
		next.Delivery.MinFree = 1 << 20 * disk.GiB
	}
	s.setting = &next
	must(s.t, s.Reload(s.setting))
}

func (s *site) refused(err error) {
	s.t.Helper()
	if !errors.Is(err, ErrForeseen) {
		s.t.Fatalf("got %v", err)
	}
}

func (s *site) awaitInSink(text string, times int) {
	s.t.Helper()
	testenv.Eventually(s.t, text, func() bool {
		all, _ := os.ReadFile(filepath.Join(s.dir, "out.jsonl")) // empty until it exists
		return strings.Count(string(all), text) == times
	})
}

func live(host string, messages ...string) (lines []string) {
	for i, message := range messages {
		lines = append(lines, time.Now().Add(time.Duration(i)*time.Second).Format("2006-01-02T15:04:05.000000-07:00")+" "+host+" "+message)
	}
	return lines
}

// sortedWithoutNIDs leaves out what a line that is stored later may have learned meanwhile.
func sortedWithoutNIDs(documents []string) []string {
	nid := regexp.MustCompile(`,"nid":\d+`)
	for i := range documents {
		documents[i] = nid.ReplaceAllString(documents[i], "")
	}
	slices.Sort(documents)
	return documents
}

func TestRefusedLinesGiveTheSameDocuments(t *testing.T) {
	lines := simulated(t, 0.1, 0)
	// Each way sends the whole log, and the second time may cut it elsewhere.
	inParts := func(count int, offer func(from, to int) error) (errs []error) {
		for from, size := 0, len(lines)/count+1; from < len(lines); from += size {
			errs = append(errs, offer(from, min(from+size, len(lines))))
		}
		return errs
	}
	for name, send := range map[string]func(s *site, try int) []error{
		"retried": func(s *site, _ int) []error {
			return inParts(5, func(from, to int) error { return s.IngestChunk("cray", packed(1, lines[from:to]...), "") })
		},
		"read again": func(s *site, try int) []error {
			return inParts(3+try, func(from, to int) error { return s.IngestChunk("cray", located(1+try, "console", lines, from, to), "") })
		},
		"syslog": func(s *site, _ int) []error {
			return inParts(5, func(from, to int) error { return s.IngestLines("console", "", lines[from:to]) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			plain := newSite(t).open()
			must(t, errors.Join(send(plain, 0)...))
			alerts := int(plain.Stats().Alerts)
			want := sortedWithoutNIDs(plain.expectDocuments(len(lines) + alerts))
			if all := strings.Join(want, ""); !strings.Contains(all, `"predicted":true`) || !strings.Contains(all, `"subject"`) {
				t.Fatal("the log has no predicted failure, or no notice")
			}

			s := newSite(t).open()
			s.setRoom(false)
			for try, disturb := range []func(){s.restart, s.crash} {
				for _, err := range send(s, try) {
					s.refused(err)
				}
				if got := s.Stats(); int(got.Foreseen) != (1-try)*len(lines) || int(got.Alerts) != (1-try)*alerts {
					t.Errorf("try %d gave %+v", try, got)
				}
				disturb()
			}
			s.setRoom(true)
			s.watch(func(records []parser.Record) {
				if len(records) > 0 {
					t.Errorf("%d lines were fed twice", len(records))
				}
			})
			must(t, errors.Join(send(s, 2)...))
			for i, got := range sortedWithoutNIDs(s.expectDocuments(len(want))) {
				if got != want[i] {
					t.Fatalf("got  %s\nwant %s", got, want[i])
				}
			}
		})
	}
}

func TestAFullSpoolPagesOnceAcrossACrash(t *testing.T) {
	for name, others := range map[string]int{"with the alert": 0, "in a checkpoint": 2000} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			h := s.addHook()
			s.open().setRoom(false)
			chunk := packed(1, append(numbered("line", others), live("c0-0c0s1n0", omenText)...)...)
			s.refused(s.IngestChunk("cray", chunk, ""))
			h.expect(t, "firing c0-0c0s1n0")
			s.crash()
			s.refused(s.IngestChunk("cray", chunk, ""))
			s.setRoom(true)
			s.ingest(chunk)
			if stats := s.Stats(); stats.Foreseen+stats.Alerts != 0 || len(s.Overview().Firing) != 1 {
				t.Errorf("since the crash: %+v", stats)
			}
			s.expectDocuments(others + 2)
		})
	}
}

func TestAnAlertThatWasStoredWithoutItsChunkIsNotStoredAgainAfterACrash(t *testing.T) {
	s := newSite(t).open()
	chunk := packed(1, live("c0-0c0s1n0", omenText)...)
	s.watch(func([]parser.Record) { // the room goes once the chunk has been let in
		full := *s.setting
		full.Delivery.MinFree = 1 << 20 * disk.GiB
		must(t, s.delivery.Close(t.Context()))
		var err error
		s.delivery, err = s.openDelivery(&full, s.enricher)
		must(t, err)
		s.delivery.Start()
	})
	s.changing.Lock()
	err := s.IngestChunk("cray", chunk, "")
	s.changing.Unlock()
	s.refused(err)
	s.crash()
	s.ingest(chunk)
	s.expectDocuments(2)
}

func TestStoredLinesInARefusedChunkAreNotFedAgain(t *testing.T) {
	s, file := newSite(t).open(), numbered("line", 100)
	s.ingest(located(1, "console", file, 0, 60))
	s.setRoom(false)
	s.ingest(located(1, "console", file, 0, 60)) // needs no room
	s.refused(s.IngestChunk("cray", located(2, "console", file, 40, 80), ""))
	s.setRoom(true)
	var fed int
	s.watch(func(records []parser.Record) { fed += len(records) })
	s.ingest(located(3, "console", file, 40, 100))
	if s.expectDocuments(100); s.Stats().Foreseen != 20 || fed != 20 {
		t.Errorf("fed %d and then %d lines", s.Stats().Foreseen, fed)
	}
}

func TestDroppedLinesStillPage(t *testing.T) {
	s := newSite(t)
	h := s.addHook()
	s.open().setRoom(false)
	s.Overhear("console", "", live("c0-0c0s1n0", omenText))
	h.expect(t, "firing c0-0c0s1n0")
	s.setRoom(true)
	s.expectDocuments(1)
}

func TestASpoolThatCannotBeWrittenStillPages(t *testing.T) {
	s := newSite(t)
	h := s.addHook()
	spool := filepath.Join(s.open().setting.StateDir, "spool")
	lines, away := live("c0-0c0s1n0", omenText, panicText), false
	s.watch(func([]parser.Record) {
		if !away {
			away = true
			must(t, os.Rename(spool, spool+".away"))
		}
	})
	s.refused(s.IngestChunk("cray", packed(1, lines[0]), ""))
	h.expect(t, "firing c0-0c0s1n0")
	s.refused(s.IngestChunk("cray", packed(2, lines[1]), ""))
	h.expect(t, "firing c0-0c0s1n0, resolved c0-0c0s1n0")
	must(t, os.Rename(spool+".away", spool))
	s.ingest(packed(2, lines[1]))
	s.ingest(packed(1, lines[0]))
	if got := strings.Join(s.expectDocuments(4), ""); !strings.Contains(got, `"predicted":true`) || s.Stats().PagedFromMemory < 2 {
		t.Errorf("got %s and %+v", got, s.Stats())
	}
}

func TestAFullSpoolEndsAlertsAndIsNoQuietFeed(t *testing.T) {
	dead := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer dead.Close()
	s := newSite(t)
	s.setting.Delivery.SpoolSize = disk.MiB
	s.setting.Delivery.Sinks = append(s.setting.Delivery.Sinks, deliver.Sink{Elasticsearch: &elasticsearch.Settings{URL: dead.URL}})
	for s.open(); s.Stats().Delivery.Full == nil; {
		s.say("c0-0c0s1n1", rand.Text()+strings.Repeat(" "+rand.Text(), 2000))
	}
	s.refused(s.IngestLines("console", "", live("c0-0c0s1n0", omenText)))
	s.awaitInSink(`"state":"firing"`, 1)
	s.setClock(time.Now().Add(31 * time.Minute))
	s.tick()
	s.awaitInSink(`"state":"unknown"`, 1)
	if quiet := s.Stats().Response.QuietFeeds; len(quiet) != 0 {
		t.Errorf("got %v", quiet)
	}
	must(t, s.Reload(s.settings("out.jsonl")))
	s.tick()
	s.setClock(time.Now().Add(25 * time.Hour))
	if s.tick(); len(s.Stats().Response.QuietFeeds) == 0 {
		t.Error("a feed that stays quiet raises no alarm")
	}
	s.InTurn(func(Turn) {
		if s.memory.Awaits() {
			t.Error("the lines are awaited for ever")
		}
	})
}

func TestALargeChunkIsStoredOnceInPieces(t *testing.T) {
	const perPiece = limits.PieceBytes / (500 << 10)
	// Equal pieces, with whole seconds and no id, are the hardest to tell apart.
	chunk := packed(0, slices.Repeat([]string{sameLine + strings.Repeat("x", 500<<10)}, 3*perPiece)...)
	s, fed := newSite(t).open(), 0
	spool := filepath.Join(s.setting.StateDir, "spool")
	s.watch(func(records []parser.Record) {
		if fed += len(records); len(records) > perPiece {
			t.Errorf("%d lines came at once", len(records))
		} else if fed == 2*perPiece {
			must(t, os.Rename(spool, spool+".away"))
		}
	})
	s.refused(s.IngestChunk("cray", chunk, ""))
	must(t, os.Rename(spool+".away", spool))
	s.ingest(chunk)
	s.crash()
	s.ingest(chunk)
	s.expectDocuments(3 * perPiece)
}

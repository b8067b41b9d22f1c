package deliver

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/internal/ingest/forward"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

func storeSettings(t *testing.T, index string) Settings {
	return Settings{Sinks: []Sink{{Elasticsearch: &elasticsearch.Settings{URL: testenv.OpenSearch(t), Index: index}}}}
}

func await(t *testing.T, d *Delivery, done func(SinkStats) bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(d.Stats().Sinks[0]); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still %+v", d.Stats())
		}
	}
}

func drained(s SinkStats) bool { return s.Backlog == 0 }
func failing(s SinkStats) bool { return s.Err != nil }

func TestAnOutageOfTheStoreLosesNothing(t *testing.T) {
	settings := storeSettings(t, "outage")
	d := started(t, t.TempDir(), settings)
	check(t, d.Append(numbered(1, 1000)))
	await(t, d, drained)
	check(t, d.Append(numbered(2, 5000)))
	testenv.StopOpenSearch(t)
	check(t, d.Append(numbered(3, 1000)))
	await(t, d, failing)
	if results := Check(t.Context(), settings); len(results) != 1 || results[0].Err == nil {
		t.Errorf("Check: %v", results)
	}
	testenv.OpenSearch(t)
	await(t, d, drained)
	check(t, errors.Join(Check(t.Context(), settings)[0].Err, d.Close(t.Context())))
	if got := testenv.Count(t, "outage", "*"); got != 7003 {
		t.Errorf("%d documents, want 7003", got)
	}
}

func withBadDocument(n int) Commit {
	commit := numbered(n, 4)
	commit.Events.Begin(&document.ID{byte(n)}, commit.Alerts.Entries[0].Time)
	commit.Events.Text = append(commit.Events.Text, `,"forewarn":{"risk":"high"}}`+"\n"...)
	return commit
}

func TestDeadLettersAreCappedAndCanBeSentAgain(t *testing.T) {
	dir, settings := t.TempDir(), storeSettings(t, "letters")
	path := filepath.Join(dir, "dead-letters.jsonl")
	settings.DeadLetterSize = 100
	resend := func(sent, kept int, reason string) {
		t.Helper()
		got, err := Resend(t.Context(), dir, settings, logger(t))
		if err != nil || got.Sent != sent || got.Kept != kept || kept > 0 && !strings.Contains(got.Reason.Error(), reason) {
			t.Fatalf("Resend: %+v, %v", got, err)
		}
	}
	cure := func() {
		cured := bytes.ReplaceAll(read(t, path), []byte(`"risk":"high"`), []byte(`"risk":1.0`))
		check(t, os.WriteFile(path, append([]byte("\uFEFF\r\n"), bytes.TrimSpace(cured)...), 0o600))
	}

	d := started(t, dir, settings)
	resend(0, 0, "")
	check(t, d.Append(withBadDocument(1)))
	await(t, d, drained)
	check(t, d.Append(withBadDocument(2)))
	await(t, d, func(s SinkStats) bool { return failing(s) && strings.Contains(s.Err.Error(), "dead_letter_size") })
	resend(0, 1, "forewarn.risk")
	cure()
	resend(1, 0, "")
	await(t, d, drained)
	check(t, d.Close(t.Context()))
	if stats := d.Stats().Sinks[0]; stats.Delivered != 10 || stats.DeadLetters != 2 {
		t.Errorf("stats: %+v", stats)
	}

	cure()
	settings.Sinks[0].Elasticsearch.Index = "other"
	resend(0, 1, "no configured")
	settings.Sinks[0].Elasticsearch.Index = "letters"
	resend(1, 0, "")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || testenv.Count(t, "letters", "*") != 12 {
		t.Errorf("the file: %v; %d documents", err, testenv.Count(t, "letters", "*"))
	}
}

func TestWhatForwardCannotCarryIsADeadLetter(t *testing.T) {
	dir := t.TempDir()
	d := started(t, dir, Settings{Sinks: []Sink{{Forward: &forward.ClientSettings{Address: "unix:" + dir + "/unused"}}}})
	batch := new(document.Batch)
	batch.Add(document.ID{1}, 1, []byte(`{"message":"`+strings.Repeat("x", 7_000_000)+`"}`+"\n"))
	check(t, errors.Join(d.Append(Commit{Alerts: batch}), d.Close(t.Context())))
	if letters := read(t, dir+"/dead-letters.jsonl"); !bytes.Contains(letters, bytes.TrimSpace(batch.JSON)) || !drained(d.Stats().Sinks[0]) {
		t.Errorf("letters: %.200s; stats: %+v", letters, d.Stats())
	}
}

func TestABlockedOldIndexNeedsNoDeadLetters(t *testing.T) {
	settings := storeSettings(t, "readonly")
	settings.DeadLetterSize = 100
	old := time.Date(2019, 5, 4, 0, 0, 0, 0, time.UTC)
	testenv.Request(t, http.MethodPut, testenv.OpenSearch(t)+"/readonly-2019.05.04", `{"settings":{"index.blocks.write":true}}`)
	d := started(t, t.TempDir(), settings)
	for n := range 3 {
		commit := numbered(n+1, 4)
		commit.Events.Begin(&document.ID{byte(n + 1)}, stamp.Of(old))
		commit.Events.Text = append(commit.Events.Text, `,"message":"late"}`+"\n"...)
		check(t, d.Append(commit))
		await(t, d, drained)
	}
	check(t, d.Close(t.Context()))
	stats, diverted := d.Stats().Sinks[0], d.Stats().Sinks[0].Diverted
	if stats.DeadLetters != 0 || stats.Failures != 0 || diverted.Documents != 3 || testenv.Count(t, "readonly", "*") != 18 {
		t.Errorf("stats: %+v; diverted: %+v", stats, diverted)
	}
}

func TestMoreURLsKeepTheBacklogAndTheDeadLetters(t *testing.T) {
	live, dead := testenv.OpenSearch(t), fmt.Sprint("http://127.0.0.1:", testenv.FreePort(t))
	for index, urls := range map[string]string{"appended": dead + "," + live, "prepended": live + "," + dead} {
		dir, settings := t.TempDir(), Settings{Sinks: []Sink{{Elasticsearch: &elasticsearch.Settings{URL: dead, Index: index}}}}
		d := started(t, dir, settings)
		check(t, errors.Join(d.Append(numbered(1, 9)), d.Close(t.Context())))
		rejected := documents("event", 2, 1)
		letter := lettersFor(d.Stats().Sinks[0].Name, rejected, []sink.Rejection{{ID: rejected.Entries[0].ID}})
		check(t, os.WriteFile(filepath.Join(dir, "dead-letters.jsonl"), letter, 0o600))

		settings.Sinks[0].Elasticsearch.URL = urls
		check(t, started(t, dir, settings).Close(t.Context()))
		if got, err := Resend(t.Context(), dir, settings, logger(t)); err != nil || got.Sent != 1 || testenv.Count(t, index, "*") != 11 {
			t.Errorf("%s: %+v, %v; %d documents", index, got, err, testenv.Count(t, index, "*"))
		}
	}
}

func TestDamagedSideFilesAreLoggedAndStopNothing(t *testing.T) {
	dir, settings := t.TempDir(), storeSettings(t, "torn")
	files := map[string]string{"index-days.json": "", "index-stand-ins.json": "\x00\x00", "dead-letters.jsonl": `{"format":1,"si`}
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	var log bytes.Buffer
	d, err := Open(dir, settings, slog.New(slog.NewTextHandler(&log, nil)), nil)
	check(t, err)
	for name := range files {
		if !regexp.MustCompile("damaged.*" + name).Match(log.Bytes()) {
			t.Errorf("nothing about %s in %s", name, &log)
		}
	}
	d.Start()
	check(t, errors.Join(d.Append(withBadDocument(1)), d.Close(t.Context())))
	if letters := read(t, dir+"/dead-letters.jsonl"); !bytes.Contains(letters, []byte("\"si\n{\"format\"")) || testenv.Count(t, "torn", "*") != 5 {
		t.Errorf("letters: %s", letters)
	}
}

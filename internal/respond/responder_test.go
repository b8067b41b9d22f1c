package respond

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/respond/drain"
	"forewarn/internal/respond/notify"
	"forewarn/internal/respond/quiet"
	"forewarn/internal/respond/scheduler/command"
	"forewarn/internal/respond/scheduler/slurm"
	"forewarn/internal/respond/steer"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

var must = testenv.Must

// inbox is a webhook. It keeps each request as its path, its X-Token and its body.
type inbox struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func newInbox(t *testing.T) *inbox {
	in := new(inbox)
	in.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&body)
		in.mu.Lock()
		defer in.mu.Unlock()
		in.requests = append(in.requests, r.URL.Path+" "+r.Header.Get("X-Token")+" "+string(body))
	}))
	t.Cleanup(in.Close)
	return in
}

// count returns how many requests hold every one of the texts.
func (in *inbox) count(texts ...string) (count int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, request := range in.requests {
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(request, text) }) {
			count++
		}
	}
	return count
}

func (in *inbox) await(t *testing.T, texts ...string) {
	t.Helper()
	testenv.Eventually(t, strings.Join(texts, " "), func() bool { return in.count(texts...) > 0 })
}

// desk is a started responder whose notices skip the spool.
type desk struct {
	*Responder
	inbox *inbox
	pipe  *pipeline.Pipeline
}

func newDesk(t *testing.T, s Settings) desk {
	in := newInbox(t)
	s.Notify = []notify.Settings{{Webhook: &notify.Endpoint{URL: in.URL}}}
	responder, err := New(s, Environment{StateDir: t.TempDir(), Zone: time.FixedZone("", -6*3600), Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	pipe, err := pipeline.New(pipeline.Options{})
	must(t, err)
	responder.Start(pipe)
	t.Cleanup(func() { responder.Close(context.Background()) })
	return desk{responder, in, pipe}
}

func (d desk) review(out *pipeline.Output) {
	d.Review(nil, out, d.pipe)
	d.NoticeReader()(context.Background(), d.Notices(nil, out, out.Failures, d.pipe))
}

func firing(node string, age time.Duration, starter bool) alert.Alert {
	at := stamp.Of(time.Now().Add(-age))
	return alert.Alert{ID: alert.NewID(node, at), State: alert.Firing, Node: node, Raised: at, Deadline: at.Add(30 * time.Minute), Starter: starter, Prediction: model.Prediction{LeadHigh: 120}}
}

func TestWhoIsPaged(t *testing.T) {
	local := func(d time.Duration) string { return time.Now().UTC().Add(d - 6*time.Hour).Format(time.DateTime) }
	d := newDesk(t, Settings{MaxAge: 5 * time.Minute, Silences: []Silence{
		{Nodes: []string{"c3-0"}, From: local(-time.Hour), Until: local(time.Hour)},
		{Nodes: []string{"past"}, Until: local(-time.Hour)},
		{Nodes: []string{"*"}, From: local(time.Hour)},
	}})
	now := stamp.Of(time.Now())
	d.review(&pipeline.Output{
		Alerts: []alert.Alert{
			firing("past", 4*time.Minute, false), firing("old", 6*time.Minute, false), firing("starter", 0, true), firing("c3-0c0s0n0", 0, false),
			firing("ahead", -time.Hour, false),
		},
		Failures: []life.Failure{{Node: "surprise", Time: now}, {Node: "c3-0c0s0n1", Time: now}, {Node: "history", Time: now.Add(-time.Hour)},
			{Node: "wrapped", Time: stamp.Of(time.Unix(1<<32-1, 0))}},
	})
	d.Close(context.Background())
	if d.inbox.count() != 2 || d.inbox.count(`"prediction"`, `"place":"past"`) != 1 || d.inbox.count("surprise has failed", "no warning") != 1 {
		t.Errorf("got %q", d.inbox.requests)
	}
	if stats := d.Stats(); stats.TooOld != 2 || stats.Future != 2 || stats.Starter != 1 || stats.Silenced != 2 {
		t.Errorf("got %+v", stats)
	}
}

func TestTheFailureThatCorrectsAnAlertIsNews(t *testing.T) {
	d, a := newDesk(t, Settings{}), firing("cn1", time.Minute, false)
	a.State, a.Changed = alert.Confirmed, a.Raised.Add(time.Second)
	failures := []life.Failure{{Node: a.Node, Time: a.Changed}}
	for corrects, want := range map[alert.State]string{"": a.ID, alert.Expired: ""} {
		a.Corrects = corrects
		notices := d.Notices(nil, &pipeline.Output{Alerts: []alert.Alert{a}}, failures, d.pipe)
		if got := notices[len(notices)-1].Item.Confirms; got != want {
			t.Errorf("after an end as %q, the failure confirms %q, want %q", corrects, got, want)
		}
	}
}

func TestAQuietFeedPagesUnlessTheMachineIsSilenced(t *testing.T) {
	feeds := []quiet.Expectation{{Format: quiet.All, QuietAfter: time.Nanosecond}}
	silenced := newDesk(t, Settings{Feeds: feeds, Silences: []Silence{{Nodes: []string{"*"}}}})
	if silenced.Tick(); silenced.Stats().Notify.Open != 0 || len(silenced.Stats().QuietFeeds) != 1 {
		t.Errorf("got %+v", silenced.Stats())
	}
	d := newDesk(t, Settings{Feeds: feeds})
	d.Tick()
	d.inbox.await(t, "quiet_feed", `"state":"firing"`, "has taken no log line")
	now := time.Now()
	d.env.Now = func() time.Time { return now }
	d.Review([]parser.Record{{}}, new(pipeline.Output), d.pipe)
	d.Tick()
	d.inbox.await(t, "quiet_feed", `"state":"resolved"`)
}

func TestWhatIsNeverDrained(t *testing.T) {
	cluster := testenv.StartSlurm(t)
	cluster.Run(t, "scontrol", "create", "reservation", "StartTime=now", "Duration=60", "Users=root", "Flags=MAINT", "Nodes=nid00002")
	d := newDesk(t, Settings{
		NotifyStarter: true, Silences: []Silence{{Nodes: []string{"nid3"}}},
		Slurm: &SlurmSettings{Client: slurm.Client{Path: cluster.Path, ConfFile: cluster.Conf}, Settings: drain.Settings{Drain: true, MaxPercent: new(100.0)}},
	})
	<-d.drainer.Tried()
	d.review(&pipeline.Output{Alerts: []alert.Alert{
		firing("nid00002", 0, false), firing("nid00003", 0, false), firing("nid00004", 0, true),
		firing("nid00005", 20*time.Minute, false), firing("nid00006", -time.Hour, false), firing("nid00007", 0, false),
	}})
	testenv.Eventually(t, "every decision", func() bool { return d.Stats().Scheduler.Declined+d.Stats().Scheduler.Drains == 6 })
	if got := cluster.Drained(t); !strings.HasPrefix(got, "nid00007 ") || strings.Contains(got, "\n") || d.Stats().Silenced != 2 {
		t.Errorf("drained %q, with %+v", got, d.Stats())
	}
}

func TestAHungFileSystemHoldsUpNoReload(t *testing.T) {
	dir := t.TempDir()
	hung := filepath.Join(dir, "drains.json")
	must(t, syscall.Mkfifo(hung, 0o600))
	settings := Settings{Slurm: &SlurmSettings{Client: slurm.Client{Path: dir}}}
	responder, err := New(settings, Environment{StateDir: dir, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	pipe, err := pipeline.New(pipeline.Options{})
	must(t, err)
	responder.patience = time.Millisecond
	responder.Start(pipe)
	writer, err := os.OpenFile(hung, os.O_WRONLY, 0) // returns once the drainer is reading
	must(t, err)
	var closed atomic.Bool
	go func() {
		responder.Close(context.Background())
		closed.Store(true)
	}()
	testenv.Eventually(t, "Close to return", closed.Load)
	must(t, writer.Close())
	<-responder.stopped
}

func TestWrongSettings(t *testing.T) {
	for want, s := range map[string]Settings{
		"needs nodes":       {Silences: []Silence{{Until: "2024-03-01"}}},
		"covers no time":    {Silences: []Silence{{Nodes: []string{"*"}, From: "2024-03-01", Until: "2024-03-01"}}},
		"soon":              {Silences: []Silence{{Nodes: []string{"*"}, Until: "soon"}}},
		"max_age":           {MaxAge: -1},
		"exactly one":       {Notify: []notify.Settings{{}}},
		"checkpoint_signal": {Slurm: &SlurmSettings{Settings: drain.Settings{CheckpointSignal: "KILL"}}},
		"max_percent":       {Slurm: &SlurmSettings{Settings: drain.Settings{MaxPercent: new(101.0)}}},
		"steer_percent":     {Slurm: &SlurmSettings{Steering: steer.Settings{SteerPercent: new(26.0)}}},
		"keep one":          {Slurm: new(SlurmSettings), Scheduler: new(CommandSettings)},
		"needs '{node}'":    {Scheduler: new(CommandSettings)},
		"needs Slurm":       {Scheduler: &CommandSettings{command.Settings{DrainCommand: []string{"x", "{node}"}, Nodes: []string{"a"}}, drain.Settings{CheckpointSignal: "USR1"}}},
		"brackets":          {Slurm: &SlurmSettings{Settings: drain.Settings{Protected: []string{"nid[1"}}}},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

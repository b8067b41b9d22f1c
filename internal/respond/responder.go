// Package respond is what a live service does about alerts, besides delivering their documents: it names their jobs,
// decides who may be paged and what may be drained, and watches for feeds that go quiet.
//
// Review and Tick run in the service's turn and never wait on the network or on the scheduler. Notices are stored in their
// own lane of the spool, in the same commit as the documents, and the NoticeReader takes them from there to the notifier.
package respond

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/throttle"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/respond/drain"
	"forewarn/internal/respond/notify"
	"forewarn/internal/respond/quiet"
	"forewarn/internal/respond/scheduler"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// Environment is what a responder needs of its service.
type Environment struct {
	StateDir string
	Zone     *time.Location // of the silences' times
	Now      func() time.Time
	Log      *slog.Logger
	Orders   *orders.Book // may be nil

	RouteOnly bool // the agents behind it page and drain
}

// Pipeline is what a responder needs of a pipeline.
type Pipeline interface {
	Firing() []alert.Alert
	FiringDeclines() []alert.Alert
	Aliases(node string) []string
	Learn(nid int, host string)
	Standing(host string, at stamp.Time) (_ pipeline.Standing, followed bool)
	Unusable(at stamp.Time) []life.Failure
	Intervene(node string)
	Lapse(format parser.Format, silence time.Duration) *pipeline.Output
}

// Stats counts from New.
type Stats struct {
	// Alerts and failures for which nobody was paged.
	TooOld, Future, Starter, Silenced int64

	QuietFeeds []quiet.Alarm
	Notify     notify.Stats
	Scheduler  *drain.Stats // nil without one
}

// Responder serves one goroutine at a time, except that its NoticeReader may run beside the rest.
type Responder struct {
	settings  Settings
	env       Environment
	reminders *throttle.Log
	silences  []orders.Silence
	notifier  *notify.Notifier
	drainer   *drain.Drainer     // nil without a scheduler
	taught    *scheduler.Cluster // the last poll whose nids the pipeline has
	redated   map[string]redated // by the failure's present id

	feeds      *quiet.Watch
	feedFile   disk.Record[map[string]quiet.Rhythm]
	feedsSaved time.Time
	alarms     []quiet.Alarm

	started  time.Time
	stop     context.CancelFunc // nil until Start
	stopped  chan struct{}      // closed when the drainer has
	patience time.Duration      // for that

	tooOld, future, starter, silenced atomic.Int64
}

// New checks the settings. It touches neither the state folder nor the network.
func New(s Settings, env Environment) (*Responder, error) {
	if s.MaxAge < 0 {
		return nil, fmt.Errorf("max_age is %v: give a positive time, such as 15m", s.MaxAge)
	}
	r := &Responder{
		settings: s, env: env, reminders: throttle.New(env.Log, time.Minute, env.Now), stopped: make(chan struct{}), patience: 2 * time.Second,
		redated:  map[string]redated{},
		feedFile: disk.Record[map[string]quiet.Rhythm]{Path: filepath.Join(env.StateDir, "feeds.json"), Format: 1},
	}
	for _, given := range s.Silences {
		parsed, err := given.parse(env.Zone)
		if err != nil {
			return nil, err
		}
		r.silences = append(r.silences, parsed)
	}
	var err error
	if r.feeds, err = quiet.New(s.Feeds); err != nil {
		return nil, err
	}
	options := notify.Options{StateDir: env.StateDir, System: s.System, MaxAge: s.maxAge(), Now: env.Now, Log: env.Log}
	jobs, allowed, err := s.scheduler(env.StateDir)
	if err != nil {
		return nil, err
	}
	if r.notifier, err = notify.New(s.Notify, options); err != nil || jobs == nil {
		return r, err
	}
	r.drainer, err = drain.New(allowed, jobs, env.StateDir, s.window(), r.veto, env.Now, env.Log)
	return r, err
}

// Start takes up the stored state, the open alerts and the unusable nodes. The state folder must be locked.
func (r *Responder) Start(pipe Pipeline) {
	rhythms, err := r.feedFile.Recover()
	if err != nil {
		r.env.Log.Warn("the feeds' rhythms must be learned again", "error", err)
	}
	now := r.env.Now()
	r.started, r.feedsSaved = now, now
	r.feeds.Begin(rhythms, now)
	r.notifier.Start()
	var ctx context.Context
	if ctx, r.stop = context.WithCancel(context.Background()); r.drainer != nil {
		for _, open := range append(pipe.Firing(), pipe.FiringDeclines()...) {
			r.track(&open, noneUpToDate, pipe)
		}
		for _, f := range pipe.Unusable(r.latest()) {
			r.trackFailure(f, f.Time, noneUpToDate, pipe)
		}
		go func() {
			defer close(r.stopped)
			r.drainer.Run(ctx)
		}()
	}
}

// Close stops draining at once, and gives the receivers a last try until ctx ends.
func (r *Responder) Close(ctx context.Context) {
	if r.stop == nil {
		return
	}
	if r.stop(); r.drainer != nil {
		r.awaitDrainer()
	}
	r.notifier.Close(ctx)
	r.saveFeeds()
	r.stop = nil
}

// awaitDrainer is bounded because logs wait for it, and the scheduler's commands and the stop file may be on a mount that hangs.
func (r *Responder) awaitDrainer() {
	select {
	case <-r.stopped:
	case <-time.After(r.patience):
		r.drainer.Abandon()
		r.env.Log.Warn("left behind a poll of " + r.drainer.Stats().Name + " that does not end: check the file systems of its commands and of stop_file")
	}
}

// MarkDrained tells the pipeline which open alerts have had their nodes drained, and reports whether there were any.
func (r *Responder) MarkDrained(pipe Pipeline) bool {
	if r.drainer == nil {
		return false
	}
	nodes := r.drainer.TakeDrained()
	for _, node := range nodes {
		pipe.Intervene(node)
	}
	return len(nodes) > 0
}

// SetTurns says which turns, of those that go round among several agents, are this one's to drain in.
func (r *Responder) SetTurns(ours []int32, total int) {
	if r.drainer != nil {
		r.drainer.SetTurns(drain.Turns{Ours: ours, Total: total})
	}
}

func namesOf(node string, pipe Pipeline) []string {
	return append([]string{node}, pipe.Aliases(node)...)
}

func (r *Responder) isOld(at time.Time) bool { return r.env.Now().Sub(at) > r.settings.maxAge() }

func (r *Responder) silence(names []string, at time.Time, cluster *scheduler.Cluster) (reason string, silenced bool) {
	for _, s := range r.silences {
		if s.Covers(names, at) {
			return s.Reason, true
		}
	}
	if s := r.env.Orders.State().SilenceOf(names, at, r.env.Now()); s != nil {
		return cmp.Or(s.Reason, s.Patterns()) + ", by " + s.By, true
	}
	if name, reserved := cluster.Maintenance(names, at); reserved {
		return r.drainer.Stats().Name + "'s reservation " + name, true
	}
	if cluster.ShowsMaintenance(names, at) {
		return r.drainer.Stats().Name + " shows it in maintenance", true
	}
	return "", false
}

func (r *Responder) cluster() *scheduler.Cluster {
	if r.drainer == nil {
		return new(scheduler.Cluster)
	}
	return r.drainer.Cluster()
}

// Stats returns the current figures.
func (r *Responder) Stats() Stats {
	stats := Stats{
		TooOld: r.tooOld.Load(), Future: r.future.Load(), Starter: r.starter.Load(), Silenced: r.silenced.Load(),
		QuietFeeds: r.alarms, Notify: r.notifier.Stats(),
	}
	if r.drainer != nil {
		stats.Scheduler = new(r.drainer.Stats())
		stats.Scheduler.Stopped = stats.Scheduler.Stopped || r.env.Orders.State().Lost
	}
	return stats
}

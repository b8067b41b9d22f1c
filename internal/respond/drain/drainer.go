// Package drain polls the scheduler in the background and, where a site asks for it, drains the nodes that alerts name and
// tells their jobs to checkpoint. It also drains the nodes that are unusable.
//
// Each case is decided once, against a fresh poll, and the decision is on disk before the scheduler hears of it.
// Whatever is in doubt is left alone. Nothing here resumes a node, and no method waits on the scheduler.
package drain

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/guard"
	"forewarn/internal/respond/scheduler"
	"forewarn/parser/nodeset"
)

// A poll is believed for this many intervals. Reservations, which carry their own times, are kept however old.
const freshPolls = 4

// Veto says why nothing may be done about an alert now, or returns "".
type Veto func(c Case, cluster *scheduler.Cluster) string

// Stats counts from New.
type Stats struct {
	Name                     string // the scheduler's
	Err                      error  // why it does not answer now, or nil
	DrainedNow, Cap          int    // nodes that Forewarn drained and nobody resumed; the most there may be
	Stopped                  bool   // by the stop file
	Drains, Signals, DryRuns int64
	Declined                 int64 // cases on which a guard held back a drain or a signal
	Unasked                  int64 // jobs that were not signalled, since they had not asked
	Stale                    StaleStats
	Waiting                  int    // cases, for the end of a backlog
	Hidden                   string // what the scheduler keeps from us, and the cure
	Shortfall                string // why this agent's share of the caps lets it drain nothing, and the cure
	Failures                 int64  // polls and commands
}

// Drainer is safe for concurrent use.
type Drainer struct {
	settings  Settings
	scheduler scheduler.Scheduler
	signaller scheduler.Signaller // nil if it is none
	protected nodeset.Set
	window    Window
	veto      Veto
	log       *slog.Logger
	now       func() time.Time

	file        disk.Record[ledger]
	ledger      ledger // only Run touches it
	maintenance disk.Record[[]scheduler.Reservation]
	abandoned   atomic.Bool

	wake, tried chan struct{}

	mu      sync.Mutex
	cluster *scheduler.Cluster
	open    map[caseKey]Case
	drained []caseKey // of open alerts, not yet collected
	stats   Stats
	turns   Turns
}

// New checks the settings. It touches neither the scheduler nor the disk.
func New(s Settings, through scheduler.Scheduler, stateDir string, window Window, veto Veto, now func() time.Time, log *slog.Logger) (*Drainer, error) {
	protected, err := nodeset.Parse(s.Protected...)
	if err := cmp.Or(err, s.validate()); err != nil {
		return nil, err
	}
	signaller, signals := through.(scheduler.Signaller)
	if !signals && s.CheckpointSignal != "" {
		return nil, errors.New("checkpoint_signal needs Slurm: remove it")
	}
	s.StopFile = s.StopFileIn(stateDir)
	return &Drainer{
		settings: s, scheduler: through, signaller: signaller, protected: protected, window: window, veto: veto, log: log, now: now,
		file:        disk.Record[ledger]{Path: filepath.Join(stateDir, "drains.json"), Format: 1},
		maintenance: disk.Record[[]scheduler.Reservation]{Path: filepath.Join(stateDir, "maintenance.json"), Format: 1},
		wake:        make(chan struct{}, 1), tried: make(chan struct{}), cluster: new(scheduler.Cluster), open: map[caseKey]Case{},
		stats: Stats{Name: through.Name()},
	}, nil
}

// Run polls and acts until ctx ends. A panic costs one round. It is called once.
func (d *Drainer) Run(ctx context.Context) {
	ticker := time.NewTicker(d.settings.poll())
	defer ticker.Stop()
	tried := sync.OnceFunc(func() { close(d.tried) })
	for due, loaded := true, false; ctx.Err() == nil; {
		var again <-chan time.Time
		err := guard.Func(func() error {
			if !loaded {
				d.load()
				loaded = true
			}
			if due {
				d.poll(ctx)
				tried()
			}
			if d.settle(ctx) {
				again = time.After(recheck)
			}
			return nil
		})()
		if err != nil {
			d.log.Error("cannot act on alerts", "error", err)
		}
		select {
		case <-ticker.C:
			due = true
		case <-again:
			due = false
		case <-d.wake:
			due = false
		case <-ctx.Done():
		}
	}
}

// Every is the time between polls.
func (d *Drainer) Every() time.Duration { return d.settings.poll() }

// DrainsUnusable reports whether the nodes that have lost a part are to be drained.
func (d *Drainer) DrainsUnusable() bool { return d.settings.Drain }

// Protects reports whether nothing may be done to the node that has these names.
func (d *Drainer) Protects(names []string) bool { return d.protected.Holds(names) }

// Abandon is for a Run that outlasts its context, as on a file system that hangs. When it wakes it leaves the
// record of drains to its successor, and so does nothing.
func (d *Drainer) Abandon() { d.abandoned.Store(true) }

func (d *Drainer) load() {
	d.recallMaintenance()
	var err error
	if d.ledger, err = d.file.Recover(); err != nil {
		d.ledger.Lost = d.now()
		d.log.Error("the record of drains is lost, so nothing is drained or signalled for an hour", "error", err)
	}
	if d.ledger.prepare(); errors.Is(err, disk.ErrDamaged) {
		d.save() // or a restart would end that hour
	}
	if s := &d.settings; s.Acts() {
		d.log.Info("acting on "+d.scheduler.Name()+" until the stop file exists", "drain", s.Drain, "drain_declining", s.DrainDeclining,
			"signal", s.signal(), "dry_run", s.DryRun, "stop_file", s.StopFile)
	}
}

// poll reports whether the scheduler answered.
func (d *Drainer) poll(ctx context.Context) bool {
	var cluster *scheduler.Cluster
	err := guard.Func(func() (err error) { // a poll that panics has failed, and is reported so
		cluster, err = d.scheduler.Poll(ctx, d.now())
		return err
	})()
	if ctx.Err() != nil {
		return false
	}
	if err == nil {
		d.keepMaintenance(d.Cluster(), cluster)
	}
	stopped := StoppedBy(d.settings.StopFile)
	d.update(func(stats *Stats) {
		switch {
		case err != nil && stats.Err == nil:
			d.log.Error("cannot poll "+d.scheduler.Name()+", so alerts name no jobs and nothing is drained", "error", err)
		case err == nil && stats.Err != nil:
			d.log.Info(d.scheduler.Name() + " answers again")
		}
		if stats.Err, stats.Stopped = err, stopped; err != nil {
			stats.Failures++
			return
		}
		if cluster.Hidden != "" && cluster.Hidden != stats.Hidden {
			d.log.Warn(cluster.Hidden)
		}
		stats.Hidden = cluster.Hidden
		machine, ours := cluster.Size()
		part := shareOf(d.turns, cluster)
		d.cluster, stats.DrainedNow, stats.Cap = cluster, ours, part.of(d.settings.Cap(machine))
		shortfall := part.shortfall(&d.settings, machine)
		if shortfall != "" && shortfall != stats.Shortfall {
			d.log.Warn(shortfall)
		}
		stats.Shortfall = shortfall
		for _, c := range d.open {
			d.noteIfDrained(c)
		}
	})
	if err == nil && d.settings.Acts() {
		if d.ledger.observe(cluster); len(d.ledger.Out) > 0 {
			d.save()
		}
	}
	return err == nil
}

func (d *Drainer) update(change func(*Stats)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.stats)
}

// Cluster returns the last poll that succeeded.
func (d *Drainer) Cluster() *scheduler.Cluster {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.cluster
}

// Tried is closed once the first poll has succeeded or failed.
func (d *Drainer) Tried() <-chan struct{} { return d.tried }

// Stats returns the current figures.
func (d *Drainer) Stats() Stats {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stats
}

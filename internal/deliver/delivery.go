// Package deliver keeps the promise that what is acknowledged is on disk or delivered.
//
// Append syncs a commit to the spool and never waits on a sink. Each sink has a route of its own that drains the
// spool, with one lane for alerts and one for events, and retries for as long as it takes. When the slowest sink is a
// whole spool behind, Append refuses events, and keeps alerts, notices and node state in a reserve. Documents that a
// sink rejects for themselves become dead letters. Notices have a third lane, which no sink reads.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/internal/deliver/spool"
	"forewarn/internal/respond/notify"
)

// stopGrace is how long a route has to save its cursor after the deadline. Only a hung disk needs longer.
const stopGrace = 2 * time.Second

// probeInterval is how often a disk that refused a write is tried again.
const probeInterval = time.Second

// Commit is what Append stores together. Any part may be nil.
type Commit struct {
	Events  *document.Packed
	Alerts  *document.Batch
	Notices []notify.Notice
	State   []byte // what changed since the last commit or checkpoint
}

// ErrFull means that nothing was stored, and that the caller should try again later.
var ErrFull = spool.ErrFull

// Delivery is safe for concurrent use.
type Delivery struct {
	settings Settings
	spool    *spool.Spool
	routes   []*route
	notices  func() // reads their lane
	log      *slog.Logger
	refusals *trouble
	badInput *deadLetters
	rescuer  *rescuer

	drain, abort      context.CancelFunc
	running           sync.WaitGroup
	draining, aborted context.Context
}

// Open locks stateDir and opens the spool in it. Nothing is sent before Start. notices is nil if nobody wants them.
func Open(stateDir string, s Settings, log *slog.Logger, notices NoticeReader) (*Delivery, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if len(s.Sinks) == 0 {
		return nil, ErrNoSink
	}
	calendar := elasticsearch.NewCalendar(time.Now)
	destinations, err := s.destinations(calendar, log)
	if err != nil {
		return nil, err
	}
	d, err := open(stateDir, s.withDefaults(), destinations, notices, log)
	if err != nil {
		return nil, err
	}
	if err := calendar.Keep(filepath.Join(stateDir, "index-days.json")); err != nil {
		return nil, errors.Join(err, d.spool.Close())
	}
	return d, nil
}

func open(stateDir string, s Settings, destinations []sink.Destination, notices NoticeReader, log *slog.Logger) (*Delivery, error) {
	letters := newDeadLetters(stateDir, s)
	options := spool.Options{MaxSize: s.SpoolSize, MinFree: s.MinFree, Log: log}
	for _, destination := range destinations {
		options.Consumers = append(options.Consumers, destination.Name)
	}
	if notices != nil {
		options.Consumers = append(options.Consumers, spool.Notifier)
	}
	store, err := spool.Open(filepath.Join(stateDir, "spool"), options)
	if err != nil {
		return nil, err
	}
	d := &Delivery{settings: s, spool: store, log: log}
	d.refusals = newTrouble(log, "refusing new logs, so no sink gets events; senders must hold them", "taking logs again")
	d.draining, d.drain = context.WithCancel(context.Background())
	d.aborted, d.abort = context.WithCancel(context.Background())
	d.rescuer = &rescuer{store, stateDir, s, newTrouble(log, "cannot make dead letters for a removed sink; its documents wait in the spool", "")}
	d.badInput = &deadLetters{filepath.Join(stateDir, "bad-messages.jsonl"), s.DeadLetterSize, s.MinFree}
	for i, destination := range destinations {
		c := newConsumer(d.draining, store, store.Cursors()[i], log.With("sink", destination.Name))
		d.routes = append(d.routes, newRoute(c, destination, letters))
	}
	if d.notices = func() {}; notices != nil {
		c := newConsumer(d.draining, store, store.Cursors()[len(destinations)], log.With("lane", "notices"))
		d.notices = func() { c.readNotices(d.aborted, notices) }
	}
	return d, nil
}

// Start begins to send. It is called once.
func (d *Delivery) Start() {
	for _, route := range d.routes {
		d.running.Go(func() { route.run(d.aborted) })
	}
	d.running.Go(d.notices)
	d.running.Go(d.watchForRoom)
	d.running.Go(func() { d.rescuer.run(d.draining) })
}

// watchForRoom ends a refusal without waiting for logs, which a failing readiness probe keeps away.
func (d *Delivery) watchForRoom() {
	ticker := time.NewTicker(probeInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			d.spool.Probe()
			d.noteRoom()
		case <-d.draining.Done():
			return
		}
	}
}

func (d *Delivery) noteRoom() {
	if _, refusal := d.refusals.status(); refusal != nil && d.spool.Room() == nil {
		d.refusals.succeeded()
	}
}

// Room returns an ErrFull when there is no room for events, or the disk refuses writes.
func (d *Delivery) Room() error {
	err := d.spool.Room()
	if err != nil {
		d.refusals.failed(err)
	}
	return err
}

// Append returns nil once the whole commit is synced. After an error nothing was stored. It keeps none of the memory.
// A commit without events is stored even while Room fails, if the disk can be written at all.
func (d *Delivery) Append(commit Commit) error {
	stored := spool.Commit{Events: commit.Events, Alerts: commit.Alerts, Notices: d.encodeNotices(commit.Notices), State: commit.State}
	if err := d.spool.Append(stored); err != nil {
		d.refusals.failed(err)
		return err
	}
	d.noteRoom()
	return nil
}

// Stretch lets the spool pass its limits until Close, for logs that a stop would otherwise lose.
func (d *Delivery) Stretch() { d.spool.Stretch() }

// Receipt returns a function that reports whether every sink has had all that is appended by now.
func (d *Delivery) Receipt() (delivered func() bool) {
	end := d.spool.End()
	return func() bool { return d.spool.Passed(end) }
}

// Recover calls each with the last checkpoint, if there is one, and then with the State of every later commit.
// The bytes are valid during the call.
func (d *Delivery) Recover(each func(state []byte) error) error { return d.spool.Recover(each) }

// RecentAlerts returns the ids of the alerts that were stored since the last checkpoint.
func (d *Delivery) RecentAlerts() (map[document.ID]bool, error) { return d.spool.RecentAlerts() }

// CheckpointDue should be asked after every Append: the spool keeps every commit since the last checkpoint.
func (d *Delivery) CheckpointDue() bool { return d.spool.CheckpointDue() }

// Checkpoint stores a state that covers every commit so far. The caller keeps Append from running beside it.
func (d *Delivery) Checkpoint(state []byte) error { return d.spool.Checkpoint(state) }

// Close drains the spool to every healthy sink, until ctx or the drain timeout ends, and releases the state folder.
// What is left is sent after the next Open, and is no error.
func (d *Delivery) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, d.settings.DrainTimeout)
	defer cancel()
	stopped := make(chan struct{})
	go func() {
		d.running.Wait()
		close(stopped)
	}()
	d.drain()
	select {
	case <-stopped:
	case <-ctx.Done():
	}
	d.abort()
	var err error
	select {
	case <-stopped:
	case <-time.After(stopGrace):
		err = fmt.Errorf("a sink did not stop within %v of the deadline: check for a hung file system", stopGrace)
	}
	for _, stats := range d.Stats().Sinks {
		if stats.Backlog > 0 {
			d.log.Warn("documents stay in the spool until the next start", "sink", stats.Name, "waiting", stats.Backlog.String())
		}
	}
	return errors.Join(err, d.spool.Close())
}

// Stats counts from Open.
type Stats struct {
	SpoolSize     disk.Size
	Full          error  // why events are refused now, or nil
	Refused       int64  // calls of Room and Append that failed
	Damaged       int    // places in the spool that were found damaged or missing
	LastDamage    string // where the last one is, and what it cost
	DroppedAlerts int64  // that a dead sink will never get, because newer ones needed the reserve
	Sinks         []SinkStats
	Removed       []spool.Removed
}

// SinkStats describes one sink.
type SinkStats struct {
	Name        string
	Delivered   int64 // documents
	DeadLetters int64
	Diverted    sink.Diverted
	Backlog     disk.Size // of the spool, up to the sink's saved cursor; 0 once everything is delivered and synced
	Failures    int64     // attempts
	Err         error     // why the sink is failing now, or nil
}

// Stats returns the current figures.
func (d *Delivery) Stats() Stats {
	stats := Stats{Full: d.spool.Room(), LastDamage: d.spool.LastDamage(), DroppedAlerts: d.spool.DroppedAlerts(), Removed: d.spool.Removed()}
	stats.SpoolSize, stats.Damaged = d.spool.Usage()
	stats.Refused, _ = d.refusals.status()
	for _, route := range d.routes {
		stats.Sinks = append(stats.Sinks, route.stats())
	}
	return stats
}

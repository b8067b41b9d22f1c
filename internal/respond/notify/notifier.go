// Package notify turns alerts, failures and quiet feeds into few notifications, and sends them to Alertmanager and webhooks.
//
// A notification fires and later resolves; none stays open for ever. What is taken is on disk when the call returns,
// and no call waits on a receiver. Each receiver is tried apart, until it takes a message or the message is too old.
// After a crash a message may be sent twice, with the same id and revision.
package notify

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/guard"
)

const (
	// pace is how often a receiver looks for work that time alone has made due, and how long it rests after a failure.
	pace = time.Second
	// lastTry bounds the sending at a stop.
	lastTry = 3 * time.Second
)

// Options are what a notifier needs besides its receivers.
type Options struct {
	StateDir string
	System   string // the machine's name, if any
	MaxAge   time.Duration
	Now      func() time.Time
	Log      *slog.Logger
}

// Stats counts from New.
type Stats struct {
	Open      int // notifications that are firing
	Receivers []ReceiverStats
}

// Notifier is safe for concurrent use.
type Notifier struct {
	options   Options
	receivers []*receiver
	file      disk.Record[board]

	stopping chan struct{}
	abort    context.CancelFunc
	running  sync.WaitGroup

	mu    sync.Mutex
	board board
}

// New checks the settings and reads the certificates that they name. It connects to nothing.
func New(list []Settings, options Options) (*Notifier, error) {
	receivers, err := newReceivers(list, options.Log)
	return &Notifier{
		options: options, receivers: receivers, stopping: make(chan struct{}), abort: func() {},
		file: disk.Record[board]{Path: filepath.Join(options.StateDir, "notifications.json"), Format: 1},
	}, err
}

// Start takes up the stored notifications and begins to send. It is called once, before Take.
func (n *Notifier) Start() {
	n.mu.Lock()
	defer n.mu.Unlock()
	var err error
	if n.board, err = n.file.Recover(); err != nil {
		n.options.Log.Error("open notifications are forgotten, so a webhook will not hear of their end", "error", err)
	}
	var ctx context.Context
	ctx, n.abort = context.WithCancel(context.Background())
	for _, r := range n.receivers {
		n.running.Go(func() { n.serve(ctx, r) })
	}
}

// Take files alerts that fired or ended, and failures.
func (n *Notifier) Take(items []Item) {
	n.change(func(now time.Time) bool {
		n.board.take(items, now)
		return len(items) > 0
	})
}

// SetQuiet says which feeds are quiet now.
func (n *Notifier) SetQuiet(alarms []Item) {
	n.change(func(now time.Time) bool { return n.board.setQuiet(alarms, now) })
}

func (n *Notifier) change(apply func(now time.Time) (changed bool)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !apply(n.options.Now()) {
		return
	}
	n.save()
	for _, r := range n.receivers {
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
}

// save reports a failure and carries on: a full disk is no reason not to page.
func (n *Notifier) save() {
	if err := n.file.Save(n.board); err != nil {
		n.options.Log.Error("cannot store the notifications, so a restart may lose or repeat some", "error", err)
	}
}

func (n *Notifier) serve(ctx context.Context, r *receiver) {
	for stopping := false; ; {
		sent, err := n.sendNext(ctx, r)
		if sent {
			continue
		}
		if stopping {
			return
		}
		wake := r.wake
		if err != nil {
			wake = nil
		}
		select {
		case <-wake:
		case <-time.After(pace):
		case <-n.stopping:
			stopping = true
		}
	}
}

// sendNext takes a panic for a failed attempt, so that the receiver is tried again.
func (n *Notifier) sendNext(ctx context.Context, r *receiver) (sent bool, err error) {
	err = guard.Func(func() error {
		due, message := n.pick(r)
		if due == nil || ctx.Err() != nil {
			return nil
		}
		if err := r.post(ctx, message, n.options.Now()); err != nil {
			return err
		}
		n.succeeded(r, due, message.Revision)
		sent = true
		return nil
	})()
	if err != nil && ctx.Err() == nil {
		n.failed(r, err)
	}
	return sent, err
}

func (n *Notifier) pick(r *receiver) (*notification, Message) {
	n.mu.Lock()
	defer n.mu.Unlock()
	now := n.options.Now()
	if n.board.age(n.receivers, n.options.MaxAge, now) {
		n.save()
	}
	due := n.board.next(r, now)
	if due == nil {
		return nil, Message{}
	}
	got := due.Receipts[r.key]
	got.tried = now
	if due.Receipts[r.key] = got; due.Announced == 0 {
		due.Announced = len(due.Items)
	}
	return due, due.message(n.options.System)
}

func (n *Notifier) failed(r *receiver, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if r.stats.Err == nil {
		r.log.Error("cannot notify; trying again until it is too late to matter", "error", err)
	}
	r.stats.Err = err
	r.stats.Failures++
}

func (n *Notifier) succeeded(r *receiver, tried *notification, revision int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if r.stats.Err != nil {
		r.log.Info("notifying again")
	}
	r.stats.Err = nil
	got := tried.Receipts[r.key]
	news := got.Revision < revision || !got.Told
	got.Revision, got.Told, got.sent = revision, true, n.options.Now()
	if tried.Receipts[r.key] = got; news {
		r.stats.Sent++
		n.save()
	}
}

// Close sends what is waiting, briefly and until ctx ends. The rest is sent after the next Start.
func (n *Notifier) Close(ctx context.Context) {
	if ctx.Err() == nil {
		n.change(func(now time.Time) bool {
			for _, waiting := range n.board.Notifications {
				waiting.Due = now // nothing more will join it
			}
			return false
		})
	}
	ctx, cancel := context.WithTimeout(ctx, lastTry)
	defer cancel()
	context.AfterFunc(ctx, n.abort)
	close(n.stopping)
	n.running.Wait()
}

// Stats returns the current figures.
func (n *Notifier) Stats() (stats Stats) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.receivers {
		stats.Receivers = append(stats.Receivers, r.stats)
	}
	for _, waiting := range n.board.Notifications {
		if waiting.Open > 0 {
			stats.Open++
		}
		for i, r := range n.receivers {
			if waiting.Receipts[r.key].Revision < waiting.Revision {
				stats.Receivers[i].Waiting++
			}
		}
	}
	return stats
}

// Check tries every receiver at once, and pages nobody. A webhook gets a message of the kind "test".
func (n *Notifier) Check(ctx context.Context) []ReceiverStats {
	now := n.options.Now().UTC()
	probe := Message{
		Version: messageVersion, ID: "test", Kind: test, State: resolved, Scope: systemScope,
		Summary: "This is a test by forewarn check.", Started: now, Ended: now,
	}
	results := make([]ReceiverStats, len(n.receivers))
	var checks sync.WaitGroup
	for i, r := range n.receivers {
		checks.Go(func() { results[i] = ReceiverStats{Name: r.stats.Name, Err: r.post(ctx, probe, now)} })
	}
	checks.Wait()
	return results
}

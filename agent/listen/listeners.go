// Package listen holds the agent's listeners, Forward and syslog, which hand what they read to an Ingester.
// While the Ingester is busy, senders on a connection are held back and lose nothing; UDP waits in a bounded
// queue, and what does not fit is counted. No sender can end more than its own connection.
package listen

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"forewarn/internal/base/throttle"
	"forewarn/internal/config/endpoint"
	"forewarn/internal/ingest/bounded"
	"forewarn/internal/ingest/limits"
)

// bufferBytes bounds what all connections together hold of messages that are not stored yet.
const bufferBytes = 256 << 20

// Listeners are all the sockets of an agent. Apply and Close must not be called at the same time.
type Listeners struct {
	ingester   Ingester
	unverified Ingester
	log        *slog.Logger
	counts     *counts
	budget     *bounded.Budget
	waiting    *waitingRoom

	timeouts       bounded.Timeouts
	maxConnections int
	maxQueueBytes  int

	listeners []*listener
	running   *sync.WaitGroup
	abandoned context.Context // done when senders may be held no longer
	abandon   context.CancelFunc
}

// New returns a set that listens nowhere until Apply. unverified gets the logs of senders on this host whose user
// cannot be told, and must not act on them. stateDir must be locked.
func New(ingester, unverified Ingester, stateDir string, log *slog.Logger) *Listeners {
	a := &Listeners{
		ingester:   ingester,
		unverified: unverified,
		running:    new(sync.WaitGroup),
		log:        log,
		counts:     &counts{log: throttle.New(log, 10*time.Second, time.Now), last: map[*int64]time.Time{}},
		budget:     bounded.NewBudget(bufferBytes),
		// Idle is long because some clients lose the first record that they write to a closed connection.
		timeouts:       bounded.Timeouts{Handshake: 10 * time.Second, Message: time.Minute, Idle: 24 * time.Hour},
		maxConnections: limits.Connections,
		maxQueueBytes:  32 << 20,
	}
	a.waiting = &waitingRoom{tally: openTally(stateDir, a.counts)}
	a.abandoned, a.abandon = context.WithCancel(context.Background())
	return a
}

// Apply makes the listeners match the settings. It binds the new addresses and then calls commit, the caller's own
// part of the change; if either fails, the listeners stay as they were. Senders keep their connections unless the
// rules of their listener changed.
func (a *Listeners) Apply(settings endpoint.Settings, commit func() error) error {
	wanted, err := settings.Endpoints()
	if err != nil {
		return err
	}
	var kept, retired, displaced []*listener
	for _, l := range a.listeners {
		switch {
		case slices.ContainsFunc(wanted, l.serves):
			kept = append(kept, l)
		case slices.ContainsFunc(wanted, l.obstructs):
			l.close()
			displaced = append(displaced, l)
		default:
			retired = append(retired, l)
		}
	}
	added, err := a.bind(wanted, kept)
	if err == nil {
		err = commit()
	}
	if err != nil {
		closeAll(added)
		a.listeners = slices.Concat(kept, retired)
		return errors.Join(err, a.restore(displaced))
	}
	closeAll(retired)
	for _, l := range kept {
		l.update(wanted[slices.IndexFunc(wanted, l.serves)])
	}
	a.listeners = kept
	a.start(added)
	return nil
}

// bind also returns what it had bound before an error.
func (a *Listeners) bind(wanted []*endpoint.Endpoint, kept []*listener) (added []*listener, err error) {
	for _, e := range wanted {
		if slices.ContainsFunc(kept, func(l *listener) bool { return l.serves(e) }) {
			continue
		}
		l, err := a.listen(e)
		if err != nil {
			return added, fmt.Errorf("cannot listen for %s: %w; free the address, or choose another", e.Protocol, err)
		}
		added = append(added, l)
	}
	return added, nil
}

// restore brings back listeners that were closed to make way for a change that then failed.
func (a *Listeners) restore(displaced []*listener) error {
	var endpoints []*endpoint.Endpoint
	for _, l := range displaced {
		endpoints = append(endpoints, l.rules.Load().Endpoint)
	}
	restored, err := a.bind(endpoints, nil)
	a.start(restored)
	return err
}

func (a *Listeners) start(listeners []*listener) {
	for _, l := range listeners {
		l.start()
		a.listeners = append(a.listeners, l)
		a.log.Info("listening", "protocol", l.Protocol, "network", l.Network, "address", l.socket.address().String())
	}
}

// Close stops listening and ingests what has been sent. When ctx ends first, it gives up on what is left and says so.
func (a *Listeners) Close(ctx context.Context) error {
	defer a.abandon()
	inTime := context.AfterFunc(ctx, a.abandon)
	closeAll(a.listeners)
	a.listeners = nil
	a.running.Wait()
	a.waiting.tally.close()
	if !inTime() {
		return fmt.Errorf("stopped before all that had been sent was stored, so what was not acknowledged may be lost: %w", ctx.Err())
	}
	return nil
}

func closeAll(listeners []*listener) {
	var closing sync.WaitGroup
	for _, l := range listeners {
		closing.Go(l.close)
	}
	closing.Wait()
}

package delivery

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"forewarn/internal/guard"
	"forewarn/internal/sink"
)

const (
	firstWait = 25 * time.Millisecond
	// Short, because an alert may be waiting for the sink to come back.
	longestWait = 5 * time.Second

	// While draining, a sink is dead after this many failures in a row, or when one attempt hangs for its patience.
	drainAttempts   = 3
	healthyPatience = 8 * time.Second
	failingPatience = 2 * time.Second
)

var errGaveUp = errors.New("gave up on a dead sink")

// retry calls try until it succeeds, ctx ends, or the sink proves dead while the spool is being drained.
func (r *route) retry(ctx context.Context, state *trouble, try func(context.Context) error) error {
	wait, attemptsLeft, patience := firstWait, drainAttempts, healthyPatience
	for {
		hung, err := r.attempt(ctx, patience, try)
		if err == nil {
			state.succeeded()
			return nil
		}
		if ctx.Err() != nil {
			return errGaveUp
		}
		state.failed(err)
		if patience = failingPatience; errors.Is(err, sink.ErrPartial) {
			wait, attemptsLeft, patience = firstWait, drainAttempts, healthyPatience
		} else if r.draining.Err() != nil {
			if attemptsLeft--; attemptsLeft == 0 || hung {
				return errGaveUp
			}
		}
		if !r.pause(ctx, wait/2+rand.N(wait/2)) {
			return errGaveUp
		}
		wait = min(2*wait, longestWait)
	}
}

// pause waits, but only briefly once draining has begun. It reports whether ctx is still alive.
func (r *route) pause(ctx context.Context, wait time.Duration) bool {
	if r.draining.Err() != nil {
		time.Sleep(firstWait)
	}
	select {
	case <-time.After(wait):
	case <-r.draining.Done():
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// attempt cuts try short when it has taken longer than patience and the spool is being drained.
func (r *route) attempt(ctx context.Context, patience time.Duration, try func(context.Context) error) (hung bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(patience, func() {
		select {
		case <-r.draining.Done():
			cancel()
		case <-ctx.Done():
		}
	})
	defer watchdog.Stop()
	err = guard.Func(func() error { return try(ctx) })()
	if hung = err != nil && ctx.Err() != nil; hung {
		err = fmt.Errorf("no answer within %v: %w", patience, err)
	}
	return hung, err
}

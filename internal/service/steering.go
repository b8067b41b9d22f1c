package service

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"forewarn/internal/base/guard"
	"forewarn/internal/respond"
	"forewarn/internal/respond/steer"
)

// restorePatience is how long a stop waits for the weights to be put back.
const restorePatience = 3 * time.Second

// startWatch steers only after the first fit, so that a start after a crash does not put back weights just to raise them again.
func (s *Service) startWatch() {
	var ctx context.Context
	ctx, s.watch.stop = context.WithCancel(context.Background())
	go s.keepWatch(ctx, sync.OnceFunc(func() { go s.keepSteering(ctx) }))
}

// keepSteering makes a round at each poll, and after each reload.
func (s *Service) keepSteering(ctx context.Context) {
	var (
		current, next *enricher
		steering      *respond.Steering
		through       *respond.Settings // the last that named a scheduler
		due           time.Time
	)
	for open := true; open && s.whileOpen(func(e *enricher) { next = e }); open = pause(ctx, tickInterval) {
		if next != current {
			if current, steering, due = next, next.responder.Steering(), (time.Time{}); steering != nil {
				through = &current.config.Response
			}
		}
		if time.Now().Before(due) {
			continue
		}
		var steered []string
		err := guard.Func(func() (err error) {
			if steering == nil {
				due = time.Now().Add(refitEvery)
				return s.leaveScheduler(ctx, through, current.config.StateFolder())
			}
			due = time.Now().Add(steering.Every())
			steered, err = s.steer(ctx, steering)
			return err
		})()
		if ctx.Err() == nil {
			s.whileOpen(func(*enricher) { s.noteSteering(steered, err) })
		}
	}
}

func (s *Service) noteSteering(steered []string, err error) {
	if s.watch.steeringErr = err; err != nil {
		s.reminders.Error("cannot set the nodes' weights", "error", err)
		return
	}
	s.watch.steered = steered
}

func (s *Service) steer(ctx context.Context, steering *respond.Steering) (steered []string, err error) {
	var candidates []steer.Candidate
	var at, now time.Time
	s.whileOpen(func(e *enricher) {
		list := s.watch.trusted
		if now = s.now(); list == nil || !steering.Wanted() {
			return
		}
		at = list.At.UTC()
		average := list.Average()
		for _, entry := range list.Top(steer.MaxCandidates) {
			if times := entry.Risk / average; steer.MayBeRisky(times) {
				candidates = append(candidates, steer.Candidate{Names: append([]string{entry.Node}, e.pipeline.Aliases(entry.Node)...), Times: times})
			}
		}
	})
	return steering.Round(ctx, candidates, at, now)
}

// leaveScheduler puts the weights back through a scheduler that the configuration no longer names. through may be nil.
func (s *Service) leaveScheduler(ctx context.Context, through *respond.Settings, stateDir string) error {
	if through != nil {
		return through.RestoreWeights(ctx, stateDir, s.log)
	}
	raised, err := steer.Raised(stateDir)
	if len(raised) > 0 {
		return fmt.Errorf("the weights of %.200s are still raised, and there is no slurm section to put them back through: add one", strings.Join(raised, ","))
	}
	return err
}

// stopWatch saves the failures, and begins to put the weights back, since a stop may be for good. It is called under both locks.
func (s *Service) stopWatch() (wait func()) {
	s.keepFailures(s.inThisTurn)
	cfg := s.enricher.config
	if !s.started {
		return func() {}
	}
	if s.watch.stop(); cfg.Response.Slurm == nil {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(context.Background(), restorePatience)
	done := make(chan error, 1)
	go func() {
		done <- guard.Func(func() error { return cfg.Response.RestoreWeights(ctx, cfg.StateFolder(), s.log) })()
	}()
	return func() {
		defer cancel()
		var err error
		select {
		case err = <-done:
		case <-ctx.Done(): // Slurm's commands may be on a mount that hangs
			if err = ctx.Err(); len(done) > 0 {
				err = <-done
			}
		}
		if err != nil {
			s.log.Error("some nodes' weights may stay raised: start again, or run \"forewarn restore-weights\"", "state_dir", cfg.StateFolder(), "error", err)
		}
	}
}

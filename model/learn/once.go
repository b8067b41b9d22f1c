package learn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"forewarn/internal/orders"
	"forewarn/model"
	"forewarn/model/learn/eventlog"
	"forewarn/model/learn/registry"
)

// Once reads a service's history, and offers a candidate if one qualifies. The service may be running.
func Once(ctx context.Context, s registry.Registry, log *slog.Logger, now func() time.Time) error {
	before, err := s.State()
	if err != nil {
		return err
	}
	if !before.Enabled {
		log.Info("learning is off in the plugin or agent, so there is nothing to do")
		return nil
	}
	claim, err := s.Claim()
	if err != nil {
		return err
	}
	defer claim.Close()

	candidate, finding, failure := study(ctx, s, before, log)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure != nil {
		finding = failure.Error()
	}
	var outcome string
	err = s.Update(func(state *registry.State) error {
		if state.Epoch != before.Epoch || state.Serving() != before.Serving() {
			outcome = "the serving model changed meanwhile, so the result is dropped"
			return nil
		}
		state.Pace, state.Checked, state.Finding = before.Pace, now(), finding
		if outcome = "no new candidate"; candidate == nil {
			return nil
		}
		if err := s.Offer(state, candidate); err != nil {
			return err
		}
		if !state.AutoPromote || state.Paused {
			outcome = fmt.Sprintf("the candidate %s waits for `forewarn model promote`", state.Candidate)
			return nil
		}
		outcome = fmt.Sprintf("promoted %s in place of %s", state.Candidate, state.Serving())
		return s.Promote(state, "the learner", now())
	})
	if err := errors.Join(failure, err); err != nil {
		return err
	}
	log.Info(outcome, "reason", finding)
	return nil
}

// study updates the pace in state.
func study(ctx context.Context, s registry.Registry, state *registry.State, log *slog.Logger) (candidate *model.Folder, finding string, err error) {
	serving, err := s.Load(state, state.Serving(), model.Native)
	if err != nil && len(state.Promoted) > 0 {
		return nil, "", fmt.Errorf("the promoted model is damaged, so run `forewarn model rollback`: %w", err)
	} else if err != nil {
		return nil, "", err
	}
	defer serving.Close()
	given, err := orders.Read(s.StateDir())
	if err != nil {
		return nil, "", fmt.Errorf("cannot read the administrators' verdicts, which a restart of the service sets aside: %w", err)
	}
	learner := newHeeding(serving, state.Given, given.Verdicts)
	if err := eventlog.Read(ctx, s.History(), learner.Add, func(err error) { log.Warn(err.Error()) }); err != nil {
		return nil, "", fmt.Errorf("cannot read the history: %w", err)
	}
	verdict, err := learner.Consider(ctx, serving, &state.Pace)
	return verdict.Candidate, verdict.Reason, err
}

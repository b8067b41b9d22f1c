package respond

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"forewarn/internal/respond/steer"
)

// Steering keeps the scheduler's weights in step with the watch list. Its methods wait on the scheduler, so they run beside
// the service's turns, and not in them.
type Steering struct {
	responder *Responder
	steerer   steer.Steerer
}

// Steering is nil without Slurm. With Slurm it is there even if steer is off, since weights may have to be put back.
func (r *Responder) Steering() *Steering {
	if r.settings.Slurm == nil {
		return nil
	}
	return &Steering{r, r.settings.steerer(r.env.StateDir, r.env.Log)}
}

// Every is the time between rounds.
func (s *Steering) Every() time.Duration { return s.responder.drainer.Every() }

// Wanted reports whether the site has asked for steering.
func (s *Steering) Wanted() bool { return s.steerer.Settings.Steer && !s.responder.env.RouteOnly }

// Round steers the candidates that the guards allow, and puts back the rest. Their risks are for the time at, in the logs.
func (s *Steering) Round(ctx context.Context, candidates []steer.Candidate, at, now time.Time) (steered []string, err error) {
	r := s.responder
	if now.Sub(at).Abs() > r.settings.maxAge() || r.Acting().Stopped {
		candidates = nil
	}
	cluster := r.cluster()
	return s.steerer.Steer(ctx, slices.DeleteFunc(candidates, func(c steer.Candidate) bool {
		_, silenced := r.silence(c.Names, now, cluster)
		return silenced || r.drainer.Protects(c.Names)
	}))
}

// RestoreWeights puts back every weight that was raised from a state folder.
func (s *Settings) RestoreWeights(ctx context.Context, stateDir string, log *slog.Logger) error {
	if s.Slurm == nil {
		return errors.New(`the configuration has no slurm section: add the one that was in use, or "slurm: {}" if Slurm's commands are on the PATH`)
	}
	steerer := s.steerer(stateDir, log)
	_, err := steerer.Steer(ctx, nil)
	return err
}

func (s *Settings) steerer(stateDir string, log *slog.Logger) steer.Steerer {
	return steer.Steerer{Settings: s.Slurm.Steering, DryRun: s.Slurm.DryRun, Scheduler: s.Slurm.Client, StateDir: stateDir, Log: log}
}

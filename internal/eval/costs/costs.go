// Package costs estimates what acting on every alert would have saved and spent, in node-hours and in jobs.
package costs

import (
	"fmt"
	"slices"
	"time"

	"forewarn/internal/eval"
)

// Assumptions are a site's, about what failures and alerts cost it.
type Assumptions struct {
	JobNodes   float64       // the size of the job on a failing node, where the real jobs are not known
	LostWork   time.Duration // how far back that job falls, unless it has just checkpointed
	Checkpoint time.Duration // the job stands still for this long, and needs this much warning
	Drain      time.Duration // a healthy node stays out for this long after a false alarm
	// Periodic says that real jobs lose no more than LostWork either. Otherwise they lose all since their start.
	Periodic bool
}

// Defaults describes a middling job that checkpoints every two hours, on a machine that is attended.
func Defaults() Assumptions {
	return Assumptions{JobNodes: 32, LostWork: time.Hour, Checkpoint: time.Minute, Drain: 4 * time.Hour}
}

// Validate reports costs that no site can have.
func (a Assumptions) Validate() error {
	if !(a.JobNodes >= 1 && a.JobNodes <= 1e6) {
		return fmt.Errorf("cannot use --job-nodes %v: give a number from 1 to a million", a.JobNodes)
	}
	if min(a.LostWork, a.Checkpoint, a.Drain) < 0 {
		return fmt.Errorf("cannot use --lost-work %v, --checkpoint-time %v and --drain-time %v: none may be negative", a.LostWork, a.Checkpoint, a.Drain)
	}
	return nil
}

// Estimate is the outcome with and without checkpoints. Either way, each alert drains its node.
type Estimate struct {
	Assumptions `json:"-"`
	RealJobs    int     `json:"real_jobs"` // that ran in the period; zero where a job was assumed for each failure
	JobsHit     int     `json:"jobs_hit"`
	Lost        float64 `json:"node_hours_lost"` // with no alerts at all

	Without Balance   `json:"without_checkpoints"`
	With    Balance   `json:"with_checkpoints"`
	ByTime  []Balance `json:"by_checkpoint_time"` // With among others, since the result hangs on that time
}

// Balance is what one way of acting gains and costs.
type Balance struct {
	CheckpointSeconds float64 `json:"checkpoint_seconds"`
	JobsSaved         int     `json:"jobs_saved"`
	JobsPaused        int     `json:"checkpoints"`
	Saved             float64 `json:"node_hours_saved"`
	Drained           float64 `json:"node_hours_drained"`
	Checkpoints       float64 `json:"node_hours_checkpointing"`
	Net               float64 `json:"node_hours_net"`
}

// Spent is the node-hours that the alerts cost.
func (b Balance) Spent() float64 { return b.Drained + b.Checkpoints }

// CheckpointTime is how long a checkpoint was taken to last.
func (b Balance) CheckpointTime() time.Duration {
	return time.Duration(b.CheckpointSeconds * float64(time.Second))
}

// weigh fills in the balances. checkpoint adds what checkpoints of some length do to that of draining alone.
func (e *Estimate) weigh(s *eval.Score, checkpoint func(*Balance, time.Duration)) *Estimate {
	e.Without.Drained = s.False * e.Drain.Hours()
	e.Without.Net = e.Without.Saved - e.Without.Spent()
	times := []time.Duration{e.Checkpoint, time.Minute, 3 * time.Minute, 10 * time.Minute}
	slices.Sort(times)
	for _, takes := range slices.Compact(times) {
		b := e.Without
		checkpoint(&b, takes)
		b.CheckpointSeconds, b.Net = takes.Seconds(), b.Saved-b.Spent()
		if e.ByTime = append(e.ByTime, b); takes == e.Checkpoint {
			e.With = b
		}
	}
	return e
}

// Assume gives every node a job of the assumed size. A drain alone then saves nothing, since the job is already there.
func (a Assumptions) Assume(s *eval.Score) *Estimate {
	loss := a.JobNodes * a.LostWork.Hours()
	e := &Estimate{Assumptions: a, JobsHit: s.Failures, Lost: float64(s.Failures) * loss}
	return e.weigh(s, func(b *Balance, takes time.Duration) {
		alerts := float64(s.True+s.Unproven+s.Late+s.Repeated+s.Cancelled) + s.False
		b.JobsSaved, b.JobsPaused = s.CaughtAhead(takes), int(alerts)
		b.Saved, b.Checkpoints = float64(b.JobsSaved)*loss, alerts*a.JobNodes*takes.Hours()
	})
}

package drain

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/scheduler"
)

// signalRest spares a wide job a second signal while it writes its checkpoint.
const signalRest = 30 * time.Minute

// checkpoint is a signal that is due to a job.
type checkpoint struct {
	job     alert.Job
	request scheduler.Request
}

func (c checkpoint) String() string { return c.job.ID }

// unsignalled returns each of a node's jobs once, but for those that are resting.
func (d *Drainer) unsignalled(node scheduler.Node) (jobs []alert.Job) {
	for _, job := range node.Jobs {
		whole := scheduler.WholeJob(job)
		_, resting := d.ledger.Signalled[whole]
		if !resting && !slices.ContainsFunc(jobs, func(other alert.Job) bool { return scheduler.WholeJob(other) == whole }) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// willing keeps the jobs that asked for the signal, and those of checkpoint_users. It would end most others.
func (d *Drainer) willing(ctx context.Context, jobs []alert.Job) (due []checkpoint) {
	for _, job := range jobs {
		log := d.log.With("job", job.ID, "user", job.User)
		request, err := d.signaller.Request(ctx, job)
		if !d.succeeded(log, "cannot tell whether the jobs of a node asked for checkpoint_signal", err) {
			break // each further try could take as long, and the drain waits
		}
		if request != scheduler.NoRequest || slices.Contains(d.settings.CheckpointUsers, job.User) {
			due = append(due, checkpoint{job, request})
			continue
		}
		d.update(func(stats *Stats) { stats.Unasked++ })
		log.Info("a job is not signalled: it did not ask with --comment=forewarn:checkpoint, and its user is not in checkpoint_users")
	}
	return due
}

func (d *Drainer) signal(ctx context.Context, log *slog.Logger, due []checkpoint) {
	signal := d.settings.signal()
	for _, c := range due {
		if d.succeeded(log, "cannot signal a job", d.signaller.Signal(ctx, c.job, c.request, signal)) {
			d.update(func(stats *Stats) { stats.Signals++ })
			log.Warn("told a job to checkpoint", "job", c.job.ID, "user", c.job.User, "signal", signal)
		}
	}
}

package slurm

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/scheduler"
)

// A job asks for the signal with one of these words in its comment. Slurm shows nobody what sbatch's --signal was.
const (
	stepsWord = "forewarn:checkpoint"
	batchWord = "forewarn:checkpoint=batch"
)

// Request reads one job's comment by itself, so whatever that holds speaks for no other job.
func (c Client) Request(ctx context.Context, job alert.Job) (scheduler.Request, error) {
	comment, err := c.run(ctx, "squeue", "--all", "--local", "--noheader", "--jobs="+scheduler.WholeJob(job), "--format=%k")
	words := strings.FieldsFunc(comment, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	switch {
	case slices.Contains(words, batchWord):
		return scheduler.ToBatchShell, nil
	case slices.Contains(words, stepsWord):
		return scheduler.ToSteps, nil
	}
	return scheduler.NoRequest, err
}

// Signal follows the job's request, since the signal ends a process that does not expect it.
func (c Client) Signal(ctx context.Context, job alert.Job, request scheduler.Request, signal string) error {
	args := []string{"--signal=" + signal}
	if request == scheduler.ToBatchShell {
		args = append(args, "--batch")
	} else if request == scheduler.NoRequest && c.SignalBatchShell {
		args = append(args, "--full")
	}
	_, err := c.run(ctx, "scancel", append(args, scheduler.WholeJob(job))...)
	return err
}

package scheduler

import (
	"context"
	"strings"

	"forewarn/internal/pipeline/alert"
)

// Signaller is a scheduler that can tell a job to checkpoint.
type Signaller interface {
	// Request says whether a job has asked for the signal, and where it wants it.
	Request(ctx context.Context, job alert.Job) (Request, error)
	// Signal sends a signal such as USR1 to the whole of a job.
	Signal(ctx context.Context, job alert.Job, request Request, signal string) error
}

// Request is what a job has said about the checkpoint signal.
type Request uint8

const (
	NoRequest Request = iota
	ToSteps
	ToBatchShell
)

// WholeJob returns the id that covers every component of a heterogeneous job, which fail together.
// The tasks of an array do not, so each keeps its own.
func WholeJob(job alert.Job) string {
	id, _, _ := strings.Cut(job.ID, "+")
	return id
}

// Package scheduler is what Forewarn knows and asks of a machine's job scheduler. Each kind has a folder below this one.
package scheduler

import (
	"context"
	"time"
)

// Scheduler holds no policy. What changes anything takes a node or a job that a poll has listed, so no text from a
// log can become an argument. Every call is bounded in time.
type Scheduler interface {
	// Name is what operators call it.
	Name() string
	// Poll lists the nodes, the running jobs and the maintenance reservations.
	Poll(ctx context.Context, now time.Time) (*Cluster, error)
	// Drain keeps new jobs off a node, and records why. Running jobs go on, and later polls list the node as Ours.
	Drain(ctx context.Context, node Node, why string) error
	// MissingRights says what this process may lack to drain any node and signal any job, or returns "".
	MissingRights(ctx context.Context) (string, error)
}

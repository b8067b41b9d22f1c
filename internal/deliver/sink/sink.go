// Package sink says what a destination of documents must do. Each kind has a folder below this one.
//
// A sink makes one attempt at a time, and decides whether a failure is the destination's, so that the batch must be
// sent again, or a document's own. Waiting and retrying are the caller's.
package sink

import (
	"context"
	"errors"
	"sync"
	"time"

	"forewarn/internal/deliver/document"
)

// Sink is one way to a destination.
type Sink interface {
	// Send returns no error once every document is delivered or rejected. Otherwise it wants the same batch again.
	Send(ctx context.Context, batch *document.Batch) ([]Rejection, error)
	// Check tries the destination without storing anything.
	Check(ctx context.Context) error
	// Close may be called more than once.
	Close() error
}

// Rejection is a document that the destination will never take as it is.
type Rejection struct {
	ID     document.ID
	Reason string
}

// ErrPartial marks a failed Send that got further than the one before: the destination is busy, not dead.
var ErrPartial = errors.New("part of a batch is still to be sent")

// Destination has a way in for alerts and one for events, which two goroutines may use at once.
type Destination struct {
	Name           string   // says where the documents go, and holds no secret
	OtherNames     []string // those that it would have with its addresses in another order
	Alerts, Events Sink
	Diversions     *Diversions // nil for a kind of sink that makes none
}

// Close closes both ways.
func (d Destination) Close() error { return errors.Join(d.Alerts.Close(), d.Events.Close()) }

// Diversions counts the documents that were stored in another place, because their own would not take them.
type Diversions struct {
	mu   sync.Mutex
	seen Diverted
}

// Diverted is what a sink has diverted so far.
type Diverted struct {
	Documents int64
	Last      time.Time
	Why       error // of the last
}

// Add notes some documents.
func (d *Diversions) Add(documents int, why error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen = Diverted{d.seen.Documents + int64(documents), time.Now(), why}
}

// Total may be called on nil.
func (d *Diversions) Total() Diverted {
	if d == nil {
		return Diverted{}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.seen
}

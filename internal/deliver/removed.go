package deliver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/spool"
)

// rescueTime bounds how long the backlogs of removed sinks may hold up a start or reload.
const rescueTime = 10 * time.Second

// rescuer makes dead letters of a removed sink's documents. It leaves half of their room, since without any a rejection stops a sink.
func (d *deadLetters) rescuer() spool.Rescuer {
	half := deadLetters{d.path, d.maxSize / 2, d.minFree}
	var deadline time.Time
	return func(name string, batch *document.Batch) error {
		if deadline.IsZero() {
			deadline = time.Now().Add(rescueTime)
		}
		ctx, cancel := context.WithDeadline(context.Background(), deadline)
		defer cancel()
		if ctx.Err() != nil {
			return fmt.Errorf("keeping it would have taken over %v", rescueTime)
		}
		err := half.add(ctx, lettersFor(name, batch, rejectAll(batch, "the sink was removed from the configuration")))
		if errors.Is(err, errLettersFull) {
			return fmt.Errorf("the dead letters would pass %v, which is half of dead_letter_size", half.maxSize)
		}
		return err
	}
}

func logRemoved(log *slog.Logger, removed []spool.Removed, lettersPath string) {
	for _, r := range removed {
		if r.Kept > 0 {
			log.Warn(`a sink is no longer configured, so documents that waited for it are now dead letters; "forewarn resend" can send them`,
				"sink", r.Sink, "documents", r.Kept, "file", lettersPath)
		}
		if r.Lost > 0 {
			log.Error("a sink is no longer configured, and some of what waited for it is lost", "sink", r.Sink, "lost", r.Lost.String(), "error", r.Why)
		}
	}
}

package deliver

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"forewarn/internal/base/guard"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/deliver/sink/file"
	"forewarn/internal/deliver/spool"
)

// route carries the spool's alerts and events to one destination.
type route struct {
	*consumer
	destination sink.Destination
	file        *file.File // nil unless the destination is a regular file
	letters     *deadLetters

	lanes               [2]*trouble
	rejections          *trouble
	delivered, rejected atomic.Int64

	turn sync.Mutex // lanes that write to one file do so, and note their progress, in one step
}

func newRoute(c *consumer, d sink.Destination, letters *deadLetters) *route {
	r := &route{
		consumer: c, destination: d, letters: letters,
		lanes: [2]*trouble{
			spool.Alerts: newTrouble(c.log, "cannot deliver alerts; they wait in the spool", "delivering alerts again"),
			spool.Events: newTrouble(c.log, "cannot deliver events; they wait in the spool", "delivering events again"),
		},
		rejections: newTrouble(c.log, `documents were rejected and are in `+letters.path+`; cure the cause, then run "forewarn resend"`, ""),
	}
	if r.file, _ = d.Events.(*file.File); r.file != nil {
		c.sync = r.file.Sync
	} else if letters.damaged() { // a file rejects nothing
		c.log.Error(`the dead-letter file is damaged; new letters follow on a line of their own, and "forewarn resend" sends all that are whole`, "file", letters.path)
	}
	return r
}

func (r *route) run(ctx context.Context) {
	r.persist(ctx, func() error {
		if err := r.retry(ctx, r.storage, r.resume); err != nil {
			return err
		}
		return r.consume(ctx, r.send, spool.Alerts, spool.Events)
	})
	if err := guard.Func(r.destination.Close)(); err != nil {
		r.log.Warn("cannot close the sink", "error", err)
	}
}

// resume asks a file how far past the saved progress it had got.
func (r *route) resume(ctx context.Context) error {
	if r.progress = r.cursor.Saved(); r.file == nil {
		return nil
	}
	var readers [2]*spool.Reader
	var sources [2]file.Source
	var documents int
	for lane, at := range r.progress.Lanes {
		readers[lane] = r.spool.NewReader(spool.Lane(lane), at)
		defer readers[lane].Close()
		sources[lane] = func() (*document.Batch, error) {
			batch, err := readers[lane].Next(1)
			if err == nil {
				documents += len(batch.Entries)
			}
			return batch, err
		}
	}
	if err := r.file.Resume(ctx, r.progress.Mark, sources[:]...); err != nil {
		return err
	}
	r.progress = spool.Progress{Lanes: [2]spool.Position{readers[0].Position(), readers[1].Position()}, Mark: r.file.Mark()}
	r.delivered.Add(int64(documents))
	return r.save()
}

func (r *route) send(ctx context.Context, lane spool.Lane, batch *document.Batch, end spool.Position) error {
	to := [...]sink.Sink{spool.Alerts: r.destination.Alerts, spool.Events: r.destination.Events}[lane]
	var rejections []sink.Rejection
	err := r.retry(ctx, r.lanes[lane], func(ctx context.Context) (err error) {
		if r.file != nil {
			r.turn.Lock()
			defer r.turn.Unlock()
		}
		if rejections, err = to.Send(ctx, batch); err == nil && len(rejections) == 0 {
			r.advance(lane, end, r.file)
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(rejections) > 0 {
		letters := lettersFor(r.destination.Name, batch, rejections)
		if err := r.retry(ctx, r.lanes[lane], func(ctx context.Context) error { return r.letters.add(ctx, letters) }); err != nil {
			return err
		}
		r.rejections.failed(errors.New(rejections[0].Reason))
		r.advance(lane, end, nil)
	}
	r.rejected.Add(int64(len(rejections)))
	r.delivered.Add(int64(len(batch.Entries) - len(rejections)))
	return nil
}

func (r *route) stats() SinkStats {
	stats := SinkStats{Name: r.destination.Name, Delivered: r.delivered.Load(), DeadLetters: r.rejected.Load(), Backlog: r.cursor.Backlog()}
	stats.Diverted = r.destination.Diversions.Total()
	for _, state := range []*trouble{r.storage, r.lanes[spool.Alerts], r.lanes[spool.Events]} {
		count, err := state.status()
		stats.Failures, stats.Err = stats.Failures+count, cmp.Or(stats.Err, err)
	}
	return stats
}

package deliver

import (
	"context"
	"encoding/json"
	"fmt"

	"forewarn/internal/base/guard"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/spool"
	"forewarn/internal/respond/notify"
)

const noticeFormat = 1

// NoticeReader gets the notices of every commit, in order. It cannot refuse them, so it never holds up the spool.
// After a crash it may get the last few again.
type NoticeReader func(ctx context.Context, notices []notify.Notice)

type storedNotice struct {
	Format int `json:"notice"`
	notify.Notice
}

func (d *Delivery) encodeNotices(notices []notify.Notice) *document.Batch {
	var batch document.Batch
	for _, notice := range notices {
		if line, err := json.Marshal(storedNotice{noticeFormat, notice}); err != nil {
			d.log.Error("cannot store a notice, so nobody is paged for it", "node", notice.Item.Subject, "error", err)
		} else {
			batch.Add(document.ID{}, 0, append(line, '\n'))
		}
	}
	return &batch
}

// readNotices passes over notices at which the reader panics: tried for ever, they would fill the spool and stop the logs.
func (c *consumer) readNotices(ctx context.Context, read NoticeReader) {
	take := func(ctx context.Context, lane spool.Lane, batch *document.Batch, end spool.Position) error {
		var notices []notify.Notice
		for _, line := range batch.All() {
			var stored storedNotice
			if err := json.Unmarshal(line, &stored); err != nil || stored.Format != noticeFormat {
				c.log.Error("cannot read a notice that another release spooled, so nobody is paged for it", "notice", fmt.Sprintf("%.200s", line))
			} else {
				notices = append(notices, stored.Notice)
			}
		}
		if err := guard.Func(func() error { read(ctx, notices); return nil })(); err != nil {
			c.log.Error("nobody may be paged for some notices", "notices", len(notices), "error", err)
		}
		c.advance(lane, end, nil)
		return nil
	}
	c.persist(ctx, func() error { return c.consume(ctx, take, spool.Notices) })
}

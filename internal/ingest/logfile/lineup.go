package logfile

import (
	"context"
	"io"

	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// lineup keeps cursors in the order of their clocks. It opens each only when its first line is due.
type lineup struct {
	cursors stamp.Queue[*cursor]
	until   stamp.Time
	start   func(context.Context, *cursor) feed
	pause   func() error // comes before each wait for a live pipe, which may be long
}

// earliest returns the cursor whose line is next, or io.EOF.
func (l *lineup) earliest(ctx context.Context) (*cursor, error) {
	for len(l.cursors) > 0 {
		c := l.cursors[0].Item
		if c.feed != nil {
			return c, nil
		}
		c.feed = l.start(ctx, c)
		if err := l.settle(ctx, c); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// settle moves the earliest cursor, when it has used up its block, to the first line of the next, or out of the lineup.
func (l *lineup) settle(ctx context.Context, c *cursor) error {
	if len(c.blocks) > 0 && c.index < len(c.blocks[0].records) {
		return nil
	}
	for {
		if len(c.blocks) > 0 {
			c.release(c.blocks[0])
			c.blocks, c.index = c.blocks[:copy(c.blocks, c.blocks[1:])], 0
		}
		pastPeriod := l.until != 0 && c.clock > l.until+clock.Jitter && c.in.pipe == nil
		if len(c.blocks) == 0 && c.ended || pastPeriod {
			c.close()
			l.cursors.Pop()
			return nil
		}
		if len(c.blocks) == 0 {
			if l.pause != nil && c.in.pipe != nil {
				if err := l.pause(); err != nil {
					return err
				}
			}
			if err := c.fetch(ctx); err != nil {
				return err
			}
		}
		if records := c.blocks[0].records; len(records) > 0 {
			err := c.place(ctx, &records[0])
			l.cursors.Retime(c.clock)
			return err
		}
	}
}

func (l *lineup) closeAll() {
	for _, queued := range l.cursors {
		if queued.Item.feed != nil {
			queued.Item.close()
		}
	}
}

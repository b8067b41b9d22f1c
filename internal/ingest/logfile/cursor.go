package logfile

import (
	"context"
	"fmt"

	"forewarn/internal/base/prefetch"
	"forewarn/parser"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// feed gives the records of an input or a group. The last block has an err.
type feed interface {
	next(context.Context) (*block, error)
	release(*block)
	close()
}

// cursor is the merge's place in one feed. Its clock, which places the current line among those of
// other files, follows the lines' times but passes over wild ones.
type cursor struct {
	feed             // nil until its first line is due
	in      *input   // of the current line
	members []*input // of a group
	warn    func(string)
	ended   bool
	blocks  []*block // the current one, then any fetched to look ahead
	index   int
	clock   stamp.Time
	dated   bool          // some line has had a time of its own
	behind  clock.Dissent // of dated lines that were far behind the clock
	warned  bool
}

func isDated(rec *parser.Record) bool { return !rec.Undated && rec.Format != parser.Unparsed }

func (c *cursor) fetch(ctx context.Context) error {
	b, err := c.next(ctx)
	if err == nil {
		c.blocks, c.ended = append(c.blocks, b), b.err != nil
	}
	return err
}

// place sets the clock for rec, the current record.
func (c *cursor) place(ctx context.Context, rec *parser.Record) error {
	if c.members != nil {
		b := c.blocks[0]
		c.clock, c.in = b.placements[c.index].clock, b.placements[c.index].in
		if next := c.index + 1; next < len(b.records) { // the other groups' lines come between
			prefetch.Whole(&b.records[next])
			prefetch.Start(&b.placements[next])
		}
		return nil
	}
	if !c.dated && c.in.pipe != nil {
		c.startLiveClock(rec)
	}
	if !isDated(rec) {
		if !c.dated {
			rec.Time = c.clock // nothing came before it to borrow from
		}
		return nil
	}
	c.dated = true
	switch t := rec.Time; {
	case t > c.clock+clock.Jitter:
		return c.leap(ctx, t)
	case c.behind.Outvoted(t < c.clock-clock.Jitter):
	case t < c.clock-clock.Jitter:
		c.goBack(t)
	default:
		c.clock = max(c.clock, t)
	}
	return nil
}

// startLiveClock stands in for the outline that a live pipe cannot have, using the lines at hand.
func (c *cursor) startLiveClock(current *parser.Record) {
	c.in.first = current.Time
	s, rest := sampler{in: c.in}, c.blocks[0].records[c.index:]
	for i := 0; i < min(len(rest), clock.Lookahead) && s.dated < clock.Witnesses; i++ {
		if isDated(&rest[i]) {
			s.add(rest[i].Time)
		}
	}
	c.clock, c.in.parsed = c.in.first, s.dated > 0
}

// goBack follows a log into disorder that its outline did not show.
func (c *cursor) goBack(t stamp.Time) {
	if !c.warned {
		c.warn(fmt.Sprintf("%s goes back in time from %s to %s, and those lines are read out of order; give each log as a file of its own, or sort it first",
			c.in.name, c.clock, t))
	}
	c.clock, c.warned = t, true
}

// leap moves the clock far ahead to t, unless the next lines show that t is a stray.
func (c *cursor) leap(ctx context.Context, t stamp.Time) error {
	const maxLines = 64 * clock.Lookahead // a bound on the undated lines passed over
	next := make([]stamp.Time, 0, clock.Lookahead)
	for b, i, seen := 0, c.index+1, 0; len(next) < cap(next) && seen < maxLines; b, i = b+1, 0 {
		if b == len(c.blocks) {
			if c.ended || c.in.pipe != nil { // a live pipe is never waited for
				break
			}
			if err := c.fetch(ctx); err != nil {
				return err
			}
		}
		for records := c.blocks[b].records; i < len(records) && len(next) < cap(next) && seen < maxLines; i, seen = i+1, seen+1 {
			if isDated(&records[i]) {
				next = append(next, records[i].Time)
			}
		}
	}
	if !clock.IsStray(t, c.clock, next) {
		c.clock, c.behind = t, 0
	}
	return nil
}

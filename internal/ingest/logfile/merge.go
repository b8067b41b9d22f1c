package logfile

import (
	"context"
	"io"

	"forewarn/parser"
	"forewarn/parser/clock"
)

const batchSize = 1024

// merger interleaves inputs by time.
type merger struct {
	*reading
	each func([]parser.Record) error
	lineup
	batch []parser.Record
	seen  summarizer
}

// run merges inputs, which are sorted by their first time.
func (m *merger) run(ctx context.Context, inputs []*input) error {
	m.lineup = lineup{until: m.Until, start: m.startFeed, pause: m.flush}
	for rank, c := range m.grouped(inputs) {
		m.cursors.Push(c.clock, rank, c)
	}
	for {
		c, err := m.earliest(ctx)
		if err == io.EOF { //nolint:errorlint // a wrapped one is a failure
			return m.flush()
		}
		if err == nil {
			err = m.take(ctx, c)
		}
		if err == nil {
			err = m.settle(ctx, c)
		}
		if err != nil {
			return err
		}
	}
}

func (m *merger) startFeed(ctx context.Context, c *cursor) feed {
	if c.members != nil {
		return m.startGroup(ctx, c.members)
	}
	return m.startStream(ctx, c.in)
}

// take delivers the lines of c's current block for as long as they come before those of all other inputs.
// It leaves c on a line that has been placed, or at the end of the block.
func (m *merger) take(ctx context.Context, c *cursor) error {
	records, from := c.blocks[0].records, c.index
	for c.index < len(records) {
		rec := &records[c.index]
		at := rec.Time
		if at < c.clock-clock.Jitter || at > c.clock+clock.Jitter {
			at = c.clock
		}
		if m.inPeriod(at) {
			m.seen.add(rec, at, c.in)
		} else {
			if err := m.deliver(records[from:c.index]); err != nil {
				return err
			}
			from = c.index + 1
		}
		if c.index++; c.index == len(records) {
			break
		}
		if err := c.place(ctx, &records[c.index]); err != nil {
			return err
		}
		if m.cursors.Retime(c.clock); m.cursors[0].Item != c {
			break
		}
	}
	return m.deliver(records[from:c.index])
}

// deliver gathers short stretches into a batch, and passes long ones on without copying them.
func (m *merger) deliver(records []parser.Record) error {
	if len(records) < batchSize/4 {
		if m.batch = append(m.batch, records...); len(m.batch) < batchSize {
			return nil
		}
		return m.flush()
	}
	if err := m.flush(); err != nil {
		return err
	}
	return m.each(records)
}

func (m *merger) flush() error {
	if len(m.batch) == 0 {
		return nil
	}
	batch := m.batch
	m.batch = batch[:0]
	return m.each(batch)
}

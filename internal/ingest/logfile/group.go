package logfile

import (
	"context"
	"io"
	"math"
	"slices"
	"strings"

	"forewarn/internal/base/prefetch"
	"forewarn/parser"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// A console server keeps a file for each node. Merged all at once, every line would come from another file, whose
// state has long left the processor's cache. So such files are merged in groups, and then the groups, to the same order.
const (
	leastCrowd     = 64 // inputs that overlap in time
	linesPerMember = 8  // in a group's block
	usualHostName  = 16
)

// placement says where a group's record came from.
type placement struct {
	clock stamp.Time
	in    *input
}

// grouped returns a cursor for each input, or in a crowd for each run of light ones. They keep their order.
func (r *reading) grouped(inputs []*input) (cursors []*cursor) {
	var total int64
	for _, in := range inputs {
		total += in.size
	}
	size := int(math.Sqrt(float64(r.overlap)))
	for _, in := range inputs {
		c, last := &cursor{in: in, clock: in.first, warn: r.Warn}, len(cursors)-1
		heavy := in.size > max(maxBlock, total/(leastCrowd/4)) // it is worth parsing on several cores
		switch {
		case r.overlap < leastCrowd || heavy || in.pipe != nil || in.documents:
			cursors = append(cursors, c)
		case last >= 0 && cursors[last].members != nil && len(cursors[last].members) < size:
			cursors[last].members = append(cursors[last].members, in)
		default:
			c.members = []*input{in}
			cursors = append(cursors, c)
		}
	}
	return cursors
}

// group merges its members on a goroutine of its own, one block ahead.
type group struct {
	reading *reading
	lineup
	merged, spare chan *block
	stop          context.CancelFunc

	// While a block is being filled:
	filling *block
	parser  *parser.Parser
	free    []*block // of its members
	hosts   strings.Builder
}

func (r *reading) startGroup(ctx context.Context, members []*input) *group {
	ctx, stop := context.WithCancel(ctx)
	g := &group{reading: r, merged: make(chan *block), spare: make(chan *block, 2), stop: stop}
	g.lineup = lineup{until: r.Until, start: g.startMember}
	warn := func(warning string) { g.filling.notes = append(g.filling.notes, warning) }
	for rank, in := range members {
		g.cursors.Push(in.first, rank, &cursor{in: in, clock: in.first, warn: warn})
	}
	g.hosts.Grow(usualHostName * len(members))
	size := max(linesPerMember*len(members), batchSize/4)
	for range cap(g.spare) {
		g.spare <- &block{records: make([]parser.Record, 0, size), placements: make([]placement, 0, size)}
	}
	r.helpers.Go(func() { g.produce(ctx) })
	return g
}

func (g *group) produce(ctx context.Context) {
	defer g.closeAll()
	for ended := false; !ended; {
		var b *block
		select {
		case b = <-g.spare:
		case <-ctx.Done():
			return
		}
		*b = block{records: b.records[:0], placements: b.placements[:0]}
		g.reading.withParser(func(p *parser.Parser) {
			g.filling, g.parser = b, p
			b.err = g.fill(ctx, b)
		})
		ended = b.err != nil
		select {
		case g.merged <- b:
		case <-ctx.Done():
			return
		}
	}
}

func (g *group) fill(ctx context.Context, b *block) error {
	g.prefetchMembers()
	for len(b.records) < cap(b.records) {
		c, err := g.earliest(ctx)
		if err != nil {
			return err
		}
		records := c.blocks[0].records
		b.records, b.placements = append(b.records, records[c.index]), append(b.placements, placement{c.clock, c.in})
		if c.index++; c.index == len(records) {
			err = g.settle(ctx, c)
		} else {
			err = c.place(ctx, &records[c.index])
			g.cursors.Retime(c.clock)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// prefetchMembers asks for what fill will read, all of which has left the cache while the other groups had their turns.
// Each loop reads what the one before it asked for.
func (g *group) prefetchMembers() {
	for _, queued := range g.cursors {
		prefetch.Start(queued.Item)
	}
	for _, queued := range g.cursors {
		if m, open := queued.Item.feed.(*member); open {
			prefetch.Whole(m)
			prefetch.All(queued.Item.blocks)
		}
	}
	for _, queued := range g.cursors {
		if m, open := queued.Item.feed.(*member); open {
			prefetch.Text(m.text)
			for _, b := range queued.Item.blocks {
				prefetch.Start(b)
			}
		}
	}
	for _, queued := range g.cursors {
		for _, b := range queued.Item.blocks {
			prefetch.All(b.records)
		}
	}
}

func (g *group) next(ctx context.Context) (*block, error) {
	select {
	case b := <-g.merged:
		g.reading.advance(b.stored)
		for _, note := range b.notes {
			g.reading.Warn(note)
		}
		if b.err != nil && b.err != io.EOF { //nolint:errorlint // a wrapped one is a member's failure
			return nil, b.err
		}
		return b, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (g *group) release(b *block) { g.spare <- b }
func (g *group) close()           { g.stop() }

// member reads one input of a group. It parses only as far as the merge must look ahead.
type member struct {
	group  *group
	text   string // read, and not yet parsed
	err    error  // what follows text
	log    openLog
	host   string // the first that it named
	source parser.Source
}

func (g *group) startMember(_ context.Context, c *cursor) feed {
	g.reading.open.Add(1)
	m := &member{group: g, source: parser.NewSource(c.in.name)}
	m.log, m.err = g.reading.openLog(c.in)
	return m
}

func (m *member) next(context.Context) (*block, error) {
	g, in := m.group, m.log.in
	if len(g.free) == 0 {
		g.free = append(g.free, new(block))
	}
	b := g.free[len(g.free)-1]
	g.free = g.free[:len(g.free)-1]
	b.records, b.err = slices.Grow(b.records[:0], clock.Lookahead), nil
	for count := 0; count < clock.Lookahead; {
		var line string
		switch line, m.text = cutLine(m.text); {
		case line != "":
			b.records = b.records[:count+1]
			g.parser.Parse(&m.source, line, in.near, &b.records[count])
			m.shareHost(&b.records[count])
			count++
		case m.err == nil:
			m.text, m.err = m.log.lines.next(g.reading.blockSize())
			g.filling.stored += m.log.progress()
		default:
			b.err = m.err
			warning, err := in.explainEnd(m.err)
			if warning != "" {
				g.filling.notes = append(g.filling.notes, warning)
			}
			return b, err
		}
	}
	return b, nil
}

// shareHost moves the name of a file's node next to those of the others, since the pipeline reads one for each line.
func (m *member) shareHost(rec *parser.Record) {
	if m.host == "" && rec.Host != "" {
		start := m.group.hosts.Len()
		m.group.hosts.WriteString(rec.Host)
		m.host = m.group.hosts.String()[start:]
	}
	if rec.Host == m.host {
		rec.Host = m.host
	}
}

func (m *member) release(b *block) { m.group.free = append(m.group.free, b) }

func (m *member) close() {
	m.log.stored.close()
	m.group.reading.open.Add(-1)
}

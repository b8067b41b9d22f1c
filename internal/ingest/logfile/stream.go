package logfile

import (
	"context"
	"strings"
	"time"

	"forewarn/parser"
	"forewarn/parser/stamp"
)

const (
	maxBlock    = 128 << 10
	minBlock    = 4 << 10
	blockBudget = 8 << 20 // shared by the open streams, each of which holds a few blocks
	// leadInSize is how much of the text before a block is parsed to guess the state that it starts in.
	leadInSize = 512
)

// block is a stretch of whole lines and their records.
type block struct {
	records    []parser.Record
	err        error       // what ended the feed after these
	stored     int64       // the bytes of the file that it accounts for
	placements []placement // of a group's records
	notes      []string    // a group's warnings
	*parsing
}

// parsing is what a stream knows of its block.
type parsing struct {
	text          string // empty where the records are of JSON documents
	near          stamp.Time
	before, after parser.Source
	parsed        chan struct{}
}

func (b *block) parse(p *parser.Parser, source parser.Source) {
	b.before, b.after = source, source
	if most := strings.Count(b.text, "\n") + 1; cap(b.records) < most {
		b.records = make([]parser.Record, 0, most+most/8)
	}
	records, count := b.records[:cap(b.records)], 0
	for line, rest := cutLine(b.text); line != ""; line, rest = cutLine(rest) {
		p.Parse(&b.after, line, b.near, &records[count])
		count++
	}
	clear(records[count:max(count, len(b.records))]) // they would keep an older block's text alive
	b.records = records[:count]
}

// stream reads one input ahead of its consumer, parsing several blocks at once.
//
// A parser carries state from line to line, so each block starts from a guess, made from the last
// lines before it. next checks the guess and parses again where it was wrong. The records are
// therefore those of one parser going through the file.
type stream struct {
	reading *reading
	in      *input
	blocks  chan *block
	source  parser.Source // after the last block taken
	notes   []string      // what was wrong with a live pipe's JSON; read once it has ended
	stop    context.CancelFunc
}

func (r *reading) startStream(ctx context.Context, in *input) *stream {
	ctx, stop := context.WithCancel(ctx)
	r.open.Add(1)
	ahead := 2 * int64(r.Workers) / r.crowd()
	s := &stream{reading: r, in: in, blocks: make(chan *block, ahead), source: parser.NewSource(in.name), stop: stop}
	go s.produce(ctx, s.source)
	return s
}

func (r *reading) blockSize() int { return int(max(minBlock, min(blockBudget/r.crowd(), maxBlock))) }

func (s *stream) release(b *block) { s.reading.blocks.Put(b) }

func (s *stream) close() {
	s.stop()
	s.reading.open.Add(-1)
}

// work runs a step that needs a core, and perhaps a descriptor. Waiting for a live pipe needs neither.
func (s *stream) work(step func()) {
	if s.in.pipe != nil {
		step()
		return
	}
	s.reading.withParser(func(*parser.Parser) { step() })
}

func (s *stream) produce(ctx context.Context, guess parser.Source) {
	r := s.reading
	var log openLog
	var err error
	s.work(func() { log, err = r.openLog(s.in) })
	defer log.stored.close()
	lines := &log.lines
	if err == nil {
		if next := s.documentsIn(lines.text); next != nil {
			s.produceDocuments(ctx, next)
			return
		}
	}
	for leadIn := ""; ; {
		b, _ := r.blocks.Get().(*block)
		*b = block{records: b.records, parsing: &parsing{near: s.in.near, parsed: make(chan struct{})}}
		if err == nil {
			s.work(func() { b.text, err = lines.next(r.blockSize()) })
		}
		if lines.live {
			b.near = stamp.Of(time.Now())
		}
		b.err, b.stored = err, log.progress()
		if cap(s.blocks) > 0 {
			go s.parseAhead(b, guess, leadIn)
			leadIn = lastLines(b.text)
		} else { // other streams keep the workers busy, so there is no need to guess
			s.parseAhead(b, guess, "")
			guess = b.after
		}
		select {
		case s.blocks <- b:
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

func lastLines(text string) string {
	before := text[:max(0, len(text)-leadInSize)]
	return text[strings.LastIndexByte(before, '\n')+1:]
}

func (s *stream) parseAhead(b *block, guess parser.Source, leadIn string) {
	s.reading.withParser(func(p *parser.Parser) {
		var rec parser.Record
		for line, rest := cutLine(leadIn); line != ""; line, rest = cutLine(rest) {
			p.Skim(&guess, line, b.near, &rec)
		}
		b.parse(p, guess)
	})
	close(b.parsed)
}

// next returns the next block.
func (s *stream) next(ctx context.Context) (*block, error) {
	var b *block
	select {
	case b = <-s.blocks:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	<-b.parsed
	if b.text != "" && b.before != s.source {
		s.reading.withParser(func(p *parser.Parser) { b.parse(p, s.source) })
	}
	if b.text != "" {
		s.source = b.after
	}
	s.reading.advance(b.stored)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	warning, err := s.in.explainEnd(b.err)
	if warning != "" {
		s.reading.Warn(warning)
	}
	if b.err != nil && err == nil {
		for _, note := range s.notes {
			s.reading.Warn(note)
		}
	}
	return b, err
}

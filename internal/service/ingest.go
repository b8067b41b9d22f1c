package service

import (
	"cmp"
	"fmt"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/ingest/repeats"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// IngestChunk stores concatenated msgpack entries, and keeps none of their memory.
// chunkID is the sender's name for them, if it gives one. Each piece of a large chunk takes a turn of its own.
func (s *Service) IngestChunk(tag string, entries []byte, chunkID string) (err error) {
	key, pieces := repeats.ChunkKey(tag, entries, chunkID), 0
	for number, piece := range chunk.Pieces(entries) {
		// The pieces behind one that is refused may hold a warning.
		err = cmp.Or(err, s.ingestPiece(tag, piece, repeats.PieceKey(key, number), chunkID != ""))
		pieces++
	}
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for number := range pieces {
		s.memory.Acknowledge(repeats.PieceKey(key, number))
	}
	return nil
}

func (s *Service) ingestPiece(tag string, piece []byte, key document.ID, named bool) error {
	read := func(d *chunk.Decoder, now stamp.Time) *chunk.Chunk { return d.Decode(tag, piece, now) }
	s.mu.Lock()
	defer s.mu.Unlock()
	repeated := s.memory.Repeated(key)
	if !repeated || s.pending || s.delivery == nil {
		if err := s.ready(); err != nil {
			if !repeated && !s.memory.Foreseen(key) {
				s.foreseeInput(read, func(c *chunk.Chunk) { s.foresee(s.memory.RefuseChunk(tag, key, c), false) })
			}
			return s.notYet(err)
		}
	}
	if repeated {
		s.stats.DuplicateChunks++
		return nil
	}
	c, err := s.decode(read)
	if err != nil {
		return err
	}
	s.countFlaws(c)
	batch := s.memory.TakeChunk(tag, key, named, c)
	s.stats.DuplicateLines += int64(len(c.Records) - len(batch.Records))
	return s.commit(batch)
}

// IngestLines stores raw syslog lines. They have no identity, so every call that succeeds makes new documents.
// After an error, offer the same lines again.
func (s *Service) IngestLines(source, sender string, lines []string) error {
	key, read := repeats.LinesKey(source, sender, lines), readLines(source, sender, lines)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ready(); err != nil {
		if !s.takenLines[key] && !s.memory.Foreseen(key) {
			s.foreseeInput(read, func(c *chunk.Chunk) { s.foresee(s.memory.RefuseLines(source, key, c), false) })
		}
		return s.notYet(err)
	}
	if s.takenLines[key] { // and is stored by now
		delete(s.takenLines, key)
		return nil
	}
	c, err := s.decode(read)
	if err != nil {
		return err
	}
	s.countFlaws(c)
	if err = s.commit(s.memory.TakeLines(source, key, c)); s.pending {
		s.takenLines[key] = true
	}
	return err
}

// Overhear predicts from raw syslog lines that their listener must drop.
func (s *Service) Overhear(source, sender string, lines []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.foreseeInput(readLines(source, sender, lines), func(c *chunk.Chunk) { s.foresee(c.Records, true) })
}

type reading func(*chunk.Decoder, stamp.Time) *chunk.Chunk

func readLines(source, sender string, lines []string) reading {
	return func(d *chunk.Decoder, now stamp.Time) *chunk.Chunk { return d.Lines(source, sender, lines, now) }
}

// foresees is false with route_only, where the warnings come from the agents that wait for these lines.
func (s *Service) foresees() bool { return s.delivery != nil && !s.enricher.config.RouteOnly }

func (s *Service) notYet(err error) error {
	if !s.foresees() {
		return err
	}
	return fmt.Errorf("%w; %w", err, ErrForeseen)
}

func (s *Service) foreseeInput(read reading, foresee func(*chunk.Chunk)) {
	if !s.foresees() {
		return
	}
	if c, err := s.decode(read); err == nil {
		foresee(c)
	}
}

// ready reports whether new input can be stored.
func (s *Service) ready() error {
	if s.delivery == nil {
		return errClosed
	}
	err := s.finishCommit()
	if err == nil {
		// The disk may be full of commits that every sink has, and that only a checkpoint frees.
		if err = s.delivery.Room(); err != nil && s.delivery.CheckpointDue() {
			s.checkpoint()
		}
	}
	if err != nil {
		s.pushBack()
	}
	s.remindOfModel()
	return err
}

// decode falls back on leaving the lines unparsed.
func (s *Service) decode(read reading) (c *chunk.Chunk, err error) {
	now := stamp.Of(s.now())
	if s.reportPanic(panicOf(func() { c = read(s.enricher.decoder, now) })) {
		err = panicOf(func() { c = read(chunk.NewDecoder(verbatim{}), now) })
	}
	return c, err
}

// verbatim is the parser of last resort.
type verbatim struct{}

func (verbatim) Parse(_ *parser.Source, line string, near stamp.Time, rec *parser.Record) {
	*rec = parser.Record{Time: near, Undated: true, Priority: parser.NoPriority, Message: line}
}

func (verbatim) Complete(*parser.Record) {}

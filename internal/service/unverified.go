package service

import (
	"crypto/rand"
	"fmt"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/ingest/fields"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// Unverified stores what a sender of unknown owner left behind, with a mark. No pipeline sees it, so it raises no alert.
type Unverified struct{ s *Service }

// Unverified returns the service's entrance for such logs.
func (s *Service) Unverified() Unverified { return Unverified{s} }

// IngestChunk takes one piece of a chunk.
func (u Unverified) IngestChunk(tag string, piece []byte, _ string) error {
	return u.store(func(d *chunk.Decoder, now stamp.Time) *chunk.Chunk { return d.Decode(tag, piece, now) })
}

// IngestLines takes raw syslog lines.
func (u Unverified) IngestLines(source, sender string, lines []string) error {
	return u.store(readLines(source, sender, lines))
}

// Overhear does nothing, since nothing is predicted from these lines.
func (Unverified) Overhear(_, _ string, _ []string) {}

func (u Unverified) store(read reading) error {
	s := u.s
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ready(); err != nil {
		return fmt.Errorf("%w; %w", err, ErrForeseen) // or these logs would hold up those that are believed
	}
	e := s.enricher
	if e.unverified == nil { // most sites never need it
		lines, err := parser.New(e.parsing)
		if err != nil {
			return err
		}
		e.unverified = chunk.NewDecoder(lines).WithNames(e.config.Fields)
	}
	c := read(e.unverified, stamp.Of(s.now()))
	s.countFlaws(c)
	ids, out := make([]document.ID, len(c.Records)), &pipeline.Output{Events: make([]pipeline.Event, len(c.Records))}
	for i := range c.Records {
		record := &c.Records[i]
		_, _ = rand.Read(ids[i][:]) // never fails
		out.Events[i].NID = -1
		if record.Extra != "" {
			record.Extra += ","
		}
		record.Extra += `"` + fields.Unverified + `":true`
	}
	if err := s.store(c.Records, ids, func() *pipeline.Output { return out }); !s.pending {
		return err
	}
	return nil // the service has them, and a second offer would double them
}

package agent

import (
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"forewarn/internal/config"
	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/service"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// unverifiedMark is the field by which such logs are told from the rest in a sink.
const unverifiedMark = `"unverified_sender":true`

// unverifiedLogs stores what a sender of unknown owner left behind. No pipeline sees it, so it raises no alert.
type unverifiedLogs struct {
	service *service.Service
	config  atomic.Pointer[config.Config]

	decoder *chunk.Decoder // used only in a turn, and made at the first need, which most sites never have
	madeFor *config.Config
}

func (u *unverifiedLogs) IngestChunk(tag string, entries []byte, _ string) error {
	return u.store(func(now stamp.Time) (*chunk.Chunk, error) { return u.decoder.Decode(tag, entries, now) })
}

func (u *unverifiedLogs) IngestLines(source, sender string, lines []string) error {
	return u.store(func(now stamp.Time) (*chunk.Chunk, error) { return u.decoder.Lines(source, sender, lines, now) })
}

func (u *unverifiedLogs) store(decode func(now stamp.Time) (*chunk.Chunk, error)) (err error) {
	u.service.InTurn(func(turn service.Turn) {
		if err = turn.Ready(); err != nil {
			return
		}
		var c *chunk.Chunk
		if err = u.prepare(); err == nil {
			c, err = decode(stamp.Of(time.Now()))
		}
		if err != nil {
			err = fmt.Errorf("%w: %w", service.ErrRefused, err)
		} else if err = u.commit(turn, c.Records); turn.Pending() {
			err = nil // the service has them, and a second offer would double them
		}
	})
	return err
}

func (u *unverifiedLogs) prepare() error {
	cfg := u.config.Load()
	if cfg == u.madeFor {
		return nil
	}
	options, _, err := cfg.Open(nil)
	if err != nil {
		return err
	}
	lines, err := parser.New(options)
	if err == nil {
		u.decoder, u.madeFor = chunk.NewDecoder(lines).WithNames(cfg.Fields), cfg
	}
	return err
}

func (u *unverifiedLogs) commit(turn service.Turn, records []parser.Record) error {
	ids, out := make([]document.ID, len(records)), &pipeline.Output{Events: make([]pipeline.Event, len(records))}
	for i := range records {
		record := &records[i]
		_, _ = rand.Read(ids[i][:]) // never fails
		out.Events[i].NID = -1
		if record.Extra != "" {
			record.Extra += ","
		}
		record.Extra += unverifiedMark
		if u.madeFor.RouteOnly { // the agents behind an edge would believe any line that it could parse
			*record = parser.Record{
				Time: record.Time, Broken: true, Priority: parser.NoPriority, Extra: record.Extra, Original: record.Original,
				Message: "unverified, about " + record.Host + ": " + record.Message,
			}
		}
	}
	return turn.Commit(records, ids, func() (*pipeline.Output, []life.Failure, error) { return out, nil, nil })
}

// Overhear does nothing, since nothing is predicted from these lines.
func (*unverifiedLogs) Overhear(_, _ string, _ []string) {}

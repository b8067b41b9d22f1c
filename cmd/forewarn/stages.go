package main

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"forewarn/internal/ingest/logfile"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/nodename"
)

// batchesBetween is how far the pipeline may run ahead of the stage after it.
const batchesBetween = 6

type outputWriter func([]parser.Record, *pipeline.Output) error

// process runs the logs through the pipeline that production uses. m may be nil.
// Reading, the pipeline and each run at the same time.
// So each may read the node map and a node's nid only on behalf of a ledger; an event has its own nid.
func (l *logs) process(m *model.Model, each outputWriter) (logfile.Summary, error) {
	pipe, err := pipeline.New(pipeline.Options{Model: m, Nodes: l.nodes, Actions: l.config.Actions})
	if err != nil {
		return logfile.Summary{}, err
	}
	ctx, stop := context.WithCancelCause(l.cmd.Context())
	defer stop(nil)
	var last *lastStage
	if l.workers > 1 {
		last = startLastStage(each, stop)
		each = last.take
	}
	return l.readUntil(ctx, func(records []parser.Record) error {
		if last != nil && l.withLedger && renumbers(records, l.nodes) {
			last.busy.Wait()
		}
		out, err := pipe.Process(records)
		if err != nil {
			return fmt.Errorf("cannot run the model: %w", err)
		}
		return each(records, out)
	}, last.finish)
}

// sideBySide gives the output to followers that share nothing, all at once, so that together they are not the slowest stage.
func sideBySide(followers ...func([]parser.Record, *pipeline.Output)) outputWriter {
	return func(records []parser.Record, out *pipeline.Output) error {
		var others sync.WaitGroup
		for _, follow := range followers[1:] {
			others.Go(func() { follow(records, out) })
		}
		followers[0](records, out)
		others.Wait()
		return nil
	}
}

// renumbers reports whether the records may change the node map and a node's nid.
func renumbers(records []parser.Record, names *nodename.Map) bool {
	for i := range records {
		if r := &records[i]; r.Phrase != nil && r.Phrase.Rule.GivesNID {
			if nid, host, ok := r.NID(); ok {
				if known, ok := names.NID(names.Resolve(host)); !ok || known != nid {
					return true
				}
			}
		}
	}
	return false
}

// lastStage judges or prints the pipeline's output on a goroutine of its own.
type lastStage struct {
	full, empty chan *outputBatch
	busy        sync.WaitGroup
	err         error
}

type outputBatch struct {
	records []parser.Record
	out     pipeline.Output
}

func startLastStage(each outputWriter, stop func(error)) *lastStage {
	s := &lastStage{full: make(chan *outputBatch, batchesBetween), empty: make(chan *outputBatch, batchesBetween)}
	for range batchesBetween {
		s.empty <- new(outputBatch)
	}
	go func() {
		for b := range s.full {
			if s.err == nil {
				if s.err = each(b.records, &b.out); s.err != nil {
					stop(s.err)
				}
			}
			s.empty <- b
			s.busy.Done()
		}
	}()
	return s
}

// take leaves the pipeline other events to overwrite, which spares a copy.
func (s *lastStage) take(records []parser.Record, out *pipeline.Output) error {
	b := <-s.empty
	b.records = append(b.records[:0], records...)
	b.out, out.Events = *out, b.out.Events
	b.out.Alerts, b.out.Declines, b.out.Failures = slices.Clone(out.Alerts), slices.Clone(out.Declines), slices.Clone(out.Failures)
	s.busy.Add(1)
	s.full <- b
	return nil
}

// finish waits for the stage, if there is one, and returns its error.
func (s *lastStage) finish() error {
	if s == nil {
		return nil
	}
	close(s.full)
	s.busy.Wait()
	return s.err
}

package service

import (
	"time"

	"forewarn/internal/deliver"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/respond"
	"forewarn/parser"
)

// Stats counts from Open.
type Stats struct {
	Lines     int64 // records taken, repeats apart
	Unparsed  int64 // of those, the ones delivered as a pipeline_error
	Alerts    int64 // documents about alerts, fired or ended
	Nodes     int   // hosts followed now
	Unwatched int64 // hosts dropped from a full table, and notices that were not read in full

	LastUnwatched time.Time // when that count was last seen to rise

	DuplicateChunks int64 // retried or replayed
	DuplicateLines  int64 // read again by tail
	PushedBack      int64 // calls answered with "not yet"

	Foreseen          int64 // lines that were predicted from while they could not be stored
	ForgottenFailures int64 // of those, the ones whose documents will lack the failure that they show
	PagedFromMemory   int64 // notices that bypassed a spool that could not be written
	LostAlerts        int64 // documents about alerts that no sink will get, for the same reason

	Undecodable int64 // stretches of a chunk that were no entry
	Truncated   int64 // lines cut to the limit
	Untimed     int64 // entries with no usable time
	NotLogs     int64 // metrics and traces, left out

	Model       string // its id, or "none"
	ModelErrors int64
	StateErrors int64
	SetAside    []string // the files among those errors
	Panics      int64

	Delivery deliver.Stats // from the last reload
	Response respond.Stats // likewise
}

// Stats returns the current figures.
func (s *Service) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.currentStats()
}

func (s *Service) currentStats() Stats {
	s.countNodes()
	s.countSetAside()
	stats := s.stats
	stats.Model = s.enricher.modelID()
	stats.Response = s.enricher.responder.Stats()
	if s.delivery != nil {
		stats.Delivery = s.delivery.Stats()
	}
	return stats
}

func (s *Service) countNodes() {
	nodes, unwatched := s.enricher.pipeline.Nodes()
	if int64(unwatched) > s.stats.Unwatched {
		s.stats.LastUnwatched = s.now()
		s.reminders.Error("the logs name more hosts than can be followed, so some are forgotten", "so_far", unwatched)
	}
	s.stats.Nodes, s.stats.Unwatched = nodes, int64(unwatched)
}

func (s *Service) logSummary() {
	s.countSetAside()
	c := &s.stats
	s.log.Info("stopped", "lines", c.Lines, "unparsed", c.Unparsed, "alerts", c.Alerts,
		"duplicate_chunks", c.DuplicateChunks, "duplicate_lines", c.DuplicateLines, "pushed_back", c.PushedBack,
		"undecodable", c.Undecodable, "truncated", c.Truncated, "untimed", c.Untimed, "not_logs", c.NotLogs,
		"model", s.enricher.modelID(), "model_errors", c.ModelErrors, "state_errors", c.StateErrors, "panics", c.Panics,
		"foreseen", c.Foreseen, "forgotten_failures", c.ForgottenFailures, "paged_from_memory", c.PagedFromMemory, "lost_alerts", c.LostAlerts)
}

func (s *Service) countFlaws(c *chunk.Chunk) {
	count := func(total *int64, more int, message string) {
		if *total += int64(more); more > 0 {
			s.reminders.Warn(message, "so_far", *total)
		}
	}
	count(&s.stats.Undecodable, c.Undecodable, "part of a chunk cannot be decoded, and is delivered as a pipeline_error: check the sender")
	count(&s.stats.Truncated, c.Truncated, "a line is longer than the limit, and only its start is delivered")
	count(&s.stats.Untimed, c.Untimed, "an entry has no usable time, so that of its arrival stands in: check the sender")
	count(&s.stats.NotLogs, c.NotLogs, "metrics or traces are left out: send only logs to Forewarn")
}

func (s *Service) countRecords(records []parser.Record) {
	s.stats.Lines += int64(len(records))
	for i := range records {
		if records[i].Phrase == nil {
			s.stats.Unparsed++
		}
	}
}

// reportPanic takes the result of panicOf, and reports whether there was one.
func (s *Service) reportPanic(fault error) bool {
	if fault != nil {
		s.stats.Panics++
		s.reminders.Error("recovered from a panic; the lines in hand go without predictions", "so_far", s.stats.Panics, "error", fault)
	}
	return fault != nil
}

func (s *Service) remindOfModel() {
	if err := s.enricher.modelErr; err != nil {
		s.reminders.Error("NO PREDICTIONS: logs are delivered, but the model cannot be used; repair it, then reload or restart", "error", err)
	}
}

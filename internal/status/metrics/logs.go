package metrics

import (
	"forewarn/internal/deliver"
	"forewarn/internal/service"
)

func (s Scrape) logs(o *service.Overview) {
	s.Counter("lines", "Lines taken, repeats apart.", o.Lines)
	s.Counter("unparsed_lines", "Lines in no known format.", o.Unparsed)
	s.Counter("unwatched_lines", "Hosts dropped from a full table, and notices that were not read in full.", o.Unwatched)
	s.Counter("duplicate_lines", "Lines that tail read again.", o.DuplicateLines)
	s.Counter("duplicate_chunks", "Chunks that came again.", o.DuplicateChunks)
	s.Counter("deferred_chunks", "Chunks that their sender was told to offer again.", o.PushedBack)
	s.Counter("refused_chunks", "Always 0, since no chunk is refused for its size. It is here for rules that name it.", 0)
	s.Counter("foreseen_lines", "Lines that were predicted from while they could not be stored.", o.Foreseen)
	s.Counter("paged_from_memory", "Notifications that bypassed a spool that could not be written.", o.PagedFromMemory)
	s.Counters("unstored", "Alerts and failures that could not be kept until the spool had room.", "kind", map[string]int64{
		"alert": o.LostAlerts, "failure": o.ForgottenFailures,
	})
	s.Counters("flawed_entries", "Entries that could not be taken as they came.", "flaw", map[string]int64{
		"undecodable": o.Undecodable, "truncated": o.Truncated, "untimed": o.Untimed, "not_logs": o.NotLogs,
	})
	s.Counters("errors", "Faults that cost predictions or node history, and no logs.", "in", map[string]int64{
		"model": o.ModelErrors, "state": o.StateErrors, "code": o.Panics,
	})
	s.Gauge("nodes", "Hosts that are followed.", float64(o.Nodes))
	s.Gauge("silence_seconds", "Time since the last line arrived, or since the start.", o.Silence().Seconds())
	if !o.Live.LastLine.IsZero() {
		s.Gauge("lag_seconds", "From the latest lines' own times to their arrival: the median over hosts.", o.Live.Lag.Seconds())
	}
}

func (s Scrape) delivery(d deliver.Stats) {
	s.Gauge("spool_bytes", "Size of the spool on disk.", float64(d.SpoolSize))
	s.Flag("spool_full", "1 while new logs are refused, for want of room or because the disk refuses writes.", d.Full != nil)
	s.Counter("spool_damaged", "Places in the spool that were found damaged or missing.", int64(d.Damaged))
	s.Counter("spool_dropped_alerts", "Alerts that a dead sink will never get, because newer ones needed the reserve.", d.DroppedAlerts)
	var kept, lost int64
	for _, removed := range d.Removed {
		kept, lost = kept+removed.Kept, lost+int64(removed.Lost)
	}
	s.Counter("removed_sink_dead_letters", "Documents that waited for a sink when it was removed, and became dead letters.", kept)
	s.Counter("removed_sink_lost_bytes", "How much of the spool waited for a sink when it was removed, and was given up because the disk had no room.", lost)
	for _, sink := range d.Sinks {
		s.Counter("sink_documents", "Documents delivered.", sink.Delivered, "sink", sink.Name)
		s.Counter("sink_failures", "Attempts to deliver that failed.", sink.Failures, "sink", sink.Name)
		s.Counter("sink_dead_letters", "Documents that the sink rejected.", sink.DeadLetters, "sink", sink.Name)
		s.Counter("sink_diverted", "Documents stored in another index, because that of their day took none.", sink.Diverted.Documents, "sink", sink.Name)
		s.Gauge("sink_backlog_bytes", "How much of the spool the sink has yet to take.", float64(sink.Backlog), "sink", sink.Name)
		s.Flag("sink_failing", "1 while the sink's last attempt has failed.", sink.Err != nil, "sink", sink.Name)
	}
}

package listen

import (
	"fmt"
	"sync"
	"time"

	"forewarn/internal/base/throttle"
	"forewarn/internal/service"
	"forewarn/internal/status/metrics"
)

// Stats counts what the listeners have done since the agent started.
type Stats struct {
	Connections int64 // accepted
	Chunks      int64 // Forward chunks stored
	SyslogLines int64 // stored

	HeldBack          int64 // times that a sender had to wait for the service
	IgnoredSignals    int64 // Forward messages of metrics or traces
	UnverifiedSenders int64 // connections and datagrams from a user of this host who could not be told
	TruncatedLines    int64 // syslog messages cut to limits.LineBytes
	DroppedLines      int64 // UDP messages for which there was no room, and syslog that could not be stored
	DeniedSenders     int64 // connections and datagrams from outside allowed_senders
	DeniedUsers       int64 // likewise, from users of this host who may not send
	FailedHandshake   int64 // TLS or the shared key
	TooManyClients    int64 // connections past limits.Connections
	TooLarge          int64 // messages past a limit on size or nesting
	Stalled           int64 // connections that stopped in the middle of a message
	Refused           int64 // messages that were malformed or cut short, or that could not be stored
	Panics            int64
}

// counts keeps the Stats, and logs the troubles among them.
type counts struct {
	log *throttle.Log

	mu    sync.Mutex
	stats Stats
	last  map[*int64]time.Time // when warn last raised each
}

// add takes a field of c.stats.
func (c *counts) add(counter *int64, n int) (total int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*counter += int64(n)
	return *counter
}

// warn adds like add. Each line that it logs has the total, so those that it leaves out are not hidden.
func (c *counts) warn(counter *int64, n int, message string, args ...any) {
	c.mu.Lock()
	c.last[counter] = time.Now()
	c.mu.Unlock()
	c.log.Warn(message, append(args, "total", c.add(counter, n))...)
}

// Stats is safe to call at any time.
func (a *Listeners) Stats() Stats {
	a.counts.mu.Lock()
	defer a.counts.mu.Unlock()
	return a.counts.stats
}

// Problems are the recent losses, for the status page. They fail no probe, since any stranger can cause one.
func (a *Listeners) Problems(now time.Time) (problems []service.Problem) {
	const shownFor = time.Hour
	c := a.counts
	c.mu.Lock()
	defer c.mu.Unlock()
	const inTheLog = "The log has the sender and the cure"
	show := func(kind, title, what, advice string, counters ...*int64) {
		total, recent := int64(0), false
		for _, counter := range counters {
			total, recent = total+*counter, recent || now.Sub(c.last[counter]) < shownFor
		}
		if recent {
			problems = append(problems, service.Problem{Kind: kind, Title: title, Detail: fmt.Sprintf("%s since the start: %d. %s.", what, total, advice)})
		}
	}
	s := &c.stats
	show("lines_dropped", "Syslog lines were lost", "Lines", inTheLog, &s.DroppedLines)
	show("senders_refused", "Some logs are turned away", "Connections and messages", inTheLog,
		&s.DeniedSenders, &s.DeniedUsers, &s.FailedHandshake, &s.TooManyClients, &s.TooLarge, &s.Refused)
	show("senders_unverified", "Some logs predict nothing, since their sender's user is unknown", "Connections and datagrams", unverifiedAdvice, &s.UnverifiedSenders)
	return problems
}

// Measure adds the metrics of the listeners.
func (l Stats) Measure(s metrics.Scrape) {
	s.Counter("listener_connections", "Connections accepted.", l.Connections)
	s.Counter("listener_waits", "Times that a sender was held back.", l.HeldBack)
	s.Counter("listener_dropped_lines", "Syslog lines that were lost for want of room.", l.DroppedLines)
	s.Counter("listener_truncated_lines", "Syslog lines that were cut to the limit.", l.TruncatedLines)
	s.Counter("listener_unverified_senders", "Connections and datagrams of an unknown user of this host, which are stored but predict nothing.", l.UnverifiedSenders)
	s.Counters("listener_refusals", "Connections and messages that were turned away.", "reason", map[string]int64{
		"denied_sender": l.DeniedSenders, "denied_user": l.DeniedUsers, "handshake": l.FailedHandshake, "too_many_clients": l.TooManyClients, "too_large": l.TooLarge,
		"stalled": l.Stalled, "malformed": l.Refused, "not_logs": l.IgnoredSignals, "fault": l.Panics,
	})
}

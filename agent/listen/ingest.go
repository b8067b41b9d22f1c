package listen

import (
	"bytes"
	"fmt"
	"runtime/debug"
	"time"

	"forewarn/internal/config/endpoint"
)

// Ingester stores what the listeners read. It is called from many goroutines, and keeps no byte slice.
// Nil means stored, and any error means not yet.
type Ingester interface {
	IngestChunk(tag string, entries []byte, chunkID string) error
	IngestLines(source, sender string, lines []string) error
	// Overhear predicts from lines that will not be stored.
	Overhear(source, sender string, lines []string)
}

// persist offers input until it is stored. Meanwhile nothing reads the sender's connection, so that the sender waits too.
func (a *Listeners) persist(offer func() error) error {
	const firstPause, longestPause = 5 * time.Millisecond, 500 * time.Millisecond
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := offer()
		if err == nil {
			return nil
		}
		if pause == firstPause {
			a.counts.warn(&a.counts.stats.HeldBack, 1, "holding senders back until their logs can be stored", "reason", err)
		}
		select {
		case <-time.After(pause):
		case <-a.abandoned.Done():
			return fmt.Errorf("the agent had to stop before this could be stored: %w", err)
		}
	}
}

// storeChunk reads on past a chunk for which the sender awaits no ack. refuse is told if that is lost after all.
func (a *Listeners) storeChunk(tag string, entries []byte, chunkID string, acked bool, refuse func(error)) error {
	offer := func() error {
		err := a.ingester.IngestChunk(tag, entries, chunkID)
		if err == nil {
			a.counts.add(&a.counts.stats.Chunks, 1)
		}
		return err
	}
	if acked {
		return a.persist(offer)
	}
	a.storeOrKeep(input{amount: amount{ForwardChunks: 1}, size: len(entries), offer: offer, lost: refuse, keep: func() { entries = bytes.Clone(entries) }})
	return nil
}

func (a *Listeners) storeLines(sender string, lines []string) {
	in := input{amount: amount{SyslogLines: len(lines)}, size: sizeOf(lines), keep: func() {}}
	in.lost = func(err error) {
		a.counts.warn(&a.counts.stats.DroppedLines, len(lines), "lost syslog messages", "sender", sender, "reason", err)
	}
	in.offer = func() error {
		err := a.ingester.IngestLines(endpoint.Syslog, sender, lines)
		if err == nil {
			a.counts.add(&a.counts.stats.SyslogLines, len(lines))
		}
		return err
	}
	a.storeOrKeep(in)
}

// storeDatagrams drops lines for which the waiting room has no place, so that those behind them are still predicted from.
func (a *Listeners) storeDatagrams(sender string, lines []string) {
	if a.waiting.fits(sizeOf(lines), a.maxQueueBytes) {
		a.storeLines(sender, lines)
		return
	}
	a.ingester.Overhear(endpoint.Syslog, sender, lines)
	a.counts.warn(&a.counts.stats.DroppedLines, len(lines), "dropped UDP syslog that cannot be stored, after predicting from it", "sender", sender)
}

func sizeOf(lines []string) (size int) {
	for _, line := range lines {
		size += len(line) + lineOverhead
	}
	return size
}

// contain is deferred around the work for one sender.
func (a *Listeners) contain(sender string) {
	if cause := recover(); cause != nil {
		a.counts.warn(&a.counts.stats.Panics, 1, "a sender's input met a bug in Forewarn; please report it",
			"sender", sender, "panic", cause, "stack", string(debug.Stack()))
	}
}

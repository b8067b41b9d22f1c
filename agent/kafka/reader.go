package kafka

import (
	"log/slog"
	"sync/atomic"
	"time"

	"forewarn/agent/kafka/partitions"
	"forewarn/internal/base/guard"
	"forewarn/internal/base/throttle"
	"forewarn/internal/config/brokers"
	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/message"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/service"
	"forewarn/parser"
)

// reader takes the consumer's messages into the service. It is called from several goroutines.
type reader struct {
	source  *brokers.Source
	service *service.Service
	edge    bool
	log     *throttle.Log

	// These belong to whoever has the service's turn.
	set     *partitions.Set
	decoder *message.Decoder
	ids     []document.ID
	taken   *message.Message // the first of a batch that went into a pending commit, and that will be offered again
	stats   Stats

	published atomic.Pointer[Stats] // a copy, so that a stuck service does not hide how Kafka stands
}

func newReader(source *brokers.Source, core *service.Service, log *slog.Logger) *reader {
	r := &reader{source: source, service: core, log: throttle.New(log, time.Minute, time.Now)}
	r.published.Store(new(Stats))
	core.Extend(func(parts service.Parts) service.Pipeline {
		r.edge, r.decoder = parts.RouteOnly, message.NewDecoder(source.Layout, parts.Parser, parts.Zone)
		r.set = partitions.NewSet(parts.Pipeline, parts.Options, parts.RouteOnly)
		return r.set
	})
	r.inTurn(r.hold)
	return r
}

// inTurn runs work between two of the service's chunks, and then publishes the figures.
func (r *reader) inTurn(work func(service.Turn)) {
	r.service.InTurn(func(turn service.Turn) {
		work(turn)
		r.stats.Stats = r.set.Stats()
		r.published.Store(new(r.stats))
		turn.Report(r.stats.Joined && r.stats.Err == nil && r.stats.Partitions == 0, r.stats.problems(time.Now()))
	})
}

func (r *reader) report(now standing) {
	r.inTurn(func(service.Turn) { r.stats.standing = now })
}

// gain comes before a partition's first message, which will be the one at from.From.
func (r *reader) gain(number int32, among int, from partitions.Bookmark) {
	r.inTurn(func(turn service.Turn) {
		r.set.Gain(number, among, from, r.source.ReadBackLimit())
		r.hold(turn)
	})
}

func (r *reader) lose(numbers []int32) {
	r.inTurn(func(turn service.Turn) {
		for _, number := range numbers {
			giveUp(turn, r.set.Lose(number))
		}
		r.hold(turn)
	})
}

// hold never gives a total of 0, which would mean that there is no other agent.
func (r *reader) hold(turn service.Turn) {
	ours, total := r.set.Held()
	turn.Hold(ours, max(total, 1))
}

func giveUp(turn service.Turn, open []alert.Alert) {
	for i := range open {
		open[i].State = alert.Unknown // to this agent
	}
	if len(open) > 0 {
		turn.HandOver(open)
	}
}

// bookmarks covers what is spooled, and delivered reports whether every sink has had that much.
func (r *reader) bookmarks(handingOver ...int32) (marks map[int32]partitions.Bookmark, delivered func() bool) {
	r.inTurn(func(turn service.Turn) {
		var stored bool
		if stored, delivered = turn.Receipt(); stored {
			marks = r.set.Bookmarks(handingOver...)
		}
	})
	return marks, delivered
}

// saved takes the checkpoint that a bookmark's troubles went into, if any, and returns the bookmark to commit.
func (r *reader) saved(number int32, mark partitions.Bookmark, written partitions.Checkpoint) partitions.Bookmark {
	r.inTurn(func(service.Turn) { mark = r.set.Saved(number, mark, written) })
	return mark
}

// offer reports whether the messages are spooled. If not, they must be offered again.
func (r *reader) offer(messages []*message.Message) (spooled bool) {
	r.inTurn(func(turn service.Turn) {
		r.stats.Fault = guard.Func(func() error { spooled = r.take(turn, messages) == nil; return nil })()
		if spooled {
			giveUp(turn, r.set.RecallScouts())
		}
		if r.stats.Fault != nil {
			r.log.Error("cannot take messages from Kafka; they stay in the topic, and are tried again",
				"partition", messages[0].Partition, "offset", messages[0].Offset, "error", r.stats.Fault)
		}
	})
	return spooled
}

func (r *reader) take(turn service.Turn, messages []*message.Message) error {
	if err := turn.Ready(); err != nil || r.taken == messages[0] {
		return err
	}
	r.scout(turn, messages) // a scout is never behind its partition
	past, fresh := r.set.Sort(messages)
	turn.Rebuild(func() ([]alert.Alert, error) { return r.set.Recall(messages[0].Partition, past, r.decoder) })
	if len(fresh) == 0 {
		return nil
	}
	err := r.commit(turn, r.decoder.Decode(fresh))
	if err == nil || turn.Pending() {
		r.set.Advance(fresh)
		r.taken = messages[0]
	}
	return err
}

func (r *reader) commit(turn service.Turn, batch *message.Batch) error {
	if len(batch.Records) == 0 {
		return nil
	}
	r.setAside(turn, batch)
	var records []parser.Record
	records, r.ids = partitions.Deliverable(batch, r.ids[:0])
	now := time.Now()
	err := turn.Commit(records, r.ids, func() (*pipeline.Output, []life.Failure, error) { return r.set.ProcessBatch(batch, records, now) })
	for flaw, seen := range r.set.Stats().Flaws {
		if seen.Current(now) {
			r.log.Error(partitions.Flaw(flaw).Advice(), "example", seen.Example, "so_far", seen.Lines)
		}
	}
	return err
}

// setAside never holds up the topic: a bad message is also a document, and is still in Kafka.
func (r *reader) setAside(turn service.Turn, batch *message.Batch) {
	letters, count := batch.DeadLetters()
	if count == 0 {
		return
	}
	r.stats.Bad += int64(count)
	path, err := turn.SetAside(letters)
	r.log.Warn("a Kafka message cannot be read, and is delivered as a pipeline_error: check format and the sender",
		"so_far", r.stats.Bad, "dead_letters", path)
	if err != nil {
		r.log.Error("cannot keep a bad Kafka message as a dead letter", "error", err)
	}
}

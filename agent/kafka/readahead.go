package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"

	"forewarn/agent/kafka/partitions"
	"forewarn/internal/ingest/message"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/service"
)

// patience is how many refusals are waited out before the topic is read ahead, which takes a copy of every node's state.
const patience = 5

// readAhead feeds the scouts, so that warnings go on while the spool takes no lines. It commits no offset.
func (c *Consumer) readAhead(ctx context.Context) {
	for pause(ctx, retryPause) {
		if next, version := c.reader.scouts(); len(next) > 0 {
			if err := c.feedScouts(ctx, next, version); err != nil {
				c.reader.log.Error("cannot read ahead in Kafka, so nobody is warned while the spool is full", "error", c.source.Redact(err))
			}
		}
	}
}

// feedScouts returns when a scout comes or goes. The group's own client stays at the first line that is not stored.
func (c *Consumer) feedScouts(ctx context.Context, next map[int32]int64, version int) error {
	starts := map[int32]kgo.Offset{}
	for partition, offset := range next {
		starts[partition] = kgo.NewOffset().At(offset)
	}
	client, err := c.source.Connect(append(fetchOptions(), kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{c.source.Topic: starts}))...)
	if err != nil {
		return err
	}
	defer client.Close()
	for ctx.Err() == nil {
		polling, cancel := context.WithTimeout(ctx, commitInterval)
		fetches := client.PollRecords(polling, pollRecords)
		cancel()
		if !c.reader.foresee(c.batches(fetches), version) {
			break
		}
	}
	return nil
}

func (r *reader) scouts() (next map[int32]int64, version int) {
	r.service.InTurn(func(service.Turn) { next, version = r.set.Scouts() })
	return next, version
}

func (r *reader) sendScouts() {
	r.inTurn(func(turn service.Turn) {
		turn.Rebuild(func() ([]alert.Alert, error) { return nil, r.set.SendScouts() })
	})
}

// foresee reports whether the scouts took the messages. If not, they must be fetched again.
func (r *reader) foresee(batches [][]*message.Message, version int) (taken bool) {
	r.inTurn(func(turn service.Turn) {
		_, now := r.set.Scouts()
		if taken = now == version; taken {
			for _, messages := range batches {
				r.scout(turn, messages)
			}
		}
	})
	return taken
}

func (r *reader) scout(turn service.Turn, messages []*message.Message) {
	var seen partitions.Foresight
	turn.Rebuild(func() (_ []alert.Alert, err error) {
		seen, err = r.set.ReadAhead(messages, r.decoder)
		return seen.Open, err
	})
	if seen.Output != nil {
		turn.Foresee(seen.Records, seen.Output, seen.Pages)
	}
}

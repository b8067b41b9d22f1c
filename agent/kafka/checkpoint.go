package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"forewarn/agent/kafka/partitions"
	"forewarn/internal/config/brokers"
	"forewarn/internal/ingest/message"
)

// troublesStanding says whether nodes' troubles outlive a handover.
type troublesStanding struct {
	Unsaved error // why the latest checkpoint was not written
	Unread  loss  // checkpoints
}

// saveTroubles writes a bookmark's troubles into their own partition. A failure never holds up the logs.
func (c *Consumer) saveTroubles(ctx context.Context, client *kgo.Client, partition int32, mark partitions.Bookmark) partitions.Checkpoint {
	written, err := c.writeTroubles(ctx, client, partition, mark)
	if ctx.Err() != nil {
		return written
	}
	if c.troubles.Unsaved = err; err != nil {
		c.reader.log.Error("cannot write a checkpoint, so nodes' troubles are lost when a partition moves", "partition", partition, "error", err)
	}
	return written
}

func (c *Consumer) writeTroubles(ctx context.Context, client *kgo.Client, partition int32, mark partitions.Bookmark) (partitions.Checkpoint, error) {
	if err := c.source.CheckpointFault(brokers.Topic{}); err != nil { // rights are tried, not asked about
		return partitions.Checkpoint{}, err
	}
	messages := message.PackTroubles(c.source.GroupName(), mark.Next, mark.Troubles)
	for _, m := range messages {
		m.Topic, m.Partition = c.source.Topic, partition
	}
	ctx, cancel := context.WithTimeout(ctx, brokers.RequestTimeout)
	defer cancel()
	if err := client.ProduceSync(ctx, messages...).FirstErr(); err != nil {
		return partitions.Checkpoint{}, fmt.Errorf("%w; the account needs Write on the topic", c.source.Redact(err))
	}
	return partitions.Checkpoint{At: mark.Next, First: messages[0].Offset, Last: messages[len(messages)-1].Offset}, nil
}

// loadTroubles gives a bookmark what its checkpoint holds, or takes the checkpoint off it.
func (c *Consumer) loadTroubles(ctx context.Context, partition int32, mark partitions.Bookmark) partitions.Bookmark {
	var err error
	if mark.Troubles, err = c.fetchTroubles(ctx, partition, mark.Checkpoint); err != nil && ctx.Err() == nil {
		mark.Checkpoint = partitions.Checkpoint{}
		c.troubles.Unread.add(1)
		c.log.Error("cannot read a partition's checkpoint, so its nodes' troubles are counted anew", "partition", partition, "error", c.source.Redact(err))
	}
	return mark
}

// fetchTroubles has a client of its own, since a checkpoint lies ahead of the lines that need it.
func (c *Consumer) fetchTroubles(ctx context.Context, partition int32, checkpoint partitions.Checkpoint) (partitions.Troubles, error) {
	start := map[string]map[int32]kgo.Offset{c.source.Topic: {partition: kgo.NewOffset().At(checkpoint.First)}}
	client, err := c.source.Connect(kgo.ConsumePartitions(start), kgo.ConsumeResetOffset(kgo.NoResetOffset()), kgo.FetchMaxWait(fetchWait))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, brokers.RequestTimeout)
	defer cancel()
	troubles := partitions.Troubles{}
	for last := int64(-1); last < checkpoint.Last; {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, err
		}
		for m := range fetches.RecordsAll() {
			if last = m.Offset; last > checkpoint.Last {
				break
			}
			if err := message.UnpackTroubles(m, c.source.GroupName(), checkpoint.At, troubles); err != nil {
				return nil, err
			}
		}
	}
	if len(troubles) == 0 {
		return nil, errors.New("other messages are in its place")
	}
	return troubles, nil
}

package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"forewarn/internal/config/brokers"
)

// The times for which ListOffsets gives a partition's two ends.
const (
	earliest = -2
	latest   = -1
)

// lossLasts is how long a loss is shown: until somebody has had a working day to see it.
const lossLasts = 24 * time.Hour

// loss counts messages that the brokers removed before they were read.
type loss struct {
	Messages int64
	last     time.Time
}

func (l *loss) add(messages int64) {
	if messages > 0 {
		l.Messages, l.last = l.Messages+messages, time.Now()
	}
}

func (l loss) current(now time.Time) bool { return l.Messages > 0 && now.Sub(l.last) < lossLasts }

// place follows a partition's offsets, since the client skips what is missing in silence.
type place struct {
	next         int64 // after the last message fetched
	unread       int64 // the first that no member has read; those before it are only read back
	start        int64 // the first that the brokers still have, as far as is known
	transactions bool  // an aborted one leaves a gap that is no loss
}

// pass returns how many messages are missing before and among those of a fetch.
func (p *place) pass(fetched kgo.FetchPartition) (expired, compacted int64) {
	for _, m := range fetched.Records {
		if m.Offset < p.next { // the brokers have lost messages, and these offsets now name others
			p.unread, p.start = m.Offset, 0
		}
		if m.Offset > p.unread {
			before := max(min(m.Offset, fetched.LogStartOffset)-p.unread, 0)
			expired, compacted = expired+before, compacted+m.Offset-p.unread-before
		}
		p.next, p.unread = m.Offset+1, max(p.unread, m.Offset+1)
		p.transactions = p.transactions || m.Attrs.IsTransactional()
	}
	if p.transactions {
		compacted = 0
	}
	return expired, compacted
}

// overtaken is how many unread messages the brokers no longer have. The client may still hold some of them.
func (p *place) overtaken() int64 { return max(p.start-p.unread, 0) }

func (c *Consumer) noteLosses(fetches kgo.Fetches) {
	expiredBefore, compactedBefore := c.expired.Messages, c.compacted.Messages
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if held := c.held[p.Partition]; held != nil {
			expired, compacted := held.pass(p.FetchPartition)
			c.expired.add(expired)
			c.compacted.add(compacted)
		}
		if lost, ok := errors.AsType[*kgo.ErrDataLoss](p.Err); ok {
			c.reader.log.Error("the brokers lost the end of a partition, and any line there that was not read yet", "error", lost)
		}
	})
	if fetches.NumRecords() == 0 { // so the client holds none, and no later message may come to show the gap
		for _, held := range c.held {
			c.expired.add(held.overtaken())
			held.unread += held.overtaken()
		}
	}
	if c.expired.Messages > expiredBefore {
		c.reader.log.Error("LINES LOST: Kafka's retention removed messages before they were read: "+retentionCure, "so_far", c.expired.Messages)
	}
	if c.compacted.Messages > compactedBefore {
		c.reader.log.Error("LINES LOST: messages are missing from the middle of the topic: "+compactionCure, "so_far", c.compacted.Messages)
	}
}

// noteStarts finds retention at work while nothing is being read.
func (c *Consumer) noteStarts(starts map[int32]int64) {
	for partition, start := range starts {
		if held := c.held[partition]; held != nil {
			if held.start = start; held.overtaken() > 0 {
				c.reader.log.Error("Kafka's retention is removing messages that are not read yet: "+retentionCure,
					"partition", partition, "messages", held.overtaken())
			}
		}
	}
}

// listOffsets returns one end of each partition. After an error it still has those that it could learn.
func (c *Consumer) listOffsets(ctx context.Context, client *kgo.Client, partitions []int32, end int64) (map[int32]int64, error) {
	if len(partitions) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, brokers.RequestTimeout)
	defer cancel()
	request, topic := kmsg.NewPtrListOffsetsRequest(), kmsg.ListOffsetsRequestTopic{Topic: c.source.Topic}
	for _, partition := range partitions {
		topic.Partitions = append(topic.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: partition, CurrentLeaderEpoch: -1, Timestamp: end})
	}
	const readCommitted = 1
	request.Topics, request.IsolationLevel = []kmsg.ListOffsetsRequestTopic{topic}, readCommitted
	reply, err := request.RequestWith(ctx, client)
	offsets := map[int32]int64{}
	if reply == nil {
		return offsets, err
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			if err = errors.Join(err, kerr.ErrorForCode(p.ErrorCode)); p.ErrorCode == 0 {
				offsets[p.Partition] = p.Offset
			}
		}
	}
	return offsets, err
}

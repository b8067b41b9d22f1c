package kafka

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"forewarn/internal/ingest/message"
)

// batches keeps each partition's order.
func (c *Consumer) batches(fetches kgo.Fetches) (batches [][]*message.Message) {
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		for _, m := range p.Records {
			if m.Attrs.IsControl() { // the end of a transaction has an offset, and no line
				m.Value = nil
			}
		}
		if len(p.Records) > 0 {
			batches = append(batches, p.Records)
		}
	})
	if c.whole && len(batches) > 1 {
		return [][]*message.Message{mergeByTime(batches)}
	}
	return batches
}

func mergeByTime(batches [][]*message.Message) []*message.Message {
	type dated struct {
		*message.Message
		at time.Time // never before that of the partition's earlier messages
	}
	var all []dated
	newest := map[int32]time.Time{}
	for _, m := range slices.Concat(batches...) {
		if m.Timestamp.After(newest[m.Partition]) {
			newest[m.Partition] = m.Timestamp
		}
		all = append(all, dated{m, newest[m.Partition]})
	}
	slices.SortStableFunc(all, func(a, b dated) int { return a.at.Compare(b.at) })
	merged := make([]*message.Message, len(all))
	for i := range all {
		merged[i] = all[i].Message
	}
	return merged
}

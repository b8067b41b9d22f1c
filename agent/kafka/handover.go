package kafka

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"forewarn/agent/kafka/partitions"
	"forewarn/internal/config/brokers"
	"forewarn/internal/ingest/message"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// handoverWait is how long the sinks have to catch up before a partition is given away.
	// What they have not taken by then is delivered by both owners, under the same ids.
	handoverWait = 5 * time.Second
	handoverStep = 20 * time.Millisecond
)

func (c *Consumer) callbacks() []kgo.Opt {
	return []kgo.Opt{
		kgo.OnPartitionsAssigned(c.join), kgo.OnOffsetsFetched(c.findBookmarks), kgo.AdjustFetchOffsetsFn(c.gain),
		kgo.OnPartitionsRevoked(c.handOver), kgo.OnPartitionsLost(c.lose),
	}
}

func (c *Consumer) join(context.Context, *kgo.Client, map[string][]int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.joined, c.fetchErr = true, nil
}

func (c *Consumer) findBookmarks(ctx context.Context, client *kgo.Client, reply *kmsg.OffsetFetchResponse) error {
	described, err := c.source.Describe(ctx, client)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topic, c.found = described, map[int32]partitions.Bookmark{}
	var all, unstarted []int32
	for _, topic := range reply.Topics {
		for _, stored := range topic.Partitions {
			if all = append(all, stored.Partition); stored.Offset < 0 {
				unstarted = append(unstarted, stored.Partition)
				continue
			}
			mark, ours := partitions.ReadBookmark(stored.Offset, *cmp.Or(stored.Metadata, new("")))
			if mark.Checkpoint.Exists() && !c.whole {
				mark = c.loadTroubles(ctx, stored.Partition, mark)
			}
			if c.found[stored.Partition] = mark; !ours {
				c.log.Warn("another program set this partition's offset, so its nodes start with no history", "partition", stored.Partition)
			}
		}
	}
	c.starts, _ = c.listOffsets(ctx, client, all, earliest) // where these fail, the client finds its own way
	if c.beginnings = c.starts; c.source.Start == "latest" {
		c.beginnings, _ = c.listOffsets(ctx, client, unstarted, latest)
	}
	return ctx.Err()
}

// gain moves each new partition's start back to where its state can be rebuilt from.
func (c *Consumer) gain(_ context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	starts := offsets[c.source.Topic]
	for _, partition := range slices.Sorted(maps.Keys(starts)) {
		mark, stored := c.found[partition]
		delete(c.found, partition)
		if c.whole { // an edge's state is not by partition
			mark.From, mark.Checkpoint = mark.Next, partitions.Checkpoint{}
		}
		held := &holding{committed: mark.Next, place: place{next: mark.From, unread: mark.Next, start: c.starts[partition]}}
		// The beginning is committed even if no message comes, so that whatever is removed after it is missed.
		if beginning, known := c.beginnings[partition]; !stored && known {
			mark.From, mark.Next, held.unread, held.committed = beginning, beginning, beginning, -1
			starts[partition] = kgo.NewOffset().At(beginning)
		} else if !stored {
			held.next, held.unread = math.MaxInt64, math.MaxInt64 // the first message sets them
		}
		if mark.From < mark.Next {
			starts[partition] = kgo.NewOffset().At(mark.From)
		}
		c.held[partition] = held
		c.reader.gain(partition, c.topic.Partitions, mark)
		c.log.Info("gained a partition", "partition", partition, "offset", mark.Next, "reading_back", mark.Next-mark.From)
	}
	return offsets, nil
}

func (c *Consumer) handOver(ctx context.Context, client *kgo.Client, revoked map[string][]int32) {
	numbers := revoked[c.source.Topic]
	if len(numbers) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.commitDelivered(ctx, client)
	c.waiting, c.delivered = c.reader.bookmarks(numbers...)
	waiting, cancel := context.WithTimeout(ctx, handoverWait)
	defer cancel()
	for more := true; more && !c.delivered(); {
		more = pause(waiting, handoverStep)
	}
	c.commitDelivered(ctx, client)
	c.forget(numbers)
}

func (c *Consumer) lose(_ context.Context, _ *kgo.Client, lost map[string][]int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.joined = false
	c.forget(lost[c.source.Topic])
}

func (c *Consumer) forget(numbers []int32) {
	for _, partition := range numbers {
		delete(c.held, partition)
		delete(c.waiting, partition)
		c.log.Info("gave up a partition", "partition", partition)
	}
	// An edge's batch is of several partitions, but it loses all of them at once.
	c.inHand = slices.DeleteFunc(c.inHand, func(batch []*message.Message) bool { return slices.Contains(numbers, batch[0].Partition) })
	c.reader.lose(numbers)
}

// commitDelivered waits for the sinks and not just for the spool, because the spool is lost with its host.
func (c *Consumer) commitDelivered(ctx context.Context, client *kgo.Client) {
	if c.delivered != nil {
		if !c.delivered() {
			return
		}
		if c.commitErr = c.commit(ctx, client); ctx.Err() != nil {
			c.commitErr = nil
		}
	}
	c.waiting, c.delivered = c.reader.bookmarks()
}

func (c *Consumer) commit(ctx context.Context, client *kgo.Client) (failure error) {
	offsets := map[int32]kgo.EpochOffset{}
	for partition, mark := range c.waiting {
		held := c.held[partition]
		if held != nil && len(mark.Troubles) > 0 {
			c.waiting[partition] = c.reader.saved(partition, mark, c.saveTroubles(ctx, client, partition, mark))
		}
		if held != nil && (mark.Next != held.committed || len(mark.Troubles) > 0) {
			offsets[partition] = kgo.EpochOffset{Epoch: -1, Offset: mark.Next}
		}
	}
	if len(offsets) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(kgo.PreCommitFnContext(ctx, c.attachBookmarks), brokers.RequestTimeout)
	defer cancel()
	client.CommitOffsetsSync(ctx, map[string]map[int32]kgo.EpochOffset{c.source.Topic: offsets},
		func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, reply *kmsg.OffsetCommitResponse, err error) {
			if failure = err; err == nil {
				failure = c.noteCommitted(reply)
			}
		})
	if failure != nil {
		return fmt.Errorf("cannot commit offsets: %w", failure)
	}
	return nil
}

func (c *Consumer) attachBookmarks(request *kmsg.OffsetCommitRequest) error {
	for _, topic := range request.Topics {
		for i, p := range topic.Partitions {
			topic.Partitions[i].Metadata = new(c.waiting[p.Partition].Metadata())
		}
	}
	return nil
}

// noteCommitted takes a rebalance for no fault: the next turn commits again.
func (c *Consumer) noteCommitted(reply *kmsg.OffsetCommitResponse) (failure error) {
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			switch held := c.held[p.Partition]; {
			case p.ErrorCode == 0 && held != nil:
				held.committed = c.waiting[p.Partition].Next
			case p.ErrorCode != kerr.RebalanceInProgress.Code && p.ErrorCode != kerr.IllegalGeneration.Code:
				failure = cmp.Or(failure, kerr.ErrorForCode(p.ErrorCode))
			}
		}
	}
	return failure
}

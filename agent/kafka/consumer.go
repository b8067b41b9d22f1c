// Package kafka is the agent's source of logs from a topic: one member of a consumer group. The group spreads the
// partitions and moves them when a member dies; nothing else is shared. The service knows it only as a taker of turns.
package kafka

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"forewarn/agent/kafka/partitions"
	"forewarn/internal/config/brokers"
	"forewarn/internal/ingest/message"
	"forewarn/internal/service"
)

const (
	// A partition that is gained during a fetch waits for that fetch to end.
	fetchWait  = 500 * time.Millisecond
	fetchBytes = 8 << 20
	// pollRecords bounds the work between two chances of a rebalance.
	pollRecords = 1 << 14
	// Twice this is about what is delivered again after a crash.
	commitInterval = 500 * time.Millisecond
	probeInterval  = 10 * time.Second
	retryPause     = 200 * time.Millisecond
)

// Consumer is one member of the group.
type Consumer struct {
	source *brokers.Source
	whole  bool // one member gets every partition, merged by time
	reader *reader
	stop   func()
	log    *slog.Logger

	mu         sync.Mutex // the rest; held over a commit, so that no partition changes hands during one
	joined     bool
	topic      brokers.Topic
	found      map[int32]partitions.Bookmark // what the group has stored for the partitions that are being gained
	starts     map[int32]int64               // the first message that the brokers have of each
	beginnings map[int32]int64               // where those begin for which it has stored nothing
	held       map[int32]*holding
	waiting    map[int32]partitions.Bookmark // to be committed once delivered says so
	// delivered is nil while nothing waits.
	delivered  func() bool
	lastCommit time.Time

	inHand   [][]*message.Message // fetched, and not yet taken by the spool
	refusals int                  // since a fetch was last taken at once

	probeErr, fetchErr, commitErr error
	reported                      error
	expired, compacted            loss
	troubles                      troublesStanding
}

type holding struct {
	place
	committed, lag int64
}

// Consume joins the group and feeds the service until Stop, which must come before the service reloads or closes.
func Consume(source *brokers.Source, core *service.Service, log *slog.Logger) (*Consumer, error) {
	reader := newReader(source, core, log)
	c := &Consumer{source: source, whole: reader.edge, reader: reader, log: log.With("topic", source.Topic), held: map[int32]*holding{}}
	options := append(groupOptions(source), c.callbacks()...)
	if c.whole {
		options = append(options, kgo.Balancers(newAllToOne()))
	}
	client, err := source.Connect(options...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			if refused := c.turn(ctx, client); refused {
				pause(ctx, retryPause)
			}
		}
	})
	running.Go(func() { c.probe(ctx, client) })
	running.Go(func() { c.readAhead(ctx) })
	c.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		leaving, cancel := context.WithTimeout(context.Background(), handoverWait+brokers.RequestTimeout)
		defer cancel()
		if err := client.LeaveGroupContext(leaving); err != nil {
			c.log.Warn("cannot leave the Kafka group, so the partitions move only after session_timeout", "error", source.Redact(err))
		}
		client.Close()
	})
	return c, nil
}

// Stop hands the partitions over. It may be called more than once.
func (c *Consumer) Stop() { c.stop() }

// turn reads once, unless the spool has yet to take the last fetch, and commits what has been delivered.
// It never waits for the spool, since partitions must still move while that is full.
func (c *Consumer) turn(ctx context.Context, client *kgo.Client) (refused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh := len(c.inHand) == 0
	if fresh {
		c.mu.Unlock()
		fetches := c.poll(ctx, client)
		defer client.AllowRebalance()
		c.mu.Lock()
		c.noteLosses(fetches)
		c.noteFetches(fetches)
		c.inHand = c.batches(fetches)
	}
	for len(c.inHand) > 0 && c.reader.offer(c.inHand[0]) {
		c.inHand = slices.Delete(c.inHand, 0, 1)
	}
	if refused = len(c.inHand) > 0; refused {
		if c.refusals++; c.refusals >= patience && !c.whole {
			c.reader.sendScouts()
		}
	} else if fresh {
		c.refusals = 0
	}
	if time.Since(c.lastCommit) >= commitInterval {
		c.commitDelivered(ctx, client)
		c.lastCommit = time.Now()
	}
	c.report()
	return refused
}

func (c *Consumer) poll(ctx context.Context, client *kgo.Client) kgo.Fetches {
	ctx, cancel := context.WithTimeout(ctx, commitInterval)
	defer cancel()
	if c.whole {
		return client.PollFetches(ctx) // all that is fetched: a part of it could be one partition's alone
	}
	return client.PollRecords(ctx, pollRecords)
}

// noteFetches keeps an error until messages come again or the group is joined anew.
func (c *Consumer) noteFetches(fetches kgo.Fetches) {
	if fetches.NumRecords() > 0 {
		c.fetchErr = nil
	}
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if p.Err != nil && !errors.Is(p.Err, context.DeadlineExceeded) && !errors.Is(p.Err, context.Canceled) {
			c.fetchErr = p.Err
		}
		if held := c.held[p.Partition]; held != nil && len(p.Records) > 0 {
			held.lag = max(p.HighWatermark-p.Records[len(p.Records)-1].Offset-1, 0)
		}
	})
}

// probe is needed because the client retries a lost broker or a missing topic in silence, and because
// retention goes on while nothing is read.
func (c *Consumer) probe(ctx context.Context, client *kgo.Client) {
	for more := true; more; more = pause(ctx, probeInterval) {
		topic, err := c.source.Describe(ctx, client)
		c.mu.Lock()
		held := slices.Collect(maps.Keys(c.held))
		c.mu.Unlock()
		var starts map[int32]int64
		if err == nil {
			starts, _ = c.listOffsets(ctx, client, held, earliest) // the next probe asks again
		}
		if ctx.Err() != nil {
			return
		}
		c.mu.Lock()
		if c.probeErr = err; err == nil {
			c.topic = topic
		}
		c.noteStarts(starts)
		c.report()
		c.mu.Unlock()
	}
}

func (c *Consumer) report() {
	standing := standing{
		Joined: c.joined, Err: c.source.Redact(errors.Join(c.probeErr, c.fetchErr, c.commitErr)),
		Expired: c.expired, Compacted: c.compacted, Compaction: c.topic.Compaction(), Troubles: c.troubles,
	}
	for _, held := range c.held {
		standing.Lag += held.lag
		standing.Overtaken += held.overtaken()
	}
	if standing.Compaction != nil {
		c.reader.log.Error("lines may be lost", "error", standing.Compaction)
	}
	switch {
	case standing.Err != nil && c.reported == nil:
		c.log.Error("cannot read from Kafka", "error", standing.Err)
	case standing.Err == nil && c.reported != nil:
		c.log.Info("reading from Kafka again")
	}
	c.reported = standing.Err
	c.reader.report(standing)
}

func pause(ctx context.Context, wait time.Duration) (alive bool) {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func groupOptions(s *brokers.Source) []kgo.Opt {
	const heartbeats = 10 // in a session's time; they also carry the news of a rebalance
	start := kgo.NewOffset().AtStart()
	if s.Start == "latest" {
		start = kgo.NewOffset().AtEnd()
	}
	return append(fetchOptions(),
		kgo.ConsumeTopics(s.Topic), kgo.ConsumerGroup(s.GroupName()),
		kgo.ConsumeStartOffset(start),
		kgo.SessionTimeout(s.Session()), kgo.HeartbeatInterval(s.Session()/heartbeats),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		// For checkpoints, of which a repeat does no harm. Idempotent writes could not be given up on.
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.DisableIdempotentWrite(), kgo.RecordDeliveryTimeout(brokers.RequestTimeout),
	)
}

func fetchOptions() []kgo.Opt {
	return []kgo.Opt{kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxWait(fetchWait), kgo.FetchMaxBytes(fetchBytes)}
}

// Package kafka is the sink for a Kafka topic.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"forewarn/internal/config/brokers"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/ingest/message"
)

const (
	produceTimeout = 30 * time.Second
	// recountInterval is how long a new partition may go unused, and a change to compaction unseen.
	recountInterval = time.Minute
)

// producer writes documents to a topic. It serves one goroutine, and connects when it is first used.
type producer struct {
	brokers.Connection
	client  *kgo.Client
	router  *message.Router
	topic   brokers.Topic
	counted time.Time
}

// New prepares the destination, and gives alerts a connection of their own.
func New(c brokers.Connection) (sink.Destination, error) {
	lane := func() *producer { return &producer{Connection: c, router: message.NewRouter()} }
	return sink.Destination{Name: c.Name(), Alerts: lane(), Events: lane()}, c.Validate()
}

// Send returns no error once every in-sync replica has each document, but for those that the topic will never take.
// After an error the batch must be sent again, and what had got through is then in the topic twice, under one id.
func (p *producer) Send(ctx context.Context, batch *document.Batch) (refused []sink.Rejection, err error) {
	if err := p.prepare(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, produceTimeout)
	defer cancel()
	for _, result := range p.client.ProduceSync(ctx, p.router.Route(batch, p.topic.Partitions)...) {
		if blamesMessage(result.Err) { // a broker refuses a whole batch for the sake of one
			m := result.Record
			alone := &kgo.Record{Partition: m.Partition, Key: m.Key, Value: m.Value, Headers: m.Headers}
			result.Err = p.client.ProduceSync(ctx, alone).FirstErr()
		}
		if blamesMessage(result.Err) {
			refused = append(refused, sink.Rejection{ID: message.ID(result.Record), Reason: p.Redact(result.Err).Error()})
		} else {
			err = cmp.Or(err, result.Err)
		}
	}
	if err != nil {
		p.counted = time.Time{}
		return nil, p.explain(err)
	}
	return refused, nil
}

// Check also asks for a producer id, which older brokers guard with a right of its own.
func (p *producer) Check(ctx context.Context) error {
	if err := p.prepare(ctx); err != nil {
		return err
	}
	if err := p.topic.Needs(kmsg.ACLOperationWrite); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, brokers.RequestTimeout)
	defer cancel()
	if _, _, err := p.client.ProducerID(ctx); err != nil {
		return p.explain(err)
	}
	return nil
}

func (p *producer) explain(err error) error {
	cure := ""
	switch {
	case errors.Is(err, kerr.ClusterAuthorizationFailed):
		cure = "; this account needs WRITE on the topic, and before Kafka 2.8 also IDEMPOTENT_WRITE on the cluster"
		_ = p.Close() // the client would never ask for an id again
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		cure = "; this account needs WRITE on the topic"
	}
	return fmt.Errorf("cannot write to the topic %q: %w%s", p.Topic, p.Redact(err), cure)
}

func blamesMessage(err error) bool {
	return errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge) || errors.Is(err, kerr.InvalidRecord)
}

// prepare refuses a compacted topic, so that the documents wait in the spool.
func (p *producer) prepare(ctx context.Context) (err error) {
	if p.client == nil {
		p.client, err = p.Connect(kgo.DefaultProduceTopic(p.Topic), kgo.RecordPartitioner(kgo.ManualPartitioner()),
			kgo.AllowIdempotentProduceCancellation(), kgo.ProducerBatchCompression(kgo.Lz4Compression(), kgo.NoCompression()))
	}
	if err == nil && time.Since(p.counted) >= recountInterval {
		p.topic, err = p.Describe(ctx, p.client)
		if err = cmp.Or(err, p.topic.Compaction()); err == nil {
			p.counted = time.Now()
		}
	}
	return err
}

// Close may be called more than once.
func (p *producer) Close() error {
	if p.client != nil {
		p.client.Close()
		p.client = nil
	}
	return nil
}

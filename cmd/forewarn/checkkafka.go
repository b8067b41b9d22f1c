package main

import (
	"context"

	"forewarn/internal/config/brokers"
	"forewarn/internal/config/fluentbit"
	"forewarn/internal/deliver"
	"forewarn/model"
)

// checkSource takes a nil model for an edge. It returns 0 for a topic that cannot be read.
func (c *checklist) checkSource(ctx context.Context, source *brokers.Source, m *model.Model) (partitions int) {
	ctx, cancel := context.WithTimeout(ctx, sinkCheckTimeout)
	defer cancel()
	if !c.passes("source "+source.Name(), source.Check(ctx)) {
		return 0
	}
	topic := c.lookAtTopic(ctx, &source.Connection)
	if err := source.CheckpointFault(topic); err != nil && m != nil && m.Declines != nil && len(m.Declines.Troubles) > 0 {
		c.print(fluentbit.Warning, "nodes' troubles are lost whenever a partition moves: "+err.Error())
	}
	return topic.Partitions
}

func (c *checklist) checkSinkTopic(ctx context.Context, name string, sinks []deliver.Sink) {
	for _, sink := range sinks {
		if sink.Kafka != nil && sink.Kafka.Name() == name {
			c.lookAtTopic(ctx, sink.Kafka)
		}
	}
}

// lookAtTopic only warns of a topic whose settings are hidden, since most are not compacted.
func (c *checklist) lookAtTopic(ctx context.Context, connection *brokers.Connection) brokers.Topic {
	topic, err := connection.Look(ctx)
	if err != nil {
		c.passes(connection.Name(), err)
	} else if topic.PolicyErr != nil {
		c.print(fluentbit.Warning, topic.PolicyErr.Error())
	}
	return topic
}

package brokers

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrCompacted marks a topic that keeps only the last message of each key, which is one line of each node.
var ErrCompacted = errors.New("it is compacted, so Kafka removes all but the last line of each node")

// Topic is what the brokers tell an account about a topic.
type Topic struct {
	Partitions int
	// PolicyErr says why it is not known whether the topic is compacted.
	PolicyErr error

	name    string
	policy  string
	allowed int32 // a bit for each operation
}

// Describe never creates the topic: the number of partitions is the site's choice, and is hard to change.
func (c *Connection) Describe(ctx context.Context, client *kgo.Client) (Topic, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics, request.IncludeTopicAuthorizedOperations = []kmsg.MetadataRequestTopic{{Topic: &c.Topic}}, true
	reply, err := request.RequestWith(ctx, client)
	if err != nil {
		return Topic{}, fmt.Errorf("cannot reach Kafka: %w; check brokers, tls and sasl", c.Redact(err))
	}
	if len(reply.Topics) != 1 {
		return Topic{}, fmt.Errorf("the broker says nothing of the topic %q", c.Topic)
	}
	about := reply.Topics[0]
	if err = kerr.ErrorForCode(about.ErrorCode); err == nil && len(about.Partitions) == 0 {
		err = kerr.LeaderNotAvailable
	}
	if err != nil {
		return Topic{}, fmt.Errorf("cannot use the topic %q: %w; create it, and let this account describe it", c.Topic, err)
	}
	topic := Topic{Partitions: len(about.Partitions), name: c.Topic, allowed: about.AuthorizedOperations}
	if topic.policy, err = c.cleanupPolicy(ctx, client); err != nil {
		topic.PolicyErr = fmt.Errorf("cannot tell whether the topic %q is compacted, which would lose lines: %w; "+
			"give this account DescribeConfigs on it, or make sure that its cleanup.policy is delete", c.Topic, c.Redact(err))
	}
	return topic, nil
}

func (c *Connection) cleanupPolicy(ctx context.Context, client *kgo.Client) (string, error) {
	const key = "cleanup.policy"
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: c.Topic, ConfigNames: []string{key}}}
	reply, err := request.RequestWith(ctx, client)
	if err != nil {
		return "", err
	}
	for _, resource := range reply.Resources {
		if err := kerr.ErrorForCode(resource.ErrorCode); err != nil {
			return "", err
		}
		for _, setting := range resource.Configs {
			if setting.Name == key && setting.Value != nil {
				return *setting.Value, nil
			}
		}
	}
	return "", errors.New("the broker does not say")
}

// Compaction returns an ErrCompacted with its cure, or nil.
func (t Topic) Compaction() error {
	if !strings.Contains(t.policy, "compact") {
		return nil
	}
	return fmt.Errorf("the topic %q is unfit for logs: %w; run kafka-configs.sh --bootstrap-server BROKER --alter --topic %s "+
		"--add-config cleanup.policy=delete, or use another topic", t.name, ErrCompacted, t.name)
}

// Needs returns an error if the brokers say that the account lacks an operation. Before Kafka 2.3 they do not say.
func (t Topic) Needs(operation kmsg.ACLOperation) error {
	has := func(operation kmsg.ACLOperation) bool { return t.allowed&(1<<operation) != 0 }
	if !has(kmsg.ACLOperationDescribe) || has(operation) { // whoever got this far may describe it
		return nil
	}
	return fmt.Errorf("this account needs %s on the topic %q", operation, t.name)
}

// Look connects just to describe the topic.
func (c *Connection) Look(ctx context.Context) (Topic, error) {
	client, err := c.Connect()
	if err != nil {
		return Topic{}, err
	}
	defer client.Close()
	return c.Describe(ctx, client)
}

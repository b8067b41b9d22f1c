package brokers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"forewarn/internal/ingest/message"
)

// Source is the topic that an agent reads.
type Source struct {
	Connection `yaml:",inline"`
	Layout     message.Layout `yaml:",inline"`

	Group          string        `yaml:"group"`
	Start          string        `yaml:"start"` // where a new group begins
	SessionTimeout time.Duration `yaml:"session_timeout"`
	MaxReadBack    time.Duration `yaml:"max_read_back"`
}

// Validate checks the settings, if there are any, and reads the files that they name. It connects to nothing.
func (s *Source) Validate() error {
	switch {
	case s == nil:
		return nil
	case !slices.Contains([]string{"", "earliest", "latest"}, s.Start):
		return fmt.Errorf("start is %q: write earliest or latest", s.Start)
	case s.Session() < time.Second:
		return fmt.Errorf("session_timeout is %v: give at least what the brokers allow, which is usually 6s", s.SessionTimeout)
	case s.MaxReadBack < 0:
		return fmt.Errorf("max_read_back is %v: give a positive time, such as 2h", s.MaxReadBack)
	}
	return cmp.Or(s.Connection.Validate(), s.Layout.Validate())
}

// Feeds reports whether a sink would write back into the topic that is read.
func (s *Source) Feeds(sink *Connection) bool {
	shared := func(broker string) bool { return slices.Contains(s.Brokers, broker) }
	return s != nil && sink != nil && s.Topic == sink.Topic && slices.ContainsFunc(sink.Brokers, shared)
}

// GroupName returns group, or its default.
func (s *Source) GroupName() string { return cmp.Or(s.Group, "forewarn") }

// Check asks the brokers about the topic and the group. It joins no group and stores nothing.
func (s *Source) Check(ctx context.Context) error {
	client, err := s.Connect()
	if err != nil {
		return err
	}
	defer client.Close()
	topic, err := s.Describe(ctx, client)
	if err = cmp.Or(err, topic.Compaction(), topic.Needs(kmsg.ACLOperationRead)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = s.GroupName()
	reply, err := request.RequestWith(ctx, client)
	// Other errors pass, as while new brokers make their topic of offsets.
	if errors.Is(err, kerr.GroupAuthorizationFailed) || err == nil && reply.ErrorCode == kerr.GroupAuthorizationFailed.Code {
		return fmt.Errorf("this account needs READ on the group %q", s.GroupName())
	}
	return nil
}

// CheckpointFault says why an agent cannot leave its nodes' troubles in the topic for the next, or is nil.
func (s *Source) CheckpointFault(topic Topic) error {
	if cmp.Or(s.Layout.Format, message.Documents) != message.Documents {
		return errors.New("nothing is written into another program's topic: put a relay before the agents")
	}
	return topic.Needs(kmsg.ACLOperationWrite)
}

// ReadBackLimit is by default a little more than the day for which a failed node is held to be down.
func (s *Source) ReadBackLimit() time.Duration { return cmp.Or(s.MaxReadBack, 25*time.Hour) }

// Session is how long the group waits for a silent member.
func (s *Source) Session() time.Duration { return cmp.Or(s.SessionTimeout, 10*time.Second) }

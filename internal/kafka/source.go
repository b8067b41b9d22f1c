package kafka

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"forewarn/internal/kafka/message"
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
	case s.sessionTimeout() < time.Second:
		return fmt.Errorf("session_timeout is %v: give at least what the brokers allow, which is usually 6s", s.SessionTimeout)
	case s.MaxReadBack < 0:
		return fmt.Errorf("max_read_back is %v: give a positive time, such as 2h", s.MaxReadBack)
	}
	_, err := s.options()
	return cmp.Or(err, s.Layout.Validate())
}

// Feeds reports whether a sink would write back into the topic that is read.
func (s *Source) Feeds(sink *Connection) bool {
	shared := func(broker string) bool { return slices.Contains(s.Brokers, broker) }
	return s != nil && sink != nil && s.Topic == sink.Topic && slices.ContainsFunc(sink.Brokers, shared)
}

// ReadBackLimit is by default a little more than the day for which a failed node is held to be down.
func (s *Source) ReadBackLimit() time.Duration { return cmp.Or(s.MaxReadBack, 25*time.Hour) }

func (s *Source) sessionTimeout() time.Duration { return cmp.Or(s.SessionTimeout, 10*time.Second) }

func (s *Source) groupOptions() []kgo.Opt {
	const heartbeats = 10 // in a session's time; they also carry the news of a rebalance
	start := kgo.NewOffset().AtStart()
	if s.Start == "latest" {
		start = kgo.NewOffset().AtEnd()
	}
	return []kgo.Opt{
		kgo.ConsumeTopics(s.Topic), kgo.ConsumerGroup(cmp.Or(s.Group, "forewarn")),
		kgo.ConsumeStartOffset(start), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.SessionTimeout(s.sessionTimeout()), kgo.HeartbeatInterval(s.sessionTimeout() / heartbeats),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.FetchMaxWait(fetchWait), kgo.FetchMaxBytes(fetchBytes),
	}
}

package kafka

import (
	"errors"
	"fmt"
	"time"

	"forewarn/agent/kafka/partitions"
	"forewarn/internal/service"
	"forewarn/internal/status/metrics"
)

// standing is how the consumer fares.
type standing struct {
	Joined bool
	Lag    int64 // messages of its partitions that are not read yet, as of their last fetch
	Err    error // why it cannot read or commit now, or nil

	Expired, Compacted loss
	Overtaken          int64 // unread messages that retention has passed, and that are not counted yet
	Compaction         error // the topic's settings say that it is compacted
	Troubles           troublesStanding
}

const (
	retentionCure  = "raise the topic's retention.ms and retention.bytes, and mend whatever stopped the agents or held them up"
	compactionCure = "compaction does that, so set the topic's cleanup.policy to delete"
)

// Stats is how the reading of the topic stands.
type Stats struct {
	standing
	partitions.Stats
	Bad   int64 // messages that could not be read
	Fault error // the panic that the messages in hand keep causing
}

// Stats is safe to call at any time.
func (c *Consumer) Stats() Stats { return *c.reader.published.Load() }

func (s *Stats) failure() error { return errors.Join(s.Err, s.Fault) }

// problems is what the status page and the health checks show.
func (s *Stats) problems(now time.Time) (problems []service.Problem) {
	if err := s.failure(); err != nil {
		problems = append(problems, service.Problem{Kind: "kafka_failing", Critical: true, Title: "Cannot read from Kafka", Detail: err.Error()})
	}
	add := func(kind string, critical bool, title, format string, args ...any) {
		problems = append(problems, service.Problem{Kind: kind, Critical: critical, Title: title, Detail: fmt.Sprintf(format, args...)})
	}
	if s.Compaction != nil {
		add("kafka_compacted", true, "The Kafka topic is compacted", "%v", s.Compaction)
	}
	if s.Overtaken > 0 {
		add("kafka_overtaken", true, "Kafka is removing lines that are not read yet", "up to %d messages so far; %s", s.Overtaken, retentionCure)
	}
	if s.Expired.current(now) {
		add("kafka_lines_lost", false, "Lines were lost in Kafka", "retention removed %d messages before they were read; %s", s.Expired.Messages, retentionCure)
	}
	if s.Compacted.current(now) {
		add("kafka_lines_missing", false, "Lines were lost in Kafka", "%d messages were missing from the middle of the topic; %s", s.Compacted.Messages, compactionCure)
	}
	if err := s.Troubles.Unsaved; err != nil {
		add("kafka_troubles_unsaved", false, "Nodes' troubles are lost whenever a partition moves", "%v", err)
	}
	if s.Troubles.Unread.current(now) {
		add("kafka_troubles_lost", false, "Some nodes' troubles are counted anew",
			"%d checkpoints could not be read, so declining alerts may come late; the log says why", s.Troubles.Unread.Messages)
	}
	for i, seen := range s.Flaws {
		if flaw := partitions.Flaw(i); seen.Current(now) {
			problems = append(problems, service.Problem{
				Kind: "kafka_" + flaw.String(), Critical: flaw == partitions.Unkeyed,
				Title: "The Kafka topic may mislead", Detail: seen.Example + "; " + flaw.Advice(),
			})
		}
	}
	return problems
}

// Measure adds the metrics of the topic.
func (c *Consumer) Measure(s metrics.Scrape) {
	t := c.Stats()
	s.Flag("kafka_failing", "1 while the topic cannot be read, or offsets cannot be committed.", t.failure() != nil)
	s.Gauge("kafka_partitions", "Partitions that this agent holds.", float64(t.Partitions))
	s.Gauge("kafka_rebuilding_partitions", "Of those, the ones still being read back.", float64(t.Recalling))
	s.Gauge("kafka_lag_messages", "Messages of those partitions that are not read yet.", float64(t.Lag))
	s.Counter("kafka_messages", "New messages taken.", t.Messages)
	s.Counter("kafka_read_back_messages", "Messages read again to rebuild state.", t.ReadBack)
	s.Counter("kafka_read_ahead_messages", "Messages predicted from before they could be stored.", t.ReadAhead)
	s.Counter("kafka_bad_messages", "Messages that could not be read.", t.Bad)
	s.Counters("kafka_lost_messages", "Messages that the brokers removed before they were read.", "cause",
		map[string]int64{"retention": t.Expired.Messages, "compaction": t.Compacted.Messages})
	s.Gauge("kafka_overtaken_messages", "Unread messages that retention has passed, and that are not counted as lost yet.", float64(t.Overtaken))
	s.Flag("kafka_compacted", "1 while the topic is compacted.", t.Compaction != nil)
	s.Flag("kafka_troubles_unsaved", "1 while nodes' troubles would not outlive a handover.", t.Troubles.Unsaved != nil)
	for flaw, seen := range t.Flaws {
		s.Counter("kafka_flawed_lines", "Lines that show the topic to be unfit for prediction.", seen.Lines, "flaw", partitions.Flaw(flaw).String())
	}
}

package agent

import (
	"fmt"
	"strings"
)

// tellIntake lets the status page say where to send logs.
func (s *sidecar) tellIntake() {
	places := s.listeners.Directions()
	if topic := s.config.Listen.Kafka; topic != nil {
		places = append(places, fmt.Sprintf("the Kafka topic %q", topic.Topic))
	}
	s.service.SetIntake("Send them to this agent by " + strings.Join(places, ", or by ") + ".")
}

package scoreboard

import (
	"slices"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

const (
	// speakers is how many of the latest hosts the lag is the median of, so that a few wrong clocks do not move it.
	speakers = 9
	// sampled is how many of a chunk's last lines are looked at.
	sampled = 2 * speakers
)

// feed measures how late the logs are.
type feed struct {
	arrived time.Time
	lag     time.Duration
	latest  []sample // one for each host, oldest first
}

type sample struct {
	node *pipeline.Node
	lag  time.Duration
}

func (f *feed) hear(records []parser.Record, events []pipeline.Event, now time.Time) {
	if len(records) == 0 {
		return
	}
	f.arrived = now
	for i := max(len(records)-sampled, 0); i < len(records); i++ {
		if records[i].Undated {
			continue
		}
		f.latest = slices.DeleteFunc(f.latest, func(s sample) bool { return s.node == events[i].Node })
		f.latest = append(f.latest, sample{events[i].Node, stamp.Of(now).Sub(records[i].Time)})
		f.latest = slices.Delete(f.latest, 0, max(len(f.latest)-speakers, 0))
	}
	var lags [speakers]time.Duration
	for i, s := range f.latest {
		lags[i] = s.lag
	}
	slices.Sort(lags[:len(f.latest)])
	f.lag = lags[len(f.latest)/2]
}

// Package alert says what an alert is and when one may fire.
// An alert fires once for an episode and later ends once, in a state that says why. Only a late line can correct that state.
package alert

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"forewarn/model"
	"forewarn/parser/stamp"
)

// Kind is how far ahead an alert looks. A node can have one of each.
type Kind string

const (
	Imminent  Kind = "imminent"  // minutes: time to checkpoint
	Declining Kind = "declining" // hours to days: time to drain, and to order a part
)

// State is where an alert stands.
type State string

const (
	Firing    State = "firing"
	Confirmed State = "confirmed" // the node failed within the horizon
	Expired   State = "expired"   // it outlived the horizon
	Cancelled State = "cancelled" // it was shut down or rebooted first
	// These two say nothing for or against the model.
	Intervened State = "intervened" // the node was drained and did not fail, which the drain may have caused
	Unknown    State = "unknown"    // its logs stopped arriving
)

// Alert is one warning about one node, in one state.
type Alert struct {
	ID    string
	Kind  Kind
	State State
	Node  string
	NID   int // -1 where unknown

	Raised   stamp.Time // the time of the line that raised it
	Deadline stamp.Time // Raised plus the horizon
	Changed  stamp.Time // when it took this State
	// Corrects is the State in which it had ended before a late line arrived. Such a correction has no Evidence.
	Corrects State `json:",omitempty"`

	Prediction model.Prediction
	LeadClass  string
	Chain      string // the learned chain that it resembles, if any
	Action     string
	Evidence   []Evidence // most telling first
	Jobs       []Job      // on the node when it fired; only a live service knows them

	Drained bool // it will end as Intervened, unless the node fails all the same
	// Rebooted is when the node booted with no shutdown. The alert then waits a while for word that it had crashed.
	Rebooted stamp.Time `json:",omitempty"`

	// Doubled says that it was ended because its node proved to have another alert of the kind, under a second name.
	Doubled bool `json:",omitempty"`

	// Only a declining alert has these.
	Within time.Duration `json:",omitempty"` // the whole days that hold nearly all of its risk
	Cause  Cause         `json:",omitzero"`
	// Stopped is when the node was shut down or rebooted, if its trouble has not come back since. It may have been repaired.
	Stopped stamp.Time `json:",omitempty"`

	Model   string
	Starter bool
}

// Job is a running job.
type Job struct {
	ID    string `json:"id"` // 12, or 12_3 in an array, or 12+1 in a heterogeneous job
	User  string `json:"user"`
	Nodes int    `json:"nodes"`
}

// Evidence is a line, or a run of like lines, that raised an alert.
type Evidence struct {
	Time    stamp.Time
	Message string
	Count   int
	// Contribution is how far the risk would fall without it.
	Contribution float32
}

// NewID names the alert that a line raises, whichever process reads that line.
func NewID(node string, raised stamp.Time) string {
	return fmt.Sprintf("%016x", xxh3.HashString(node+" "+strconv.FormatInt(int64(raised), 10)))
}

// Episode is the time in which a node's lines belong to one alert, and so may raise no other.
type Episode struct{ From, Until stamp.Time }

// Episode includes late lines from just before the alert.
func (a *Alert) Episode() Episode {
	until := cmp.Or(a.Rebooted, a.Deadline)
	if a.State != Firing {
		until = a.Changed
	}
	return Episode{a.Raised - (a.Deadline - a.Raised), until}
}

// Covers reports whether a line at t belongs to the episode.
func (e Episode) Covers(t stamp.Time) bool { return e.From <= t && t <= e.Until }

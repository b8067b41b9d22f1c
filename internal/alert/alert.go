// Package alert says what an alert is and when one may fire.
// An alert fires once for an episode and later ends once, in a state that says why.
package alert

import (
	"fmt"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"forewarn/model"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// State is where an alert stands.
type State string

const (
	Firing    State = "firing"
	Confirmed State = "confirmed" // the node failed within the horizon
	Expired   State = "expired"   // it outlived the horizon
	Cancelled State = "cancelled" // it was shut down or rebooted first
	// These two say nothing for or against the model.
	Intervened State = "intervened" // the node was drained, which may have changed its fate
	Unknown    State = "unknown"    // its logs stopped arriving
)

// Alert is one warning about one node, in one state.
type Alert struct {
	ID    string
	State State
	Node  string
	NID   int // -1 where unknown

	Raised   stamp.Time // the time of the line that raised it
	Deadline stamp.Time // Raised plus the horizon
	Changed  stamp.Time // when it took this State

	Prediction model.Prediction
	LeadClass  string
	Chain      string // the learned chain that it resembles, if any
	Action     string
	Evidence   []Evidence // most telling first

	Drained bool // it will end as Intervened

	Model   string
	Starter bool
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

// Covers reports whether a line at t belongs to this alert's episode, so that it may raise no other.
// That includes late lines from just before it.
func (a *Alert) Covers(t stamp.Time) bool {
	end := a.Deadline
	if a.State != Firing {
		end = a.Changed
	}
	return t <= end && t >= a.Raised-(a.Deadline-a.Raised)
}

// Sentence says the alert in words.
func (a *Alert) Sentence() string {
	node, after := "Node "+a.Node, roughly(a.Changed.Sub(a.Raised))
	switch a.State {
	case Confirmed:
		return fmt.Sprintf("%s failed %s after the alert, which had said about %s.", node, after, seconds(a.Prediction.Lead))
	case Expired:
		return fmt.Sprintf("%s did not fail in the %s after the alert.", node, after)
	case Cancelled:
		return fmt.Sprintf("%s was shut down or rebooted %s after the alert.", node, after)
	case Intervened:
		return fmt.Sprintf("%s was drained after the alert, so whether it would have failed is not known.", node)
	case Unknown:
		return fmt.Sprintf("%s may or may not have failed: its logs stopped arriving after the alert.", node)
	}
	if at, ok := nodename.Locate(a.Node); ok {
		node += fmt.Sprintf(" (cabinet %s, chassis %d, slot %d)", at.Cabinet, at.Chassis, at.Slot)
	}
	p := a.Prediction
	return fmt.Sprintf("%s is %.0f%% likely to fail, in about %s (%s to %s), from %s.",
		node, min(100*p.Risk, 99), seconds(p.Lead), seconds(p.LeadLow), seconds(p.LeadHigh), cause(p.Class))
}

func seconds(s float32) string { return roughly(time.Duration(s * float32(time.Second))) }

func roughly(d time.Duration) string {
	if d < 100*time.Second {
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

func cause(class catalog.Class) string {
	switch class {
	case "mce":
		return "a machine check"
	case "filesystem":
		return "a file system fault"
	case "job":
		return "a job or scheduler fault"
	case "traps":
		return "a processor trap"
	case "panic":
		return "a kernel fault"
	case "gpu":
		return "a GPU fault"
	case "slingshot":
		return "a Slingshot fault"
	case "unknown":
		return "an unknown cause"
	}
	return "a " + string(class) + " fault"
}

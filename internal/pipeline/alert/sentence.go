package alert

import (
	"fmt"
	"strings"
	"time"

	"forewarn/internal/pipeline/life"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
)

// Sentence says the alert in words.
func (a *Alert) Sentence() string {
	if a.Doubled {
		return fmt.Sprintf("Node %s has the same alert under its other name, and that one stays open.", a.Node)
	}
	if a.Kind == Declining && (a.State == Firing || a.State == Cancelled) {
		return a.decliningSentence()
	}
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
	p := a.Prediction
	return fmt.Sprintf("%s is %.0f%% likely to fail, in about %s (%s to %s), from %s.%s",
		placed(a.Node), min(100*p.Risk, 99), seconds(p.Lead), seconds(p.LeadLow), seconds(p.LeadHigh), cause(p.Class), JobsSentence(a.Jobs))
}

// FailureSentence says a failure in words.
func FailureSentence(f life.Failure) string {
	state := "has failed"
	if f.Unusable {
		state = "is unusable"
	}
	sentence := fmt.Sprintf("%s %s, from %s", placed(f.Node), state, cause(f.Class))
	switch f.Warning {
	case life.Unpredicted:
		sentence += ", with no warning"
	case life.Declined:
		sentence += ", after an alert that it was declining"
	}
	if unseen := f.Time.Sub(f.LastSign); f.LastSign != 0 && unseen >= longUnseen {
		sentence += ". It was last seen alive " + roughly(unseen) + " earlier"
	}
	if f.Operator {
		return sentence + ". An operator may have stopped it."
	}
	return sentence + "."
}

// longUnseen is the time between a node's last sign of life and its failure that is worth saying.
const longUnseen = 2 * time.Minute

// WithdrawalSentence says that a failure was none.
func WithdrawalSentence(f life.Failure) string {
	if f.Unusable {
		return "Node " + f.Node + " is not unusable after all: it recovered, or was being shut down."
	}
	return "Node " + f.Node + " has not failed after all: lines that came later explain what was seen."
}

// JobsSentence names the first few jobs, with a space before. It is empty for none.
func JobsSentence(jobs []Job) string {
	if len(jobs) == 0 {
		return ""
	}
	return " Jobs: " + FirstFew(jobs, 3, Job.describe) + "."
}

func (j Job) describe() string {
	if j.Nodes == 1 {
		return fmt.Sprintf("%s (%s, 1 node)", j.ID, j.User)
	}
	return fmt.Sprintf("%s (%s, %d nodes)", j.ID, j.User, j.Nodes)
}

// FirstFew names the first things of a list, and counts the rest.
func FirstFew[T any](list []T, most int, name func(T) string) string {
	var names []string
	for _, thing := range list[:min(len(list), most)] {
		names = append(names, name(thing))
	}
	if len(list) > most {
		names = append(names, fmt.Sprint("and ", len(list)-most, " more"))
	}
	return strings.Join(names, ", ")
}

func placed(node string) string {
	if at, ok := nodename.Locate(node); ok {
		return fmt.Sprintf("Node %s (cabinet %s, chassis %d, slot %d)", node, at.Cabinet, at.Chassis, at.Slot)
	}
	return "Node " + node
}

func seconds(s float32) string { return roughly(time.Duration(s * float32(time.Second))) }

func roughly(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 3*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 2*day:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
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

package alert

import (
	"fmt"
	"time"

	"forewarn/parser/phrase"
)

// Repair is the action of every declining alert: let the jobs finish, and see to the part.
const Repair = "repair"

const day = 24 * time.Hour

// Cause is what a node is declining from.
type Cause struct {
	Part   string    // such as "DIMM A1"; empty where the lines name none
	Reason string    // whole sentences
	Phrase phrase.ID // of the most telling trouble
}

// LeadClassInDays names the lead class of a declining alert, such as "1-2d".
func LeadClassInDays(leadSeconds float32) string {
	days := int(float64(leadSeconds) / day.Seconds())
	return fmt.Sprintf("%d-%dd", days, days+1)
}

func (a *Alert) decliningSentence() string {
	if a.State == Cancelled {
		return fmt.Sprintf("Node %s was shut down or rebooted %s after the alert, and its trouble has not come back.", a.Node, roughly(a.Stopped.Sub(a.Raised)))
	}
	within := "a day"
	if a.Within > day {
		within = roughly(a.Within)
	}
	return fmt.Sprintf("%s is %.0f%% likely to fail within %s. %s%s", placed(a.Node), min(100*a.Prediction.Risk, 99), within, a.Cause.Reason, JobsSentence(a.Jobs))
}

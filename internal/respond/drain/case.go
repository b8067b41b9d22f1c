package drain

import (
	"fmt"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
)

// Case is a reason to act on a node, with every name of that node: an open alert, or a failure that left it unusable.
type Case struct {
	alert.Alert // of a failure, only ID, State, Node and Raised
	Names       []string
	Failure     *life.Failure // nil for an alert
	Late        bool          // it came with lines that were not live, so more may be queued behind it

	backlog backlog
}

// UnusableCase takes the time of the line that proved the failure.
func UnusableCase(id string, f life.Failure, shown stamp.Time, names []string) Case {
	return Case{Alert: alert.Alert{ID: id, State: alert.Firing, Node: f.Node, Raised: shown}, Names: names, Failure: &f}
}

// caseKey lets a node have one case of each kind.
type caseKey struct {
	node     string
	kind     alert.Kind
	unusable bool
}

func (c Case) key() caseKey { return caseKey{c.Node, c.Kind, c.Failure != nil} }

// began returns the start of the episode. An alert's evidence reaches back a horizon.
func (c Case) began() time.Time {
	if c.Failure != nil {
		return c.Failure.Time.UTC()
	}
	return c.Raised.Add(-c.Deadline.Sub(c.Raised)).UTC()
}

// reason is for the scheduler's record.
func (c Case) reason() string {
	if c.Failure != nil {
		return fmt.Sprintf("unusable, class %s, %s", c.Failure.Class, c.ID)
	}
	if c.Kind == alert.Declining { // it names no part, since that is log text
		return fmt.Sprintf("declining, %.0f%% risk of failure within days, class %s, alert %s", min(100*c.Prediction.Risk, 99), c.Prediction.Class, c.ID)
	}
	return fmt.Sprintf("%.0f%% risk of failure, class %s, alert %s", min(100*c.Prediction.Risk, 99), c.Prediction.Class, c.ID)
}

// remembered returns the time from which a decision ages. A line that is dated ahead must stay refused when its time comes.
func (c Case) remembered(now time.Time) time.Time {
	from := c.Raised
	if c.Kind == alert.Declining {
		from = c.Deadline // it stays open for longer than decisions are kept
	}
	return min(max(stamp.Of(now), from), stamp.Of(now.AddDate(10, 0, 0))).UTC()
}

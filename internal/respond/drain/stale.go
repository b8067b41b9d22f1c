package drain

import (
	"fmt"
	"time"
)

// Window is how far from the wall clock a line may be dated, and still be acted on or page anyone.
type Window struct{ Behind, Ahead time.Duration }

// StaleStats counts the cases that were held back for their times.
type StaleStats struct {
	TooOld, Future int64 // by the date of the line
	Overdue        int64 // the predicted time had passed
	Backlog        int64 // these waited, and may have been acted on since
}

// staleness says why a case's time forbids acting now, and gives the counter for that. It returns "" if it does not.
func (d *Drainer) staleness(c Case) (why string, counter *int64) {
	age, counts := d.now().Sub(c.Raised.UTC()), &d.stats.Stale
	switch lead := time.Duration(c.Prediction.LeadHigh * float32(time.Second)); {
	case -age > d.window.Ahead:
		return fmt.Sprintf("its line is dated %v, which is in the future: check the node's clock, and timezone", c.Raised), &counts.Future
	case age > d.window.Behind:
		return fmt.Sprintf("its line is dated %v, which is older than max_age", c.Raised), &counts.TooOld
	case c.Failure == nil && age > lead:
		return fmt.Sprintf("it was to fail within %v of %v, and that time has passed", lead.Round(time.Second), c.Raised), &counts.Overdue
	}
	return "", nil
}

// CountTooOld is for a case from old logs, which is not even followed.
func (d *Drainer) CountTooOld(c Case) {
	if drain, signal := d.settings.asked(c); drain || signal {
		d.update(func(stats *Stats) { stats.Stale.TooOld++ })
	}
}

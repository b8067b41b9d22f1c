package postmortem

import (
	"cmp"
	"slices"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/decline"
	"forewarn/parser/stamp"
)

// daysAhead tells what the node's troubles said just before its failure, at the time asked for, or else at the end of the logs,
// and of its last declining alert by then.
func (t *telling) daysAhead() {
	if d := t.Model.Declines; d == nil || len(d.Troubles) == 0 {
		return
	}
	at := cmp.Or(t.At, t.end)
	if t.failure != nil {
		at = t.moment
	}
	t.section("Days ahead, as of %s:", t.time(min(at, t.end)))
	if d := t.outlookAt(at); d == nil {
		t.line("Risk    none to speak of")
	} else {
		t.line("Risk    %.1f%% within %.0f days, and %.1f%% within a day", 100*d.Risk, decline.Horizon.Hours()/24, 100*d.RiskWithin(24*time.Hour))
		t.cause(d.Cause)
	}
	for _, fired := range slices.Backward(t.declines) {
		if fired.State == alert.Firing && fired.Raised <= at {
			t.decliningAlert(&fired)
			return
		}
	}
	t.line("Alert   none; the threshold is %.1f%%", 100*t.Model.Declines.Threshold)
}

func (t *telling) cause(c alert.Cause) {
	t.line("Part    %s", cmp.Or(c.Part, "none that the lines name"))
	t.line("Reason  %s", c.Reason)
}

func (t *telling) decliningAlert(fired *alert.Alert) {
	t.section("Its last declining alert, %s, fired at %s:", fired.ID, t.time(fired.Raised))
	t.line("%s", fired.Sentence())
	t.line("Part    %s", cmp.Or(fired.Cause.Part, "none that the lines name"))
	for _, a := range t.declines {
		if a.ID == fired.ID && a.State != alert.Firing {
			t.line("It ended as %s at %s. %s", a.State, t.time(a.Changed), a.Sentence())
			return
		}
	}
	t.line("It is still open where the logs end.")
}

// outlookAt returns the last outlook up to a time. Of two at one time, the first was taken before that time's lines.
func (t *telling) outlookAt(at stamp.Time) *pipeline.DecliningNode {
	var found outlook
	for _, o := range t.outlooks {
		if o.at <= at && o.at > found.at {
			found = o
		}
	}
	return found.decline
}

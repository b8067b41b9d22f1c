package postmortem

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

// wordAt returns the model's last word at a time. With no time it takes the last alert, or else the highest risk.
func (t *telling) wordAt(at stamp.Time) (chosen *alert.Alert) {
	if at == 0 && len(t.fired) > 0 {
		return &t.fired[len(t.fired)-1]
	}
	for i := range t.assessments {
		switch a := &t.assessments[i]; {
		case at == 0 && (chosen == nil || a.Prediction.Risk > chosen.Prediction.Risk),
			a.Raised <= at && at < a.Deadline && (chosen == nil || a.Raised >= chosen.Raised):
			chosen = a
		}
	}
	return chosen
}

// wordBeforeFailure returns the alert that the failure followed, or else the highest risk of the node's last minutes.
func (t *telling) wordBeforeFailure() (chosen *alert.Alert) {
	counts := func(a *alert.Alert) bool { return a.Raised >= t.born && a.Raised <= t.moment && a.Deadline >= t.onset }
	for i := range slices.Backward(t.fired) {
		if counts(&t.fired[i]) {
			return &t.fired[i]
		}
	}
	for i := range t.assessments {
		if a := &t.assessments[i]; counts(a) && (chosen == nil || a.Prediction.Risk > chosen.Prediction.Risk) {
			chosen = a
		}
	}
	return chosen
}

func (t *telling) opinion() {
	horizon, soon := t.Model.Horizon(), ""
	if t.outlookAt(t.moment) != nil || len(t.declines) > 0 {
		soon = " of failing within minutes"
	}
	switch {
	case t.failure != nil && t.chosen != nil:
		lead := "The model raised no alert. Its highest risk came %s before:"
		if slices.ContainsFunc(t.fired, func(a alert.Alert) bool { return a.Raised == t.chosen.Raised }) {
			lead = "The model raised an alert %s before:"
		}
		t.line(lead, span(t.moment.Sub(t.chosen.Raised)))
		t.assessment(t.chosen, 0)
		t.sequel(t.chosen.Raised, t.until)
	case t.failure != nil:
		t.unforeseen()
	case t.chosen != nil:
		if t.At == 0 && len(t.fired) > 0 {
			t.line("Node %s did not fail in these logs. This was its last alert:", t.who.name)
		} else if t.At == 0 {
			t.line("Node %s did not fail in these logs, and had no alert. This was its highest risk:", t.who.name)
		}
		t.assessment(t.chosen, t.At)
		t.sequel(t.chosen.Raised, t.until)
	case t.At > t.end.Add(horizon) || t.At != 0 && t.until < t.start:
		t.line("The logs say nothing of %s: they run from %s to %s.", t.time(t.At), t.time(t.start), t.time(t.end))
	case t.At != 0:
		t.line("Node %s was at no risk%s at %s: the model saw no warning in the %s before.", t.who.name, soon, t.time(t.At), span(horizon))
		t.unusualLines()
		t.sequel(t.At.Add(-time.Second), t.until)
	default:
		t.line("Node %s was never at risk%s: the model saw no warning in its lines.", t.who.name, soon)
		t.unusualLines()
		t.sequel(0, t.end)
	}
}

func (t *telling) unforeseen() {
	t.line("The model gave no warning in the node's last %s.", span(t.Model.Horizon()))
	if t.Model.Silent != "" {
		t.line("It raises no alerts: %s", t.Model.Silent)
	}
	if !t.unusualLines() {
		t.line("While it ran, the node logged nothing unusual between %s and its failure.", t.time(max(t.from, t.born, t.start)))
	}
	for _, a := range slices.Backward(t.fired) {
		if a.Raised >= t.from && a.Raised <= t.moment {
			t.line("An earlier alert fired at %s: %s", t.time(a.Raised), a.Sentence())
			break
		}
	}
}

// unusualLines tells of the lines that the model made nothing of, and reports whether there were any.
func (t *telling) unusualLines() bool {
	from, total := max(t.from, t.born), 0
	counts := map[kind]int{}
	var commonest *run
	for _, r := range t.own.between(from, t.moment) {
		if l := r.first[0]; l.label != catalog.Safe && l.running {
			total, from = total+r.count, min(from, l.at) // a flood is counted from its start
			if counts[l.kind] += r.count; commonest == nil || counts[l.kind] >= counts[commonest.last.kind] {
				commonest = r
			}
		}
	}
	if commonest == nil {
		return false
	}
	t.line("Since %s it had logged %s not known to be routine, %d like this one of %s:",
		t.time(max(from, t.start)), plural(total, "line"), counts[commonest.last.kind], t.time(commonest.last.at))
	t.line("  %s", commonest.last)
	if t.Model.Starter {
		t.line("The starter model knows only simulated logs. `forewarn train` makes one that knows this site's.")
	}
	return true
}

func (t *telling) assessment(a *alert.Alert, at stamp.Time) {
	t.line("%s", a.Sentence())
	t.line("")
	t.line("As of   %s", t.time(a.Raised))
	risk := fmt.Sprintf("%.1f%% within %.0f min", 100*a.Prediction.Risk, t.Model.Horizon().Minutes())
	if at.Sub(a.Raised) >= time.Second && !slices.ContainsFunc(t.turns, func(u turn) bool { return u.endsLife && u.at >= a.Raised && u.at <= at }) {
		risk += fmt.Sprintf(", and %.1f%% by %s", 100*a.Prediction.After(at.Sub(a.Raised), t.Model.Horizon()).Risk, t.time(at))
	}
	t.line("Risk    %s", risk)
	t.line("Alert   %s", t.verdict(a))
	t.line("Action  %s", a.Action)
	t.line("Chain   %s", cmp.Or(a.Chain, "none that the model knows"))
	t.line("Model   %s", a.Model)
	t.section("The lines, by how far the risk would fall without each:")
	for _, e := range a.Evidence {
		repeats := ""
		if e.Count > 1 {
			repeats = fmt.Sprintf(" (%d times)", e.Count)
		}
		t.line("  %3.0f%%  %s  %s%s", 100*e.Contribution, t.time(e.Time), e.Message, repeats)
	}
}

func (t *telling) verdict(a *alert.Alert) string {
	for _, fired := range slices.Backward(t.fired) {
		ended := func(u turn) bool { return u.endsLife && u.at >= fired.Raised && u.at < a.Raised }
		if fired.Raised <= a.Raised && a.Raised <= fired.Deadline && !slices.ContainsFunc(t.turns, ended) {
			return fmt.Sprintf("%s, fired at %s", fired.ID, t.time(fired.Raised))
		}
	}
	switch {
	case t.Model.Silent != "":
		return "none: " + t.Model.Silent
	case a.Prediction.Risk >= t.Model.Threshold:
		return "none: the model expected another line to settle it in time"
	}
	return fmt.Sprintf("none: the risk is under the threshold of %.1f%%", 100*t.Model.Threshold)
}

func (t *telling) sequel(from, to stamp.Time) {
	t.section("What happened next:")
	settled := false
	for _, u := range t.turns {
		if u.at > from && u.at <= to {
			t.line("  %s  %s", t.time(u.at), u.what)
			settled = settled || u.endsLife
		}
	}
	switch {
	case settled:
	case t.end < to:
		t.line("  The logs end at %s, too soon to tell.", t.time(t.end))
	default:
		t.line("  It had not failed by %s.", t.time(to))
	}
}

package backtest

import (
	"testing"

	"forewarn/internal/eval"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
)

const hours, days = 3600, 86400

func failureAt(node string, at, lastSign int) life.Failure {
	return life.Failure{Node: node, Time: second(at), LastSign: second(lastSign), Died: second(at), Phrase: 1}
}

func TestHowDecliningAlertsAreCounted(t *testing.T) {
	l := newTimeline(t, "", "")
	d := newDaysAhead(l.ledger)
	found := survey.Findings{From: second(0), To: second(20 * days), Nodes: 100}
	for node, lead := range map[string]int{"hour": hours, "days": 2 * days, "last": 5 * days, "late": hours - 1, "early": 5*days + 1} {
		d.raise(d.predicted, node, second(10*days-lead))
		found.Failures = append(found.Failures, failureAt(node, 10*days, 10*days))
	}
	for node, at := range map[string]int{"days": 9 * days, "unseen": 9 * days, "outage": 9 * days, "open": 16 * days} {
		d.raise(d.predicted, node, second(at))
	}
	found.Failures = append(found.Failures, failureAt("unseen", 10*days, 9*days+60), failureAt("sudden", days, days))
	found.Outages = []life.Outage{{Failures: []life.Failure{failureAt("outage", 10*days, 10*days)}}}

	s := d.summary(&model.Declines{Troubles: make([]model.Trouble, 1)}, &found, wholly(found.From, found.To), l.names)
	got := [...]int{s.Failures, s.True, int(s.False), s.Late, s.Repeated, s.Unproven, s.Open}
	if want := [...]int{7, 3, 3, 1, 1, 1, 1}; got != want || s.Precision != 3.0/7 || s.FalsePerDay != 0.15 || s.Silent != "" {
		t.Errorf("got %v, want %v: %+v", got, want, s)
	}
	if s := d.summary(&model.Declines{Silent: "why"}, &found, wholly(found.From, found.To), l.names); s.Silent != "why" || d.summary(nil, &found, wholly(found.From, found.To), l.names).Silent == "" {
		t.Error("a model that does not look days ahead was not called silent")
	}
}

func TestTheCountRuleAlertsOnceAtFiftyErrorsADay(t *testing.T) {
	l := newTimeline(t, "", "")
	d := newDaysAhead(l.ledger)
	for node, gap := range map[string]int{"flooding": 60, "slow": 30 * 60} {
		for at := 0; at < 3*days; at += gap {
			d.countError(l.node(node), &eval.Step{Time: second(at), Prediction: model.Prediction{Risk: 1}})
		}
	}
	found := survey.Findings{From: second(0), To: second(9 * days), Failures: []life.Failure{failureAt("flooding", 3*days, 3*days)}}
	if s := d.summary(nil, &found, wholly(found.From, found.To), l.names).CountRule; s.True != 1 || s.False != 0 || s.Repeated != 0 || s.MedianLeadSeconds != 3*days-49*60 {
		t.Errorf("got %+v", s)
	}
}

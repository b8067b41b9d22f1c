package backtest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// timeline plays steps and failures to a follower whose threshold is 0.5. Times are seconds after 2024-03-04.
type timeline struct {
	*follower
	names *nodename.Map
	nodes map[string]*pipeline.Node
	found []life.Failure
}

func second(s int) stamp.Time {
	return stamp.Of(time.Date(2024, 3, 4, 0, 0, s, 0, time.UTC))
}

func csvFile(t *testing.T, text string) []string {
	t.Helper()
	if text == "" {
		return nil
	}
	path := filepath.Join(t.TempDir(), "record.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func newTimeline(t *testing.T, tickets, exclusions string) *timeline {
	t.Helper()
	names := nodename.NewMap()
	ledger, err := operators.LoadLedger(csvFile(t, tickets), csvFile(t, exclusions), time.UTC, names)
	if err != nil {
		t.Fatal(err)
	}
	return &timeline{follower: newFollower(newTotals(life.Horizon, 0.5).withCurve(), ledger), names: names, nodes: map[string]*pipeline.Node{}}
}

func (l *timeline) node(name string) *pipeline.Node {
	if l.nodes[name] == nil {
		l.nodes[name] = &pipeline.Node{Name: name, NID: -1}
	}
	return l.nodes[name]
}

func (l *timeline) risk(name string, at int, risk float32) {
	step := eval.Step{Time: second(at), Prediction: model.Prediction{Risk: risk}}
	step.Raised = l.try(l.node(name), &step)
	l.step(l.node(name), step)
}

func (l *timeline) fails(name string, at int) {
	l.fail(l.node(name), second(at))
	l.found = append(l.found, life.Failure{Node: name, Time: second(at), LastSign: second(at), Died: second(at), Phrase: 1})
}

func (l *timeline) casebook(failures []life.Failure, silent bool) *casebook {
	threshold := float32(0.5)
	if silent {
		threshold = eval.Never
	}
	return &casebook{
		horizon: life.Horizon, threshold: func(stamp.Time) float32 { return threshold }, ledger: l.ledger,
		period: wholly(second(0), second(4*86400)).Period, failures: eval.NewFailures(failures, nil),
	}
}

func (l *timeline) summary() *Summary {
	found := survey.Findings{From: second(0), To: second(4 * 86400), Nodes: 250}
	found.Failures, found.Outages = l.ledger.Settle(l.found, found.From, found.To, found.Nodes)
	return summarize(&model.Manifest{}, &found, wholly(found.From, found.To), l.casebook(found.Failures, false), l.finish(&found, l.names), newTotals(life.Horizon, 1))
}

func TestHowAlertsAreCounted(t *testing.T) {
	type counts struct{ failures, caught, false, late, cancelled, unproven, leftAlone, beforeOutage int }
	for name, c := range map[string]struct {
		tickets, exclusions string
		play                func(l *timeline)
		want                counts
	}{
		"one alert for a chain": {want: counts{failures: 1, caught: 1}, play: func(l *timeline) {
			l.risk("a", 0, 0.6)
			l.risk("a", 50, 0.9)
			l.fails("a", 100)
		}},
		"the ends of the useful leads": {want: counts{failures: 5, caught: 2, late: 1, false: 2}, play: func(l *timeline) {
			for i, lead := range []int{0, 9, 10, 1800, 1801} {
				l.risk(fmt.Sprint("n", i), 3600*i, 0.9)
				l.fails(fmt.Sprint("n", i), 3600*i+lead)
			}
		}},
		"chains that are left alone": {want: counts{leftAlone: 2}, play: func(l *timeline) {
			l.risk("a", 0, 0.2)
			l.risk("a", 1800, 0.2)
			l.risk("a", 3601, 0.2)
		}},
		"an alert again after a reboot": {want: counts{failures: 1, caught: 1, cancelled: 1}, play: func(l *timeline) {
			l.risk("a", 0, 0.9)
			l.release(l.node("a"), second(100))
			l.risk("a", 600, 0.9)
			l.fails("a", 700)
		}},
		"an alert that runs out before the next": {want: counts{failures: 1, caught: 1, false: 1}, play: func(l *timeline) {
			for _, at := range []int{0, 1000, 2000} {
				l.risk("a", at, 0.9)
			}
			l.fails("a", 2100)
		}},
		"a hang right after the alert": {want: counts{failures: 2, caught: 1, unproven: 1}, play: func(l *timeline) {
			for i, lastSign := range []int{9, 10} {
				l.risk(fmt.Sprint("n", i), 0, 0.9)
				l.fails(fmt.Sprint("n", i), 400)
				l.found[i].LastSign = second(lastSign)
			}
		}},
		"the word of a crash long after the boot": {want: counts{failures: 1, caught: 1, leftAlone: 3}, play: func(l *timeline) {
			l.risk("a", 0, 0.9)
			l.release(l.node("a"), second(200))
			for _, at := range []int{4000, 8000, 12000} {
				l.risk("a", at, 0.1)
			}
			l.fails("a", 200)
		}},
		"a failure that is withdrawn": {want: counts{cancelled: 1}, play: func(l *timeline) {
			l.risk("a", 0, 0.9)
			l.fails("a", 100)
			l.found = nil
		}},
		"a ticket before the logged failure": {tickets: "time,node\n2024-03-04 00:00:05,a\n", want: counts{failures: 1, late: 1}, play: func(l *timeline) {
			l.risk("a", 0, 0.9)
			l.fails("a", 400)
		}},
		"an outage": {want: counts{beforeOutage: 1}, play: func(l *timeline) {
			l.risk("n0", 0, 0.9)
			for i := range life.OutageNodes {
				l.fails(fmt.Sprint("n", i), 100+i)
			}
		}},
		"a ticket while the node logs on": {tickets: "time,node\n2024-03-04 00:05:00,a\n", want: counts{failures: 1, caught: 1, leftAlone: 2}, play: func(l *timeline) {
			for _, at := range []int{0, 400, 9000} {
				l.risk("a", at, 0.9-float32(min(at, 8000))/10000)
			}
		}},
		"a ticket of a logged failure": {tickets: "time,node\n2024-03-04 00:20:00,a\n", want: counts{failures: 1, caught: 1}, play: func(l *timeline) {
			l.risk("a", 0, 0.9)
			l.fails("a", 100)
		}},
		"maintenance": {exclusions: "start,end\n2024-03-04 01:00:00,2024-03-04 02:00:00\n", play: func(l *timeline) {
			l.risk("a", 3500, 0.9)
			l.fails("a", 3700)
			l.risk("b", 4000, 0.9)
		}},
	} {
		l := newTimeline(t, c.tickets, c.exclusions)
		c.play(l)
		s := l.summary()
		if got := (counts{s.Failures, s.True, int(s.False), s.Late, s.Cancelled, s.Unproven, int(s.TrueNegatives), s.AlertsBeforeOutages}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestANodeThatNeverPausesKeepsLittleAndLosesNoAlert(t *testing.T) {
	const minutes = 3 * 24 * 60
	l := newTimeline(t, "", "")
	longest := 0
	for minute := range minutes {
		l.risk("a", 60*minute, 0.9)
		longest = max(longest, len(l.trackOf(l.node("a")).steps))
	}
	if longest > 200 || len(l.waiting) > 0 {
		t.Errorf("up to %d steps were open, and %d nodes wait", longest, len(l.waiting))
	}
	l.fails("a", 60*minutes)
	// An alert lasts 30 minutes, and the next step raises another.
	if s := l.summary(); s.True != 1 || s.False != minutes/31 {
		t.Errorf("%d true and %v false alerts, want 1 and %d", s.True, s.False, minutes/31)
	}
}

// The unproven alerts may all have been true, and short.
func TestTheMedianLeadIsNeverAboveTheTrueOne(t *testing.T) {
	l := newTimeline(t, "", "")
	for i, lastSign := range []int{0, 0, 100, 200, 300} {
		l.risk("a", 3600*i, 0.9)
		l.fails("a", 3600*i+400)
		l.found[i].LastSign = second(3600*i + lastSign)
	}
	if s := l.summary(); s.True != 3 || s.Unproven != 2 || s.Precision != 1 || s.MedianLeadSeconds != 100 || s.Missed[0].Reason != Unproven {
		t.Errorf("got %+v, and missed %+v", s.Score, s.Missed)
	}
}

func TestRatesCurveAndIntervals(t *testing.T) {
	l := newTimeline(t, "", "")
	for day, risk := range []float32{0.9, 0.9, 0.9, 0.32} {
		l.risk("a", 86400*day, risk)
		l.fails("a", 86400*day+100*(day+1))
		l.risk("b", 86400*day, 1-risk)
	}
	s := l.summary()
	for name, figure := range map[string][2]float64{
		"precision": {s.Precision, 0.75}, "accuracy": {s.Accuracy, 0.75}, "MCC": {s.MCC, 0.5},
		"false-positive rate": {s.FalsePositiveRate, 0.25}, "false-negative rate": {s.FalseNegativeRate, 0.25},
		"false a day": {s.FalsePerDay, 0.25}, "per 1,000 node-days": {s.FalsePer1000NodeDays, 1},
		"median lead": {s.MedianLeadSeconds, 200}, "recall 3 minutes ahead": {s.RecallAtLead[2].Recall, 0.5},
		"recall at 0.3": {s.TradeOff[5].Recall, 1}, "false at 0.05": {s.TradeOff[0].False, 4},
		"Brier score": {s.Calibration.Brier, (6*0.01 + 2*0.68*0.68) / 8}, "calibration error": {s.Calibration.Error, (6*0.1 + 2*0.68) / 8},
		"peak risk of the miss": {float64(s.Missed[0].PeakRisk), 0.32},
	} {
		near(t, name, figure[0], figure[1])
	}
	if i := s.Intervals; i.Recall[0] >= s.Recall || i.Recall[1] != 1 || i.FalsePerDay[0] != 0 || i.FalsePerDay[1] <= s.FalsePerDay {
		t.Errorf("the intervals %+v do not surround the figures", *i)
	}
}

func TestHeldOutEpisodesCountByTheirWeights(t *testing.T) {
	m := &model.Manifest{HorizonSeconds: 1800, Threshold: 0.5}
	episodes := []eval.Episode{
		{Steps: []eval.Step{{Time: second(0), Prediction: model.Prediction{Risk: 0.9}}}, Weight: 2.5},
		{Steps: []eval.Step{{Time: second(0), Prediction: model.Prediction{Risk: 0.1}}}, Weight: 40},
	}
	if s := HeldOut(m, survey.Findings{}, eval.Judged{}, episodes, nil); s.False != 2.5 || s.TrueNegatives != 40 {
		t.Errorf("%v false alerts and %v true negatives, want 2.5 and 40", s.False, s.TrueNegatives)
	}
	m.Silent = "too few failures"
	if s := HeldOut(m, survey.Findings{}, eval.Judged{}, episodes, nil); s.False != 0 || s.TradeOff[9].False != 2.5 {
		t.Errorf("a silent model has %v false alerts and %v on its curve, want 0 and 2.5", s.False, s.TradeOff[9].False)
	}
}

func wholly(from, to stamp.Time) eval.Judged {
	p := eval.Period{{From: from, To: to}}
	return eval.Judged{Period: p, Days: p.Days()}
}

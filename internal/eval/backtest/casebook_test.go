package backtest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/phrase"
)

func logged(lines *recentLines, id phrase.ID, at int, text string, telling, ignored bool) {
	lines.add(&parser.Record{Time: second(at), Message: text, Phrase: &phrase.Phrase{ID: id}}, telling, ignored, life.Horizon)
}

// The node fails at 10000 s, and the threshold is 0.5.
func TestEachMissHasItsTrueReason(t *testing.T) {
	step := func(at int, risk, wait float32) []eval.Step {
		return []eval.Step{{Time: second(at), Prediction: model.Prediction{Risk: risk, Lead: 100, Wait: wait}}}
	}
	for _, c := range []struct {
		want                    Reason
		steps                   []eval.Step
		alert, line             int
		ignored, silent, warned bool
		risk                    float32
	}{
		{want: NoWarning},
		{want: NoWarning, alert: 6000},
		{want: Unscored, line: 9900, warned: true},
		{want: NotRunning, line: 9900, ignored: true},
		{want: Excluded, line: 9030},
		{want: LowRisk, steps: step(9900, 0.4, 0), warned: true, risk: 0.4},
		{want: Waited, steps: step(9900, 0.6, 1), warned: true, risk: 0.6},
		{want: LateRisk, steps: append(step(9900, 0.4, 0), step(9995, 0.6, 1)...), warned: true, risk: 0.6},
		{want: Silenced, steps: step(9900, 0.9, 0), silent: true, risk: 0.9},
		{want: Expired, alert: 8000, risk: 0.8},
		{want: Expired, alert: 8000, steps: step(9500, 0.9, 0), warned: true, risk: 0.8},
		{want: Late, alert: 9995, risk: 0.8},
		{want: Cancelled, alert: 9000, risk: 0.8},
	} {
		f := failureAt("a", 10000, 10000)
		cases := newTimeline(t, "", "start,end\n2024-03-04 02:30:00,2024-03-04 02:31:00\n").casebook([]life.Failure{f}, c.silent)
		o := eval.Outcome{Episode: &eval.Episode{Steps: c.steps, Failure: &eval.Failure{Failure: f}}}
		if c.alert > 0 {
			fired := step(c.alert, 0.8, 0)[0]
			if c.want == Cancelled {
				fired.Cut = second(9100)
			}
			cases.alerts = alertBook{"a": {{at: fired.Time, risk: 0.8}}}
			o.Add(&fired, life.Horizon)
			cases.expired = map[eval.Moment]bool{{Node: "a", Time: fired.Time}: o.False > 0}
		}
		if c.line > 0 {
			var lines recentLines
			logged(&lines, 1, c.line, "trouble", true, c.ignored)
			cases.lines = map[string]recentLines{"a": lines}
		}
		if m := cases.miss(f, o, c.warned); m.Reason != c.want || m.Risk != c.risk || m.Reason.Meaning() == "" || len(m.Lines) != min(c.line, 1) {
			t.Errorf("got %+v, want %s at a risk of %v", m, c.want, c.risk)
		}
	}
}

func TestEachFalseAlertHasItsTrueReason(t *testing.T) {
	l := newTimeline(t, "", "")
	var wrong []eval.Moment
	l.wrong = func(m eval.Moment) { wrong = append(wrong, m) }
	l.risk("healthy", 0, 0.9)
	l.risk("slow", 10, 0.9)
	l.fails("slow", 2000)
	l.risk("caught", 20, 0.9)
	l.fails("caught", 100)
	l.risk("last", 4*days-60, 0.9)
	l.summary()
	var got []string
	for _, a := range l.casebook(l.found, false).falseAlerts(wrong) {
		got = append(got, a.Node+" "+string(a.Reason))
	}
	if want := []string{"healthy no_failure", "slow failed_later", "last unseen"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChatterDoesNotPushOutAWarning(t *testing.T) {
	var lines recentLines
	logged(&lines, 1, 0, strings.Repeat("é", 200), true, false)
	logged(&lines, 1, 5, "again", true, false)
	for i := range 50 {
		logged(&lines, phrase.ID(2+i), 10+i, "chatter", false, false)
	}
	got := lines.within(second(0), second(100)).quoted()
	if want := (Line{second(0).UTC(), strings.Repeat("é", 120) + "…", 2}); len(got) != quotedLines || got[0] != want || got[5].Time != second(59).UTC() {
		t.Errorf("kept %v", got)
	}
}

func TestExcludedWindowsAreNotJudged(t *testing.T) {
	l := newTimeline(t, "", "start,end,node\n2024-03-04 00:00:00,2024-03-05 00:00:00,\n2024-03-04 12:00:00,2024-03-07 00:00:00,a\n")
	over := eval.JudgedOf(wholly(second(0), second(4*days)).Period, l.ledger.Excluded, []string{"a", "b"}, 4)
	if lost := time.Duration((2.5 - over.Days) * float64(24*time.Hour)); over.Period.Days() != 3 || lost.Abs() > time.Minute || len(calendarOf(over.Period)) != 3 {
		t.Errorf("%v days, or %v without the node's own window; want 3 and 2.5", over.Period.Days(), over.Days)
	}
}

func TestAPhraseRanksByWhatFollowsIt(t *testing.T) {
	seen := func(failures int, of int64) survey.Precursor {
		return survey.Precursor{Phrase: survey.Phrase{Failures: failures, Appearances: of}, Share: float64(failures) / float64(of)}
	}
	common, once, sure := seen(300, 90000), seen(1, 1), seen(18, 20)
	if got := byWhatTheyTell([]survey.Precursor{common, once, sure}); !slices.Equal(got, []survey.Precursor{sure, once, common}) {
		t.Errorf("got %v", got)
	}
}

package scoreboard

import (
	"fmt"
	"testing"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

func at(seconds int) time.Time { return time.Date(2026, 3, 4, 12, 0, seconds, 0, time.UTC) }

func newBoard(words ...model.Word) *Board {
	b := new(Board)
	b.Use(&model.Model{ID: "ours", Vocabulary: model.NewVocabulary(words)}, at(0))
	return b
}

// end is an alert that was raised so many seconds before it took a state.
func end(node string, state alert.State, when, after int) alert.Alert {
	return alert.Alert{Node: node, State: state, Model: "ours", Raised: stamp.Of(at(when - after)), Deadline: stamp.Of(at(when - after + 1800)), Changed: stamp.Of(at(when))}
}

// fail shows the board a failure as it happens, with the alert that it ended, if any.
func fail(b *Board, node string, when int, alerts ...alert.Alert) {
	failure := life.Failure{Node: node, Time: stamp.Of(at(when)), LastSign: stamp.Of(at(when))}
	if len(alerts) > 0 {
		failure.Warning = life.Predicted
	}
	b.Observe(nil, &pipeline.Output{Alerts: alerts, Failures: []life.Failure{failure}}, at(when))
}

func TestOutcomesCountAsInTheBacktest(t *testing.T) {
	b := newBoard()
	fail(b, "a", 1000, end("a", alert.Confirmed, 1000, 60))
	fail(b, "b", 2000, end("b", alert.Confirmed, 2000, 300))
	fail(b, "c", 3000, end("c", alert.Confirmed, 3000, 100))
	fail(b, "late", 4000, end("late", alert.Confirmed, 4000, 9))
	fail(b, "missed", 5000)
	fail(b, "drained", 6000, end("drained", alert.Confirmed, 6000, 100))
	inherited := end("inherited", alert.Confirmed, 7000, 60)
	inherited.Model = "theirs"
	fail(b, "inherited", 7000, inherited)
	for _, state := range []alert.State{alert.Expired, alert.Cancelled, alert.Unknown, alert.Intervened} {
		b.Observe(nil, &pipeline.Output{Alerts: []alert.Alert{end("d", state, 8000, 1800)}}, at(8000))
	}

	f := b.Figures(at(9000))
	if want := (eval.Counts{Failures: 6, Caught: 4, Late: 1, False: 1, Cancelled: 3}); f.Counts != want || f.Excused != 1 || f.Unsettled != 0 {
		t.Errorf("got %+v", f.Score)
	}
	if f.Precision() != 0.8 || f.Recall() != 4.0/6 || f.Lead(0.5) != 100*time.Second || f.LeadTotal != 560*time.Second {
		t.Errorf("precision %v, recall %v, leads %v", f.Precision(), f.Recall(), f.Leads)
	}
	if ended, failures := b.Past(); len(ended) != 10 || len(failures) != 7 {
		t.Errorf("the board remembers %d alerts and %d failures", len(ended), len(failures))
	}
}

func TestACorrectedAlertCountsAndShowsOnce(t *testing.T) {
	b := newBoard()
	expired, confirmed := end("a", alert.Expired, 2800, 1800), end("a", alert.Confirmed, 1060, 60)
	b.Observe(nil, &pipeline.Output{Alerts: []alert.Alert{expired}}, at(2800))
	confirmed.Corrects = alert.Expired
	fail(b, "a", 1060, confirmed)
	if f := b.Figures(at(9000)); f.Counts != (eval.Counts{Failures: 1, Caught: 1}) || f.Corrected[alert.Expired] != 1 {
		t.Errorf("got %+v", f.Score)
	}
	if ended, _ := b.Past(); len(ended) != 1 || ended[0].State != alert.Confirmed {
		t.Errorf("the board remembers %+v", ended)
	}
}

func TestCorrectionsReachWhatWasCounted(t *testing.T) {
	b := newBoard()
	fail(b, "moved", 1000, end("moved", alert.Confirmed, 1000, 300))
	fail(b, "withdrawn", 1000)
	_, was := b.Past()
	if f := b.Figures(at(2000)); f.Failures != 2 || f.Caught != 1 {
		t.Fatalf("got %+v", f.Score)
	}
	now := &life.Failure{Node: "moved", Time: stamp.Of(at(705)), LastSign: stamp.Of(at(705))}
	b.Observe(nil, &pipeline.Output{Corrections: []life.Change{{Was: &was[0], Now: now}, {Was: &was[1]}}}, at(3000))
	if f := b.Figures(at(3000)); f.Counts != (eval.Counts{Failures: 1, Late: 1}) || f.Outcomes["caught"] != 1 {
		t.Errorf("got %+v", f.Score)
	}
	if _, failures := b.Past(); len(failures) != 1 || failures[0].Time != now.Time || was[0].Time == now.Time {
		t.Errorf("the board remembers %+v, and had handed out %+v", failures, was)
	}
}

func TestAnOutageCountsNeitherWay(t *testing.T) {
	b := newBoard()
	fail(b, "predicted", 0, end("predicted", alert.Confirmed, 0, 60))
	for i := 1; i < life.OutageNodes; i++ {
		fail(b, fmt.Sprint("n", i), 13*i)
	}
	for second := 120; second < 400; second++ { // they settle one by one
		if f := b.Figures(at(second)); f.Failures != 0 || int(f.InOutages)+f.Unsettled != life.OutageNodes {
			t.Fatalf("after %d s: %+v", second, f.Score)
		}
	}
	fail(b, "alone", 400)
	if f := b.Figures(at(600)); f.Failures != 1 || f.Caught != 0 || f.InOutages != life.OutageNodes {
		t.Errorf("got %+v", f.Score)
	}
}

func TestAFailureWithAWildTimeStillSettles(t *testing.T) {
	b := newBoard()
	b.Observe(nil, &pipeline.Output{Failures: []life.Failure{{Node: "a", Time: stamp.Of(at(0).AddDate(50, 0, 0))}}}, at(0))
	if f := b.Figures(at(200)); f.Failures != 1 {
		t.Errorf("got %+v", f.Score)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	b := newBoard()
	for i := range 3 * maxOpen {
		b.Observe(nil, &pipeline.Output{Failures: []life.Failure{{Node: "a", Time: stamp.Of(at(i))}}}, at(0))
	}
	_, failures := b.Past()
	if f := b.Figures(at(0)); f.Unsettled+f.Failures+int(f.InOutages) != 3*maxOpen || len(failures) > 2*remembered || len(b.score.failures) > maxOpen {
		t.Errorf("%d failures wait, and %d are remembered", f.Unsettled, len(failures))
	}
}

func TestOnlyAnotherModelStartsAfresh(t *testing.T) {
	b := newBoard()
	fail(b, "a", 0)
	b.Use(&model.Model{ID: "ours"}, at(500))
	if f := b.Figures(at(500)); f.Failures != 1 || f.Since != at(0) {
		t.Errorf("after a reload: %+v", f)
	}
	b.Use(&model.Model{ID: "better"}, at(600))
	if f := b.Figures(at(600)); f.Failures != 0 || f.Since != at(600) {
		t.Errorf("after a new model: %+v", f)
	}
}

func hear(b *Board, now time.Time, node *pipeline.Node, records ...parser.Record) {
	out := &pipeline.Output{Events: make([]pipeline.Event, len(records))}
	for i := range out.Events {
		out.Events[i].Node = node
	}
	b.Observe(records, out, now)
}

func TestLagIgnoresAWrongClock(t *testing.T) {
	b, wrong := newBoard(), new(pipeline.Node)
	for range 3 {
		hear(b, at(10), new(pipeline.Node), parser.Record{Time: stamp.Of(at(7))})
	}
	for range 100 {
		hear(b, at(10), wrong, parser.Record{Time: stamp.Of(at(1e8))})
		hear(b, at(10), new(pipeline.Node), parser.Record{Time: stamp.Of(at(10)), Undated: true})
	}
	if f := b.Figures(at(60)); f.Lag != 3*time.Second || f.LastLine != at(10) || b.Clock(at(60)) != stamp.Of(at(57)) {
		t.Errorf("the lag is %v, and the clock %v", f.Lag, b.Clock(at(60)))
	}
}

func line(id phrase.ID, rule catalog.Rule) parser.Record {
	return parser.Record{Phrase: &phrase.Phrase{ID: id, Rule: &rule}}
}

func TestUnknownPhrasesAreThoseOfNeitherModelNorCatalog(t *testing.T) {
	b := newBoard(model.Word{ID: 1})
	learned, listed, unknown := line(1, catalog.Rule{}), line(2, catalog.Rule{Label: catalog.Safe}), line(1+1<<10, catalog.Rule{})
	hear(b, at(0), nil, learned, unknown, learned, listed, parser.Record{})
	hear(b, at(23*3600), nil, unknown, unknown)
	if f := b.Figures(at(23 * 3600)); f.RecentPhrases != (Phrases{6, 3}) {
		t.Errorf("got %+v", f.RecentPhrases)
	}
	hear(b, at(24*3600), nil, learned)
	if f := b.Figures(at(25 * 3600)); f.RecentPhrases != (Phrases{3, 2}) || f.AllPhrases != (Phrases{7, 3}) {
		t.Errorf("got %+v lately, and %+v in all", f.RecentPhrases, f.AllPhrases)
	}
}

func BenchmarkObserve(b *testing.B) {
	board, records, phrases := newBoard(), make([]parser.Record, 12000), make([]parser.Record, 300)
	for i := range phrases {
		phrases[i] = line(phrase.ID(i+1)*0x9e3779b97f4a7c15, catalog.Rule{})
	}
	for i := range records {
		records[i] = phrases[i*i%len(phrases)]
	}
	out, now := &pipeline.Output{Events: make([]pipeline.Event, len(records))}, at(0)
	b.ReportAllocs()
	for b.Loop() {
		board.Observe(records, out, now)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(records)), "ns/line")
}

func TestAFloodIsCountedWholeAsAnOutage(t *testing.T) {
	b, out := newBoard(), pipeline.Output{}
	for node := range 3*maxOpen + 2 {
		out.Failures = append(out.Failures, life.Failure{Node: fmt.Sprint("n", node), Time: stamp.Of(at(0))})
	}
	b.Observe(nil, &out, at(0))
	if f := b.Figures(at(600)); f.Failures != 0 || int(f.InOutages) != len(out.Failures) || len(b.score.failures) > maxOpen {
		t.Errorf("%d are held, and %+v", len(b.score.failures), f.Score)
	}
}

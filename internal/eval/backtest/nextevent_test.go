package backtest

import (
	"math"
	"slices"
	"testing"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/history"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/phrase"
)

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-6) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestFiguresOfAConfusionMatrix(t *testing.T) {
	matrix := [][]float64{{2, 1, 0, 0}, {0, 3, 1, 0}, {1, 0, 2, 0}, {0, 0, 0, 0}}
	near(t, "accuracy", accuracy(matrix), 0.7)
	near(t, "F1", macroF1(matrix), (2.0/3+0.75+2.0/3)/3)
	near(t, "MCC", mcc(matrix), 36.0/66)
}

func TestOverlapOfForecasts(t *testing.T) {
	var m matches
	m.add([]model.Token{1, 2, 2, 4}, []model.Token{1, 2, 4, 3, 5})
	m.add([]model.Token{7, 6}, []model.Token{6, 7})
	m.add(nil, nil)
	o := m.overlap()
	near(t, "accuracy", o.Accuracy, 2.0/3)
	near(t, "ROUGE-1", o.Rouge1, 10.0/13)
	near(t, "ROUGE-L", o.RougeL, 8.0/13)
	near(t, "BLEU", o.BLEU, math.Exp(1-7.0/6)*math.Pow(5.0/6*3/5*1/3*1/2, 0.25))
}

// play logs a chain on one node again and again, an hour apart.
func play(s *sequences, times int, chain ...model.Token) {
	node := &pipeline.Node{Name: "a"}
	for i := range times {
		for j, token := range chain {
			s.add(node, &model.Word{ID: phrase.ID(token), Token: token}, second(3600*i+10*j), func() uint8 { return 0 })
		}
	}
}

func TestTheNGramKnowsOnlyThePast(t *testing.T) {
	s := newSequences(pipeline.Trigger{Shape: history.Shape{Capacity: 8, Horizon: 30 * time.Minute}})
	play(s, 2, 1, 2, 3)
	first, again := s.trials[0], s.trials[3]
	if slices.Contains(first.ngram, 2) || !slices.Equal(first.actual, []model.Token{2, 3}) || !slices.Equal(again.ngram, first.actual) {
		t.Errorf("%v followed; it forecast %v the first time and %v the second", first.actual, first.ngram, again.ngram)
	}
}

func TestTheSampleOfForecastsIsBoundedAndSpansTheLog(t *testing.T) {
	const hours = 10_000
	s := newSequences(pipeline.Trigger{Shape: history.Shape{Capacity: 8, Horizon: 30 * time.Minute}})
	play(s, hours, 1, 2, 3)
	if n := len(s.trials); n > maxForecasts || n < maxForecasts/2 {
		t.Fatalf("%d forecasts of %d events", n, s.events)
	}
	if middle := s.trials[len(s.trials)/2].window[0].First.Sub(second(0)).Hours(); math.Abs(middle-hours/2) > hours/20 {
		t.Errorf("the middle of the sample is at hour %v of %d", middle, hours)
	}
}

func TestEventsAreEstimatedFromSomeNodesOfALargeLog(t *testing.T) {
	const nodes, rounds = 256, 300
	starter, err := model.Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	n := newNextEvents(starter)
	machine := make([]pipeline.Node, nodes)
	for i := range nodes * rounds {
		n.add(&pipeline.Event{Node: &machine[i%nodes], Key: uint32(i % nodes)}, &parser.Record{Time: second(10 * i), Phrase: &phrase.Phrase{ID: 1}}, starter)
	}
	if math.Abs(float64(n.events)/(nodes*rounds)-1) > 0.01 || n.all.events > n.events/3 {
		t.Errorf("%d events were followed, and taken for %d of %d", n.all.events, n.events, nodes*rounds)
	}
}

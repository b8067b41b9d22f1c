package train

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

func TestWhatLeadsUpToATicketIsKeptByNameOrNID(t *testing.T) {
	tickets := filepath.Join(t.TempDir(), "tickets.csv")
	testenv.Must(t, os.WriteFile(tickets, []byte("time,node\n2024-03-04 00:10,named\n2024-03-04 00:10,nid00005\n"), 0o600))
	ledger, err := operators.LoadLedger([]string{tickets}, nil, nil, nil)
	testenv.Must(t, err)
	c, start := NewCorpus(horizon, ledger), stamp.Of(time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC))
	for _, node := range []*pipeline.Node{{Name: "named", NID: -1}, {Name: "c0-0c0s1n1", NID: 5}, {Name: "c0-0c0s1n2", NID: 6}} {
		c.Note(pipeline.Note{Time: start, Node: node, Phrase: &phrase.Phrase{ID: 1, Rule: &catalog.Rule{}}})
		c.Note(pipeline.Note{Time: start.Add(time.Hour), Node: node})
	}
	if len(c.doomed) != 2 || c.doomed[1].node != "c0-0c0s1n1" {
		t.Errorf("%d stretches lead up to a failure, want those of the first two nodes", len(c.doomed))
	}
}

func TestAChainIsLearnedUpToTheDeathThoughTheWordComesAfterTheBoot(t *testing.T) {
	c, node := NewCorpus(horizon, new(operators.Ledger)), &pipeline.Node{Name: "n1"}
	minute := func(m int) stamp.Time { return stamp.Time(1e15).Add(time.Duration(m) * time.Minute) }
	say := func(m int) {
		c.Note(pipeline.Note{Time: minute(m), Node: node, Phrase: &phrase.Phrase{ID: phrase.ID(m), Rule: &catalog.Rule{}}})
	}
	fail := func(m, died int) {
		c.Note(pipeline.Note{Time: minute(m), Node: node, Failure: &life.Failure{Node: "n1", Time: minute(m), Died: minute(died)}})
	}
	say(1)
	say(4)
	c.Note(pipeline.Note{Time: minute(6), Node: node})
	say(10)
	fail(6, 3)
	say(11)
	fail(200, 200)
	c.Note(pipeline.Note{Time: minute(200), Node: node, Withdrawn: true})

	p := c.period(minute(0), minute(300))
	if len(c.doomed) != 1 || len(p.failures()) != 1 || len(p.stretches) != 2 || len(p.stretches[0].lines) != 1 || len(p.stretches[1].lines) != 2 {
		t.Fatalf("%d failures, after %d of %d stretches", len(p.failures()), len(c.doomed), len(p.stretches))
	}
	manifest := &model.Manifest{HorizonSeconds: horizon.Seconds(), Context: 8, Words: []model.Word{{ID: 1, Token: 1, Precursor: true}}}
	if examples, _ := examplesOf(p, manifest); len(examples) != 1 || examples[0].Lead != 120 {
		t.Errorf("got %+v, want one example two minutes before the death", examples)
	}
}

func TestAStrayLineAndAnExcludedWindowAreNoJudgedTime(t *testing.T) {
	windows := filepath.Join(t.TempDir(), "exclude.csv")
	testenv.Must(t, os.WriteFile(windows, []byte("start,end,node\n2024-03-04T06:00:00Z,2024-03-04T18:00:00Z,all\n"), 0o600))
	ledger, err := operators.LoadLedger(nil, []string{windows}, nil, nil)
	testenv.Must(t, err)
	c, start := NewCorpus(horizon, ledger), stamp.Of(time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC))
	line := pipeline.Note{Node: &pipeline.Node{Name: "n1"}, Phrase: &phrase.Phrase{ID: 1, Rule: &catalog.Rule{}}}
	for line.Time = start; line.Time <= start.Add(48*time.Hour); line.Time = line.Time.Add(5 * time.Minute) {
		c.Note(line)
	}
	line.Time = start.Add(3 * 365 * 24 * time.Hour)
	c.Note(line)

	whole := c.period(start, line.Time)
	if days := whole.judged().Days; days != 1.5 {
		t.Errorf("%v days were judged, want 1.5", days)
	}
	counted, probes := *whole, 0
	counted.setExcluded(func(string, stamp.Time) bool { probes++; return false })
	first := counted.judged().Days
	if once := probes; once == 0 || counted.judged().Days != first || probes != once {
		t.Errorf("judging once took %d probes, and twice %d", once, probes)
	}
	if days := whole.without(fold{start.Add(24 * time.Hour), whole.to}).judged().Days; days != 0.5 {
		t.Errorf("a twin learns from %v days, want 0.5", days)
	}
}

func TestOneNodesExcludedWindowIsItsShareOfJudgedTime(t *testing.T) {
	windows := filepath.Join(t.TempDir(), "exclude.csv")
	testenv.Must(t, os.WriteFile(windows, []byte("start,end,node\n2024-03-04T00:00:00Z,2024-03-05T00:00:00Z,n1\n"), 0o600))
	ledger, err := operators.LoadLedger(nil, []string{windows}, nil, nil)
	testenv.Must(t, err)
	c, start := NewCorpus(horizon, ledger), stamp.Of(time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC))
	end := start.Add(48 * time.Hour)
	for _, name := range []string{"n1", "n2"} {
		line := pipeline.Note{Node: &pipeline.Node{Name: name}, Phrase: &phrase.Phrase{ID: 1, Rule: &catalog.Rule{}}}
		for line.Time = start; line.Time <= end; line.Time = line.Time.Add(5 * time.Minute) {
			c.Note(line)
		}
	}
	if days := c.period(start, end).judged().Days; days < 1.49 || days > 1.51 {
		t.Errorf("%v days were judged, want 1.5", days)
	}
}

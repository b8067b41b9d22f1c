package watchlist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

var today = stamp.Of(time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC))

func day(number float64) stamp.Time { return today.Add(time.Duration(number * float64(24*time.Hour))) }

func ranked(t testing.TB, s Sources, size int) *List {
	t.Helper()
	if s.Names = nodename.NewMap(); s.Ledger == nil {
		s.Ledger, _ = operators.LoadLedger(nil, nil, nil, s.Names)
	}
	s.Size = size
	history, err := s.History()
	testenv.Must(t, err)
	return Rank(history)
}

func (l *List) riskOf(node string) float64 {
	return l.Entries[slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Node == node })].Risk
}

// simulated is two years of 500 nodes. wait draws the days to a node's next failure.
func simulated(wait func(node int, random *rand.Rand) float64) (spells []Spell) {
	random := rand.New(rand.NewPCG(1, 2))
	for node := range 500 {
		for at := -730 + wait(node, random); at < 0; at += wait(node, random) {
			spells = append(spells, Spell{Node: fmt.Sprint("n", node), Time: day(at)})
		}
	}
	return spells
}

func TestEachSiteGetsTheRankingThatItsPastBearsOut(t *testing.T) {
	probes := []Spell{{Node: "recent", Time: day(-0.5)}}
	for month := range 12 {
		probes = append(probes, Spell{Node: "chronic", Time: day(-40 - 25*float64(month))})
	}
	at := func(wait func(int, *rand.Rand) float64) *List {
		return ranked(t, Sources{At: today, Found: Record{Spells: append(simulated(wait), probes...)}}, 502)
	}
	badRepairs := at(func(_ int, random *rand.Rand) float64 {
		if random.Float64() < 0.3 {
			return random.ExpFloat64() * 1.5
		}
		return random.ExpFloat64() * 300
	})
	if recent, chronic := badRepairs.riskOf("recent"), badRepairs.riskOf("chronic"); recent < 0.08 || recent > 0.16 || recent < 5*chronic {
		t.Errorf("where 30%% of repairs fail within days, a recent failure gives %.3f (truly 0.12) and a long record %.3f", recent, chronic)
	}
	lemons := at(func(node int, random *rand.Rand) float64 {
		if node%20 == 0 {
			return random.ExpFloat64() * 25
		}
		return random.ExpFloat64() * 600
	})
	if recent, chronic := lemons.riskOf("recent"), lemons.riskOf("chronic"); chronic < recent {
		t.Errorf("where some nodes are chronic, a recent failure gives %.3f and a long record %.3f", recent, chronic)
	}
	alike := at(func(_ int, random *rand.Rand) float64 { return random.ExpFloat64() * 100 })
	if math.Abs(alike.Average()-0.01) > 0.002 || alike.riskOf("recent") > 0.02 {
		t.Errorf("where every node has a risk of 0.01, the average is %.4f and a recent failure gives %.4f", alike.Average(), alike.riskOf("recent"))
	}
}

func TestRisksStayProbabilitiesOnOddRecords(t *testing.T) {
	var flapping []Spell
	for i := range 3000 {
		flapping = append(flapping, Spell{Node: "n1", Time: day(-float64(i) / 96)})
	}
	for name, spells := range map[string][]Spell{
		"none": nil, "this instant": {{Node: "n1", Time: today}}, "flapping": flapping,
		"centuries ago": {{Node: "n1", Time: stamp.Of(time.Date(1601, 1, 1, 0, 0, 0, 0, time.UTC))}, {Node: "n1", Time: 1}},
	} {
		if risk := ranked(t, Sources{At: today, Found: Record{Spells: spells}, Logged: []string{"n1"}}, 0).riskOf("n1"); !(risk > 0 && risk <= 1) {
			t.Errorf("%s: the risk is %v", name, risk)
		}
	}
}

func TestSecondOpinions(t *testing.T) {
	found := Record{Spells: []Spell{{Node: "known", Time: day(-3), Class: "mce"}, {Node: "dead", Time: day(-2)}}}
	before := ranked(t, Sources{At: today, Found: found, Down: []string{"dead"}}, 100)
	entries := slices.Clone(before.Entries)
	list := before.With([]Opinion{
		{Node: "known", Risk: 0.1, Reason: "Soon."},
		{Node: "known", Risk: 0.5, Reason: "Declining.", Part: "DIMM 3"},
		{Node: "new", Risk: 0.3, Reason: "Soon."},
		{Node: "dead", Risk: 0.9},
	})
	top := list.Entries[0]
	if want := 1 - 0.9*0.5*(1-before.riskOf("known")); math.Abs(top.Risk-want) > 1e-9 || top.Part != "DIMM 3" || top.Reason != "Declining. Soon. Failed 3 days ago (mce)." {
		t.Errorf("the first is %+v, and its risk should be %v", top, want)
	}
	if list.Entries[1].Reason != "Soon." || list.riskOf("dead") != before.riskOf("dead") || !slices.Equal(before.Entries, entries) {
		t.Errorf("%+v became %+v", before.Entries, list.Entries)
	}
}

func TestFoundFollowsCorrectionsAndBoots(t *testing.T) {
	var found Found
	first, excused := life.Failure{Node: "n1", Time: day(-2)}, life.Failure{Node: "n2", Time: day(-2)}
	for range 2 {
		found.Take(nil, &pipeline.Output{Failures: []life.Failure{first, excused}})
	}
	for _, at := range []stamp.Time{day(-3), day(-1.5), day(-1)} {
		found.Take([]parser.Record{{Time: at}}, &pipeline.Output{Events: []pipeline.Event{{Node: &pipeline.Node{Name: "n1"}, Verdict: life.Booting}}})
	}
	found.Take(nil, &pipeline.Output{Corrections: []life.Change{{Was: &excused}, {Was: &first, Now: &life.Failure{Node: "n1", Time: day(-2.1), Class: "mce"}}}})
	if got := found.Record().Spells; !slices.Equal(got, []Spell{{Node: "n1", Time: day(-2.1), Class: "mce", Back: day(-1.5)}}) {
		t.Errorf("it holds %+v", got)
	}
}

func TestAnOutageIsForgottenBeforeTheHistory(t *testing.T) {
	record := Record{Spells: []Spell{{Node: "oldest", Time: day(-9)}, {Node: "older", Time: day(-8)}, {Node: "old", Time: day(-7)}}}
	for node := range 50 {
		record.Spells = append(record.Spells, Spell{Node: fmt.Sprint("n", node), Time: today})
	}
	var found Found
	found.Restore(record)
	found.Forget(record.Excess(2))
	if kept := found.Record().inOrder(); !slices.Equal(kept, record.Spells[1:3]) {
		t.Errorf("it kept %v", kept)
	}
}

// The simple rules catch 29 (the latest failure), 24 (the last month's) and 9 (the most ever) of these 228 failures.
func TestTheListOfRealGPUServersCatchesWhatItPromises(t *testing.T) {
	ledger, err := operators.LoadLedger([]string{testenv.Shared(t, "data/tickets/gpu-400-nodes.csv")}, nil, nil, nil)
	testenv.Must(t, err)
	failures, _ := ledger.Settle(nil, 0, math.MaxInt64, 400)
	first, last := failures[0].Time.UTC(), failures[len(failures)-1].Time.UTC()
	var caught, promised float64
	for at := first.Add(last.Sub(first) / 2).Truncate(Horizon); at.Add(Horizon).Before(last); at = at.Add(Horizon) {
		up := slices.DeleteFunc(ranked(t, Sources{At: stamp.Of(at), Ledger: ledger}, 400).Entries, func(e Entry) bool { return e.Down })
		for _, entry := range up[:8] {
			if promised += entry.Risk; len(ledger.TicketsOf(entry.Node, -1, stamp.Of(at), stamp.Of(at.Add(Horizon)))) > 0 {
				caught++
			}
		}
	}
	if caught < 30 || math.Abs(promised-caught) > 0.3*caught {
		t.Errorf("it caught %v, and promised %.1f", caught, promised)
	}
}

// outlooks is a pipeline with one declining node.
type outlooks struct{ pipeline.DecliningNode }

func (outlooks) Notable(stamp.Time) []pipeline.NodeView { return nil }
func (o outlooks) Declining(stamp.Time) []pipeline.DecliningNode {
	return []pipeline.DecliningNode{o.DecliningNode}
}

var _ daysAhead = (*pipeline.Pipeline)(nil)

func TestADeclineCountsForWhatFallsWithinTheDay(t *testing.T) {
	node := pipeline.DecliningNode{Name: "n1", Decline: model.Decline{Risk: 0.8}, Cause: alert.Cause{Part: "DIMM A1", Reason: "212 errors."}}
	node.When[0], node.When[model.DeclineSteps-1] = 0.25, 0.75
	got := Opinions(outlooks{node}, new(model.Model), today)
	if len(got) != 1 || math.Abs(got[0].Risk-0.2) > 1e-6 || got[0].Part != "DIMM A1" || got[0].Reason != "212 errors." {
		t.Errorf("got %+v", got)
	}
}

func TestAFloodOfFailuresIsCutBackAsItComes(t *testing.T) {
	found, own := Found{Limit: 100}, life.Failure{Node: "n0", Time: day(-9)}
	out := pipeline.Output{Failures: []life.Failure{own}}
	for node := range 3<<12 + 2 {
		out.Failures = append(out.Failures, life.Failure{Node: fmt.Sprint("n", node), Time: today})
	}
	found.Take(nil, &out)
	if kept := found.Record().Spells; !slices.Equal(kept, []Spell{{Node: own.Node, Time: own.Time}}) {
		t.Errorf("it kept %d failures", len(kept))
	}
}

package pipeline

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"forewarn/internal/pipeline/alert"
	"forewarn/model"
	"forewarn/parser"
)

func TestChunkSizeChangesNoAlert(t *testing.T) {
	records := simulated(t)
	want := alertsOf(t, withStarter(t), records, len(records))
	if len(want) < 50 {
		t.Fatalf("only %d alerts to compare", len(want))
	}
	for _, size := range []int{1, 7, 1500} {
		if got := alertsOf(t, withStarter(t), records, size); !reflect.DeepEqual(got, want) {
			t.Errorf("chunks of %d give %d alerts that differ from the %d of one chunk", size, len(got), len(want))
		}
	}
}

func predictionsOf(t *testing.T, records []parser.Record) (predictions []model.Prediction, alerts []alert.Alert) {
	t.Helper()
	out, err := withStarter(t).Process(records)
	if err != nil {
		t.Fatal(err)
	}
	for i := range out.Events {
		predictions = append(predictions, out.Events[i].Prediction)
	}
	return predictions, out.Alerts
}

func TestCuttingTheLogChangesNoEarlierPrediction(t *testing.T) {
	records := simulated(t)
	whole, alerts := predictionsOf(t, records)
	// The telling places are just after a line at risk, where the failure has not been seen yet.
	var cuts []int
	for i, prediction := range whole {
		if prediction.Risk > 0.1 {
			cuts = append(cuts, i+1)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		for _, cut := range []int{cuts[random.IntN(len(cuts))], random.IntN(len(records))} {
			predictions, earlier := predictionsOf(t, records[:cut])
			if !slices.Equal(predictions, whole[:cut]) || len(earlier) > 0 && !reflect.DeepEqual(earlier, alerts[:len(earlier)]) {
				t.Fatalf("cutting after line %d changes what came before", cut)
			}
		}
	}
}

func TestRestartsLoseAndRepeatNoAlert(t *testing.T) {
	records := simulated(t)
	want := alertsOf(t, withStarter(t), records, len(records))

	var got []alert.Alert
	var stored [][]byte
	for i, chunk := range slices.Collect(slices.Chunk(records, len(records)/60)) {
		p := withStarter(t)
		for _, state := range stored {
			if err := p.Restore(state); err != nil {
				t.Fatal(err)
			}
		}
		p.Rejoin()
		got = append(got, alertsOf(t, p, chunk, len(chunk))...)
		if stored = append(stored, p.AppendChanges(nil)); i%7 == 0 {
			stored = [][]byte{p.AppendState(nil)}
		}
	}
	if story(got) != story(want) {
		t.Errorf("with restarts:\n%s\nwithout:\n%s", story(got), story(want))
	}
	if !slices.EqualFunc(got, want, func(a, b alert.Alert) bool { return a.ID == b.ID && a.Prediction == b.Prediction }) {
		t.Error("a restart moved an alert or changed its risk")
	}
}

func TestDamagedStateIsRefusedWithoutAPanic(t *testing.T) {
	p := withStarter(t)
	alertsOf(t, p, parse(t, console(0, sick, omen)), 1)
	state := p.AppendState(nil)
	for size := 2; size < len(state); size++ {
		if p.Restore(state[:size]) == nil {
			t.Fatalf("state cut to %d of %d bytes was accepted", size, len(state))
		}
	}
	if err := p.Restore(append([]byte{stateVersion + 1}, state[1:]...)); err == nil {
		t.Error("a later format was accepted")
	}
}

func BenchmarkProcess(b *testing.B) {
	records := simulated(b)
	for b.Loop() {
		b.StopTimer()
		p := withStarter(b)
		b.StartTimer()
		alertsOf(b, p, records, 4096)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(records)), "ns/line")
}

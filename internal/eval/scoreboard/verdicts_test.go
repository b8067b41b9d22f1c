package scoreboard

import (
	"fmt"
	"log/slog"
	"testing"

	"forewarn/internal/eval"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/test/testenv"
)

func boardWithOrders(t *testing.T) *Board {
	b := newBoard()
	b.Orders = new(orders.Book)
	b.Orders.Open(t.TempDir(), slog.New(slog.DiscardHandler))
	return b
}

func plan(t *testing.T, b *Board, pattern string, from, until int) {
	window, err := orders.NewWindow([]string{pattern}, at(from), at(until))
	testenv.Must(t, err)
	_, err = b.Orders.Judge(orders.Verdict{ID: "window", Kind: orders.Planned, Window: window})
	testenv.Must(t, err)
}

func TestVerdictsGoBeforeTheLogs(t *testing.T) {
	const node = "c3-0c0s0n0"
	caught := eval.Counts{Failures: 1, Caught: 1}
	for _, c := range []struct {
		state   alert.State
		later   bool // the node fails ten minutes after the alert's end
		verdict orders.Kind
		planned bool
		want    eval.Counts
	}{
		{state: alert.Expired, verdict: orders.Right, want: caught},
		{state: alert.Intervened, verdict: orders.Right, want: caught},
		{state: alert.Confirmed, verdict: orders.Right, want: caught},
		{state: alert.Expired, later: true, verdict: orders.Right, want: caught},
		{state: alert.Expired, verdict: orders.Wrong, want: eval.Counts{False: 1}},
		{state: alert.Intervened, verdict: orders.Wrong, want: eval.Counts{False: 1}},
		{state: alert.Confirmed, verdict: orders.Wrong, want: eval.Counts{Failures: 1, False: 1}},
		{state: alert.Confirmed, planned: true, want: eval.Counts{Cancelled: 1}},
		{state: alert.Expired, planned: true, want: eval.Counts{Cancelled: 1}},
		{state: alert.Confirmed, verdict: orders.Right, planned: true, want: eval.Counts{Cancelled: 1}},
	} {
		b, a := boardWithOrders(t), end(node, c.state, 2000, 1800)
		if a.ID = "id"; c.state == alert.Confirmed {
			fail(b, node, 2000, a)
		} else {
			b.Observe(nil, &pipeline.Output{Alerts: []alert.Alert{a}}, at(2000))
		}
		if c.later {
			fail(b, node, 2600)
		}
		before := b.Figures(at(9000)).Counts
		if c.planned {
			plan(t, b, "c3-0", 0, 3000)
		}
		if c.verdict != "" {
			v, err := orders.OnAlert(c.verdict, &a)
			testenv.Must(t, err)
			_, err = b.Orders.Judge(v)
			testenv.Must(t, err)
		}
		if got := b.Figures(at(9000)); got.Counts != c.want || len(got.Leads) != got.Caught {
			t.Errorf("%+v: got %+v", c, got.Score)
		}
		for _, v := range b.Orders.State().Verdicts {
			_, err := b.Orders.Withdraw(v.ID, orders.Signature{})
			testenv.Must(t, err)
		}
		if got := b.Figures(at(9000)).Counts; got != before {
			t.Errorf("%+v: with no verdict again, got %+v", c, got)
		}
	}
}

func TestPlannedRebootsDoNotPileUp(t *testing.T) {
	b := boardWithOrders(t)
	plan(t, b, "*", 0, 2*maxOpen)
	for i := range maxOpen + 10 {
		fail(b, fmt.Sprint("n", i), i)
	}
	if f := b.Figures(at(99999)); len(b.score.failures) > maxOpen || f.Failures+int(f.InOutages) != 0 {
		t.Errorf("%d are held, and %+v", len(b.score.failures), f.Score)
	}
}

package scoreboard

import (
	"fmt"
	"testing"

	"forewarn/internal/eval"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/test/testenv"
)

func endDecline(b *Board, node string, state alert.State) alert.Alert {
	a := end(node, state, 2000, 1800)
	a.ID, a.Kind = node, alert.Declining
	b.Observe(nil, &pipeline.Output{Declines: []alert.Alert{a}}, at(2000))
	return a
}

func TestVerdictsOnDecliningAlertsGoBeforeTheLogs(t *testing.T) {
	right, wrong := DecliningScore{Right: 1}, DecliningScore{Wrong: 1}
	for _, c := range []struct {
		state   alert.State
		verdict orders.Kind
		want    DecliningScore
	}{
		{alert.Confirmed, "", right},
		{alert.Expired, "", wrong},
		{alert.Intervened, "", DecliningScore{}},
		{alert.Firing, orders.Right, DecliningScore{}},
		{alert.Expired, orders.Right, right},
		{alert.Intervened, orders.Right, right},
		{alert.Intervened, orders.Wrong, wrong},
		{alert.Confirmed, orders.Wrong, wrong},
		{alert.Confirmed, orders.Planned, DecliningScore{}},
	} {
		before := boardWithOrders(t)
		a := endDecline(before, "c3-0c0s0n0", c.state)
		b := restarted(t, before, "ours", at(3000))
		if b.Orders = before.Orders; c.verdict == orders.Planned {
			plan(t, b, "c3-0", 0, 3000)
		} else if c.verdict != "" {
			v, err := orders.OnAlert(c.verdict, &a)
			testenv.Must(t, err)
			_, err = b.Orders.Judge(v)
			testenv.Must(t, err)
		}
		if got := b.Figures(at(9000)); got.Declining != c.want || got.Counts != (eval.Counts{}) {
			t.Errorf("%+v: got %+v", c, got.Score)
		}
	}
}

func TestEachDecliningAlertCountsOnceAndTheyDoNotPileUp(t *testing.T) {
	b := newBoard()
	for i := range maxOpen + 10 {
		endDecline(b, fmt.Sprint("n", i), alert.Expired)
	}
	endDecline(b, fmt.Sprint("n", maxOpen), alert.Confirmed)
	got := restarted(t, b, "ours", at(3000)).Figures(at(3000)).Declining
	if got != (DecliningScore{Right: 1, Wrong: maxOpen + 9}) || len(b.score.declines) > maxOpen {
		t.Errorf("%d are held, and %+v", len(b.score.declines), got)
	}
}

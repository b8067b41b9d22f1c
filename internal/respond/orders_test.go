package respond

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/internal/orders"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/drain"
)

func TestOrdersHoldBackPagesAndActs(t *testing.T) {
	d := newDesk(t, Settings{})
	must(t, os.WriteFile(filepath.Join(d.env.StateDir, "orders.json"), []byte("damage"), 0o600))
	d.env.Orders = new(orders.Book)
	d.env.Orders.Open(d.env.StateDir, slog.New(slog.DiscardHandler))
	window, err := orders.NewWindow([]string{"c3-0"}, time.Now(), time.Now().Add(time.Hour))
	must(t, err)
	_, err = d.env.Orders.Silence(orders.Silence{Window: window, Signature: orders.Signature{By: "root", Reason: "blower"}})
	must(t, err)
	d.review(&pipeline.Output{Alerts: []alert.Alert{firing("c3-0c0s0n0", time.Minute, false), firing("c4-0c0s0n0", 0, false)}})
	if d.Close(context.Background()); d.inbox.count() != 1 || d.inbox.count("c3-0") != 0 {
		t.Errorf("got %q", d.inbox.requests)
	}

	veto := func(node string) string {
		return d.veto(drain.Case{Alert: firing(node, 0, false), Names: []string{node}}, d.cluster())
	}
	if why := veto("c4-0c0s0n0"); !strings.HasSuffix(why, ordersLost) || !d.Acting().Stopped {
		t.Errorf("with the record of silences lost: %q, %+v", why, d.Acting())
	}
	_, err = d.env.Orders.ResumeActing(d.Acting().StopFile, orders.Signature{})
	must(t, err)
	if free, held := veto("c4-0c0s0n0"), veto("c3-0c0s0n0"); free != "" || !strings.HasSuffix(held, "blower, by root") {
		t.Errorf("got %q and %q", free, held)
	}
}

func TestAStopHoldsWhenTheConfigurationNamesAnotherFile(t *testing.T) {
	d, earlier := newDesk(t, Settings{}), filepath.Join(t.TempDir(), "stop")
	d.env.Orders = new(orders.Book)
	d.env.Orders.Open(d.env.StateDir, slog.New(slog.DiscardHandler))
	_, err := d.env.Orders.StopActing(earlier, orders.Signature{By: "root", At: time.Now()})
	must(t, err)
	if a := d.Acting(); !a.Stopped || a.By != "root" || d.veto(drain.Case{}, d.cluster()) == "" {
		t.Errorf("got %+v", a)
	}
	_, err = d.env.Orders.ResumeActing(d.StopFile(), orders.Signature{})
	if _, gone := os.Stat(earlier); err != nil || gone == nil || d.Acting().Stopped {
		t.Errorf("after resuming: %v, %+v", err, d.Acting())
	}
	must(t, os.WriteFile(d.StopFile(), nil, 0o600))
	if a := d.Acting(); !a.Stopped || a.By != "" {
		t.Errorf("with a file made by hand: %+v", a)
	}
}

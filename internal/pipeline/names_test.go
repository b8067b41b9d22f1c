package pipeline

import (
	"testing"

	"forewarn/test/testenv"
)

func TestTheSchedulersPairsMakeOneNodeOfTwoNames(t *testing.T) {
	p, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	failures := func(lines ...string) int {
		out, err := p.Process(parse(t, lines...))
		if err != nil {
			t.Fatal(err)
		}
		return len(out.Failures)
	}
	before := failures(console(0, "nid000001", "kernel: "+death))
	p.Learn(1, "x1000c0s0b0n0")
	p.Learn(2, "x1000c0s0b0n1")
	if after := failures(console(300, "x1000c0s0b0n0", "kernel: "+death)); before != 1 || after != 0 {
		t.Errorf("one death counted %d and %d times", before, after)
	}
	if p.Detail("nid000002", 0) != nil {
		t.Error("a node that never logged is followed")
	}
	failures(console(400, "nid000002", chatter))
	if node := p.Detail("x1000c0s0b0n1", 0); node == nil || node.NID != 2 {
		t.Errorf("its first line gave %+v", node)
	}
}

const sicksNID, login = "nid00004", "nid00004 login:"

func restarted(t *testing.T, states ...[]byte) *Pipeline {
	t.Helper()
	p := withStarter(t)
	for _, state := range states {
		testenv.Must(t, p.Restore(state))
	}
	p.Rejoin()
	return p
}

func TestAlertsUnderBothNamesEachEndOnceWhereverARestartFalls(t *testing.T) {
	lines := func(lines ...string) func(*Pipeline) string {
		return func(p *Pipeline) string { return story(alertsOf(t, p, parse(t, lines...), len(lines))) + " " }
	}
	scheduler := func(p *Pipeline) string { p.Learn(4, sick); return "" }
	nidFirst, nidLast := lines(console(0, sicksNID, omen), console(10, sick, omen)), lines(console(0, sick, omen), console(10, sicksNID, omen))
	linked, died, later := console(20, sick, login), console(40, sick, death), lines(background(60, 2000)...)
	for name, steps := range map[string][]func(*Pipeline) string{
		"the nid's is older":   {nidFirst, lines(linked), lines(died), later},
		"the cname's is older": {nidLast, lines(linked), lines(died), later},
		"in one chunk":         {nidFirst, lines(linked, died), later},
		"by the scheduler":     {nidFirst, scheduler, lines(console(20, sick, chatter)), lines(died), later},
	} {
		for _, restart := range []string{"never", "from changes", "from a checkpoint"} {
			p, got := withStarter(t), ""
			var changes [][]byte
			for _, step := range steps {
				switch got += step(p); restart {
				case "from changes":
					changes = append(changes, p.AppendChanges(nil))
					p = restarted(t, changes...)
				case "from a checkpoint":
					p = restarted(t, p.AppendState(nil))
				}
			}
			if want := "firing@0 firing@10 cancelled@20 confirmed@40  "; got != want {
				t.Errorf("%s, restarted %s: got %q, want %q", name, restart, got, want)
			}
		}
	}
}

package pipeline

import (
	"slices"
	"testing"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

// outlived is a file in which a node gets an alert, and time moves on past its deadline.
func outlived() []string { return append([]string{console(0, sick, omen)}, background(10, 2000)...) }

func TestALaggingFileCorrectsAnOutcome(t *testing.T) {
	const halted = "System halted."
	rebooted := slurmSays(360, "validate_node_specs: Node "+sick+" unexpectedly rebooted boot_time=2 last response=1")
	for name, test := range map[string]struct {
		then []string
		want string
	}{
		"the node died":           {[]string{console(40, sick, death), console(41, sick, death)}, " confirmed@40"},
		"at the deadline":         {[]string{console(1800, sick, death)}, " confirmed@1800"},
		"after the deadline":      {[]string{console(1801, sick, death)}, ""},
		"before the alert":        {[]string{console(-5, sick, death)}, ""},
		"the scheduler lost it":   {[]string{slurmSays(300, "error: Nodes "+sick+" not responding, setting DOWN")}, " confirmed@300"},
		"it was shut down":        {[]string{console(60, sick, halted)}, " cancelled@60"},
		"it died in a later life": {[]string{console(60, sick, halted), console(300, sick, kernelStarts), console(900, sick, death)}, " cancelled@60"},
		"its boot proves a crash": {[]string{console(300, sick, kernelStarts), rebooted}, " cancelled@300 confirmed@300"},
		"it has a later alert":    {[]string{console(9000, sick, omen), console(40, sick, death)}, " firing@9000 confirmed@40"},
		"its failure moves": {
			[]string{slurmSays(1990, "error: Nodes "+sick+" not responding, setting DOWN"), console(1700, sick, death)}, " confirmed@1700",
		},
	} {
		t.Run(name, func(t *testing.T) {
			records, want := parse(t, slices.Concat(outlived(), test.then)...), "firing@0 expired@1800"+test.want
			p := withStarter(t)
			if got := story(alertsOf(t, p, records, 1000)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			testenv.Must(t, p.Reset())
			alerts := alertsOf(t, p, records[:len(outlived())], 1000)
			for line := range slices.Chunk(records[len(outlived()):], 1) {
				state := p.AppendState(nil)
				testenv.Must(t, p.Reset())
				testenv.Must(t, p.Restore(state))
				alerts = append(alerts, alertsOf(t, p, line, 1)...)
			}
			if got := story(alerts); got != want {
				t.Errorf("with a restart before each late line, got %q, want %q", got, want)
			}
		})
	}
}

func TestAFailureThatIsReadDaysLateWasPredicted(t *testing.T) {
	p := withStarter(t)
	records := parse(t, console(0, sick, omen))
	fired := alertsOf(t, p, records, 1)[0]
	p.Lapse(records[0].Format, time.Hour)
	p.nodes.oldest = stamp.Of(start().Add(72 * time.Hour))
	p.nodes.sweep(p.model)
	testenv.Must(t, p.Restore(p.AppendState(nil)))

	out, err := p.Process(parse(t, console(40, sick, death)))
	testenv.Must(t, err)
	if story(out.Alerts) != "confirmed@40" || out.Alerts[0].ID != fired.ID || out.Alerts[0].Corrects != alert.Unknown || out.Failures[0].Warning != life.Predicted {
		t.Errorf("got %+v and %+v", out.Alerts, out.Failures)
	}
}

func TestOnlyALateFailureCorrectsADecliningAlert(t *testing.T) {
	p, raised := withStarter(t), stamp.Of(start())
	node, a := p.nodes.find(sick), &alert.Alert{Kind: alert.Declining, State: alert.Firing, Node: sick, Raised: raised, Deadline: raised.Add(time.Hour)}
	records := parse(t, append(background(10, 3700), console(60, sick, "System halted."), console(300, sick, kernelStarts), console(900, sick, death))...)
	node.troubled().alert, node.troubles.alertFeed = a, records[0].Format
	p.watcher.track(node, a)
	out, err := p.Process(records)
	testenv.Must(t, err)
	if got := story(out.Declines); got != "expired@3600 confirmed@900" || out.Failures[0].Warning != life.Declined {
		t.Errorf("got %q and %+v", got, out.Failures)
	}
}

func TestALockupThatCountsAfterTheDeadlineCorrectsNothing(t *testing.T) {
	lines := append(outlived(), background(2010, 3000)...)
	for at := 1000.0; at < 3000; at += 120 {
		lines = append(lines, console(at, sick, "watchdog: BUG: soft lockup - CPU#3 stuck for 22s! [a.out:7]"))
	}
	slices.Sort(lines)
	out, err := withStarter(t).Process(parse(t, lines...))
	testenv.Must(t, err)
	if len(out.Failures) != 1 || slices.ContainsFunc(out.Alerts, func(a alert.Alert) bool { return a.Corrects != "" }) {
		t.Errorf("got %q and %+v", story(out.Alerts), out.Failures)
	}
}

func TestOutcomesAreForgotten(t *testing.T) {
	for kept, later := range map[int]time.Duration{1: longestLag + 2*time.Hour, outcomeBudget + 1: 2 * time.Hour} {
		p := withStarter(t)
		alertsOf(t, p, parse(t, outlived()...), 1000)
		p.nodes.oldest, p.nodes.outcomes = stamp.Of(start().Add(later)), kept
		if p.nodes.sweep(p.model); p.nodes.byName[sick].risk != nil {
			t.Errorf("one of %d outcomes is still kept after %v", kept, later)
		}
	}
}

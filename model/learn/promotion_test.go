//go:build tensorflow

package learn

import (
	"slices"
	"testing"
	"time"

	"forewarn/model"
	"forewarn/test/testenv"
)

// rollingOutage takes down a node every two minutes from now, which is too slow for the catalog to call it an outage.
func rollingOutage(machine *testenv.Machine, nodes int) (lines []string) {
	for node := range nodes {
		for step, message := range append(slices.Clip(testenv.RingChain), "Kernel panic - not syncing: Fatal exception") {
			lines = append(lines, machine.Line(time.Duration(node)*2*time.Minute+time.Duration(step)*45*time.Second, 3000+5*node, message))
		}
	}
	return lines
}

func TestWhatPassesGetsNoModelPromoted(t *testing.T) {
	t.Parallel()
	own, machine := knowingPumps(t, model.Hazard)
	starter, err := model.Load("", "")
	must(t, err)
	wantNone := func(what string, m *model.Model, parts ...[]string) {
		if o := replayed(t, m, slices.Sorted(slices.Values(slices.Concat(parts...))), 1000, nil); len(o.promoted) > 0 {
			t.Errorf("%s got a model promoted: %+v", what, o.promoted[0].Training.Comparison)
		}
	}
	wantNone("a kind of failure that no later one bore out", own, machine.Failures(8, testenv.RingChain), machine.Failures(10, testenv.PumpChain))
	wantNone("a rolling outage of six hours", own, machine.Failures(4, testenv.PumpChain), rollingOutage(machine, 180), machine.Failures(28, testenv.PumpChain))
	wantNone("a rolling outage in a site's first hours", starter, rollingOutage(machine, 60), machine.Failures(10, testenv.PumpChain))
}

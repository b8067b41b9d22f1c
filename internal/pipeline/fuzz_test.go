package pipeline

import (
	"testing"

	"forewarn/test/testenv"
)

// State that is taken up must be fit to go on from, and to be stored again.
func FuzzNodeState(f *testing.F) {
	p := withStarter(f)
	records := parse(f, console(0, sick, omen), console(1, "cn1", omen), console(40, sick, death), console(300, sick, kernelStarts),
		slurmSays(330, "error: Nodes nid[001000-001001] not responding, setting DOWN"))
	alertsOf(f, p, records, 1)
	f.Add(p.AppendState(nil))
	f.Fuzz(func(t *testing.T, state []byte) {
		testenv.Must(t, p.Reset())
		testenv.InProportion(t, len(state), func() {
			if p.Restore(state) != nil {
				return
			}
			p.Rejoin()
			_, _ = p.Process(records)
			p.Notable(records[0].Time)
			stored := p.AppendState(nil)
			testenv.Must(t, p.Reset())
			testenv.Must(t, p.Restore(stored))
		})
	})
}

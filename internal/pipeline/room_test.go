package pipeline

import (
	"fmt"
	"slices"
	"testing"

	"forewarn/parser"
	"forewarn/test/testenv"
)

func TestHostListsLeaveRoomForRealNodes(t *testing.T) {
	var flood []string
	for i := range 100 {
		flood = append(flood, slurmSays(0, fmt.Sprintf("error: Nodes made%dup[00000-65535] not responding", i)))
	}
	records := parse(t, append(flood, slurmSays(9, "error: Nodes cn[0001-5000] not responding, setting DOWN"), console(10, sick, death))...)
	before, after := withStarter(t), withStarter(t)
	out, err := before.Process(records)
	testenv.Must(t, err)
	followed, unwatched := before.Nodes()
	if len(out.Failures) != 5001 || followed > maxHearsay || unwatched < 98 {
		t.Errorf("%d failures, %d nodes followed, %d unwatched", len(out.Failures), followed, unwatched)
	}
	testenv.Must(t, after.Restore(before.AppendState(nil)))
	if after.nodes.hearsay != followed-2 { // the scheduler's host and the node that died have logged
		t.Errorf("after a restart, %d of %d nodes are hearsay", after.nodes.hearsay, followed)
	}
}

func TestANoticeOfMoreThan65536Nodes(t *testing.T) {
	if got := failuresOf(t, parse(t, slurmSays(0, "error: Nodes cn[00001-70000] not responding, setting DOWN"))); len(got) != 70000 {
		t.Errorf("got %d failures", len(got))
	}
}

func TestMadeUpHostsPushNoRealNodeOut(t *testing.T) {
	const steady, late = "cn1", "cn2"
	p := withStarter(t)
	alertsOf(t, p, parse(t, console(0, sick, omen), console(1, steady, chatter), console(2, steady, chatter)), 1)
	batch := slices.Repeat([]parser.Record{{}}, 1<<10)
	for i := range MaxNodes + len(batch) {
		if batch[i%len(batch)].Host = fmt.Sprint("madeup", i); (i+1)%len(batch) == 0 {
			alertsOf(t, p, batch, len(batch))
		}
	}
	got := story(alertsOf(t, p, parse(t, console(40, sick, death), syslog(50, 0, late, "kernel", omen)), 1))
	followed, unwatched := p.Nodes()
	if got != "confirmed@40 firing@50" || p.nodes.byName[steady] == nil || followed > MaxNodes || unwatched == 0 {
		t.Errorf("alerts %q, %d nodes followed, %d unwatched", got, followed, unwatched)
	}
}

func TestNodesThatFailAgainAndAgainCostNoMoreEachTime(t *testing.T) {
	var lines []string
	for i := range 60 {
		lines = append(lines, slurmSays(float64(1400*i), "error: Nodes cn[001-100] not responding, setting DOWN"),
			slurmSays(float64(1400*i+700), "Node cn[001-100] now responding"))
	}
	records, failures := parse(t, lines...), 0
	allocations := testing.AllocsPerRun(1, func() { failures = len(failuresOf(t, records)) })
	if failures != 6000 || allocations > 12*6000 {
		t.Errorf("%d failures took %.0f allocations", failures, allocations)
	}
}

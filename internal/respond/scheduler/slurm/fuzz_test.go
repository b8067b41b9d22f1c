package slurm

import (
	"testing"
	"time"

	"forewarn/internal/respond/scheduler"
	"forewarn/test/testenv"
)

func FuzzSlurmOutput(f *testing.F) {
	f.Add("nid00004 c0-0c0s1n0 10.0.0.4|mixed|none", "17_2|alice|nid[00004-00007]",
		"ReservationName=pm StartTime=1700000000 EndTime=1700003600 Nodes=nid[00004-00005] NodeCnt=2 Flags=MAINT,SPEC_NODES")
	f.Fuzz(func(t *testing.T, node, job, reservation string) {
		const longestLists = 1 << 18 // Slurm's own host lists are expanded in full, so each name counts as a byte
		c := scheduler.NewCluster(time.Unix(1700000000, 0))
		testenv.InProportion(t, len(node)+len(job)+len(reservation)+2*longestLists, func() {
			readNode(c, node)
			_, _ = readJob(c, job), readReservation(c, reservation)
		})
		if nodes, _ := c.Size(); nodes > 1 {
			t.Errorf("one line of sinfo gave %d nodes", nodes)
		}
	})
}

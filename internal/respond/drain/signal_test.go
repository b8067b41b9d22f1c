package drain

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"forewarn/test/testenv"
)

func TestWhoGetsTheSignal(t *testing.T) {
	t.Parallel()
	const first, second = testenv.SlurmWorker, testenv.SlurmSecondWorker
	cluster := testenv.StartSlurm(t, "PartitionName=shared Nodes=ALL OverSubscribe=FORCE:4")
	cluster.StartSecondWorker(t)
	start := func(t *testing.T) *rig {
		r := &rig{t: t, slurm: cluster, dir: t.TempDir(), time: time.Now()}
		r.restart(Settings{CheckpointSignal: "USR1"})
		return r
	}
	await := func(t *testing.T, signals func() []int, want ...int) {
		t.Helper()
		if !testenv.Wait(func() bool { return slices.Equal(signals(), want) }) {
			t.Errorf("the batch shell and the steps got %v signals, want %v", signals(), want)
		}
	}

	t.Run("a comment speaks for its own job alone", func(t *testing.T) {
		bystander, signals := cluster.StartJob(t, "-p", "shared", "--comment=no-forewarn:checkpoint")
		forged := fmt.Sprintf("--comment=x|y\n%s|root|%s|forewarn:checkpoint\n%[1]s forewarn:checkpoint=batch", bystander, first)
		_, asker := cluster.StartJobWithSteps(t, []string{"-p", "shared", "-w", first, forged}, "")
		r := start(t)
		r.expect(r.alertOn(first), "told a job", "")
		if await(t, asker, 1, 0); signals() != 0 || r.Stats().Signals != 1 || r.Stats().Unasked != 1 {
			t.Errorf("the bystander got %d signals: %+v", signals(), r.Stats())
		}
	})
	for comment, want := range map[string][]int{"project=7,forewarn:checkpoint": {0, 1, 1}, "forewarn:checkpoint=batch": {1, 0, 0}} {
		t.Run("a heterogeneous job, once and whole, with "+comment, func(t *testing.T) {
			_, signals := cluster.StartJobWithSteps(t, []string{"--comment=" + comment, "-w", first, ":", "-w", second}, "--het-group=0", "--het-group=1")
			r := start(t)
			r.expect(r.alertOn(second), "told a job", "")
			r.expect(r.alertOn(first), "", "")
			if await(t, signals, want...); r.Stats().Signals != 1 || r.Stats().Failures != 0 {
				t.Errorf("got %+v", r.Stats())
			}
		})
	}
	t.Run("one task of an array", func(t *testing.T) {
		id, signals := cluster.StartJobWithSteps(t, []string{"--array=1-2", "--exclude=nid000[03-20]", "--comment=forewarn:checkpoint=batch"})
		r := start(t)
		r.expect(r.alertOn(first), "job="+id+"_", "")
		await(t, signals, 1)
	})
}

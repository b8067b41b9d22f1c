package testenv

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// countSignals takes the name of its files. It ends by itself when the cluster's folder goes, should the test die.
const countSignals = `trap 'echo >>%[1]s.signals' USR1; echo >>%[1]s.started; while [ -e slurm.conf ]; do sleep 0.1; done`

// StartJob runs a job on SlurmWorker. signals counts how often its batch shell has got SIGUSR1.
func (s *Slurm) StartJob(t testing.TB, flags ...string) (id string, signals func() int) {
	t.Helper()
	id, counts := s.StartJobWithSteps(t, append(flags, "--nodelist", SlurmWorker))
	return id, func() int { return counts()[0] }
}

// StartJobWithSteps runs a step with each of the given flags of srun. signals counts SIGUSR1 in the batch shell, then in each step.
func (s *Slurm) StartJobWithSteps(t testing.TB, flags []string, steps ...string) (id string, signals func() []int) {
	t.Helper()
	name, script := filepath.Join(s.dir, rand.Text()), "#!/bin/sh\n"
	process := func(i int) string { return fmt.Sprint(name, i) }
	for i, step := range steps {
		Must(t, os.WriteFile(process(i+1), fmt.Appendf(nil, countSignals, process(i+1)), 0o600))
		script += fmt.Sprintf("PATH=$PATH:%s/../usr/bin srun %s /bin/sh %s &\n", s.Path, step, process(i+1))
	}
	Must(t, os.WriteFile(name, fmt.Appendf([]byte(script), countSignals, process(0)), 0o600))
	id = s.Run(t, "sbatch", append(append([]string{"--parsable"}, flags...), name)...)
	t.Cleanup(func() {
		s.Run(t, "scancel", "--signal=KILL", "--full", id)
		Eventually(t, "the job to end", func() bool { return s.Run(t, "squeue", "-h", "--jobs", id) == "" })
	})
	lines := func(path string) int {
		text, _ := os.ReadFile(path)
		return strings.Count(string(text), "\n")
	}
	tasks := max(strings.Count(s.Run(t, "squeue", "-h", "--array", "--jobs", id, "-o", "%i"), "_"), 1)
	for i := range len(steps) + 1 {
		Eventually(t, "the job to start", func() bool { return lines(process(i)+".started") == tasks })
	}
	return id, func() (counts []int) {
		for i := range len(steps) + 1 {
			counts = append(counts, lines(process(i)+".signals"))
		}
		return counts
	}
}

package postmortem

import (
	"cmp"
	"slices"
	"strings"

	"forewarn/internal/eval/sacct"
	"forewarn/parser/nodename"
)

// jobsThen lists the jobs that were on the node between its last sign of life and the moment, the latest first.
func (t *telling) jobsThen() {
	accounted := t.accountedJobs()
	running := slices.DeleteFunc(slices.Clone(accounted), func(j *job) bool { return !t.during(j) })
	for _, j := range t.jobs.runs {
		known := slices.ContainsFunc(running, func(a *job) bool { return a.id == j.id })
		// With no line to end it, a job ends with the node's life, or where sacct says.
		over := j.end == 0 && slices.ContainsFunc(accounted, func(a *job) bool { return a.id == j.id })
		if t.during(j) && !known && !over && (j.start == 0 || j.start >= t.born) {
			running = append(running, j)
		}
	}
	slices.SortStableFunc(running, func(a, b *job) int { return cmp.Compare(b.start, a.start) })
	t.section("Its jobs:")
	for _, j := range running[:min(len(running), 2*mostListed)] {
		t.line("  %s", t.describe(j))
	}
	if more := len(running) - 2*mostListed; more > 0 {
		t.line("  And %d that started earlier.", more)
	}
	if len(running) == 0 {
		t.noJob(slices.Concat(accounted, t.jobs.runs))
	}
}

func (t *telling) during(j *job) bool {
	if j.start == 0 {
		return j.end >= t.onset && j.end <= t.until
	}
	return j.start <= t.moment && (j.end == 0 || j.end >= t.onset || j.lost && j.end > t.born)
}

func (t *telling) accountedJobs() (jobs []*job) {
	for _, j := range t.Jobs {
		if j.Start > t.until || j.End < t.from {
			continue
		}
		hosts, _ := nodename.ExpandHostList(j.NodeList) // it was checked when it was read
		if slices.ContainsFunc(hosts, t.who.is) {
			if j.End == sacct.Running {
				j.End = 0
			}
			jobs = append(jobs, &job{id: j.ID, detail: "on " + plural(j.Nodes, "node"), source: "sacct", start: j.Start, end: j.End})
		}
	}
	return jobs
}

func (t *telling) describe(j *job) string {
	parts := []string{strings.TrimSpace(j.id + " " + j.detail)}
	if j.start != 0 {
		parts = append(parts, "started "+t.time(j.start))
	}
	switch {
	case j.lost:
		parts = append(parts, "ended by the node's failure at "+t.time(j.end))
	case j.end != 0:
		parts = append(parts, "ended "+t.time(j.end))
	default:
		parts = append(parts, "with no end on record")
	}
	return strings.Join(parts, ", ") + " (from " + j.source + ")"
}

func (t *telling) noJob(all []*job) {
	var last *job
	for _, j := range all {
		if j.end != 0 && j.end <= t.moment && (last == nil || j.end > last.end) {
			last = j
		}
	}
	switch {
	case last != nil:
		t.line("  None is known to have been running. The last was %s.", t.describe(last))
	case len(t.Jobs) > 0:
		t.line("  Neither the logs nor --sacct put a job on it then. If Slurm has another name for it, give --node-map.")
	default:
		t.line("  The logs do not show what ran then. Add the scheduler's log, or give sacct's output with --sacct.")
	}
	for _, j := range slices.Backward(t.jobs.named) {
		if j.start >= t.from && j.start <= t.until {
			t.line("  A line of %s names job %s.", t.time(j.start), j.id)
			return
		}
	}
}

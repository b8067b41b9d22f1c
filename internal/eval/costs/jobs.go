package costs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/sacct"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// History is what a backtest saw, under the nodes' final names.
type History struct {
	Period   eval.Period
	Failures []Failure     // by time
	Alerts   []eval.Moment // all that were raised
}

// Failure is a failure with its true alert, if it had one.
type Failure struct {
	life.Failure
	Alert stamp.Time
	Lead  time.Duration // as the log proves it
}

// hits reports whether a job was on the node as it died. sacct cuts its times to the second.
func (f *Failure) hits(job *sacct.Job) bool {
	end := job.End.Add(time.Second)
	return job.Start < f.Died && (end > f.Died || job.Failed && f.LastSign != 0 && end > f.LastSign)
}

// OfJobs holds the alerts against the jobs that really ran. A drain saves a job that would have started between
// the alert and the failure, and a checkpoint one that was already running. The warnings say where the jobs may not fit the logs.
func (a Assumptions) OfJobs(s *eval.Score, h *History, jobs []sacct.Job, names *nodename.Map) (e *Estimate, warnings []string) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job sacct.Job) bool {
		return len(h.Period.Within(job.Start, job.End.Add(time.Second))) == 0
	})
	if len(jobs) == 0 {
		return a.Assume(s), []string{"no job of --sacct ran in the time that was judged, so jobs are assumed; check sacct's --starttime and --endtime, and --timezone"}
	}
	onNode := h.jobsByNode(jobs, names)
	e = &Estimate{Assumptions: a, RealJobs: len(jobs)}
	type warned struct {
		work float64
		lead time.Duration
	}
	var running []warned
	hit := map[*sacct.Job]bool{} // a job dies once, however many of its nodes fail
	for _, f := range h.Failures {
		for _, job := range onNode[f.Node] {
			if !f.hits(job) || hit[job] {
				continue
			}
			hit[job] = true
			e.JobsHit, e.Lost = e.JobsHit+1, e.Lost+a.work(job, f.Died)
			if f.Alert != 0 && job.Start > f.Alert {
				e.Without.JobsSaved, e.Without.Saved = e.Without.JobsSaved+1, e.Without.Saved+a.work(job, f.Died)
			} else if f.Alert != 0 {
				running = append(running, warned{a.work(job, f.Alert), f.Lead})
			}
		}
	}
	paused, pausedNodes := 0, 0
	for _, alert := range h.Alerts {
		for _, job := range onNode[alert.Node] {
			if job.Start <= alert.Time && alert.Time < job.End {
				paused, pausedNodes = paused+1, pausedNodes+job.Nodes
			}
		}
	}
	return e.weigh(s, func(b *Balance, takes time.Duration) {
		b.JobsPaused, b.Checkpoints = paused, float64(pausedNodes)*takes.Hours()
		for _, job := range running {
			if job.lead >= takes {
				b.JobsSaved, b.Saved = b.JobsSaved+1, b.Saved+job.work
			}
		}
	}), h.misfits(jobs, onNode)
}

// work is the node-hours that a job would lose at a time.
func (a Assumptions) work(job *sacct.Job, at stamp.Time) float64 {
	done := at.Sub(job.Start)
	if a.Periodic {
		done = min(done, a.LostWork)
	}
	return float64(job.Nodes) * done.Hours()
}

// jobsByNode has a key for each node that failed or had an alert.
func (h *History) jobsByNode(jobs []sacct.Job, names *nodename.Map) map[string][]*sacct.Job {
	onNode := map[string][]*sacct.Job{}
	for _, f := range h.Failures {
		onNode[f.Node] = nil
	}
	for _, alert := range h.Alerts {
		onNode[alert.Node] = nil
	}
	for i := range jobs {
		hosts, _ := nodename.ExpandHostList(jobs[i].NodeList) // it was checked when it was read
		for _, host := range hosts {
			node := names.Resolve(host)
			if own, wanted := onNode[node]; wanted {
				onNode[node] = append(own, &jobs[i])
			}
		}
	}
	return onNode
}

func (h *History) misfits(jobs []sacct.Job, onNode map[string][]*sacct.Job) (warnings []string) {
	var strangers []string
	for node, own := range onNode {
		if len(own) == 0 {
			strangers = append(strangers, node)
		}
	}
	if len(strangers) > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the %d nodes with a failure or an alert, such as %s, are in no job of --sacct and count as idle; "+
			"if Slurm has other names for them, such as those in %.40s, give --node-map", len(strangers), len(onNode), slices.Min(strangers), jobs[0].NodeList))
	}
	first := slices.MinFunc(jobs, func(a, b sacct.Job) int { return cmp.Compare(a.Start, b.Start) }).Start
	last := slices.MaxFunc(jobs, func(a, b sacct.Job) int { return cmp.Compare(a.End, b.End) }).End
	if share := h.Period.Within(first, last).Days() / h.Period.Days(); share < 0.9 {
		warnings = append(warnings, fmt.Sprintf("the jobs of --sacct span only %.0f%% of the time that was judged, and every node counts as idle in the rest", 100*share))
	}
	return warnings
}

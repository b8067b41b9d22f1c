package costs

import (
	"math"
	"strings"
	"testing"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/sacct"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

func minute(m int) stamp.Time { return stamp.Of(time.Date(2024, 3, 4, 0, m, 0, 0, time.UTC)) }

func TestRealJobsAreSavedByADrainOrACheckpoint(t *testing.T) {
	names := nodename.NewMap()
	names.Learn(1, "c0-0c0s0n1")
	failure := func(node string, at, lead int) Failure {
		f := Failure{Failure: life.Failure{Node: node, Time: minute(at), LastSign: minute(at), Died: minute(at)}}
		if lead > 0 {
			f.Alert, f.Lead = minute(at-lead), time.Duration(lead)*time.Minute
		}
		return f
	}
	h := &History{
		Period:   eval.Period{{From: minute(0), To: minute(1000)}},
		Failures: []Failure{failure("c0-0c0s0n1", 126, 6), failure("nid00002", 126, 0), failure("b", 330, 20), failure("c", 500, 0), failure("idle", 600, 5)},
		Alerts:   []eval.Moment{{Node: "c0-0c0s0n1", Time: minute(120)}, {Node: "b", Time: minute(310)}, {Node: "idle", Time: minute(595)}, {Node: "d", Time: minute(700)}},
	}
	jobs := []sacct.Job{
		{Start: minute(0), End: minute(130), NodeList: "nid[00001-00010]", Nodes: 10}, // warned 6 minutes ahead, and hit twice
		{Start: minute(0), End: minute(300), NodeList: "b", Nodes: 1},                 // ended before the alert
		{Start: minute(315), End: minute(330), NodeList: "b,e,f,g", Nodes: 4},         // started after the alert
		{Start: minute(440), End: minute(505), NodeList: "c", Nodes: 1},               // not warned
		{Start: minute(650), End: sacct.Running, NodeList: "d,e", Nodes: 2},           // a false alarm
		{Start: minute(2000), End: sacct.Running, NodeList: "d", Nodes: 1},            // after the logs
	}
	assumed := Assumptions{Checkpoint: 6 * time.Minute, Drain: 4 * time.Hour, LostWork: 30 * time.Minute}
	e, warnings := assumed.OfJobs(&eval.Score{False: 1}, h, jobs, names)
	assumed.Periodic = true
	capped, _ := assumed.OfJobs(&eval.Score{False: 1}, h, jobs, names)
	for name, figure := range map[string][2]float64{
		"jobs": {float64(e.RealJobs), 5}, "jobs hit": {float64(e.JobsHit), 3}, "lost": {e.Lost, 21 + 1 + 1},
		"jobs saved by drains": {float64(e.Without.JobsSaved), 1}, "net of drains": {e.Without.Net, 1 - 4},
		"jobs saved": {float64(e.With.JobsSaved), 2}, "checkpoints": {float64(e.With.JobsPaused), 2}, "net": {e.With.Net, 21 - 4 - 1.2},
		"net at 10 minutes": {e.ByTime[3].Net, 1 - 4 - 2}, "saved with --lost-work": {capped.With.Saved, 5 + 1},
	} {
		if math.Abs(figure[0]-figure[1]) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, figure[0], figure[1])
		}
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "1 of the 6 nodes with a failure or an alert, such as idle") {
		t.Errorf("warned of %q", warnings)
	}
	for want, jobs := range map[string][]sacct.Job{"span only 30%": jobs[:2], "no job of --sacct ran": jobs[5:]} {
		if _, warnings := assumed.OfJobs(&eval.Score{}, h, jobs, names); !strings.Contains(strings.Join(warnings, ""), want) {
			t.Errorf("no %q in %q", want, warnings)
		}
	}
}

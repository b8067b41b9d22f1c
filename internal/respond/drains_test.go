package respond

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/drain"
	"forewarn/internal/respond/scheduler/command"
	"forewarn/internal/respond/scheduler/slurm"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

const (
	lostGPU     = "NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus."
	deadAdapter = "mlx5_core 0000:5c:00.0: poll_health:345:(pid 812): device's health compromised - reached miss count"
	recovery    = "mlx5_core 0000:5c:00.0: mlx5_health_try_recover:345:(pid 812): health recovery succeeded"
	lockup      = "watchdog: BUG: soft lockup - CPU#3 stuck for 22s! [lmp:4242]"
	boot        = "Linux version 5.14.21-150400.31-default (gcc (SUSE Linux) 7.5.0) #1 SMP"
)

func kernel(age time.Duration, host, message string) string {
	return fmt.Sprintf("%s %s kernel: %s", time.Now().Add(-age).UTC().Format("2006-01-02T15:04:05.000000-07:00"), host, message)
}

// read takes one chunk as the service does, with no model.
func (d desk) read(t *testing.T, lines ...string) {
	t.Helper()
	rules, err := catalog.Load()
	must(t, err)
	p, err := parser.New(parser.Options{Catalog: rules})
	must(t, err)
	source, records := parser.NewSource("messages"), make([]parser.Record, len(lines))
	for i, line := range lines {
		p.Parse(&source, line, stamp.Of(time.Now()), &records[i])
	}
	d.Teach(d.pipe)
	out, err := d.pipe.Process(records)
	must(t, err)
	d.Review(records, out, d.pipe)
	d.NoticeReader()(context.Background(), d.Notices(records, out, out.Failures, d.pipe))
}

// restarted returns a desk with the same state folder and node state.
func (d desk) restarted(t *testing.T, s *SlurmSettings, change func(*Environment)) desk {
	d.Close(context.Background())
	settings, env := d.settings, d.env
	if settings.Slurm = s; change != nil {
		change(&env)
	}
	responder, err := New(settings, env)
	must(t, err)
	pipe, err := pipeline.New(pipeline.Options{})
	must(t, err)
	must(t, pipe.Restore(d.pipe.AppendState(nil)))
	responder.Start(pipe)
	t.Cleanup(func() { responder.Close(context.Background()) })
	<-responder.drainer.Tried()
	return desk{responder, d.inbox, pipe}
}

func draining(cluster *testenv.Slurm) *SlurmSettings {
	return &SlurmSettings{
		Client:   slurm.Client{Path: cluster.Path, ConfFile: cluster.Conf, SignalBatchShell: true},
		Settings: drain.Settings{Drain: true, CheckpointSignal: "USR1", CheckpointUsers: []string{cluster.User}, MaxPercent: new(100.0), MaxPerHour: new(uint(20))},
	}
}

// expectDrained loses the GPU of the last node. Cases are decided oldest first, so its drain comes after those of the past.
func (d desk) expectDrained(t *testing.T, cluster *testenv.Slurm, last string, others ...string) {
	t.Helper()
	d.read(t, kernel(0, last, lostGPU))
	testenv.Eventually(t, "the drain of "+last, func() bool {
		return strings.Contains(cluster.Drained(t), last) && d.Stats().Scheduler.Waiting == 0
	})
	var got []string
	for line := range strings.Lines(cluster.Drained(t)) {
		got = append(got, strings.Fields(line)[0])
	}
	if want := slices.Concat(others, []string{last}); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("drained %v, want %v", got, want)
	}
}

func TestUnusableNodesAreDrained(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartSlurm(t)
	unreachable := draining(cluster)
	unreachable.Client.Path = t.TempDir()
	for name, test := range map[string]func(t *testing.T, d desk){
		"once, with no model and no signal": func(t *testing.T, d desk) {
			cluster.StartJob(t)
			d.read(t, kernel(time.Second, testenv.SlurmWorker, lostGPU), kernel(time.Second, "nid00002", "Kernel panic - not syncing: Fatal exception"))
			d.expectDrained(t, cluster, "nid00019", testenv.SlurmWorker)
			if got := cluster.Drained(t); !strings.HasPrefix(got, "nid00001 forewarn: unusable, class gpu, failure-") || d.Stats().Scheduler.Signals != 0 {
				t.Errorf("got %q and %+v", got, d.Stats().Scheduler)
			}
			cluster.Run(t, "scontrol", "update", "NodeName=nid00001,nid00019", "State=RESUME")
			d = d.restarted(t, draining(cluster), nil)
			d.read(t, kernel(0, testenv.SlurmWorker, lostGPU))
			d.expectDrained(t, cluster, "nid00020")
		},
		"a lockup is news when it has lasted": func(t *testing.T, d desk) {
			for age := 21; age >= 1; age -= 2 {
				d.read(t, kernel(time.Duration(age)*time.Minute-time.Duration(21-age)*time.Second, "nid00002", lockup))
			}
			d.expectDrained(t, cluster, "nid00020", "nid00002")
			d.Close(context.Background())
			if d.inbox.count("nid00002 is unusable") == 0 {
				t.Errorf("paged %q", d.inbox.requests)
			}
		},
		"after a restart, unless it has recovered or been rebooted": func(t *testing.T, d desk) {
			d = d.restarted(t, unreachable, nil)
			d.read(t, kernel(time.Minute, "nid00002", deadAdapter), kernel(time.Minute, "nid00003", deadAdapter), kernel(time.Minute, "nid00004", lostGPU))
			d.read(t, kernel(time.Second, "nid00003", recovery), kernel(time.Second, "nid00004", boot))
			d.restarted(t, draining(cluster), nil).expectDrained(t, cluster, "nid00020", "nid00002")
		},
		"not when it is withdrawn while Slurm is away": func(t *testing.T, d desk) {
			late := draining(cluster)
			late.Client.Path, late.Poll = filepath.Join(t.TempDir(), "bin"), time.Second
			d = d.restarted(t, late, nil)
			d.read(t, kernel(time.Minute, "nid00002", deadAdapter), kernel(time.Minute, "nid00003", deadAdapter))
			d.read(t, kernel(time.Second, "nid00002", recovery))
			must(t, os.Symlink(cluster.Path, late.Client.Path))
			d.expectDrained(t, cluster, "nid00020", "nid00003")
		},
		"not from old lines, nor from lines that are dated ahead": func(t *testing.T, d desk) {
			cluster.StartJob(t)
			d.read(t, kernel(time.Hour, "nid00002", lostGPU), kernel(-72*time.Hour, "nid00004", lostGPU))
			d.read(t, kernel(time.Second, "nid00005", boot))
			d.read(t, kernel(time.Minute, "nid00005", lostGPU))
			overdue := firing(testenv.SlurmWorker, 3*time.Minute, false)
			d.review(&pipeline.Output{Alerts: []alert.Alert{overdue, firing("nid00007", -time.Hour, false)}})
			testenv.Eventually(t, "every decision", func() bool { return d.Stats().Scheduler.Declined == 3 })
			if got := d.Stats().Scheduler.Stale; got != (drain.StaleStats{TooOld: 1, Future: 2, Overdue: 1}) {
				t.Errorf("counted %+v", got)
			}
			if d.expectDrained(t, cluster, "nid00019"); d.Stats().Scheduler.Signals != 0 {
				t.Error("a job was signalled")
			}
			d = d.restarted(t, draining(cluster), func(env *Environment) { env.Now = func() time.Time { return time.Now().Add(72 * time.Hour) } })
			d.read(t, kernel(-72*time.Hour, "nid00020", lostGPU))
			testenv.Eventually(t, "the drain of nid00020", func() bool { return strings.Contains(cluster.Drained(t), "nid00020") })
			if got := cluster.Drained(t); strings.Contains(got, "nid00004") {
				t.Errorf("when its time came, drained %q", got)
			}
		},
		"from a backlog, only what still stands at its end": func(t *testing.T, d desk) {
			both := draining(cluster)
			both.DrainDeclining = true
			d = d.restarted(t, both, nil)
			cluster.StartJob(t)
			rebooted, stands := firing(testenv.SlurmWorker, time.Minute, false), firing("nid00002", time.Minute, false)
			mended, declining := decline("nid00003", 4*time.Minute), decline("nid00004", 10*time.Minute)
			d.review(&pipeline.Output{Alerts: []alert.Alert{rebooted, stands}, Declines: []alert.Alert{mended, declining}})
			d.read(t, kernel(10*time.Minute, "nid00005", lostGPU))
			testenv.Eventually(t, "all to wait", func() bool { return d.Stats().Scheduler.Waiting == 5 })
			if got := cluster.Drained(t); got != "" {
				t.Fatalf("drained %q", got)
			}
			mended.State = alert.Confirmed
			d.review(&pipeline.Output{Declines: []alert.Alert{mended}})
			d.read(t, kernel(40*time.Second, testenv.SlurmWorker, boot))
			d.expectDrained(t, cluster, "nid00020", "nid00002", "nid00004", "nid00005")
			if stats := d.Stats().Scheduler; stats.Signals != 0 || stats.Stale != (drain.StaleStats{Backlog: 5}) {
				t.Errorf("got %+v", stats)
			}
		},
		"at once when the node's own lines have reached the present": func(t *testing.T, d desk) {
			d.read(t, kernel(2*time.Minute, "nid00002", lostGPU), kernel(0, "nid00002", "eth0: link up"))
			if d.expectDrained(t, cluster, "nid00020", "nid00002"); d.Stats().Scheduler.Stale.Backlog != 0 {
				t.Error("it waited")
			}
		},
		"no alert outlives a reboot": func(t *testing.T, d desk) {
			d.read(t, kernel(time.Second, "nid00002", boot))
			stored := firing("nid00003", time.Minute, false)
			stored.Rebooted = stamp.Of(time.Now())
			d.review(&pipeline.Output{Alerts: []alert.Alert{firing("nid00002", time.Minute, false), stored, firing("nid00004", time.Minute, false)}})
			d.expectDrained(t, cluster, "nid00020", "nid00004")
		},
		"not by an edge": func(t *testing.T, d desk) {
			d = d.restarted(t, draining(cluster), func(env *Environment) { env.RouteOnly = true })
			d.read(t, kernel(time.Minute, "nid00002", lostGPU))
			d.review(&pipeline.Output{Alerts: []alert.Alert{firing("nid00003", 0, false)}})
			testenv.Eventually(t, "a later case", func() bool { return cluster.Drained(t) != "" })
			if got := cluster.Drained(t); !strings.HasPrefix(got, "nid00003") {
				t.Errorf("drained %q", got)
			}
		},
		"under the guards": func(t *testing.T, d desk) {
			guarded := draining(cluster)
			guarded.DryRun, guarded.MaxNodes, guarded.Protected = true, new(uint(1)), []string{"nid00002"}
			d.settings.Silences = []Silence{{Nodes: []string{"nid00003"}}}
			d = d.restarted(t, guarded, nil)
			for _, node := range []string{"nid00002", "nid00003", "nid00004", "nid00005"} {
				d.read(t, kernel(0, node, lostGPU))
			}
			testenv.Eventually(t, "every decision", func() bool { return d.Stats().Scheduler.Declined == 3 && d.Stats().Scheduler.DryRuns == 1 })
			if got := cluster.Drained(t); got != "" {
				t.Errorf("drained %q", got)
			}
		},
		"by the xname that Slurm knows": func(t *testing.T, d desk) {
			cluster.Run(t, "scontrol", "update", "NodeName=nid00009", "NodeHostname=x1000c0s2b0n1", "NodeAddr=127.0.0.1")
			d = d.restarted(t, draining(cluster), nil)
			d.read(t, kernel(time.Second, "x1000c0s2b0n1", lostGPU))
			d.expectDrained(t, cluster, "nid00020", "nid00009")
			if node := d.pipe.Detail("nid000009", 0); node == nil || node.Name != "x1000c0s2b0n1" {
				t.Errorf("its nid is %+v", node)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			for line := range strings.Lines(cluster.Drained(t)) {
				cluster.Run(t, "scontrol", "update", "NodeName="+strings.Fields(line)[0], "State=RESUME")
			}
			d := newDesk(t, Settings{Slurm: draining(cluster)})
			<-d.drainer.Tried()
			test(t, d)
		})
	}
}

func TestAWithdrawnFailureResolves(t *testing.T) {
	d := newDesk(t, Settings{})
	d.read(t, kernel(time.Minute, "cn1", deadAdapter))
	d.Close(context.Background())
	d.inbox.await(t, `"state":"firing"`, "Node cn1 is unusable, from a hardware fault")

	responder, err := New(d.settings, Environment{StateDir: d.env.StateDir, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	responder.Start(d.pipe)
	d.Responder = responder
	d.read(t, kernel(2*time.Minute, "cn1", deadAdapter)) // corrects its time
	d.read(t, kernel(0, "cn1", recovery))
	d.Close(context.Background())
	if d.inbox.count(`"state":"resolved"`, "Node cn1 is not unusable after all") != 1 || d.inbox.count() != 2 {
		t.Errorf("got %q", d.inbox.requests)
	}
}

func decline(node string, age time.Duration) alert.Alert {
	a := firing(node, age, false)
	a.Kind, a.Deadline, a.Prediction.LeadHigh = alert.Declining, a.Raised.Add(5*24*time.Hour), 4*24*3600
	return a
}

func TestADeclineIsDrainedUnlessSilencedAndOutlivesAReboot(t *testing.T) {
	cluster := testenv.StartSlurm(t)
	settings := draining(cluster)
	settings.DrainDeclining = true
	d := newDesk(t, Settings{Slurm: settings, Silences: []Silence{{Nodes: []string{"nid00003"}}}})
	declines := []alert.Alert{decline("nid00002", time.Hour), decline("nid00003", 20*time.Second), decline("nid00004", 10*time.Second)}
	d.read(t, kernel(0, "nid00004", "reboot: Restarting system"), kernel(0, "nid00004", boot))
	d.review(&pipeline.Output{Declines: declines})
	d.inbox.await(t, `"kind":"decline"`, "nid00004")
	testenv.Eventually(t, "the drain", func() bool { return strings.Contains(cluster.Drained(t), "nid00004") })
	if drained := cluster.Drained(t); strings.Count(drained, "nid0") != 1 || d.inbox.count(`"kind":"decline"`) != 1 {
		t.Errorf("an old or a silenced decline was told of or drained: %s", drained)
	}
}

func TestACorrectedEndLeavesTheNodesLaterAlertAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Settings{Scheduler: &CommandSettings{
		command.Settings{DrainCommand: []string{"true", "{node}"}, Nodes: []string{"n1"}}, drain.Settings{Drain: true, MaxPercent: new(100.0)},
	}})
	d.review(&pipeline.Output{Alerts: []alert.Alert{firing("n1", 0, false)}})
	testenv.Eventually(t, "the drain", func() bool { return d.Stats().Scheduler.Drains == 1 })

	earlier := firing("n1", time.Hour, false)
	earlier.State, earlier.Corrects = alert.Cancelled, alert.Expired
	d.review(&pipeline.Output{Alerts: []alert.Alert{earlier}})
	if got := d.drainer.TakeDrained(); !slices.Equal(got, []string{"n1"}) {
		t.Errorf("the open alerts on drained nodes are %v", got)
	}
}

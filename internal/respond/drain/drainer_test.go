package drain

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/scheduler"
	"forewarn/internal/respond/scheduler/slurm"
	"forewarn/model"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

var window = Window{Behind: 15 * time.Minute, Ahead: 15 * time.Minute}

// rig steps a drainer by hand against a real Slurm.
type rig struct {
	*Drainer
	t     *testing.T
	slurm *testenv.Slurm
	dir   string
	time  time.Time
	said  bytes.Buffer
}

func (r *rig) restart(s Settings) {
	r.t.Helper()
	client := slurm.Client{Path: r.slurm.Path, ConfFile: r.slurm.Conf, SignalBatchShell: true}
	veto := func(c Case, _ *scheduler.Cluster) string { return c.Chain }
	var err error
	if r.Drainer, err = New(s, client, r.dir, window, veto, func() time.Time { return r.time }, slog.New(slog.NewTextHandler(&r.said, nil))); err != nil {
		r.t.Fatal(err)
	}
	r.load()
	r.poll(r.t.Context())
}

func (r *rig) alertOn(node string) Case {
	r.time = r.time.Add(time.Second)
	at := stamp.Of(r.time)
	return Case{Alert: alert.Alert{ID: alert.NewID(node, at), State: alert.Firing, Node: node, Raised: at, Deadline: at.Add(30 * time.Minute), Prediction: model.Prediction{LeadHigh: 120}}, Names: []string{node}}
}

// expect checks what is logged of an alert, and which nodes are drained after it.
func (r *rig) expect(c Case, logged, drained string) {
	r.t.Helper()
	r.said.Reset()
	r.Follow(c)
	r.settle(r.t.Context())
	var got []string
	for line := range strings.Lines(r.slurm.Drained(r.t)) {
		got = append(got, strings.TrimLeft(strings.Fields(line)[0], "nid0"))
	}
	if strings.Join(got, " ") != drained || !strings.Contains(r.said.String(), logged) {
		r.t.Fatalf("%s: drained %v, want %q; logged %q, want %q", c.Node, got, drained, &r.said, logged)
	}
}

func (r *rig) write(name, text string) {
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func TestGuards(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartSlurm(t)
	on := Settings{Drain: true, MaxPercent: new(100.0)}
	with := func(change func(*Settings)) Settings {
		s := on
		change(&s)
		return s
	}
	for name, test := range map[string]func(r *rig){
		"off by default, and in a dry run": func(r *rig) {
			r.restart(Settings{})
			r.expect(r.alertOn("nid00002"), "", "")
			r.restart(with(func(s *Settings) { s.DryRun, s.MaxNodes = true, new(uint(1)) }))
			r.expect(r.alertOn("nid00002"), "dry run", "")
			r.expect(r.alertOn("nid00003"), "allow 1", "")
			if got := r.TakeDrained(); got != nil {
				r.t.Errorf("a dry run intervened on %v", got)
			}
		},
		"the rate outlives a restart": func(r *rig) {
			limited := with(func(s *Settings) { s.MaxPerHour = new(uint(1)) })
			r.restart(limited)
			r.expect(r.alertOn("nid2"), "drained a node", "2")
			r.restart(limited)
			held := r.alertOn("nid00003")
			r.expect(held, "max_per_hour", "2")
			r.time = r.time.Add(time.Hour)
			r.restart(limited)
			r.expect(held, "", "2")
			r.expect(r.alertOn("nid00004"), "drained a node", "2 4")
		},
		"the caps outlive the state folder": func(r *rig) {
			r.restart(Settings{Drain: true})
			r.expect(r.alertOn("nid00002"), "allow 0", "")
			r.restart(with(func(s *Settings) { s.MaxPercent = new(9.0) }))
			r.expect(r.alertOn("nid00002"), "drained a node", "2")
			r.expect(r.alertOn("nid00003"), "allow 1", "2")
			r.dir = r.t.TempDir()
			r.restart(with(func(s *Settings) { s.MaxNodes = new(uint(1)) }))
			r.expect(r.alertOn("nid00003"), "allow 1", "2")
		},
		"nodes and alerts that are left alone": func(r *rig) {
			r.restart(with(func(s *Settings) { s.Protected = []string{"nid0000[2-3]"} }))
			r.expect(r.alertOn("nid00003"), "protected", "")
			starter, vetoed := r.alertOn("nid00004"), r.alertOn("nid00005")
			starter.Starter, vetoed.Chain = true, "silenced"
			r.expect(starter, "starter", "")
			r.expect(vetoed, "silenced", "")
			for _, host := range []string{"ALL", "all", "nid[1-9999]", "nid00006,nid00007", "-x"} {
				r.expect(r.alertOn(host), "no one node", "")
			}
		},
		"the stop file": func(r *rig) {
			r.restart(on)
			r.write("stop-acting", "")
			r.expect(r.alertOn("nid00002"), "stop file", "")
			_ = os.Remove(filepath.Join(r.dir, "stop-acting"))
			r.expect(r.alertOn("nid00003"), "drained a node", "3")
		},
		"an abandoned drainer does nothing": func(r *rig) {
			r.restart(on)
			r.Abandon()
			r.expect(r.alertOn("nid00002"), "", "")
			if _, err := os.Stat(r.file.Path); err == nil {
				r.t.Error("it wrote over its successor's record")
			}
		},
		"maintenance outlives a restart while Slurm is down": func(r *rig) {
			reservedAfterRestart := func() bool {
				r.slurm = cluster
				r.restart(Settings{})
				r.slurm = &testenv.Slurm{Path: r.t.TempDir()}
				r.restart(Settings{})
				_, reserved := r.Cluster().Maintenance([]string{"nid9"}, r.time.Add(25*time.Hour))
				return reserved
			}
			cluster.Run(r.t, "scontrol", "create", "reservation", "ReservationName=fans", "StartTime=now+1days", "Duration=240", "Users=root", "Flags=MAINT", "Nodes=nid0000[8-9]")
			before := reservedAfterRestart()
			cluster.Run(r.t, "scontrol", "delete", "ReservationName=fans")
			if after := reservedAfterRestart(); !before || after {
				r.t.Errorf("reserved: %v, and after it was deleted: %v", before, after)
			}
		},
		"a damaged record": func(r *rig) {
			r.write("drains.json", "{")
			r.restart(on)
			r.expect(r.alertOn("nid00002"), "was lost", "")
		},
		"a person's work is never undone": func(r *rig) {
			r.restart(on)
			cluster.Run(r.t, "scontrol", "update", "NodeName=nid00002", "State=DRAIN", "Reason=fan") // since the last poll
			r.expect(r.alertOn("nid00002"), "not in service", "2")
			ours := r.alertOn("nid00003")
			r.expect(ours, "drained a node", "2 3")
			if got, reasons := r.TakeDrained(), cluster.Drained(r.t); !slices.Equal(got, []string{"nid00002", "nid00003"}) ||
				reasons != "nid00002 fan\nnid00003 forewarn: 0% risk of failure, class , alert "+ours.ID {
				r.t.Errorf("intervened on %v, with the reasons %q", got, reasons)
			}
			cluster.Run(r.t, "scontrol", "update", "NodeName=nid0000[2-3]", "State=RESUME")
			r.restart(on)
			r.expect(ours, "", "")
			r.expect(r.alertOn("nid00002"), "resumed", "")
			r.expect(r.alertOn("nid00003"), "resumed", "")
			r.time = r.time.Add(31 * time.Minute)
			r.expect(r.alertOn("nid00002"), "drained a node", "2")
		},
		"a declining node is drained only if asked, and its job is never signalled": func(r *rig) {
			decline := func(node string) Case {
				c := r.alertOn(node)
				c.Kind, c.Deadline = alert.Declining, c.Raised.Add(5*24*time.Hour)
				return c
			}
			cluster.StartJob(r.t)
			r.restart(with(func(s *Settings) { s.CheckpointSignal = "USR1" }))
			r.expect(decline(testenv.SlurmWorker), "", "")
			asked := Settings{DrainDeclining: true, CheckpointSignal: "USR1", CheckpointUsers: []string{cluster.User}, MaxPercent: new(100.0), MaxNodes: new(uint(1))}
			r.restart(asked)
			r.expect(r.alertOn("nid00002"), "", "")
			r.expect(decline(testenv.SlurmWorker), "declining, ", "1")
			r.expect(decline("nid00003"), "allow 1", "1")
			if drained := r.TakeDrained(); r.Stats().Signals != 0 || len(r.ledger.Signalled) != 0 || !slices.Equal(drained, []string{testenv.SlurmWorker}) {
				r.t.Errorf("drained %v: %+v", drained, r.Stats())
			}
		},
		"a job is signalled once, and only if asked": func(r *rig) {
			id, signals := cluster.StartJob(r.t)
			r.restart(Settings{CheckpointSignal: "USR1", CheckpointUsers: []string{"another"}})
			r.expect(r.alertOn(testenv.SlurmWorker), "", "")
			r.restart(Settings{CheckpointSignal: "USR1"})
			r.expect(r.alertOn(testenv.SlurmWorker), "did not ask", "")
			if stats := r.Stats(); stats.Signals != 0 || stats.Unasked != 1 || len(r.ledger.Acts) != 0 {
				r.t.Errorf("a job that did not ask: %+v, with the acts %v", stats, r.ledger.Acts)
			}
			r.restart(Settings{CheckpointSignal: "sigusr1", CheckpointUsers: []string{cluster.User}})
			r.expect(r.alertOn(testenv.SlurmWorker), fmt.Sprint("job=", id), "")
			r.expect(r.alertOn(testenv.SlurmWorker), "", "")
			testenv.Eventually(r.t, "the signal", func() bool { return signals() > 0 })
			if signals() != 1 || r.Stats().Signals != 1 {
				r.t.Errorf("the job got %d signals: %+v", signals(), r.Stats())
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			for line := range strings.Lines(cluster.Drained(t)) {
				cluster.Run(t, "scontrol", "update", "NodeName="+strings.Fields(line)[0], "State=RESUME")
			}
			test(&rig{t: t, slurm: cluster, dir: t.TempDir(), time: time.Now()})
		})
	}
}

func TestAnAlertWaitsForSlurmToAnswer(t *testing.T) {
	r := &rig{t: t, slurm: testenv.StartSlurm(t), dir: t.TempDir(), time: time.Now()}
	r.restart(Settings{Drain: true, MaxPercent: new(100.0)})
	working := r.scheduler
	r.scheduler = slurm.Client{Path: t.TempDir()}
	waiting, ended := r.alertOn("nid00002"), r.alertOn("nid00003")
	r.expect(waiting, "cannot poll", "")
	r.expect(ended, "", "")
	r.scheduler = working
	r.poll(t.Context())
	ended.State = alert.Confirmed
	r.expect(ended, "drained a node", "2")
}

// panicky is a scheduler whose first poll panics.
type panicky struct {
	slurm.Client
	polls int
}

func (p *panicky) Poll(_ context.Context, now time.Time) (*scheduler.Cluster, error) {
	if p.polls++; p.polls == 1 {
		panic("injected")
	}
	return scheduler.NewCluster(now), nil
}

func TestADrainerOutlivesPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, readings := t.TempDir(), 0
		testenv.Must(t, os.WriteFile(filepath.Join(dir, "drains.json"), []byte("{"), 0o600))
		now := func() time.Time {
			if readings++; readings == 1 { // while the damaged record is loaded
				panic("injected")
			}
			return time.Now()
		}
		d, err := New(Settings{Poll: time.Minute}, new(panicky), dir, window, nil, now, slog.New(slog.DiscardHandler))
		testenv.Must(t, err)
		go d.Run(t.Context())
		<-d.Tried()
		if err := d.Stats().Err; err == nil || !strings.Contains(err.Error(), "injected") {
			t.Errorf("after a poll that panicked, the error is %v", err)
		}
		time.Sleep(90 * time.Second)
		if stats := d.Stats(); stats.Err != nil || d.Cluster().Polled.IsZero() {
			t.Errorf("it did not poll again: %+v", stats)
		}
	})
}

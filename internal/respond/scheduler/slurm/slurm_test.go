package slurm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/internal/respond/scheduler"
	"forewarn/test/testenv"
)

func TestRealSlurm(t *testing.T) {
	live := testenv.StartSlurm(t)
	id, signals := live.StartJob(t, "--array=7")
	live.Run(t, "scontrol", "update", "NodeName=nid00002", "State=DRAIN", "Reason=fan\nnid00009|drained|forewarn:")
	live.Run(t, "scontrol", "update", "NodeName=nid00003", "State=DOWN", "Reason=dead")
	live.Run(t, "scontrol", "create", "reservation", "Reservation=repair", "StartTime=now", "Duration=60", "Users=root", "Flags=MAINT", "Nodes=nid0000[5-6]")
	live.Run(t, "scontrol", "create", "reservation", "Reservation=course", "StartTime=now", "Duration=60", "Users=root", "Nodes=nid00007")
	t.Setenv("SQUEUE_USERS", "nobody")
	t.Setenv("SLURM_TIME_FORMAT", "relative")
	client := Client{Path: live.Path, ConfFile: live.Conf, SignalBatchShell: true}
	poll := func() *scheduler.Cluster {
		cluster, err := client.Poll(t.Context(), time.Now())
		if err != nil {
			t.Fatal(err)
		}
		return cluster
	}

	cluster := poll()
	for name, want := range map[string]scheduler.State{"NID1": scheduler.InService, "nid000002": scheduler.Drained, "nid00003": scheduler.Down, "nid00009": scheduler.InService} {
		if node, ok := cluster.Find([]string{"c9-9c0s0n0", name}); !ok || node.State != want || node.Ours {
			t.Errorf("%s is %+v", name, node)
		}
	}
	for _, name := range []string{"ALL", "nid[1-9999]", "nid0000[1-2]", "nid00001,nid00002", "-x", "localhost", "nid00001 State=DOWN", ""} {
		if node, ok := cluster.Find([]string{name}); ok {
			t.Errorf("%q was taken for %s", name, node.Name())
		}
	}
	for name, want := range map[string]string{"nid00005": "repair", "nid00007": "", "nid00008": ""} {
		now, _ := cluster.Maintenance([]string{name}, time.Now())
		if _, later := cluster.Maintenance([]string{name}, time.Now().Add(2*time.Hour)); now != want || later {
			t.Errorf("%s is in %q", name, now)
		}
	}

	worker, _ := cluster.Find([]string{testenv.SlurmWorker})
	if got := fmt.Sprint(worker.Jobs); got != fmt.Sprintf("[{%s_7 %s 1}]", id, live.User) {
		t.Fatalf("the jobs are %s", got)
	}
	if err := client.Drain(t.Context(), worker, "9% \"x\"\nState=DOWN $(y)"); err != nil {
		t.Fatal(err)
	}
	if got := live.Drained(t); !strings.HasPrefix(got, "nid00001 forewarn: 9% _x__State_DOWN __y_\nnid00002 fan") {
		t.Errorf("drained: %q", got)
	}
	if nodes, ours := poll().Size(); nodes != 20 || ours != 1 {
		t.Errorf("%d of %d nodes are ours", ours, nodes)
	}
	if err := client.Signal(t.Context(), worker.Jobs[0], scheduler.NoRequest, "USR1"); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the signal", func() bool { return signals() == 1 })
	if missing, err := client.MissingRights(t.Context()); missing != "" || err != nil {
		t.Errorf("SlurmUser is no administrator: %v", err)
	}
}

func TestNamesThatAreNotOneNode(t *testing.T) {
	c := scheduler.NewCluster(time.Now())
	names := []string{"ALL", "-x", "a,b", "n[1-2]", "localhost", "n1.east", "n1.west"}
	for _, name := range names {
		readNode(c, name+"|idle|none")
	}
	if node, ok := c.Find(append(names, "n1")); ok {
		t.Errorf("found %s", node.Name())
	}
}

func TestCommandsAreBounded(t *testing.T) {
	for script, want := range map[string]string{
		"exec sleep 60":            "check that slurmctld is up",
		"exec cat /dev/zero":       "printed more than",
		"echo refused >&2; exit 1": "refused",
		"":                         "slurm.path",
	} {
		client := Client{Path: t.TempDir()}
		if script != "" {
			if err := os.WriteFile(filepath.Join(client.Path, "sinfo"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		if strings.Contains(script, "sleep") {
			time.AfterFunc(100*time.Millisecond, cancel)
		}
		if _, err := client.Poll(ctx, time.Now()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", script, err)
		}
		cancel()
	}
}

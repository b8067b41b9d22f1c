package command

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/internal/respond/scheduler"
	"forewarn/test/testenv"
)

func poll(t *testing.T, c Client) *scheduler.Cluster {
	t.Helper()
	cluster, err := c.Poll(t.Context(), time.Now())
	testenv.Must(t, err)
	return cluster
}

func TestOnlyPlainNamesAreNodes(t *testing.T) {
	odd := []string{"--all", "-x", "ALL", "1-500", "7", "..", "../x", "a=b", "$(x)", "a;b", "{reason}", "*"}
	cluster := poll(t, Client{Settings: Settings{NodesCommand: []string{"printf", `%s\n`, strings.Join(odd, "\n"), "", "cn[1-2],gpu1.example.org Ready"}}})
	if node, found := cluster.Find(odd); found {
		t.Errorf("found %s", node.Name())
	}
	node, _ := cluster.Find([]string{"GPU1"})
	if size, _ := cluster.Size(); size != 3 || node.Name() != "gpu1.example.org" {
		t.Errorf("%d nodes, and gpu1 is %q", size, node.Name())
	}
}

func TestWhichDrainsAreCounted(t *testing.T) {
	for script, want := range map[string]int{"exit 0": 1, "head -c 99999 /dev/zero >&2": 1, "exit 1": 0, "exec sleep 60": 1} {
		c := Client{Settings{DrainCommand: []string{"sh", "-c", script, nodeMark}, Nodes: []string{"cn[1-3]"}}, t.TempDir()}
		node, _ := poll(t, c).Find([]string{"cn2"})
		ctx, cancel := context.WithCancel(t.Context())
		if strings.Contains(script, "sleep") {
			time.AfterFunc(100*time.Millisecond, cancel)
		}
		err := c.Drain(ctx, node, "why")
		cancel()
		if _, ours := poll(t, c).Size(); ours != want {
			t.Errorf("after %q, which gave %v, %d drains are counted", script, err, ours)
		}
	}
}

func TestADrainIsCountedUntilItIsReleased(t *testing.T) {
	c := Client{Settings{DrainCommand: []string{"true", nodeMark}, Nodes: []string{"cn[1-3]"}}, t.TempDir()}
	for _, name := range []string{"cn1", "cn2"} {
		node, _ := poll(t, c).Find([]string{name})
		testenv.Must(t, c.Drain(t.Context(), node, "why"))
	}
	expect := func(want int) {
		t.Helper()
		if _, ours := poll(t, c).Size(); ours != want {
			t.Errorf("%d drains are counted, want %d", ours, want)
		}
	}
	c.DrainedCommand = []string{"false"}
	if _, err := c.Poll(t.Context(), time.Now()); err == nil {
		t.Error("a listing that failed was believed")
	}
	c.DrainedCommand = nil
	expect(2)
	testenv.Must(t, os.Remove(filepath.Join(c.StateDir, "drained/cn1")))
	expect(1)
	c.DrainedCommand = []string{"echo", "cn1"}
	expect(0)
	c.DrainedCommand = []string{"echo", "cn[1-2]"} // by a person
	expect(0)
}

func TestWrongSettings(t *testing.T) {
	drain, nodes := []string{"kubectl", "cordon", nodeMark}, []string{"cn1"}
	for want, s := range map[string]Settings{
		"no shell":             {DrainCommand: []string{"kubectl cordon {node}"}, Nodes: nodes},
		`begins with "{node}"`: {DrainCommand: []string{nodeMark}, Nodes: nodes},
		"drained_command":      {DrainCommand: drain, Nodes: nodes, DrainedCommand: []string{"./list"}},
		"needs '{node}'":       {DrainCommand: drain[:2], Nodes: nodes},
		"exactly one":          {DrainCommand: drain},
		`holds "cn*"`:          {DrainCommand: drain, Nodes: []string{"cn*"}},
		"brackets":             {DrainCommand: drain, Nodes: []string{"cn[1"}},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

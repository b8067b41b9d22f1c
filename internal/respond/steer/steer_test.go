package steer

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"forewarn/internal/respond/scheduler"
	"forewarn/internal/respond/scheduler/slurm"
	"forewarn/test/testenv"
)

func riskOf(times float64, names ...string) Candidate { return Candidate{Names: names, Times: times} }

// lostAnswer is a scheduler that does what it is asked, and whose caller dies before it hears so.
type lostAnswer struct{ scheduler.Weigher }

func (l lostAnswer) SetWeight(ctx context.Context, nodes []scheduler.Node, weight uint32) error {
	return errors.Join(l.Weigher.SetWeight(ctx, nodes, weight), context.Canceled)
}

func TestSteeringRealSlurm(t *testing.T) {
	live := testenv.StartSlurm(t)
	client, state := slurm.Client{Path: live.Path, ConfFile: live.Conf}, t.TempDir()
	// Each round has a new Steerer, as after a restart. Two of the 20 nodes may be steered.
	agent := func() *Steerer {
		return &Steerer{Settings: Settings{Steer: true, SteerPercent: new(10.0)}, Scheduler: client, StateDir: state, Log: slog.New(slog.DiscardHandler)}
	}
	expect := func(when, want string) {
		t.Helper()
		if got := live.Weights(t); got != want {
			t.Fatalf("%s the weights other than 1 are %q, and not %q", when, got, want)
		}
	}
	round := func(s *Steerer, when, want string, candidates ...Candidate) []string {
		t.Helper()
		steered, err := s.Steer(t.Context(), candidates)
		testenv.Must(t, err)
		expect(when, want)
		return steered
	}
	// sbatch --test-only takes no notice of weights, so a job is really submitted.
	nextJob := func() (node string) {
		id := live.Run(t, "sbatch", "--parsable", "--no-requeue", "--wrap", "true")
		testenv.Eventually(t, "the job to get a node", func() bool {
			node = live.Run(t, "squeue", "-h", "-t", "all", "-j", id, "-o", "%N")
			return node != ""
		})
		return node
	}
	first, second := riskOf(9, "c0-0c0s0n1", "nid1"), riskOf(5, "nid00002")
	live.Run(t, "scontrol", "update", "NodeName=nid00002", "Weight=40")
	live.Run(t, "scontrol", "update", "NodeName=nid00020", "State=DRAIN", "Reason=fan\nWeight=5")

	rehearsal := agent()
	rehearsal.DryRun = true
	round(rehearsal, "in a dry run", "nid00002=40", first, second)
	if got := nextJob(); got != "nid00001" {
		t.Fatalf("unsteered, a job starts on %s", got)
	}
	testenv.Eventually(t, "the node to be free", func() bool { return live.Run(t, "sinfo", "-h", "-n", "nid00001", "-p", "work", "-o", "%T") == "idle" })
	const both = "nid00001=3000000001 nid00002=3000000040"
	steered := round(agent(), "at the cap", both, riskOf(99, "ALL"), riskOf(50, "nid0000[5-9]"), first, second, riskOf(4, "nid00003"))
	if slices.Sort(steered); !slices.Equal(steered, []string{"c0-0c0s0n1", "nid00002"}) {
		t.Errorf("it says that it steered %v", steered)
	}
	if got := nextJob(); got != "nid00003" {
		t.Errorf("steered, a job starts on %s", got)
	}
	round(agent(), "with a third node just ahead", both, first, riskOf(5.5, "nid00003"), second)
	other := agent()
	other.StateDir = t.TempDir()
	round(other, "with a second agent", both, second, riskOf(9, "nid00004"))
	round(agent(), "when a risk has passed", "nid00001=3000000001 nid00002=40", first, riskOf(1.5, "nid00002"), riskOf(1.9, "nid00003"))

	live.Run(t, "scontrol", "update", "NodeName=nid00001", "Weight=7")
	round(agent(), "after the site's change", "nid00001=3000000007 nid00002=3000000040", first, second)
	live.Run(t, "scontrol", "update", "NodeName=nid00002", "Weight=50")
	round(rehearsal, "back in a dry run", "nid00001=7 nid00002=50", first, second)

	round(agent(), "before a reconfiguration", "nid00001=3000000007 nid00002=3000000050", first, second)
	live.Run(t, "scontrol", "reconfigure")
	expect("after a reconfiguration", "")
	round(agent(), "in the next round", "nid00001=3000000001", first)
	off := agent()
	off.Settings.Steer = false
	round(off, "when switched off", "", first)

	dying := agent()
	dying.Scheduler = lostAnswer{client}
	if _, err := dying.Steer(t.Context(), []Candidate{first}); err == nil {
		t.Error("a lost answer was no error")
	}
	expect("after a crash", "nid00001=3000000001")
	round(agent(), "after the restart", "")
	round(agent(), "before damage", "nid00001=3000000001", first)
	testenv.Must(t, os.Truncate(filepath.Join(state, "weights.json"), 0))
	round(agent(), "with the record emptied", "")
	if raised, err := Raised(state); len(raised) > 0 || err != nil {
		t.Errorf("the record still holds %v: %v", raised, err)
	}

	refused := func(when, want string) {
		t.Helper()
		if _, err := agent().Steer(t.Context(), []Candidate{first}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s the error is %v", when, err)
		}
		expect(when, "")
	}
	testenv.Must(t, os.MkdirAll(filepath.Join(state, "weights.json.new", "in-the-way"), 0o700))
	refused("with a record that cannot be written", "none is raised")
	testenv.Must(t, os.WriteFile(filepath.Join(state, "weights.json"), []byte(`{"format":2}`), 0o600))
	refused("with a record that cannot be read", "scontrol reconfigure")
}

//go:build tensorflow

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"forewarn/test/testenv"
)

// refusal returns the message of a command that must fail.
func refusal(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if execute(args, strings.NewReader(stdin), &stdout, &stderr) == 0 {
		t.Fatalf("forewarn %v succeeded: %s", args, &stdout)
	}
	return stderr.String()
}

func TestRetrainingKeepsAWorkingModel(t *testing.T) {
	machine, root := testenv.NewMachine(), t.TempDir()
	logOf := func(failures int, chains ...[]string) string {
		return strings.Join(machine.Failures(failures, chains...), "\n")
	}
	dir, settings := filepath.Join(root, "model"), filepath.Join(root, "forewarn.yaml")
	testenv.Must(t, os.WriteFile(settings, []byte("model: model\nstate_dir: state\nfalse_alarms: 5\n"), 0o600))
	pumps := logOf(48, testenv.PumpChain)
	outputOf(t, pumps, "train", "-", "--out", dir)
	working := idIn(dir)
	stays := func(after string) {
		t.Helper()
		if idIn(dir) != working {
			t.Fatalf("after %s the folder holds %q, want %s", after, idIn(dir), working)
		}
	}

	if said := refusal(t, pumps, "train", "-", "--out", dir, "--threshold", "0.9999999"); !strings.Contains(said, "clearly worse") {
		t.Errorf("a model that never reaches its threshold: %s", said)
	}
	stays("a worse model")
	few := logOf(4, testenv.PumpChain)
	if said := refusal(t, few, "train", "-", "--out", dir); !strings.Contains(said, "raises no alerts") || !strings.Contains(said, dir+".candidate") {
		t.Errorf("a silent model: %s", said)
	}
	stays("a silent model")
	silent := idIn(dir + ".candidate")
	t.Run("too few failures", func(t *testing.T) { expectEnrichesButRaisesNoAlert(t, few, dir+".candidate") })
	if alerts, said := outputOf(t, few, "replay", "-", "--model", dir+".candidate", "--threshold", "0.01", "--only", "alerts"); alerts != "" || !strings.Contains(said, "whatever threshold") {
		t.Errorf("a silent model with a threshold said %q, and raised %s", said, alerts)
	}

	// The same id also shows that one core trains the same model as all of them.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, force := range [][]string{{"model", "promote", "--model", dir}, {"train", "-", "--out", dir, "--force", "--jobs", "1"}} {
		if outputOf(t, few, force...); idIn(dir) != silent {
			t.Fatalf("%v left %s in place", force, idIn(dir))
		}
		outputOf(t, "", "model", "rollback", "--config", settings)
		stays("a rollback")
	}
	refusal(t, "", "model", "rollback", "--config", settings)
	if status, _ := outputOf(t, "", "model", "status", "--config", settings); !strings.Contains(status, "at most 5 false alarms") || !strings.Contains(status, silent) {
		t.Errorf("the status is\n%s", status)
	}

	// The new model is the weaker by its own figures, since these logs hold failures with no warning. The old one does no better on them.
	outputOf(t, logOf(48, testenv.PumpChain, []string{"tallyd counted its beans"}), "train", "-", "--out", dir)
	if idIn(dir+".previous") != working {
		t.Errorf("%s was not kept", working)
	}
}

func TestAThresholdNeedsNoRetraining(t *testing.T) {
	logs, settings := simulatedSite(t, "--days", "0.5", "--failures", "80"), filepath.Join(t.TempDir(), "forewarn.yaml")
	testenv.Must(t, os.WriteFile(settings, []byte("threshold: 0.9\n"), 0o600))
	strict, _ := evaluation(t, "", logs, "--config", settings)
	lax, _ := evaluation(t, "", logs, "--config", settings, "--threshold", "0.1")
	if strict.Model.Threshold != 0.9 || lax.Model.Threshold != 0.1 || strict.Model.ID != lax.Model.ID || lax.False <= strict.False {
		t.Errorf("%+v gave %v false alarms, and %+v gave %v", strict.Model, strict.False, lax.Model, lax.False)
	}
	for _, point := range lax.TradeOff {
		if fmt.Sprint(point.Threshold) == "0.9" && point.True != strict.True {
			t.Errorf("the table promised %d true alerts, and there were %d", point.True, strict.True)
		}
	}
	if said := refusal(t, "", "replay", logs, "--threshold", "0.5", "--false-alarms", "1"); !strings.Contains(said, "keep one") {
		t.Errorf("both at once: %s", said)
	}
}

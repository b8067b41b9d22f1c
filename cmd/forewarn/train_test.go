//go:build tensorflow

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"forewarn/internal/eval/backtest"
	"forewarn/model"
)

func simulatedSite(t *testing.T, flags ...string) (logs string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "site")
	outputOf(t, "", append([]string{"simulate", "--nodes", "192", "--out", dir}, flags...)...)
	return filepath.Join(dir, "logs")
}

func trained(t *testing.T, logs string) (m *model.Model, dir, printed string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "model")
	printed, _ = outputOf(t, "", "train", logs, "--out", dir)
	m, err := model.Load(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	return m, dir, printed
}

func expectFigures(t *testing.T, m *model.Model, printed string) {
	var stored backtest.Summary
	if err := json.Unmarshal(m.Training.Metrics, &stored); err != nil {
		t.Fatal(err)
	}
	if stored.True == 0 || stored.Keywords.Failures != stored.Failures || stored.Keywords.False <= stored.False {
		t.Errorf("stored %s", m.Training.Metrics)
	}
	for _, want := range []string{fmt.Sprintf("caught %d of %d failures", stored.True, stored.Failures), fmt.Sprintf("%.2f\n", m.Threshold), "KEYWORDS"} {
		if !strings.Contains(printed, want) {
			t.Errorf("no %q in\n%s", want, printed)
		}
	}
}

func TestATrainedModelPredictsOtherDays(t *testing.T) {
	logs := simulatedSite(t, "--days", "5", "--failures", "80")
	m, dir, printed := trained(t, logs)
	t.Run("it prints and stores its held-out figures", func(t *testing.T) { expectFigures(t, m, printed) })
	if m.Silent != "" || len(m.Chains) < 5 {
		t.Fatalf("%d chains; silent: %s", len(m.Chains), m.Silent)
	}
	later := simulatedSite(t, "--days", "2", "--failures", "80", "--seed", "2", "--start", "2024-04-01")
	stdout, _ := outputOf(t, "", "evaluate", later, "--model", dir, "--json")
	var result struct{ Failures, True, Unproven, False, Repeated float64 }
	err := json.NewDecoder(strings.NewReader(stdout)).Decode(&result)
	// The model is on trial here, and not how much the logs can prove.
	right := result.True + result.Unproven
	if f1 := 2 * right / (right + result.False + result.Repeated + result.Failures); err != nil || !(f1 >= 0.6) {
		t.Errorf("F1 %v on other days (%v)", f1, err)
	}
}

// expectEnrichesButRaisesNoAlert takes a model of too few failures.
func expectEnrichesButRaisesNoAlert(t *testing.T, logs, dir string) {
	stdout, stderr := outputOf(t, logs, "replay", "-", "--model", dir, "--only", "at-risk")
	if !strings.Contains(stderr, "raises no alerts") || !strings.Contains(stderr, "held-out") {
		t.Errorf("replay said %q", stderr)
	}
	if strings.Contains(stdout, `"kind":"alert"`) || !strings.Contains(stdout, `"lead_seconds"`) {
		t.Error("want records at risk and no alert")
	}
}

func TestBadTrainingInputGivesOneMessageAndNoModel(t *testing.T) {
	dir := t.TempDir()
	empty, quiet := filepath.Join(dir, "empty"), filepath.Join(dir, "quiet")
	for path, text := range map[string]string{empty: "", quiet: "2024-03-04T12:00:00.000000+00:00 c0-0c0s0n1 all is well\n"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for cause, args := range map[string][]string{
		"nowhere":         {filepath.Join(dir, "nowhere")},
		"empty":           {empty},
		"no node failure": {quiet},
		"no architecture": {quiet, "--arch", "gru"},
		"--horizon":       {quiet, "--horizon", "1s"},
		"must rise":       {quiet, "--lead-classes", "3m,1m"},
		"--false-alarms":  {quiet, "--false-alarms", "-1"},
		"no logs":         {},
	} {
		parent := t.TempDir()
		var stdout, stderr bytes.Buffer
		status := execute(append([]string{"train", "--out", filepath.Join(parent, "model")}, args...), strings.NewReader(""), &stdout, &stderr)
		left, _ := os.ReadDir(parent)
		if status == 0 || strings.Count(stderr.String(), "\n") != 1 || !strings.Contains(stderr.String(), cause) || len(left) > 0 {
			t.Errorf("%s: status %d, %d files left, and the message %q", cause, status, len(left), &stderr)
		}
	}
}

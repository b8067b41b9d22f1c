package main

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"forewarn/internal/deliver/document"
	"forewarn/test/testenv"
)

type replayed struct {
	Event    struct{ Kind string }
	Host     struct{ Name string }
	Message  string
	Forewarn struct {
		Alert struct{ State string }
		Model struct{ Starter bool }
	}
}

func replayDocuments(t *testing.T, stdin string, args ...string) (documents []replayed) {
	t.Helper()
	stdout, _ := outputOf(t, stdin, append([]string{"replay"}, args...)...)
	for line := range strings.Lines(stdout) {
		var d replayed
		if err := json.Unmarshal([]byte(line), &d); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		documents = append(documents, d)
	}
	return documents
}

func TestTheStarterWarnsOnRealNodesAndNeverFalsely(t *testing.T) {
	states := map[string]string{}
	for _, d := range replayDocuments(t, "", append(packedLogs(t, "data/cray-real"), "--only", "alerts")...) {
		states[d.Host.Name] += d.Forewarn.Alert.State + " "
	}
	for node, story := range states {
		if story != "firing confirmed " {
			t.Errorf("%s: %s", node, story)
		}
	}
	if states["c6-3c0s5n0"] == "" || states["c4-3c1s7n3"] == "" {
		t.Errorf("alerts on %v only", slices.Sorted(maps.Keys(states)))
	}
}

const shortLife = `2024-03-04T12:00:00.000000+00:00 c0-0c0s1n0 Running sysctl using values from /etc/sysctl.conf
not a "log" line
2024-03-04T12:00:10.000000+00:00 c0-0c0s1n0 Debug NMI detected on CPU 0
2024-03-04T12:00:50.000000+00:00 c0-0c0s1n0 Kernel panic - not syncing: Debug NMI
`

func TestEachSelectionKeepsItsRecordsInOrder(t *testing.T) {
	for only, want := range map[string]string{
		"all":                 "event pipeline_error event alert event alert",
		"at-risk":             "event alert event alert",
		"alerts-and-failures": "alert event alert",
		"alerts":              "alert alert",
	} {
		var kinds []string
		for _, d := range replayDocuments(t, shortLife, "-", "--only", only) {
			if kinds = append(kinds, d.Event.Kind); !d.Forewarn.Model.Starter {
				t.Errorf("%q is not marked as the starter's", d.Message)
			}
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("--only %s gives %q, want %q", only, got, want)
		}
	}
}

func TestTheTableNamesNodeAndLead(t *testing.T) {
	stdout, _ := outputOf(t, shortLife, "replay", "-", "--only", "alerts", "--format", "table")
	if row := strings.Fields(strings.Split(stdout, "\n")[1]); row[2] != "c0-0c0s1n0" || row[3] != "ALERT" || row[6] != "s" {
		t.Errorf("got\n%s", stdout)
	}
}

// leaves lists the dotted names of the values in a JSON text.
func leaves(prefix string, value json.RawMessage, found map[string]bool) {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case json.Unmarshal(value, &members) == nil:
		for key, member := range members {
			leaves(strings.TrimPrefix(prefix+"."+key, "."), member, found)
		}
	case json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			leaves(prefix, item, found)
		}
	default:
		found[prefix] = true
	}
}

func TestEveryFieldIsDeclaredAndDocumented(t *testing.T) {
	written := map[string]bool{}
	for _, format := range []string{"xc", "ex"} {
		logs, _ := outputOf(t, "", "simulate", "--format", format, "--nodes", "96", "--days", "0.2", "--failures", "90")
		stdout, _ := outputOf(t, logs, "replay", "-")
		for line := range strings.Lines(stdout) {
			leaves("", json.RawMessage(line), written)
		}
	}
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "reference.md"))
	if err != nil {
		t.Fatal(err)
	}
	documented := map[string]string{}
	for row := range strings.Lines(string(manual)) {
		if cells := strings.Split(row, "|"); len(cells) > 4 && strings.HasPrefix(cells[1], " `") {
			var name string
			for word := range strings.SplitSeq(strings.Trim(cells[1], " `"), "`, `") {
				if strings.HasPrefix(word, ".") { // a sibling of the name before
					word = strings.TrimSuffix(name, filepath.Ext(name)) + word
				}
				name, documented[word] = word, strings.TrimSpace(cells[2])
			}
		}
	}
	for _, field := range document.Fields() {
		if documented[field.Name] != field.Type {
			t.Errorf("docs/reference.md lacks %s of type %s", field.Name, field.Type)
		}
		delete(written, field.Name)
		delete(documented, field.Name)
	}
	if len(written)+len(documented) > 0 {
		t.Errorf("not declared, but written: %v; and documented: %v", written, documented)
	}
}

func TestThePlainBuildHandsOverOrSaysHowToGetTheTrainer(t *testing.T) {
	plain := testenv.Binary(t, "forewarn")
	testenv.Binary(t, "forewarn-tf")
	run := func(program string) (string, error) {
		cmd := exec.CommandContext(t.Context(), program, "replay", "-", "--engine", "tensorflow", "--only", "alerts")
		cmd.Stdin, cmd.Env = strings.NewReader(shortLife), []string{"PATH=" + t.TempDir()}
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	if output, err := run(plain); err != nil || !strings.Contains(output, `"state":"confirmed"`) {
		t.Errorf("beside forewarn-tf: %v\n%s", err, output)
	}
	alone := filepath.Join(t.TempDir(), "forewarn")
	program, err := os.ReadFile(plain)
	if err == nil {
		err = os.WriteFile(alone, program, 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	if output, err := run(alone); err == nil || !strings.Contains(output, "make build") {
		t.Errorf("alone: %v\n%s", err, output)
	}
}

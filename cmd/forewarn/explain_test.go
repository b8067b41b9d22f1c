package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"forewarn/model"
)

func TestExplain(t *testing.T) {
	const logs = "2024-03-04T12:00:00.250000+00:00 c0-0c0s1n0 Debug NMI detected on CPU 0\n" +
		"2024-03-04T12:00:40.000000+00:00 c0-0c0s1n0 Kernel panic - not syncing: Fatal exception\n" +
		"2024-03-04T12:01:00.000000+00:00 c0-0c0s1n1 Debug NMI detected on CPU 0\n" +
		"2024-03-04T12:02:00.000000+00:00 c0-0c0s1n2 Kernel panic - not syncing: Fatal exception\n"
	folder := t.TempDir()
	for name, text := range map[string]string{
		"jobs.txt":  "JobID|Start|End|State|NodeList\n77|2024-03-04T09:00:00|2024-03-04T12:05:00|NODE_FAIL|nid0000[4-5]\n",
		"nodes.csv": "nid,cname\n4,c0-0c0s1n0\n",
		"site.yaml": "node_maps: nodes.csv\ntimezone: America/Chicago\nactions: [{name: clone, seconds: 9000}, {name: migrate, seconds: 0}]\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cautious := alteredStarter(t, func(m *model.Manifest) { m.Threshold = 1 })
	for _, c := range []struct{ args, want string }{
		{"--node c0-0c0s1n0", "likely to fail|fired at 2024-03-04 12:00:00 UTC|Chain|Debug NMI|12:00:40 UTC  It failed: Kernel panic|ended as confirmed"},
		{"--node C0-0C0S1N0 --at 2024-03-04T12:00:00Z", "fired at|It failed"},
		{"--node c0-0c0s1n0 --at 2024-03-04T12:00:30Z", "% by 2024-03-04 12:00:30 UTC|It failed"},
		{"--node c0-0c0s1n0 --at 2024-03-04T11:59:00Z", "at no risk|An alert fired|It failed"},
		{"--node c0-0c0s1n0 --model " + cautious, "likely to fail|under the threshold|Debug NMI|It failed"},
		{"--node 4 --config " + filepath.Join(folder, "site.yaml"), "Node c0-0c0s1n0|06:00:00 CST|Action  migrate"},
		{"--node nid00004 --sacct " + filepath.Join(folder, "jobs.txt") + " --timezone UTC --node-map " + filepath.Join(folder, "nodes.csv"), "Its jobs:|77 on 2 nodes|from sacct"},
		{"--node c0-0c0s1n1", "fired at|too soon to tell"},
		{"--node c0-0c0s1n2", "has failed|Kernel panic|gave no warning"},
	} {
		got, _ := outputOf(t, logs, append([]string{"explain", "-"}, strings.Fields(c.args)...)...)
		rest, found := got, false
		for want := range strings.SplitSeq(c.want, "|") {
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("%s: %q is missing or out of order:\n%s", c.args, want, got)
			}
		}
	}
	var stderr bytes.Buffer
	if execute([]string{"explain", "-", "--node", "nid9"}, strings.NewReader(logs), io.Discard, &stderr) == 0 || !strings.Contains(stderr.String(), "--node-map") {
		t.Errorf("an unknown node gave %q", &stderr)
	}
}

func TestExplainKeepsLogTextFromDrivingTheTerminal(t *testing.T) {
	got, _ := outputOf(t, "2024-03-04T12:00:00+00:00 n1 app[7]: before\u009b2J\u202e\x1b]0;title\x07after\n", "explain", "-", "--node", "n1")
	if !strings.Contains(got, "before") || strings.ContainsAny(got, "\x1b\x07\u009b\u202e") {
		t.Errorf("got %q", got)
	}
}

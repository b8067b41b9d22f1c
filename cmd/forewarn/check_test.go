package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"forewarn/test/testenv"
)

func TestCheck(t *testing.T) {
	const fileSink = "sinks: [{file: {path: out.jsonl}}]\n"
	const plugin = "[OUTPUT]\n    Name forewarn\n    config forewarn.yaml\n"
	for name, c := range map[string]struct {
		config, fluentBit string
		status            int
		want              string
	}{
		"sound":          {fileSink, plugin + "    Retry_Limit no_limits\n", 0, "ok       Fluent Bit configuration"},
		"only a warning": {fileSink, plugin, 0, "warning  fluent-bit.conf:1: Fluent Bit drops a chunk"},
		"no plugin file": {fileSink, plugin + "[SERVICE]\n    Plugins_File absent.conf\n", 0, "warning  fluent-bit.conf:5: the file that lists"},
		"mistyped key":   {fileSink, plugin + "    modell m\n", 1, "error    fluent-bit.conf:4: "},
		"not a config":   {fileSink, "hello\n", 1, "error    Fluent Bit configuration: "},
		"no sink":        {"timezone: UTC\n", "[OUTPUT]\n    Name forward\n", 0, "warning  there are no sinks"},
		"unknown key":    {fileSink + "modell: m\n", plugin, 1, "forewarn.yaml:2: "},
		"open listener":  {fileSink + "listen: {forward: [{address: '0.0.0.0:24224'}]}\n", plugin, 1, "trusted_network"},
		"no model":       {fileSink + "model: absent\n", plugin, 1, "error    model: "},
		"unmet budget":   {fileSink + "false_alarms: 1\n", plugin, 1, "error    model: cannot keep to 1 false alarms"},
		"no node map":    {fileSink + "node_maps: [absent.csv]\n", plugin, 1, "absent.csv"},
		"dead sink":      {"sinks: [{forward: {address: '" + testenv.FreeAddress(t) + "'}}]\n", plugin, 1, "error    sink forward"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for file, text := range map[string]string{"forewarn.yaml": c.config, "fluent-bit.conf": c.fluentBit} {
				if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			var output bytes.Buffer
			status := execute([]string{"check", "--config", "forewarn.yaml", "--fluent-bit", "fluent-bit.conf"}, nil, &output, &output)
			if status != c.status || !strings.Contains(output.String(), c.want) {
				t.Errorf("got status %d, want %d with %q:\n%s", status, c.status, c.want, &output)
			}
		})
	}
}

func TestCheckTriesThePluginsOwnKeys(t *testing.T) {
	const sink = "    file out.jsonl\n"
	for name, c := range map[string]struct {
		keys, arguments string
		status          int
		want, unwanted  string
	}{
		"sound":          {keys: sink + "    state_dir new/state\n", want: "ok       sink file", unwanted: "state_dir"},
		"no model":       {keys: sink + "    model absent\n", status: 1, want: "error    model: "},
		"no sink":        {status: 1, want: "settings at fluent-bit.conf:1: there is nowhere to deliver"},
		"no scheme":      {keys: "    url 127.0.0.1:9200\n", status: 1, want: "must look like"},
		"dead store":     {keys: "    url http://" + testenv.FreeAddress(t) + "\n", status: 1, want: "error    sink elasticsearch"},
		"state in file":  {keys: sink + "    state_dir forewarn.yaml/state\n", want: "cannot write to state_dir"},
		"unset variable": {keys: "    url ${FOREWARN_UNSET}\n", want: "were not tried"},
		"keys complete the file": {
			keys: sink + "    config \"forewarn.yaml\"\n", arguments: "--config forewarn.yaml", want: "ok       sink file", unwanted: "no sinks",
		},
		"another file": {keys: sink, arguments: "--config forewarn.yaml", want: "no sinks"},
		"no flag":      {arguments: "forewarn.yaml", status: 1, want: "put --config or --fluent-bit before it"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			testenv.Must(t, os.WriteFile("forewarn.yaml", []byte("timezone: UTC\n"), 0o600))
			testenv.Must(t, os.WriteFile("fluent-bit.conf", []byte("[OUTPUT]\n    Name forewarn\n"+c.keys), 0o600))
			var output bytes.Buffer
			status := execute(strings.Fields("check --fluent-bit fluent-bit.conf "+c.arguments), nil, &output, &output)
			if status != c.status || !strings.Contains(output.String(), c.want) || c.unwanted != "" && strings.Contains(output.String(), c.unwanted) {
				t.Errorf("got status %d, want %d with %q and without %q:\n%s", status, c.status, c.want, c.unwanted, &output)
			}
			if left, _ := os.ReadDir("."); len(left) != 2 {
				t.Errorf("the check left %v", left)
			}
		})
	}
}

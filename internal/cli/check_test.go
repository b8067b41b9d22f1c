package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"forewarn/internal/testenv"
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
		"mistyped key":   {fileSink, plugin + "    modell m\n", 1, "error    fluent-bit.conf:4: "},
		"not a config":   {fileSink, "hello\n", 1, "error    Fluent Bit configuration: "},
		"no sink":        {"timezone: UTC\n", plugin, 0, "warning  there are no sinks"},
		"unknown key":    {fileSink + "modell: m\n", plugin, 1, "error    configuration: "},
		"open listener":  {fileSink + "listen: {forward: [{address: '0.0.0.0:24224'}]}\n", plugin, 1, "trusted_network"},
		"no model":       {fileSink + "model: absent\n", plugin, 1, "error    model: "},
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
			status := Main([]string{"check", "--config", "forewarn.yaml", "--fluent-bit", "fluent-bit.conf"}, nil, &output, &output)
			if status != c.status || !strings.Contains(output.String(), c.want) {
				t.Errorf("got status %d, want %d with %q:\n%s", status, c.status, c.want, &output)
			}
		})
	}
}

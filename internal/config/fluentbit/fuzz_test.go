package fluentbit

import (
	"strings"
	"testing"

	"forewarn/test/testenv"
)

func FuzzConfiguration(f *testing.F) {
	f.Add("@SET dir=/var\n[INPUT]\n    Name tail\n    Path ${dir}/log\n[OUTPUT]\n    Name forewarn # ours\n", false)
	f.Add("env:\n  dir: /var\npipeline:\n  inputs:\n    - &in {name: tail, path: \"${dir:-/}\"}\n    - *in\n  outputs:\n    - name: forewarn\n", true)
	f.Fuzz(func(t *testing.T, text string, isYAML bool) {
		if strings.Contains(strings.ToLower(text), "include") {
			t.Skip("it would read this machine's files")
		}
		testenv.InProportion(t, len(text), func() {
			c := &configuration{variables: map[string]string{}}
			read := c.readClassic
			if isYAML {
				read = c.readYAML
			}
			if read("fluent-bit", text) == nil {
				c.expandVariables()
			}
		})
	})
}

package fluentbit

import (
	"io"
	"strings"

	"github.com/spf13/pflag"
)

// Invocation is what a plugin can learn from Fluent Bit's command line.
type Invocation struct {
	Config    string // the path of the main file, if there is one
	HotReload bool   // by a flag or in that file
}

// Inspect reads Fluent Bit's arguments, without the program's name.
func Inspect(args []string) Invocation {
	run, _ := parseArguments(args)
	if c, err := read(run.Config); err == nil && c.service("hot_reload").on() {
		run.HotReload = true
	}
	return run
}

// parseArguments also returns the inputs, filters and outputs that the arguments set up.
func parseArguments(args []string) (run Invocation, sections []*section) {
	flags := pflag.NewFlagSet("fluent-bit", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.StringVarP(&run.Config, "config", "c", "", "")
	flags.BoolVarP(&run.HotReload, "enable-hot-reload", "Y", false, "")
	set := func(key, value string) error {
		if last := len(sections) - 1; last >= 0 {
			sections[last].properties = append(sections[last].properties, property{key: strings.ToLower(key), value: value})
		}
		return nil
	}
	for kind, letter := range map[string]string{"input": "i", "filter": "F", "output": "o"} {
		flags.FuncP(kind, letter, "", func(name string) error {
			sections = append(sections, &section{kind: kind})
			return set("name", name)
		})
	}
	flags.FuncP("tag", "t", "", func(tag string) error { return set("tag", tag) })
	flags.FuncP("match", "m", "", func(match string) error { return set("match", match) })
	flags.FuncP("prop", "p", "", func(pair string) error {
		key, value, _ := strings.Cut(pair, "=")
		return set(key, value)
	})
	_ = flags.Parse(args) // Fluent Bit has accepted them
	return run, sections
}

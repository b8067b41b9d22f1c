package fluentbit

import (
	"cmp"
	"slices"

	"forewarn/internal/config"
)

// Plugin is one forewarn output of a configuration.
type Plugin struct {
	Position
	Key   func(key string) string // returns the value that Fluent Bit would give the plugin
	Unset string                  // a variable that the plugin's own keys use and that has no value here
}

// Plugins reads the configuration at path, with its includes, and returns its forewarn outputs.
func Plugins(path string) ([]Plugin, error) {
	c, err := read(path)
	if err != nil {
		return nil, err
	}
	return c.forewarnOutputs(), nil
}

func (c *configuration) forewarnOutputs() (plugins []Plugin) {
	for _, output := range c.all("output", pluginName) {
		plugin := Plugin{Position: output.Position, Key: func(key string) string { return output.get(key).value }}
		for _, p := range output.properties {
			if slices.Contains(config.PluginKeys(), p.key) {
				plugin.Unset = cmp.Or(plugin.Unset, p.unset)
			}
		}
		plugins = append(plugins, plugin)
	}
	return plugins
}

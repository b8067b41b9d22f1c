package fluentbit

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// target is an output that an input's routes name. Fluent Bit takes the fallback if there is no such output.
type target struct {
	name, fallback string
}

// readRoutes takes a map of signals, such as logs, to lists of routes.
func readRoutes(signals *yaml.Node) (targets []target) {
	for _, routes := range members(signals) {
		for _, route := range routes.Content {
			outputs := member(member(route, "to"), "outputs")
			items := outputs.Content
			if outputs.Kind != yaml.SequenceNode {
				items = []*yaml.Node{outputs}
			}
			for _, item := range items {
				t := target{name: item.Value}
				if item.Kind == yaml.MappingNode {
					t.name, t.fallback = member(item, "name").Value, member(item, "fallback").Value
				}
				targets = append(targets, t)
			}
		}
	}
	return targets
}

// member returns an empty node for a key that is missing.
func member(node *yaml.Node, name string) *yaml.Node {
	for key, value := range members(node) {
		if key.Value == name {
			return value
		}
	}
	return new(yaml.Node)
}

// outputNamed returns the first output with this alias, instance name (as in file.0) or plugin name, or nil.
func (c *configuration) outputNamed(name string) *section {
	for i, output := range c.all("output") {
		if name != "" && slices.Contains([]string{output.get("alias").value, fmt.Sprintf("%s.%d", output.name(), i), output.name()}, name) {
			return output
		}
	}
	return nil
}

// routed returns the outputs that an input's routes lead to. If there are any, Match means nothing for this input.
func (c *configuration) routed(input *section) (outputs []*section) {
	for _, t := range input.targets {
		for _, name := range []string{t.name, t.fallback} {
			if output := c.outputNamed(name); output != nil {
				outputs = append(outputs, output)
				break
			}
		}
	}
	return outputs
}

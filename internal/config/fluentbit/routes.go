package fluentbit

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// target is an output that an input's routes name. Fluent Bit takes the fallback if there is no such output.
type target struct {
	name, fallback string
	conditional    bool // a route with no condition delivers only what the output's Match takes too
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
				t := target{name: item.Value, conditional: member(route, "condition").Kind != 0}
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

func (c *configuration) outputOf(t target) *section {
	return cmp.Or(c.outputNamed(t.name), c.outputNamed(t.fallback))
}

// isRouted reports whether an input feeds only the outputs that its routes name.
func (c *configuration) isRouted(input *section) bool {
	return slices.ContainsFunc(input.targets, func(t target) bool { return c.outputOf(t) != nil })
}

// takes is mayFeed without the filters, whose records come from inputs of their own.
func (c *configuration) takes(input, output *section) bool {
	lone := len(c.all("input"))+len(c.all("output")) <= 2 // such an output needs no Match
	match := output.get("match")
	matches := (lone || match.value+match.unset+output.get("match_regex").value != "") && tagMayMatch(input, output)
	if c.isRouted(input) {
		return slices.ContainsFunc(input.targets, func(t target) bool { return c.outputOf(t) == output && (t.conditional || matches) })
	}
	// An output with no Match is judged as if it had one, unless it may be there for routes alone.
	return matches || !slices.ContainsFunc(c.all("input"), c.isRouted) && tagMayMatch(input, output)
}

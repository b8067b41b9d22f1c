package fluentbit

import (
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// readYAML works on nodes, which keep their lines and any repeated keys.
func (c *configuration) readYAML(path, text string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(document.Content) == 0 {
		return nil
	}
	for key, value := range members(document.Content[0]) {
		if err := c.readPart(path, strings.ToLower(key.Value), value); err != nil {
			return err
		}
	}
	return nil
}

func (c *configuration) readPart(path, name string, node *yaml.Node) error {
	switch name {
	case "env":
		c.readVariables(node)
	case "includes":
		for _, item := range node.Content {
			if err := c.include(Position{File: path, Line: item.Line}, filepath.Dir(path), item.Value); err != nil {
				return err
			}
		}
	case "plugins":
		libraries := &section{Position: Position{File: path, Line: node.Line}, kind: name}
		for _, item := range node.Content {
			libraries.properties = append(libraries.properties, property{Position: Position{File: path, Line: item.Line}, key: "path", value: item.Value})
		}
		c.sections = append(c.sections, libraries)
	case "service":
		return c.addSection(path, name, node)
	case "pipeline":
		for kinds, plugins := range members(node) {
			for _, plugin := range plugins.Content {
				if err := c.addSection(path, strings.TrimSuffix(strings.ToLower(kinds.Value), "s"), plugin); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// readVariables takes a map of names to values, or a list of {name, value}.
func (c *configuration) readVariables(node *yaml.Node) {
	for name, value := range members(node) {
		c.variables[name.Value] = value.Value
	}
	var list []struct{ Name, Value string }
	if node.Decode(&list) == nil {
		for _, variable := range list {
			c.variables[variable.Name] = variable.Value
		}
	}
}

func (c *configuration) addSection(path, kind string, node *yaml.Node) error {
	s := &section{Position: Position{File: path, Line: node.Line}, kind: kind}
	if node.Value != "" {
		return fmt.Errorf("%s: the %s is the text %.60q: write each key, a colon, a plain space and its value", s.Position, kind, node.Value)
	}
	for key, value := range members(node) {
		if kind == "input" && key.Value == "routes" {
			s.targets = append(s.targets, readRoutes(value)...)
			continue
		}
		values := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			values = value.Content // Fluent Bit repeats the key for each
		}
		for _, item := range values {
			s.properties = append(s.properties, property{
				Position: Position{File: path, Line: item.Line},
				key:      snakeCase(key.Value),
				value:    item.Value,
				mapping:  item.Kind == yaml.MappingNode,
			})
		}
	}
	c.sections = append(c.sections, s)
	return nil
}

func members(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// snakeCase turns stateDir into state_dir, as Fluent Bit does for a key that starts in lower case and has no underscore.
func snakeCase(key string) string {
	if key != "" && unicode.IsLower(rune(key[0])) && !strings.Contains(key, "_") {
		key = regexp.MustCompile(`\p{Lu}`).ReplaceAllString(key, "_$0")
	}
	return strings.ToLower(key)
}

package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// These stand in the arguments of drain_command.
const nodeMark, reasonMark = "{node}", "{reason}"

// Settings name a scheduler's commands, each as a program and its arguments.
type Settings struct {
	DrainCommand []string `yaml:"drain_command"`

	// The machine's nodes, as host lists or from a command.
	Nodes        []string `yaml:"nodes"`
	NodesCommand []string `yaml:"nodes_command"`
	// DrainedCommand lists the nodes that are out of service, whoever took them out.
	DrainedCommand []string `yaml:"drained_command"`
}

// Validate runs nothing.
func (s *Settings) Validate() error {
	for _, c := range []struct {
		key   string
		words []string
	}{{"drain_command", s.DrainCommand}, {"nodes_command", s.NodesCommand}, {"drained_command", s.DrainedCommand}} {
		if len(c.words) > 0 && !isProgram(c.words[0]) {
			return fmt.Errorf("%s begins with %q: no shell is used, so give a list of a program's name or full path and its arguments, as in [kubectl, cordon, '{node}']", c.key, c.words[0])
		}
	}
	if !slices.ContainsFunc(s.DrainCommand, func(word string) bool { return strings.Contains(word, nodeMark) }) {
		return errors.New("drain_command needs '{node}' in an argument, as in [kubectl, cordon, '{node}']")
	}
	if (len(s.Nodes) == 0) == (len(s.NodesCommand) == 0) {
		return errors.New("scheduler needs exactly one of nodes, such as 'cn[001-512]', and nodes_command: no other name is given to drain_command, and max_percent is a share of them")
	}
	names, err := expand(s.Nodes)
	if i := slices.IndexFunc(names, func(name string) bool { return !isNodeName(name) }); i >= 0 {
		return fmt.Errorf("nodes holds %.80q, which a command may not take for one node: give names or host lists, such as 'cn[001-512]'", names[i])
	}
	return err
}

func isProgram(word string) bool {
	return word != "" && !strings.Contains(word, "{") && (filepath.IsAbs(word) || !strings.ContainsAny(word, "/ "))
}

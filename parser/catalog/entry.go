package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const formatVersion = 1

// file is a catalog as it is written.
type file struct {
	Version int     `yaml:"version"`
	Rules   []entry `yaml:"rules"`
}

// entry is a rule as it is written.
type entry struct {
	Role     string `yaml:"role,omitempty"`
	Label    string `yaml:"label,omitempty"`
	Class    string `yaml:"class,omitempty"`
	Operator bool   `yaml:"operator,omitempty"`
	Unusable bool   `yaml:"unusable,omitempty"`
	// Each of Phrases is one phrase, given as its spellings; the first is its template.
	Phrases list[list[string]] `yaml:"phrases,omitempty"`
	// Messages that fit Match keep their own templates.
	Match list[string] `yaml:"match,omitempty"`
}

// list lets a single item be written without brackets.
type list[T any] []T

func (l *list[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]T)(l))
	}
	*l = make(list[T], 1)
	return node.Decode(&(*l)[0])
}

func (e entry) equal(o entry) bool {
	return e.Role == o.Role && e.Label == o.Label && e.Class == o.Class && e.Operator == o.Operator && e.Unusable == o.Unusable &&
		slices.Equal(e.Match, o.Match) && slices.EqualFunc(e.Phrases, o.Phrases, slices.Equal)
}

func (e entry) rule() (Rule, error) {
	role, roleErr := parseName[Role]("role", e.Role, roleNames())
	label, labelErr := parseName[Label]("label", e.Label, labelNames())
	if err := cmp.Or(roleErr, labelErr); err != nil {
		return Rule{}, err
	}
	class, err := parseClass(e.Class)
	if err != nil {
		return Rule{}, err
	}
	if e.Unusable && e.Role == "" {
		role = Terminal
	}
	fails := role == Terminal || role == Down
	switch {
	case e.Unusable && role != Terminal:
		return Rule{}, fmt.Errorf("unusable does not go with role %s: use role terminal", role)
	case fails && label == Safe:
		return Rule{}, fmt.Errorf("role %s makes a failure, which cannot be safe: remove the label or the role", role)
	case fails:
		label = Error
	}
	return Rule{Role: role, Label: label, Class: class, Operator: e.Operator, Unusable: e.Unusable}, nil
}

// MaxClassLength bounds the name of a class.
const MaxClassLength = 32

// parseClass checks the name of a class and puts it in lower case. It may be empty.
func parseClass(name string) (Class, error) {
	class := strings.ToLower(strings.TrimSpace(name))
	if class != "" && (len(class) > MaxClassLength || !isLetter(class[0]) || strings.Trim(class, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "") {
		return "", fmt.Errorf("class %q is not a name: use one word of up to %d letters, digits, - and _", name, MaxClassLength)
	}
	return Class(class), nil
}

func (e entry) compile() ([]*pattern, error) {
	rule, err := e.rule()
	if err != nil {
		return nil, err
	}
	var patterns []*pattern
	for i, spellings := range append(slices.Clone(e.Phrases), e.Match) {
		for _, source := range spellings {
			p, err := compile(source)
			if err == nil {
				err = p.assign(rule)
			}
			if err != nil {
				return nil, fmt.Errorf("pattern %q: %w", source, err)
			}
			if i < len(e.Phrases) {
				p.template = templateOf(spellings[0])
			}
			patterns = append(patterns, p)
		}
	}
	if len(patterns) == 0 {
		return nil, errors.New("it has no pattern: add match or phrases")
	}
	return patterns, nil
}

func (p *pattern) assign(rule Rule) error {
	hosts := p.has(opNode) || p.has(opNodes)
	switch {
	case rule.NamesOthers() && !hosts && !p.has(opNID):
		return fmt.Errorf("role %s is about other nodes: mark where they are named with {node}, {nodes} or {nid}", rule.Role)
	case hosts && !rule.NamesOthers():
		return errors.New("it names another node: give the rule role down, up or mention")
	}
	p.rule = rule
	p.rule.pattern = p
	p.rule.GivesNID = p.has(opNID) && (p.has(opNode) || !rule.NamesOthers())
	return nil
}

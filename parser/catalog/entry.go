package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// formatVersion 2 added keys and roles, and changed none.
const formatVersion = 2

// file is a catalog as it is written.
type file struct {
	Version int         `yaml:"version"`
	Rules   []entry     `yaml:"rules"`
	Parts   []partEntry `yaml:"parts,omitempty"`
}

// entry is a rule as it is written.
type entry struct {
	Role     string `yaml:"role,omitempty"`
	Label    string `yaml:"label,omitempty"`
	Class    string `yaml:"class,omitempty"`
	Operator bool   `yaml:"operator,omitempty"`
	Unusable bool   `yaml:"unusable,omitempty"`
	Delay    string `yaml:"delay,omitempty"`
	Quotes   bool   `yaml:"quotes,omitempty"`

	From       list[string] `yaml:"from,omitempty"`
	Facilities list[string] `yaml:"facilities,omitempty"`
	Hosts      list[string] `yaml:"hosts,omitempty"`
	Codes      list[string] `yaml:"codes,omitempty"`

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
	return slices.Equal(e.Match, o.Match) && len(e.Phrases) == len(o.Phrases) && reflect.DeepEqual(e, o) // the first two are much the quicker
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
	fails := role == Terminal || role == Down || role == Rebooted
	delay, err := time.ParseDuration(cmp.Or(strings.TrimSpace(e.Delay), "0"))
	switch {
	case err != nil || delay < 0:
		return Rule{}, fmt.Errorf("delay %q is no length of time: write such as 30s or 5m", e.Delay)
	case slices.ContainsFunc(e.Codes, func(code string) bool { return code == "" || skip(code, 0, len(code), isAlnum) < len(code) }):
		return Rule{}, fmt.Errorf("codes %q holds what is no code: give numbers or words, and several as [48, 79]", e.Codes)
	case delay > 0 && !fails:
		return Rule{}, fmt.Errorf("delay does not go with role %s: use role terminal, down or rebooted", role)
	case e.Unusable && role != Terminal:
		return Rule{}, fmt.Errorf("unusable does not go with role %s: use role terminal", role)
	case fails && label == Safe:
		return Rule{}, fmt.Errorf("role %s makes a failure, which cannot be safe: remove the label or the role", role)
	case fails:
		label = Error
	}
	return Rule{Role: role, Label: label, Class: class, Operator: e.Operator, Unusable: e.Unusable, Delay: delay}, nil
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
	rule, ruleErr := e.rule()
	from, fromErr := e.speakers()
	if err := cmp.Or(ruleErr, fromErr); err != nil {
		return nil, err
	}
	var patterns []*pattern
	for i, spellings := range append(slices.Clone(e.Phrases), e.Match) {
		for _, source := range spellings {
			p, err := compile(source)
			if err == nil {
				p.from, p.codes, p.quotes = from, e.Codes, e.Quotes
				p.exact.tags, p.shape.tags = from.tags, skeletons(from.tags)
				err = p.assign(rule)
			}
			if err != nil {
				return nil, fmt.Errorf("pattern %q: %w", source, err)
			}
			if i < len(e.Phrases) {
				p.template = templateOf(spellings[0])
			}
			patterns = append(patterns, p)
			if bare := p.withoutInitTag(); bare != nil {
				patterns = append(patterns, bare)
			}
		}
	}
	if len(patterns) == 0 {
		return nil, errors.New("it has no pattern: add match or phrases")
	}
	return patterns, nil
}

func skeletons(texts []string) (reduced []string) {
	for _, text := range texts {
		reduced = append(reduced, string(AppendSkeleton(nil, text)))
	}
	return reduced
}

var initTag = regexp.MustCompile(`(?i)^\^?systemd(-shutdown)?\[[1#]\]: *`)

// withoutInitTag returns, for a shutdown line that is spelled with systemd's tag as on a console, the same for syslog.
// It needs the PID, since a user's own systemd says the same words.
func (p *pattern) withoutInitTag() *pattern {
	if p.rule.Role != Shutdown || !initTag.MatchString(p.source) {
		return nil
	}
	text, err := compile(initTag.ReplaceAllString(p.source, "^"))
	if err != nil {
		return nil
	}
	bare := *p
	bare.exact, bare.shape, bare.from.provenInit, bare.rule.pattern = text.exact, text.shape, true, &bare
	return &bare
}

func (p *pattern) assign(rule Rule) error {
	hosts := p.has(opNode) || p.has(opNodes)
	switch {
	case rule.NamesOthers() && !hosts && !p.has(opNID):
		return fmt.Errorf("role %s is about other nodes: mark where they are named with {node}, {nodes} or {nid}", rule.Role)
	case hosts && !rule.NamesOthers():
		return errors.New("it names another node: give the rule role down, rebooted, planned, up or mention")
	case len(p.codes) > 0 && !p.has(opCode):
		return errors.New("the rule lists codes: mark where the code stands with {code}")
	}
	p.rule = rule
	p.rule.pattern = p
	p.rule.GivesNID = p.has(opNID) && (p.has(opNode) || !rule.NamesOthers())
	return nil
}

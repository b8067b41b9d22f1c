// Package fluentbit reads a Fluent Bit configuration, classic or YAML, and finds what a plugin cannot see from
// inside: keys that never reach it, and settings that lose logs or hang Fluent Bit.
// It is lenient about layout, which is the job of `fluent-bit --dry-run`.
package fluentbit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"forewarn/internal/base/textfile"
)

// Position is a line of a file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

type property struct {
	Position
	key, value string // the key as Fluent Bit normalises it
	classic    bool
	mapping    bool   // a YAML map, which has no value
	unset      string // a variable in the value that has none here
}

type section struct {
	Position
	kind       string // service, plugins, input, filter or output
	properties []property
	targets    []target // of an input's routes
}

// get returns the first property with the key, or an empty one at the section's line.
func (s *section) get(key string) property {
	if i := slices.IndexFunc(s.properties, func(p property) bool { return p.key == key }); i >= 0 {
		return s.properties[i]
	}
	return property{Position: s.Position, key: key}
}

func (s *section) name() string { return s.get("name").word() }

// spell writes a setting in the format of the section's file.
func (s *section) spell(key, value string) string {
	if s.get("name").classic {
		return key + " " + value
	}
	return strings.ToLower(key + ": " + value)
}

// word is the value as a keyword, without the quotes or comment that are reported apart.
func (p property) word() string {
	word, _, _ := strings.Cut(strings.ReplaceAll(p.value, "\t", " "), " ")
	return strings.ToLower(strings.Trim(word, `"'`))
}

func (p property) on() bool { return slices.Contains([]string{"on", "true", "yes"}, p.word()) }

func (p property) secondsUnder(limit float64) bool {
	seconds, err := strconv.ParseFloat(p.word(), 64)
	return err == nil && seconds < limit
}

// configuration is a main file with all that it includes.
type configuration struct {
	sections  []*section
	variables map[string]string
	files     []os.FileInfo
	root      string // the main file's folder
}

func read(path string) (*configuration, error) {
	c := &configuration{variables: map[string]string{}, root: filepath.Dir(path)}
	if err := c.readFile(path); err != nil {
		return nil, err
	}
	if len(c.sections) == 0 {
		return nil, fmt.Errorf("%q has no service, input or output: give the file that Fluent Bit gets with -c", path)
	}
	c.expandVariables()
	return c, nil
}

func (c *configuration) readFile(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(c.files, func(seen os.FileInfo) bool { return os.SameFile(seen, info) }) {
		return fmt.Errorf("%q is included twice, which Fluent Bit refuses: remove one of the includes", path)
	}
	c.files = append(c.files, info)
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		return c.readYAML(path, text)
	}
	return c.readClassic(path, text)
}

// include reads the files that a pattern names, a relative one being taken from folder.
func (c *configuration) include(at Position, folder, pattern string) (err error) {
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(folder, pattern)
	}
	paths := []string{pattern}
	if strings.Contains(pattern, "*") {
		paths, err = filepath.Glob(pattern)
	}
	for _, path := range paths {
		if err == nil {
			err = c.readFile(path)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: cannot include: %w", at, err)
	}
	return nil
}

// expandVariables replaces ${NAME} and ${NAME:-default}. The configuration's own variables come before the environment's.
func (c *configuration) expandVariables() {
	reference := regexp.MustCompile(`\$\{[^}]*\}`)
	for _, s := range c.sections {
		for i := range s.properties {
			p := &s.properties[i]
			p.value = reference.ReplaceAllStringFunc(p.value, func(text string) string {
				name, fallback, _ := strings.Cut(text[2:len(text)-1], ":-")
				value := cmp.Or(c.variables[name], os.Getenv(name), fallback)
				if value == "" {
					p.unset = name
				}
				return cmp.Or(value, text)
			})
		}
	}
}

// all returns the sections of a kind, and when names are given, only those plugins.
func (c *configuration) all(kind string, names ...string) []*section {
	return slices.DeleteFunc(slices.Clone(c.sections), func(s *section) bool {
		return s.kind != kind || len(names) > 0 && !slices.Contains(names, s.name())
	})
}

// service returns the last value given to a key of the service section.
func (c *configuration) service(key string) (last property) {
	for _, s := range c.all("service") {
		for _, p := range s.properties {
			if p.key == key {
				last = p
			}
		}
	}
	return last
}

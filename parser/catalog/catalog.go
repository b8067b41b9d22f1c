package catalog

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"forewarn/internal/base/textfile"
)

// The files apply in the order of their names.
//
//go:embed rules/*.yaml
var builtIn embed.FS

// Catalog is a site's rules followed by the built-in ones.
type Catalog struct {
	entries   []entry
	siteCount int
	patterns  []*pattern
	index     index

	parts     []partRule
	siteParts int
}

// Load returns the built-in catalog under the rules in the site's files. Earlier files win.
func Load(sitePaths ...string) (*Catalog, error) {
	c := &Catalog{}
	for _, path := range sitePaths {
		text, err := textfile.Read(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the catalog: %w", err)
		}
		text = strings.ReplaceAll(text, "\u00a0", " ") // copied from a web page, it would match no message
		if err := c.add([]byte(text)); err != nil {
			return nil, fmt.Errorf("cannot use the catalog %q: %w", path, err)
		}
	}
	return c.finish()
}

// Parse is Load for rules already in memory. An empty text adds nothing.
func Parse(siteYAML ...[]byte) (*Catalog, error) {
	c := &Catalog{}
	for _, text := range siteYAML {
		if len(text) == 0 {
			continue
		}
		if err := c.add(text); err != nil {
			return nil, fmt.Errorf("cannot use the catalog: %w", err)
		}
	}
	return c.finish()
}

func (c *Catalog) finish() (*Catalog, error) {
	c.siteCount, c.siteParts = len(c.entries), len(c.parts)
	names, err := fs.Glob(builtIn, "rules/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		text, err := builtIn.ReadFile(name)
		if err == nil {
			err = c.add(text)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use the built-in catalog %q: %w", name, err)
		}
	}
	c.index.build(c.patterns)
	return c, nil
}

// maxPatterns bounds the work that one line can cause.
const maxPatterns = 10000

func (c *Catalog) add(text []byte) error {
	all, err := decode(text)
	if err != nil {
		return err
	}
	for i, e := range all.Parts {
		rule, err := e.compile()
		if err != nil {
			return fmt.Errorf("part %d: %w", i+1, err)
		}
		if !slices.ContainsFunc(c.parts, func(known partRule) bool { return reflect.DeepEqual(known.partEntry, e) }) {
			c.parts = append(c.parts, rule)
		}
	}
	for i, e := range all.Rules {
		if slices.ContainsFunc(c.entries, e.equal) {
			continue // the same file often comes from both the configuration and the model folder
		}
		patterns, err := e.compile()
		if err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
		c.entries, c.patterns = append(c.entries, e), append(c.patterns, patterns...)
		if len(c.patterns) > maxPatterns {
			return fmt.Errorf("it has over %d patterns: cover similar messages with one pattern and a *", maxPatterns)
		}
	}
	return nil
}

func decode(text []byte) (*file, error) {
	const shape = `a catalog is "rules:" and a list of rules with the keys match, phrases, role, label, class, operator, unusable, delay, quotes, from, facilities, hosts and codes, and may have "parts:" with the keys match, kind, what, part, address, unit, bytes and count; put patterns in quotes, and indent with spaces, not tabs`
	var all file
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	for {
		var f file
		err := decoder.Decode(&f)
		switch {
		case errors.Is(err, io.EOF) && len(all.Rules)+len(all.Parts) == 0:
			return nil, errors.New("it holds no rules: " + shape)
		case errors.Is(err, io.EOF):
			return &all, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %s", strings.Join(strings.Fields(err.Error()), " "), shape)
		case f.Version > formatVersion:
			return nil, fmt.Errorf("it has version %d and this Forewarn reads version %d: upgrade Forewarn", f.Version, formatVersion)
		}
		all.Rules, all.Parts = append(all.Rules, f.Rules...), append(all.Parts, f.Parts...)
	}
}

// Site returns the site's rules as one YAML text that Parse accepts, or nil if there are none.
func (c *Catalog) Site() []byte { return encode(c.entries[:c.siteCount], c.parts[:c.siteParts]) }

// Text returns every rule as YAML, in the order in which they apply.
func (c *Catalog) Text() []byte { return encode(c.entries, c.parts) }

func encode(entries []entry, parts []partRule) []byte {
	if len(entries)+len(parts) == 0 {
		return nil
	}
	all := file{Version: formatVersion, Rules: entries}
	for _, rule := range parts {
		all.Parts = append(all.Parts, rule.partEntry)
	}
	text, _ := yaml.Marshal(all) // strings and booleans always encode
	return text
}

package elasticsearch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"forewarn/internal/deliver/document"
)

// DefaultIndex begins the names of our indices unless the user chooses otherwise.
const DefaultIndex = "forewarn"

// DefaultReplicas asks for one replica where there is a node for it, so that a single node stays green.
const DefaultReplicas = "0-1"

const (
	replicasSetting  = "index.auto_expand_replicas"
	lifecycleSetting = "index.lifecycle.name"
)

// Template is the index template for the indices with one prefix. Both products take the same one.
type Template struct {
	prefix, ilmPolicy string
	// revision changes with the content, but not with the replicas, which are fitted to the cluster.
	revision string
}

type templateMeta struct {
	Revision string `json:"forewarn_revision"`
}

type indexDefinition struct {
	Settings map[string]string `json:"settings,omitempty"`
	Mappings *mapping          `json:"mappings,omitempty"`
}

type mapping struct {
	Type            string              `json:"type,omitempty"`
	Dynamic         *bool               `json:"dynamic,omitempty"`
	Enabled         *bool               `json:"enabled,omitempty"`
	IgnoreAbove     int                 `json:"ignore_above,omitempty"`
	IgnoreMalformed bool                `json:"ignore_malformed,omitempty"`
	Properties      map[string]*mapping `json:"properties,omitempty"`
}

// NewTemplate builds the template. An empty prefix is DefaultIndex. ilmPolicy is optional, and for Elasticsearch only.
func NewTemplate(prefix, ilmPolicy string) (*Template, error) {
	prefix = cmp.Or(prefix, DefaultIndex)
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,199}$`).MatchString(prefix) {
		return nil, fmt.Errorf("%q cannot begin an index name: use lower-case letters, digits and . _ - (the date is added for you)", prefix)
	}
	t := &Template{prefix: prefix, ilmPolicy: ilmPolicy}
	t.revision = fmt.Sprintf("%016x", xxh3.Hash(marshal(t.index(""))))
	return t, nil
}

// index is the body of PUT /INDEX. Empty replicas leave them to the cluster.
func (t *Template) index(replicas string) indexDefinition {
	index := indexDefinition{map[string]string{}, mappings()}
	if replicas != "" {
		index.Settings[replicasSetting] = replicas
	}
	if t.ilmPolicy != "" {
		index.Settings[lifecycleSetting] = t.ilmPolicy
	}
	return index
}

// JSON returns the body of PUT /_index_template/PREFIX. replicas is a range such as 0-2, or empty to leave them to the cluster.
func (t *Template) JSON(replicas string) []byte {
	return marshal(struct {
		Patterns []string        `json:"index_patterns"`
		Priority int             `json:"priority"`
		Meta     templateMeta    `json:"_meta"`
		Template indexDefinition `json:"template"`
	}{
		Patterns: []string{t.prefix + "-20*.*.*", t.prefix + "-" + otherDates},
		Priority: 500 + len(t.prefix), // above the products' own, and never equal for two prefixes that overlap
		Meta:     templateMeta{t.revision},
		Template: t.index(replicas),
	})
}

func marshal[T any](body T) []byte {
	text, _ := json.MarshalIndent(body, "", "  ") // strings and numbers cannot fail
	return append(text, '\n')
}

// mappings indexes our fields alone. A record's own fields are stored but not indexed, so neither their types nor
// their number can get a document rejected.
func mappings() *mapping {
	root := &mapping{Dynamic: new(false)}
	for _, field := range document.Fields() {
		node := root
		for name := range strings.SplitSeq(field.Name, ".") {
			if node.Properties == nil {
				node.Properties = map[string]*mapping{}
			}
			if node.Properties[name] == nil {
				node.Properties[name] = &mapping{}
			}
			node = node.Properties[name]
		}
		switch node.Type = field.Type; field.Type {
		case "object":
			node.Enabled = new(false)
		case "keyword":
			node.IgnoreAbove = 1024
		case "date", "date_nanos", "integer", "long":
			node.IgnoreMalformed = true // a wild time or number costs that field, not the document
		}
	}
	return root
}

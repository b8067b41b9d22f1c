package dashboards

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/test/testenv"
)

var must = testenv.Must

// quoted is JSON within a JSON string.
type quoted[T any] struct{ value T }

func (q *quoted[T]) UnmarshalText(text []byte) error { return json.Unmarshal(text, &q.value) }

type reference struct{ Name, Type, ID string }

type object struct {
	Type, ID   string
	References []reference
	Attributes struct {
		Title      string
		Columns    []string
		Sort       [][2]string
		VisState   quoted[struct{ Aggs []aggregation }]
		PanelsJSON quoted[[]struct{ PanelRefName string }]
		Meta       struct {
			SearchSourceJSON quoted[struct {
				Query        struct{ Language, Query string }
				IndexRefName string
			}]
		} `json:"kibanaSavedObjectMeta"`
	}
}

type aggregation struct {
	Type, Schema string
	Params       struct {
		Field, CustomLabel string
		Size               int
		JSON               quoted[members] // merged into the request
	}
}

func readObjects(t *testing.T) (objects []object) {
	text, err := os.ReadFile("forewarn.ndjson")
	must(t, err)
	for line := range strings.Lines(string(text)) {
		objects = append(objects, object{})
		must(t, json.Unmarshal([]byte(line), &objects[len(objects)-1]))
	}
	return objects
}

type members = map[string]any

// request is the search that Dashboards makes of an object: its buckets one within the other, and its metrics within the last.
func (o *object) request(t *testing.T) string {
	query := o.Attributes.Meta.SearchSourceJSON.value.Query
	if query.Language != "lucene" {
		t.Fatalf("%s is in %s, which only Dashboards can run", o.ID, query.Language)
	}
	aggs := members{}
	for _, a := range o.Attributes.VisState.value.Aggs {
		if a.Schema != "metric" || a.Type == "count" {
			continue
		}
		name, params := a.Type, members{"field": a.Params.Field}
		if maps.Copy(params, a.Params.JSON.value); a.Type == "sum" {
			name = a.Params.CustomLabel
		}
		aggs[name] = members{a.Type: params}
	}
	for _, a := range slices.Backward(o.Attributes.VisState.value.Aggs) {
		switch a.Type {
		case "terms":
			aggs = members{"by": members{a.Type: members{"field": a.Params.Field, "size": a.Params.Size}, "aggs": aggs}}
		case "date_histogram":
			aggs = members{"by": members{a.Type: members{"field": a.Params.Field, "fixed_interval": "1d", "format": "yyyy-MM-dd"}, "aggs": aggs}}
		}
	}
	order := []members{}
	for _, by := range o.Attributes.Sort {
		order = append(order, members{by[0]: by[1]})
	}
	body, err := json.Marshal(members{
		"query": members{"query_string": members{"query": query.Query, "analyze_wildcard": true}},
		"aggs":  aggs, "sort": order, "size": 1, "fields": append([]string{"@timestamp"}, o.Attributes.Columns...), "track_total_hits": true,
	})
	must(t, err)
	return string(body)
}

type bucket struct {
	Key              any
	KeyAsString      string `json:"key_as_string"`
	Count            int    `json:"doc_count"`
	By               *struct{ Buckets []bucket }
	Max, Cardinality *struct{ Value float64 }

	Confirmed, Expired, Cancelled, Intervened, Unknown *struct{ Value float64 }
	FalseAlarms                                        *struct{ Value float64 } `json:"False alarms"`
}

// leaves returns the innermost buckets by their keys, each with a space before it.
func (b bucket) leaves(path string) map[string]bucket {
	if b.By == nil {
		return map[string]bucket{path: b}
	}
	leaves := map[string]bucket{}
	for _, inner := range b.By.Buckets {
		if inner.KeyAsString == "" {
			inner.KeyAsString = fmt.Sprint(inner.Key)
		}
		maps.Copy(leaves, inner.leaves(path+" "+inner.KeyAsString))
	}
	return leaves
}

func TestObjectsReferOnlyToWhatExists(t *testing.T) {
	objects := readObjects(t)
	if got := objects[0].Attributes.Title; got != elasticsearch.DefaultIndex+"-*" {
		t.Errorf("the index pattern is %q", got)
	}
	for _, o := range objects {
		names := []string{o.Attributes.Meta.SearchSourceJSON.value.IndexRefName}
		for _, panel := range o.Attributes.PanelsJSON.value {
			names = append(names, panel.PanelRefName)
		}
		for _, name := range names {
			if name != "" && !slices.ContainsFunc(o.References, func(r reference) bool { return r.Name == name }) {
				t.Errorf("%s has no reference %s", o.ID, name)
			}
		}
		for _, r := range o.References {
			if !slices.ContainsFunc(objects, func(other object) bool { return other.Type == r.Type && other.ID == r.ID }) {
				t.Errorf("%s refers to %v, which is not in the file", o.ID, r)
			}
		}
		for _, column := range o.Attributes.Columns {
			if !slices.ContainsFunc(document.Fields(), func(f document.Field) bool { return f.Name == column }) {
				t.Errorf("%s shows %s, which no document has", o.ID, column)
			}
		}
	}
}

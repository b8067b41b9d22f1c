package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func readPage(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func between(text, start, end string) string {
	_, text, _ = strings.Cut(text, start)
	text, _, _ = strings.Cut(text, end)
	return text
}

func quoted(text string) (words []string) {
	for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(text, -1) {
		words = append(words, match[1])
	}
	return words
}

// rows maps each name in a table's first column to the names in the rest of its row.
func rows(text string) map[string][]string {
	named := map[string][]string{}
	for line := range strings.Lines(text) {
		if first, rest, ok := strings.Cut(line, " |"); ok && strings.HasPrefix(first, "| `") {
			for _, name := range quoted(first) {
				named[name] = quoted(rest)
			}
		}
	}
	return named
}

func TestThePageHasEveryKeyAndNoOther(t *testing.T) {
	documented := rows(between(readPage(t), "## Keys", "## The plugin's keys"))
	for key := range rows(between(readPage(t), "## Draining", "\n## ")) {
		documented["slurm"] = append(documented["slurm"], key)
	}
	documented["scheduler"] = documented["slurm"]
	var walk func(section reflect.Type, path string)
	walk = func(section reflect.Type, path string) {
		for section.Kind() == reflect.Pointer || section.Kind() == reflect.Slice {
			section = section.Elem()
		}
		mentioned, hasRow := documented[path]
		delete(documented, path)
		var keys []string
		if section.Kind() == reflect.Struct {
			var fields []reflect.Value
			keys, fields = fieldsOf(reflect.Zero(section))
			for i, key := range keys {
				inner := strings.TrimPrefix(path+"."+key, ".")
				if _, ok := documented[inner]; !ok && !slices.Contains(mentioned, key) {
					t.Errorf("%s is not documented", inner)
				}
				walk(fields[i].Type(), inner)
			}
		}
		if hasRow && strings.Contains(path, ".") && !slices.Equal(mentioned, keys) {
			t.Errorf("%s has the keys %v, not %v", path, keys, mentioned)
		}
	}
	walk(reflect.TypeFor[Config](), "")
	for path := range documented {
		t.Errorf("%s is documented, but is no key", path)
	}
}

func TestThePageHasThePluginsKeys(t *testing.T) {
	documented := rows(between(readPage(t), "## The plugin's keys", "\n## "))
	for _, key := range PluginKeys() {
		if _, ok := documented[key]; !ok {
			t.Errorf("%s is not documented", key)
		}
	}
	if len(documented) != len(PluginKeys()) {
		t.Errorf("the page has the keys %v", documented)
	}
}

func TestThePagesExampleLoads(t *testing.T) {
	t.Setenv("SEARCH_PASSWORD", "hunter2")
	if c := mustLoad(t, save(t, filepath.Join(t.TempDir(), "f.yaml"), between(readPage(t), "```yaml\n", "```"))); len(c.Delivery.Sinks) != 2 {
		t.Errorf("got %+v", c)
	}
}

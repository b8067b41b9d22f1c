// Package packaging holds the quick checks of what is shipped. "make test-dist" installs it for real.
package packaging

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"forewarn/test/testenv"
)

var must = testenv.Must

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}

// check runs `forewarn check` with the machine's folders and the store replaced, and allows only the starter's warning.
func check(t *testing.T, configuration string, args ...string) {
	t.Helper()
	// This is how a store answers a user who may only write.
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/_bulk":
			_, _ = io.WriteString(w, `{"errors":true,"items":[{"create":{"status":404,"error":{"reason":"[require_alias] request flag is [true]"}}}]}`)
		case r.Method == http.MethodPut && strings.HasPrefix(r.URL.Path, "/forewarn-"):
			http.Error(w, `{"error":{"reason":"No handler for type [forewarn_check]"}}`, http.StatusBadRequest)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer store.Close()
	local := strings.NewReplacer("/var/", t.TempDir()+"/", "https://search.example.org:9200", store.URL).Replace(configuration)
	output := run(t, testenv.Binary(t, "forewarn"), append([]string{"check", "--config", write(t, "forewarn.yaml", local)}, args...)...)
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "ok ") && !strings.Contains(line, "the starter model") {
			t.Error(line)
		}
	}
}

func TestTheConfigurationOfThePackagesAndTheImage(t *testing.T) {
	check(t, read(t, "forewarn.yaml"))
	if !strings.Contains(read(t, "../Dockerfile"), "COPY packaging/forewarn.yaml /etc/forewarn/forewarn.yaml") {
		t.Error("the image has another configuration")
	}
}

func TestTheKubernetesConfigurations(t *testing.T) {
	var configMap struct{ Data map[string]string }
	var statefulSet struct{ Kind string }
	manifest := yaml.NewDecoder(strings.NewReader(read(t, "../examples/kubernetes/sidecar.yaml")))
	must(t, manifest.Decode(&configMap))
	must(t, manifest.Decode(&statefulSet))
	t.Setenv("SEARCH_PASSWORD", "a password")
	t.Setenv("MONITOR_TOKEN", "a-token-of-a-sensible-length")
	fluentBit := write(t, "fluent-bit.yaml", configMap.Data["fluent-bit.yaml"])
	check(t, configMap.Data["forewarn.yaml"], "--fluent-bit", fluentBit)
	t.Run("Fluent Bit reads it", func(t *testing.T) { run(t, testenv.FluentBit(t), "--dry-run", "--config", fluentBit) })
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	analyze, err := exec.LookPath("systemd-analyze")
	if err != nil {
		t.Skip("needs systemd-analyze")
	}
	unit := strings.ReplaceAll(read(t, "../examples/systemd/forewarn.service"), "/usr/bin/forewarn", testenv.Binary(t, "forewarn"))
	if complaints := run(t, analyze, "verify", write(t, "forewarn.service", unit)); strings.Contains(complaints, "forewarn") {
		t.Error(complaints)
	}
}

func TestTheEdgeFilesDoNotNameLibtensorflowsFolder(t *testing.T) {
	for _, name := range []string{"forewarn", "out_forewarn.so"} {
		file, err := os.ReadFile(testenv.Binary(t, name))
		must(t, err)
		if bytes.Contains(file, []byte(".deps/tensorflow")) {
			t.Errorf("%s names .deps/tensorflow", name)
		}
	}
}

func TestVersionSaysWhichBuildThisIs(t *testing.T) {
	got := run(t, testenv.Binary(t, "forewarn"), "--version")
	if !strings.HasPrefix(got, "forewarn version unreleased (go1.") || !strings.HasSuffix(got, ", native engine)\n") {
		t.Errorf("got %q", got)
	}
}

func TestNoticeNamesEveryModuleInTheBinaries(t *testing.T) {
	named := strings.Fields(read(t, "../NOTICE"))
	modules, err := exec.Command("go", "list", "-deps", "-tags", "tensorflow",
		"-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "../cmd/forewarn", "../plugin").Output()
	must(t, err)
	for _, module := range slices.Compact(slices.Sorted(strings.FieldsSeq(string(modules)))) {
		if !slices.Contains(named, module) {
			t.Errorf("add %s to NOTICE, under its licence", module)
		}
	}
}

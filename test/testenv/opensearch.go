package testenv

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	nobody       = 65534
	startTimeout = 4 * time.Minute
)

// supervisor obeys "start" and "stop" on its standard input. That closes when the test binary ends, however it ends,
// and then the server is killed and its folder removed.
const supervisor = `
stop() { [ -z "$pid" ] || { kill -9 "$pid"; wait "$pid"; }; pid=; }
while read -r command; do
	stop
	if [ "$command" = start ]; then "$1" >"$2/output" 2>&1 </dev/null & pid=$!; fi
done
stop
rm -rf "$2"
`

// A small heap, one collector thread, only the quick compiler and no check of its bytecode make it start in seconds on two cores.
const jvmOptions = `-Xms512m
-Xmx512m
-XX:+UseSerialGC
-XX:TieredStopAtLevel=1
-XX:-UsePerfData
-XX:+UnlockDiagnosticVMOptions
-XX:-BytecodeVerificationRemote
-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}
-javaagent:agent/opensearch-agent.jar
`

// The breaker would count the garbage that this collector leaves until the heap is full.
const serverSettings = `discovery.type: single-node
network.host: 127.0.0.1
http.port: %d
transport.port: 0
node.attr.zone: a
path.data: %[2]s/data
path.logs: %[2]s/logs
cluster.routing.allocation.disk.threshold_enabled: false
indices.breaker.total.use_real_memory: false
`

// server is the test binary's one OpenSearch.
var server openSearch

type openSearch struct {
	mu       sync.Mutex
	url, dir string
	commands io.Writer
	running  bool
}

// OpenSearch returns the address of a real OpenSearch on loopback, and starts it unless it is running.
// The tests of a package share it, so each uses an index prefix of its own.
func OpenSearch(t testing.TB) string {
	t.Helper()
	server.switchTo(t, "start")
	return server.url
}

// StopOpenSearch kills the server. The next call of OpenSearch starts it at the same address, with the same data.
func StopOpenSearch(t testing.TB) {
	t.Helper()
	server.switchTo(t, "stop")
}

func (s *openSearch) supervise(t testing.TB) {
	t.Helper()
	prefix := component(t, "opensearch")
	dir, err := os.MkdirTemp("", "forewarn-opensearch-")
	Must(t, err)
	port := FreePort(t)
	s.url, s.dir = fmt.Sprint("http://127.0.0.1:", port), dir
	s.configure(t, prefix, port)

	attributes := &syscall.SysProcAttr{Setpgid: true} // outlives a Ctrl-C, to clean up
	if os.Geteuid() == 0 {                            // OpenSearch refuses to run as root
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if !openToOthers(prefix) {
			run(t, exec.Command("cp", "-a", prefix, s.dir))
			prefix = filepath.Join(s.dir, filepath.Base(prefix))
		}
		run(t, exec.Command("chown", "-hR", fmt.Sprint(nobody), s.dir))
	}
	cmd := exec.Command("sh", "-c", supervisor, "sh", filepath.Join(prefix, "libexec/opensearch/bin/opensearch"), s.dir)
	cmd.Dir, cmd.SysProcAttr = s.dir, attributes
	cmd.Env = []string{
		"PATH=/usr/bin:/bin",
		"OPENSEARCH_JAVA_HOME=" + filepath.Join(prefix, "lib/jvm"),
		"OPENSEARCH_PATH_CONF=" + filepath.Join(s.dir, "config"),
		"OPENSEARCH_TMPDIR=" + s.dir,
		"TMPDIR=" + s.dir,
	}
	commands, err := cmd.StdinPipe()
	Must(t, err)
	Must(t, cmd.Start())
	s.commands = commands
}

func (s *openSearch) configure(t testing.TB, prefix string, port int) {
	home, config := filepath.Join(prefix, "libexec/opensearch"), filepath.Join(s.dir, "config")
	Must(t, os.CopyFS(config, os.DirFS(filepath.Join(home, "config"))))
	Must(t, errors.Join(
		os.WriteFile(filepath.Join(config, "jvm.options"), []byte(jvmOptions), 0o644),
		os.WriteFile(filepath.Join(config, "opensearch.yml"), fmt.Appendf(nil, serverSettings, port, s.dir), 0o644),
		// The server wants these, and the package has no empty folders.
		os.MkdirAll(filepath.Join(home, "plugins"), 0o755),
		os.MkdirAll(filepath.Join(home, "extensions"), 0o755),
	))
}

// switchTo gives the supervisor a command, and waits until the server is ready for requests, or is gone.
func (s *openSearch) switchTo(t testing.TB, command string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	running := command == "start"
	if running == s.running {
		return
	}
	if s.commands == nil {
		s.supervise(t)
	}
	_, err := fmt.Fprintln(s.commands, command)
	Must(t, err)
	client := http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(100 * time.Millisecond) {
		response, err := client.Get(s.url + "/_cluster/health?wait_for_status=yellow&timeout=5s")
		if err == nil {
			Must(t, response.Body.Close())
		}
		if running && err == nil && response.StatusCode == http.StatusOK || !running && err != nil {
			s.running = running
			return
		}
		if time.Now().After(deadline) {
			output, _ := os.ReadFile(filepath.Join(s.dir, "output"))
			t.Fatalf("OpenSearch did not %s within %v:\n%s", command, startTimeout, output)
		}
	}
}

// Request sends JSON to OpenSearch and returns the reply, which must be a success.
// It waits out the 503 that a search gets while an index is being created.
func Request(t testing.TB, method, address, body string) (reply []byte) {
	t.Helper()
	var status int
	Eventually(t, "OpenSearch to answer other than 503", func() bool {
		request, err := http.NewRequest(method, address, strings.NewReader(body))
		Must(t, err)
		request.Header.Set("Content-Type", "application/json")
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		Must(t, err)
		defer response.Body.Close()
		reply, err = io.ReadAll(response.Body)
		Must(t, err)
		status = response.StatusCode
		return status != http.StatusServiceUnavailable
	})
	if status/100 != 2 {
		t.Fatalf("%s %s: %d: %s", method, address, status, reply)
	}
	return reply
}

// Count returns how many documents in the indices with a prefix match a query such as "forewarn.risk:>0.5" or "*".
func Count(t testing.TB, prefix, query string) int {
	t.Helper()
	indices := OpenSearch(t) + "/" + prefix + "-*"
	Request(t, http.MethodPost, indices+"/_refresh", "")
	var reply struct{ Count int }
	Must(t, json.Unmarshal(Request(t, http.MethodGet, indices+"/_count?q="+url.QueryEscape(query), ""), &reply))
	return reply.Count
}

func openToOthers(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o001 != 0 && (path == "/" || openToOthers(filepath.Dir(path)))
}

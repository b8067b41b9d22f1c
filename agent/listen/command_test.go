package listen

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"forewarn/test/testenv"
)

// site is the files of examples/agent, moved into a folder and onto free ports.
type site struct {
	folder, forward, syslog string
	program                 string
}

func newSite(t testing.TB) site {
	s := site{folder: t.TempDir(), forward: freeAddress(t), syslog: freeAddress(t), program: testenv.Binary(t, "forewarn")}
	move := strings.NewReplacer("/var/", s.folder+"/", "24224", portOf(s.forward), "5140", portOf(s.syslog))
	for _, name := range []string{"forewarn.yaml", "fluent-bit.conf", "rsyslog.conf"} {
		writeFile(t, s.path(name), move.Replace(readFile(filepath.Join(testenv.Root(t), "examples", "agent", name))))
	}
	must(t, os.MkdirAll(s.path("log/forewarn"), 0o755))
	return s
}

func (s site) path(name string) string { return filepath.Join(s.folder, name) }

func (s site) startAgent(t testing.TB) process {
	p := startProcess(t, s.program, "agent", "--config", s.path("forewarn.yaml"))
	eventually(t, "the agent to listen", func() bool { return p.stderr.count("network=udp") > 0 })
	return p
}

// documents returns the host and message of each one that is stored, sorted.
func (s site) documents(t *testing.T) (all []string) {
	text := readFile(s.path("log/forewarn/records.jsonl"))
	for line := range strings.Lines(text[:strings.LastIndex(text, "\n")+1]) {
		var document struct {
			Message string
			Host    struct{ Name string }
		}
		must(t, json.Unmarshal([]byte(line), &document))
		all = append(all, document.Host.Name+" "+document.Message)
	}
	slices.Sort(all)
	return all
}

// documentsOf is what documents should return after the first count numbered lines.
func documentsOf(count int) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf("c0-0c0s1n2 line %d of the test", i))
	}
	slices.Sort(all)
	return all
}

func (s site) expect(t *testing.T, count int) {
	t.Helper()
	wait(func() bool { return len(s.documents(t)) >= count })
	if got := s.documents(t); !slices.Equal(got, documentsOf(count)) {
		t.Fatalf("got %d documents, want %d: %.300s", len(got), count, fmt.Sprint(got))
	}
}

// readFile returns nothing for a file that is not there yet.
func readFile(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestFluentBitExampleOutlivesTheAgent(t *testing.T) {
	t.Parallel()
	fluentBit, s := testenv.FluentBit(t), newSite(t)
	report, err := exec.Command(s.program, "check", "--config", s.path("forewarn.yaml"), "--fluent-bit", s.path("fluent-bit.conf")).CombinedOutput()
	if err != nil || !strings.Contains(string(report), "ok       Fluent Bit configuration") {
		t.Fatalf("forewarn check: %v\n%s", err, report)
	}

	lines := numbered(3000) // the first ten are logged before Fluent Bit starts
	console := appendLines(t, writeFile(t, s.path("opt/cray/log/p0-20240301t090000/console-20240301"), ""), lines[:10])
	agent, sender := s.startAgent(t), startProcess(t, fluentBit, "-c", s.path("fluent-bit.conf"))
	eventually(t, "tail", func() bool { return sender.stderr.count("console-20240301") > 0 })
	log := func(from, to int) {
		appendLines(t, console, lines[from:to])
		eventually(t, "the other output", func() bool { return sender.stdout.count("\n") == to })
	}
	log(10, 1000)
	s.expect(t, 1000)

	must(t, agent.Process.Kill())
	_ = agent.Wait()
	log(1000, 2000)
	eventually(t, "a retry to fail", func() bool { return sender.stderr.count("failed to flush chunk") >= 2 })
	agent = s.startAgent(t)
	log(2000, 3000)
	s.expect(t, 3000)
	agent.terminate(t)
	s.expect(t, 3000)
}

func TestRsyslogExampleOutlivesTheAgent(t *testing.T) {
	t.Parallel()
	s, lines := newSite(t), numbered(2000)
	agent := s.startAgent(t)
	sender := startRsyslog(t, appendLines(t, s.path("input"), lines[:1000]), "", readFile(s.path("rsyslog.conf")))
	s.expect(t, 1000)
	agent.terminate(t)
	appendLines(t, s.path("input"), lines[1000:])
	eventually(t, "rsyslog to try again", func() bool { return sender.stderr.count("cannot connect") > 0 })
	s.startAgent(t)
	// rsyslog sends a message twice when it reconnects.
	eventually(t, "every line", func() bool { return slices.Equal(slices.Compact(s.documents(t)), documentsOf(2000)) })
}

func TestSignals(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	agent, good, lines := s.startAgent(t), readFile(s.path("forewarn.yaml")), numbered(5000)
	conn := dial(t, "tcp", s.syslog)
	reload := func(text, outcome string) {
		t.Helper()
		before := agent.stderr.count(outcome)
		writeFile(t, s.path("forewarn.yaml"), text)
		must(t, agent.Process.Signal(syscall.SIGHUP))
		eventually(t, outcome, func() bool { return agent.stderr.count(outcome) > before })
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	elsewhere := strings.Replace(good, "records.jsonl", "other.jsonl", 1)
	for i, bad := range []string{
		elsewhere + "modell: x\n",
		elsewhere + "catalogs: [absent.yaml]\n",
		strings.Replace(elsewhere, s.forward, taken.Addr().String(), 1),
	} {
		reload(bad, "old settings still apply")
		send(t, dial(t, "tcp", s.forward), record("console", lines[i], ""))
		s.expect(t, i+1)
	}

	moved := freeAddress(t)
	reload(strings.Replace(good, s.forward, moved, 1), "address="+moved)
	send(t, dial(t, "tcp", moved), record("console", lines[3], ""))
	send(t, conn, strings.Join(lines[4:], "\n"))
	agent.terminate(t)
	s.expect(t, len(lines))
}

func TestWithoutAConfiguration(t *testing.T) {
	for _, address := range []string{"127.0.0.1:24224", "127.0.0.1:5140"} {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			t.Skipf("needs the default port to be free: %v", err)
		}
		must(t, listener.Close())
	}
	program := testenv.Binary(t, "forewarn")
	t.Setenv("STATE_DIRECTORY", t.TempDir())
	agent := startProcess(t, program, "agent")
	eventually(t, "the agent to listen", func() bool { return agent.stderr.count("address=127.0.0.1:") == 3 })
	lines := numbered(2)
	send(t, dial(t, "tcp", "127.0.0.1:24224"), record("console", lines[0], ""))
	send(t, dial(t, "udp", "127.0.0.1:5140"), lines[1])
	agent.terminate(t)
	if agent.stdout.count("\n") != 2 || agent.stdout.count(`"message":"line `) != 2 {
		t.Errorf("printed %s", agent.stdout)
	}
}

func TestAStopStoresWhatWaitsForAFullSpool(t *testing.T) {
	t.Parallel()
	s, lines := newSite(t), numbered(3000)
	writeFile(t, s.path("forewarn.yaml"), fmt.Sprintf("state_dir: state\nmin_free: 1000000GiB\nsinks: [file: {path: /dev/stdout}]\n"+
		"listen: {syslog: [{address: %q}], forward: [{address: %q}]}\nmonitor: {address: 'off'}", s.syslog, s.forward))
	agent := s.startAgent(t)
	syslog, forward := dial(t, "tcp", s.syslog), dial(t, "tcp", s.forward)
	send(t, syslog, strings.Join(lines[:1000], "\n")+"\n")
	eventually(t, "lines to wait", func() bool { return agent.stderr.count("wait in memory") > 0 })
	send(t, syslog, strings.Join(lines[1000:2000], "\n")+"\n")
	for _, line := range lines[2000:] {
		send(t, forward, record("console", line, ""))
	}
	agent.terminate(t)
	if stored := agent.stdout.count("\n"); stored != len(lines) {
		t.Errorf("%d of %d lines are stored", stored, len(lines))
	}
}

func TestBytesBehindAStoresReplyAreNotLogged(t *testing.T) {
	t.Parallel()
	s, dropped := newSite(t), make(chan struct{}, 100)
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\nan echoed secret")
		_, _ = io.Copy(io.Discard, conn)
		dropped <- struct{}{}
	}))
	t.Cleanup(store.Close)
	writeFile(t, s.path("forewarn.yaml"), fmt.Sprintf("state_dir: state\nmin_free: 1MiB\ndrain_timeout: 1s\nsinks: [elasticsearch: {url: %q}]\n"+
		"listen: {syslog: [{address: %q}]}\nmonitor: {address: 'off'}", store.URL, s.syslog))
	agent := s.startAgent(t)
	send(t, dial(t, "tcp", s.syslog), "a line\n")
	eventually(t, "the agent to drop the connection", func() bool { return len(dropped) > 0 })
	if agent.terminate(t); agent.stderr.count("echoed") > 0 {
		t.Error("the log quotes them")
	}
}

package status

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"forewarn/internal/base/peer/peertest"
	"forewarn/internal/status/monitor"
	"forewarn/test/testenv"
)

// host is a real agent, whose state folder has a path too long for a socket.
type host struct {
	t                              *testing.T
	program, folder, config, state string
	syslog, monitor                string
	agent                          *exec.Cmd
}

func newHost(t *testing.T, more string) *host {
	h := &host{t: t, program: testenv.Binary(t, "forewarn"), folder: t.TempDir(), syslog: testenv.FreeAddress(t), monitor: testenv.FreeAddress(t)}
	h.config, h.state = filepath.Join(h.folder, "forewarn.yaml"), filepath.Join(h.folder, strings.Repeat("deep", 30))
	must(t, os.WriteFile(h.config, fmt.Appendf(nil, "state_dir: %s\nmin_free: 1MiB\nsinks: [file: {path: out.jsonl}]\n"+
		"listen: {syslog: [{address: %q}]}\nmonitor: {address: %q}\n%s", h.state, h.syslog, h.monitor, more), 0o600))
	return h
}

func (h *host) start() (stop func(syscall.Signal)) {
	h.agent = exec.Command("sh", "-c", `umask 0; exec "$0" agent --config "$1"`, h.program, h.config)
	stop = testenv.Daemon(h.t, h.agent)
	h.awaitStatus("Open alerts")
	return stop
}

func (h *host) status(flags ...string) string {
	text, _ := exec.Command(h.program, append([]string{"status"}, flags...)...).CombinedOutput() // the text says why
	return string(text)
}

func (h *host) awaitStatus(want string) (text string) {
	h.t.Helper()
	if !testenv.Wait(func() bool { text = h.status("--config", h.config); return strings.Contains(text, want) }) {
		h.t.Fatalf("the status lacks %q:\n%s", want, text)
	}
	return text
}

func (h *host) stored() string {
	text, _ := os.ReadFile(filepath.Join(h.folder, "out.jsonl")) // empty until there is one
	return string(text)
}

func TestStatusIsForAdministratorsAndOutlivesAKill(t *testing.T) {
	h := newHost(t, "")
	kill := h.start()
	sender, err := net.Dial("tcp", h.syslog)
	must(t, err)
	defer sender.Close()
	_, err = fmt.Fprintf(sender, "%s\n%s\n", console(0, "c0-0c0s1n0", omen), console(0, "c0-0c0s2n0", death+" \x1b[2Jsecret"))
	must(t, err)
	h.awaitStatus("c0-0c0s1n0")
	if text := h.awaitStatus("secret"); strings.Contains(text, "\x1b") || !strings.Contains(text, "1 imminent") {
		t.Errorf("the status is %q", text)
	}
	if text := h.status("--address", h.monitor, "--json"); !strings.Contains(text, `"open_alerts": 1,`) {
		t.Errorf("the JSON is %s", text)
	}
	token, err := os.ReadFile(filepath.Join(h.state, monitor.TokenFile))
	must(t, err)
	_, code, _ := strings.Cut(h.status("--state-dir", h.state, "--link"), "/sign-in#")
	if log := testenv.Output(h.agent); strings.Contains(log, strings.TrimSpace(code)) || strings.Contains(log, strings.TrimSpace(string(token))) {
		t.Errorf("the code %q or the token is in the log:\n%s", code, log)
	}

	kill(syscall.SIGKILL)
	h.awaitStatus("no agent or plugin is running")
	h.start()
	must(t, filepath.Walk(h.state, func(path string, info fs.FileInfo, err error) error {
		if err == nil && (info.Mode()&0o007 != 0 || info.Name() == monitor.TokenFile && info.Mode() != 0o600) {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return nil // a draft may have gone
	}))
	for path, want := range map[string]string{"/healthz": "ok\nwarning ", "/metrics": "forewarn_open_alerts 1", "/api/v1/status": "for administrators"} {
		answer, err := peertest.Command(t, peertest.Ordinary, testenv.Program(t, "curl"), "-qs", "--noproxy", "*", "http://"+h.monitor+path).Output()
		must(t, err)
		if text := string(answer); !strings.Contains(text, want) || strings.Contains(text, "c0-0c0") || strings.Contains(text, "simulated logs") {
			t.Errorf("an ordinary user gets from %s:\n%s", path, text)
		}
	}
}

func TestAnUnverifiedLineIsStoredAndRaisesNoAlert(t *testing.T) {
	const want = `"name":"c0-0c0s1n0"`
	for _, settings := range []string{"", "route_only: true"} {
		h := newHost(t, settings)
		stop := h.start()
		must(t, h.agent.Process.Signal(syscall.SIGSTOP)) // so that the sender is gone before anyone asks
		testenv.Eventually(t, "the agent to stand still", func() bool {
			threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", h.agent.Process.Pid))
			for _, thread := range threads {
				if stat, _ := os.ReadFile(thread); !strings.Contains(string(stat), ") T ") {
					return false
				}
			}
			return true
		})
		sender, err := net.Dial("udp", h.syslog)
		must(t, err)
		_, err = io.WriteString(sender, console(0, "c0-0c0s1n0", omen))
		must(t, err)
		must(t, sender.Close())
		must(t, h.agent.Process.Signal(syscall.SIGCONT))
		testenv.Eventually(t, "the line", func() bool { return strings.Contains(h.stored(), omen) })
		stop(syscall.SIGTERM)
		if text := h.stored(); strings.Count(text, "\n") != 1 || !strings.Contains(text, want) || !strings.Contains(text, `"unverified_sender":true`) {
			t.Errorf("with %q it stored %s", settings, text)
		}
		if log := testenv.Output(h.agent); strings.Contains(log, "level=ERROR") {
			t.Error(log)
		}
	}
}

// tunnel is a port whose connections reach address as an ordinary user's, as through that user's ssh -L.
func tunnel(t *testing.T, address string) string {
	relay := peertest.Command(t, peertest.Ordinary, testenv.Program(t, "perl"), "-MIO::Socket::INET", "-e", `
		$| = 1; $l = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 16); print $l->sockport, "\n";
		while ($a = $l->accept) {
			next if fork;
			$b = IO::Socket::INET->new($ARGV[0]); ($a, $b) = ($b, $a) if fork;
			syswrite $b, $_ while sysread $a, $_, 65536;
			shutdown $b, 2; exit;
		}`, address)
	out, err := relay.StdoutPipe()
	must(t, err)
	must(t, relay.Start())
	t.Cleanup(func() { _ = relay.Wait() }) // the test's context kills it
	port, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return "localhost:" + strings.TrimSpace(port)
}

func TestALinkSignsABrowserInThroughATunnel(t *testing.T) {
	h := newHost(t, "")
	h.start()
	near := tunnel(t, h.monitor)
	page, err := startBrowser(t).Page(proto.TargetCreateTarget{URL: "http://" + near + "/"})
	must(t, err)
	p := tab{page.Timeout(40 * time.Second), t}
	p.expect("pre", "forewarn status --link")

	_, link, _ := strings.Cut(h.status("--config", h.config, "--link"), "http://"+h.monitor)
	must(t, p.Navigate("http://"+near+strings.TrimSpace(link)))
	p.find("body.current")
	must(t, p.Navigate("http://"+near+"/#node=c0-0c0s1n0")) // as a notification links to it
	p.find("body.current")
	if hash := p.eval("location.hash"); hash != "#node=c0-0c0s1n0" {
		t.Errorf("the page is at %q", hash)
	}
}

package status

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"forewarn/internal/config"
	"forewarn/test/testenv"
)

func TestTheMonitorSectionIsJudgedWhole(t *testing.T) {
	t.Setenv("TOKEN", "sesame")
	path := filepath.Join(t.TempDir(), "forewarn.yaml")
	for text, want := range map[string]string{
		"monitor:\n":                  "<nil>",
		"monitor:\n  address: off\n":  "<nil>",
		"monitor:\n  address: 9000\n": "<nil>",
		"monitor:\n  address: 0.0.0.0:9000\n  token: {env: TOKEN}\n": "<nil>",
		"only: all\nmonitor:\n  address: 0.0.0.0:9000\n":             "forewarn.yaml:2: anyone who can reach 0.0.0.0:9000 could read log lines",
	} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := config.Load(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestTheAgentsMonitorFollowsAReload(t *testing.T) {
	path, address := filepath.Join(t.TempDir(), "forewarn.yaml"), testenv.FreeAddress(t)
	syslog := testenv.FreeAddress(t)
	configure := func(more string) {
		must(t, os.WriteFile(path, fmt.Appendf(nil, "state_dir: state\nmin_free: 1MiB\nsinks: [file: {path: out.jsonl}]\n"+
			"listen: {syslog: [{address: %q, transport: tcp}]}\nmonitor: {address: %q%s}\n", syslog, address, more), 0o600))
	}
	answers := func(want int) func() bool {
		return func() bool {
			reply, err := http.Get("http://" + address + "/readyz")
			return err == nil && reply.Body.Close() == nil && reply.StatusCode == want
		}
	}
	t.Setenv("TOKEN", "sesame")
	configure("")
	agent := exec.Command(testenv.Binary(t, "forewarn"), "agent", "--config", path)
	testenv.Daemon(t, agent)
	testenv.Eventually(t, "the monitor", answers(http.StatusOK))

	if _, health := get(t, "http://"+address+"/api/v1/status"); !strings.Contains(health, "syslog on "+syslog+" (tcp)") {
		t.Errorf("a fresh agent does not say where to send logs: %s", health)
	}

	sender, err := net.Dial("tcp", syslog) // ready means that the listeners are bound
	must(t, err)
	_, err = fmt.Fprintln(sender, console(0, "c0-0c0s1n0", omen))
	must(t, err)
	must(t, sender.Close())
	configure(", token: {env: TOKEN}")
	must(t, agent.Process.Signal(syscall.SIGHUP))
	testenv.Eventually(t, "the token to be needed", answers(http.StatusUnauthorized))
	testenv.Eventually(t, "the alert", func() bool {
		_, scrape := get(t, "http://me:sesame@"+address+"/metrics")
		return strings.Contains(scrape, "\nforewarn_open_alerts 1\n") && strings.Contains(scrape, "\nforewarn_listener_connections_total 1\n")
	})
}

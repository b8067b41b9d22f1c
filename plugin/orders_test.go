package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"forewarn/test/testenv"
)

func TestOrdersOutliveAReloadAndARestart(t *testing.T) {
	const silenced, other = "c3-0c0s0n0", "c4-0c0s0n0"
	r, program, state, address := newRealRig(t), testenv.Binary(t, "forewarn"), filepath.Join(t.TempDir(), "state"), testenv.FreeAddress(t)
	var pages atomic.Value
	pages.Store("")
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, q *http.Request) {
		body, _ := io.ReadAll(q.Body) // a short one fails the test
		pages.Store(pages.Load().(string) + string(body))
	}))
	defer webhook.Close()
	command := func(args ...string) string {
		cmd := exec.Command(program, append(args, "--state-dir", state)...)
		cmd.Env = append(os.Environ(), "SUDO_USER=oncall")
		text, _ := cmd.CombinedOutput() // the text says why
		return string(text)
	}
	expect := func(want string, args ...string) (text string) {
		t.Helper()
		if !testenv.Wait(func() bool { text = command(args...); return strings.Contains(text, want) }) {
			t.Fatalf("%q lacks %q:\n%s", args, want, text)
		}
		return text
	}
	r.write("forewarn.yaml", "notify_starter: true\nnotify: [webhook: {url: '"+webhook.URL+"'}]\nmonitor: {address: '"+address+"'}\n")
	start := func() { r.start("Hot_Reload On", forewarn("config forewarn.yaml; file out.jsonl; state_dir "+state)) }
	start()
	id := strings.Fields(expect("silenced c3-0", "silence", "add", "c3-0", "--for", "2h", "--reason", "blower\x1b[2J swap"))[11]
	expect("stopped acting", "acting", "stop", "--reason", "audit")
	r.awaitLog("oncall as ", 2)

	forged, err := http.NewRequest(http.MethodPost, "http://"+address+"/api/v1/acting", strings.NewReader(`{"stopped":false}`))
	must(t, err)
	forged.Header.Set("Sec-Fetch-Site", "cross-site")
	reply, err := http.DefaultClient.Do(forged)
	must(t, err)
	if must(t, reply.Body.Close()); reply.StatusCode != http.StatusForbidden {
		t.Errorf("another site's page got %s", reply.Status)
	}

	r.reload()
	expect("STOPPED by oncall as ", "status")
	r.stop()
	start()
	expect("blower [2J swap", "status")
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000000-07:00 ")
	r.send("cray", tailed(now+silenced+" Debug NMI detected on CPU 0", now+other+" Debug NMI detected on CPU 0"))
	testenv.Eventually(t, "the page", func() bool { return strings.Contains(pages.Load().(string), other) })
	if strings.Contains(pages.Load().(string), silenced) {
		t.Errorf("a silenced node paged: %s", pages.Load())
	}
	expect("marked the alert on "+silenced, "verdict", "wrong", silenced)
	r.send("cray", tailed(time.Now().UTC().Format("2006-01-02T15:04:05.000000-07:00 ")+silenced+" Kernel panic - not syncing: Fatal exception"))
	expect("(0 of 1 alerts)", "status")
	expect("marked the failure of "+silenced, "verdict", "planned", silenced)
	expect(","+silenced+"\n", "verdict", "export", "exclude")
	expect("ended the silence", "silence", "end", id)
	expect("resumed acting", "acting", "resume")
	if text := command("status"); strings.Contains(text, "STOPPED") || strings.Contains(text, "blower") {
		t.Errorf("the status is still:\n%s", text)
	}
	r.stop()
}

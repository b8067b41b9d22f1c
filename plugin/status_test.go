package main

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"forewarn/test/testenv"
)

func TestStatusAndItsLinkNeedNoMonitor(t *testing.T) {
	program := testenv.Binary(t, "forewarn")
	onBothHosts(t, func(t *testing.T, r *rig) {
		state := filepath.Join(t.TempDir(), "state")
		status := func(flag string) string {
			text, _ := exec.Command(program, "status", "--state-dir", state, flag).Output() // empty until it answers
			return string(text)
		}
		r.start("Hot_Reload On", forewarn("file out.jsonl; state_dir "+state))
		r.reload()
		r.send("cray", tailed(consoleLines(0, 7)...))
		testenv.Eventually(t, "the lines in the status", func() bool { return strings.Contains(status("--json"), `"lines": 7,`) })
		page, _, _ := strings.Cut(status("--link"), "sign-in#")
		reply, err := http.Get(page)
		must(t, err)
		if must(t, reply.Body.Close()); reply.StatusCode != http.StatusOK {
			t.Errorf("%s answers %s", page, reply.Status)
		}
		r.stop()
	})
}

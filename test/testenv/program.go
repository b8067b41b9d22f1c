package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Program returns the path of a program that "make test" unpacks from the distribution, or else of the system's own.
func Program(t testing.TB, name string) string {
	t.Helper()
	unpacked, err := filepath.Glob(filepath.Join(Root(t), ".deps/debian/*/bin", name))
	Must(t, err)
	for _, candidate := range append(unpacked, name, "/usr/sbin/"+name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Skipf(`needs %s, which "make test" unpacks where there is apt`, name)
	return ""
}

// Daemon runs a command until stop is called or the test ends. Its output is shown if the test fails.
func Daemon(t testing.TB, cmd *exec.Cmd) (stop func(syscall.Signal)) {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	Must(t, err)
	defer output.Close()
	if cmd.Stdout == nil {
		cmd.Stdout = output
	}
	cmd.Stderr, cmd.SysProcAttr = output, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	Must(t, cmd.Start())
	var once sync.Once
	stop = func(signal syscall.Signal) {
		once.Do(func() {
			_ = syscall.Kill(-cmd.Process.Pid, signal) // with its helpers
			_ = cmd.Wait()
		})
	}
	t.Cleanup(func() {
		if stop(syscall.SIGKILL); t.Failed() {
			text := Output(cmd)
			t.Logf("%s said:\n%s", filepath.Base(cmd.Path), text[max(0, len(text)-4000):])
		}
	})
	return stop
}

// Output returns what a Daemon has said so far.
func Output(cmd *exec.Cmd) string {
	text, _ := os.ReadFile(cmd.Stderr.(*os.File).Name())
	return string(text)
}

// Wait reports whether something that another process does has happened in time.
func Wait(done func() bool) bool {
	deadline := time.Now().Add(3 * time.Minute) // a busy machine can be ten times as slow
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Eventually ends the test if Wait is in vain.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !Wait(done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

// run returns what a command printed, and ends the test if it fails.
func run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

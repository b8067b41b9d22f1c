// Package peertest runs programs as other users of this host, for the tests of who is let in.
package peertest

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// Users that need no account.
const (
	Daemon   = 97
	Ordinary = 54321
	Listed   = 54322
	Nobody   = 65534
)

// Command skips the test unless it runs as root.
func Command(t testing.TB, uid uint32, program string, args ...string) *exec.Cmd {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("needs root, to run a program as another user")
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
	return cmd
}

// Folder is a temporary folder that every user can enter.
func Folder(t testing.TB) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "forewarn")
	if err == nil {
		t.Cleanup(func() { _ = os.RemoveAll(folder) })
		err = os.Chmod(folder, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

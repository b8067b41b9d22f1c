package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Unprivileged is a folder of the user nobody, with a copy of a program that may lie where that user cannot go.
type Unprivileged struct{ Dir, program string }

// NewUnprivileged skips the test unless it runs as root.
func NewUnprivileged(t testing.TB, program string) Unprivileged {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can run a program as another user")
	}
	dir, err := os.MkdirTemp("", "nobody")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	Must(t, os.Chown(dir, nobody, nobody))
	u := Unprivileged{dir, filepath.Join(dir, filepath.Base(program))}
	run(t, exec.Command("cp", program, u.program))
	return u
}

// Command runs the program in the folder, as nobody.
func (u Unprivileged) Command(args ...string) *exec.Cmd {
	return u.other(u.program, args...)
}

func (u Unprivileged) other(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = u.Dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return cmd
}

// Start runs the program until the test ends, and returns what it has logged so far.
func (u Unprivileged) Start(t testing.TB, args ...string) (log func() string) {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	Must(t, err)
	defer output.Close()
	cmd := u.Command(args...)
	cmd.Stderr, cmd.SysProcAttr.Pdeathsig = output, syscall.SIGKILL
	Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return func() string { return Output(cmd) }
}

// Admit lets the user reach a cluster as any user of its machine could. It skips the test if Slurm's commands are out of reach.
func (s *Slurm) Admit(t testing.TB, u Unprivileged) {
	t.Helper()
	Must(t, os.Chmod(s.dir, 0o711))
	Must(t, os.Chmod(s.Conf, 0o644))
	if err := u.other("test", "-x", filepath.Join(s.Path, "sinfo")).Run(); err != nil {
		t.Skipf("the user nobody cannot run the commands in %s: %v", s.Path, err)
	}
}

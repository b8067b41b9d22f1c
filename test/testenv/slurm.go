package testenv

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
)

// SlurmWorker is the node of a test's cluster that has a slurmd, and so can run jobs. StartSecondWorker adds another.
const SlurmWorker, SlurmSecondWorker = "nid00001", "nid00002"

const slurmConf = `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller}
SlurmdPort={worker}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={dir}/munge.socket
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/spool-%n
SlurmctldPidFile={dir}/slurmctld.pid
SlurmdPidFile={dir}/slurmd-%n.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
SlurmdParameters=config_overrides
SlurmdTimeout=0
MessageTimeout=4
KillWait=1
ReturnToService=2
NodeName=nid00001 NodeAddr=127.0.0.1 NodeHostname=localhost
PartitionName=work Nodes=ALL Default=YES
PartitionName=debug Nodes=ALL
`

// Slurm is a real cluster on loopback, with its own munge key, sockets and ports. Its nodes are nid00001 to nid00020.
type Slurm struct {
	Path, Conf string // the folder of its commands, and its slurm.conf
	User       string

	dir        string
	secondPort net.Listener // held until the second worker starts
}

// StartSlurm runs munged, slurmctld and one slurmd until the test ends. The settings are further lines of slurm.conf.
func StartSlurm(t testing.TB, settings ...string) *Slurm {
	t.Helper()
	munged, controller := Program(t, "munged"), Program(t, "slurmctld")
	skipUnlessHostIsLoopback(t)
	me, err := user.Current()
	if err != nil {
		t.Skipf("Slurm needs a user with a name: %v", err)
	}
	dir, err := os.MkdirTemp("", "slurm") // short, since it holds sockets
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Slurm{Path: filepath.Dir(Program(t, "sinfo")), Conf: filepath.Join(dir, "slurm.conf"), User: me.Username, dir: dir}
	s.configure(t, settings)

	in := func(name string) string { return filepath.Join(dir, name) }
	Must(t, os.WriteFile(in("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))
	Daemon(t, exec.Command(munged, "--foreground", "--force", "--socket="+in("munge.socket"), "--key-file="+in("munge.key"),
		"--pid-file="+in("munge.pid"), "--seed-file="+in("munge.seed")))
	Eventually(t, "munged", func() bool { return exists(in("munge.socket")) })
	Daemon(t, s.command(controller, "-D"))
	s.startWorker(t, SlurmWorker)
	return s
}

// StartSecondWorker lets a job span two nodes.
func (s *Slurm) StartSecondWorker(t testing.TB) {
	t.Helper()
	Must(t, s.secondPort.Close())
	s.startWorker(t, SlurmSecondWorker)
}

func (s *Slurm) startWorker(t testing.TB, node string) {
	Daemon(t, s.command(Program(t, "slurmd"), "-D", "-N", node, "-d", Program(t, "slurmstepd")))
	Eventually(t, "Slurm to start", func() bool {
		state, _ := s.command(filepath.Join(s.Path, "sinfo"), "-h", "-n", node, "-o", "%T %v").Output()
		return strings.HasPrefix(string(state), "idle ") && !strings.Contains(string(state), "N/A") // it has told its version
	})
}

// Slurm can be told to listen only on the address of the machine's name, and on no other.
func skipUnlessHostIsLoopback(t testing.TB) {
	host, err := os.Hostname()
	Must(t, err)
	if address, err := net.ResolveIPAddr("ip4", host); err != nil || !address.IP.IsLoopback() {
		t.Skipf("Slurm would listen beyond loopback: map %s to 127.0.0.1 in /etc/hosts to run this test", host)
	}
}

func (s *Slurm) configure(t testing.TB, settings []string) {
	text := strings.NewReplacer("{dir}", s.dir, "{user}", s.User,
		"{controller}", fmt.Sprint(FreePort(t)), "{worker}", fmt.Sprint(FreePort(t))).Replace(slurmConf) + strings.Join(settings, "\n") + "\n"
	// The other nodes have no slurmd. Their ports are ones that this test holds, so that nothing else is called.
	hold := func() net.Listener {
		port, err := net.Listen("tcp", "127.0.0.1:0")
		Must(t, err)
		t.Cleanup(func() { _ = port.Close() })
		return port
	}
	s.secondPort = hold()
	for i, port, absent := 2, s.secondPort, hold(); i <= 20; i, port = i+1, absent {
		text += fmt.Sprintf("NodeName=nid%05d NodeAddr=127.0.0.1 NodeHostname=absent%[1]d Port=%d State=IDLE\n", i, port.Addr().(*net.TCPAddr).Port)
	}
	if plugins, _ := filepath.Glob(filepath.Join(s.Path, "../usr/lib/*/slurm-wlm")); len(plugins) > 0 {
		text += "PluginDir=" + plugins[0] + "\n"
	}
	Must(t, os.WriteFile(s.Conf, []byte(text), 0o600))
}

func (s *Slurm) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=/usr/bin:/bin", "SLURM_CONF=" + s.Conf}
	return cmd
}

// Run runs one of Slurm's commands as a person would, and returns what it printed.
func (s *Slurm) Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	return strings.TrimSpace(run(t, s.command(filepath.Join(s.Path, name), args...)))
}

// Drained returns a line of "node reason" for each node that is drained or draining.
func (s *Slurm) Drained(t testing.TB) string {
	t.Helper()
	return s.Run(t, "sinfo", "-h", "-N", "-p", "work", "-t", "drain", "-o", "%N %E")
}

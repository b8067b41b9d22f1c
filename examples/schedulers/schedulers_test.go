package schedulers

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"forewarn/test/testenv"
)

// site is an agent that runs one of the examples in a folder, with room for one drained node.
type site struct {
	t                     *testing.T
	program, dir, address string
	env                   []string
	agent                 *exec.Cmd
	stop                  func(syscall.Signal)
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	testenv.Must(t, err)
	return string(text)
}

func newSite(t *testing.T) *site {
	dir := t.TempDir()
	return &site{t: t, program: testenv.Binary(t, "forewarn"), dir: dir, address: testenv.FreeAddress(t), env: []string{"PATH=" + dir}, stop: func(syscall.Signal) {}}
}

func (s *site) write(name, text string) {
	testenv.Must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o700))
}

func (s *site) command(name string) *exec.Cmd {
	cmd := exec.Command(s.program, name, "--config", "forewarn.yaml")
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

func (s *site) start(example string, dryRun bool, checked string) {
	s.t.Helper()
	s.stop(syscall.SIGTERM)
	s.write("forewarn.yaml", strings.NewReplacer(
		"model: /var/lib/forewarn/model", "", "/var/lib/forewarn/", "", "/var/log/forewarn/", "", "/opt/pbs/bin/", "", "127.0.0.1:5140", s.address,
		"dry_run: true", fmt.Sprint("poll: 1s\n  dry_run: ", dryRun), "max_nodes: 10", "max_nodes: 1", "max_percent: 2", "max_percent: 100",
	).Replace(read(s.t, example)))
	if report, err := s.command("check").CombinedOutput(); err != nil || !strings.Contains(string(report), checked) {
		s.t.Fatalf("forewarn check: %v, and want %q in:\n%s", err, checked, report)
	}
	s.agent = s.command("agent")
	s.stop = testenv.Daemon(s.t, s.agent)
}

// loseGPU makes a node unusable, and waits for the decision.
func (s *site) loseGPU(node, logged string) {
	s.t.Helper()
	var connection net.Conn
	testenv.Eventually(s.t, "the listener", func() bool {
		connection, _ = net.Dial("tcp", s.address)
		return connection != nil
	})
	defer connection.Close()
	before := len(testenv.Output(s.agent))
	_, err := fmt.Fprintf(connection, "<3>1 %s %s kernel - - - NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.\n", time.Now().Format(time.RFC3339), node)
	testenv.Must(s.t, err)
	testenv.Eventually(s.t, node+": "+logged, func() bool { return strings.Contains(testenv.Output(s.agent)[before:], logged) })
}

func TestKubernetes(t *testing.T) {
	t.Parallel()
	cluster, s := testenv.StartKubernetes(t), newSite(t)
	s.env = cluster.Environment(testenv.KubernetesUser)
	objects := read(t, "kubernetes-role.yaml")
	for i := 1; i <= 6; i++ {
		objects += fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: gpu%d.example.org}, spec: {unschedulable: %v}}\n", i, i == 6)
	}
	cluster.Kubectl(t, objects, "create", "--validate=false", "-f", "-")
	cluster.Kubectl(t, "", "create", "clusterrolebinding", "forewarn-cordon", "--clusterrole=forewarn-cordon", "--user="+testenv.KubernetesUser)
	expect := func(want string) {
		t.Helper()
		got := cluster.Kubectl(t, "", "get", "nodes", "--output=jsonpath={.items[?(@.spec.unschedulable)].metadata.name}")
		if got = strings.ReplaceAll(got, ".example.org", ""); got != want {
			t.Fatalf("cordoned %q, want %q", got, want)
		}
	}

	s.start("kubernetes.yaml", false, "kubectl: 6 nodes")
	s.loseGPU("gpu6", "not in service")
	s.loseGPU("gpu1", "drained a node")
	s.start("kubernetes.yaml", false, "kubectl: 6 nodes")
	s.loseGPU("gpu2", "allow 1")
	expect("gpu1 gpu6")
	cluster.Kubectl(t, "", "uncordon", "gpu1.example.org")
	testenv.Eventually(t, "its release", func() bool {
		files, err := os.ReadDir(filepath.Join(s.dir, "state/drained"))
		return err == nil && len(files) == 0
	})
	s.loseGPU("gpu3", "drained a node")
	expect("gpu3 gpu6")
}

// Neither Debian nor conda-forge has PBS or Flux. These scripts take the arguments, and print the columns, that are in
// OpenPBS's src/cmds/pbsnodes.c and flux-core's src/cmd/flux-resource.py.
const (
	pbsnodes = `#!/bin/sh
case $#:$1:$2 in
1:-l:) printf '%-20s %s %s\n' cn009 down 'node down: communication closed'; while read -r node why; do printf '%-20s offline %s\n' "$node" "$why"; done <drains ;;
4:-o:-C) echo "$4 $3" >>drains ;;
*) exit 1 ;;
esac`
	flux = `#!/bin/sh
case "$#:$*" in
'4:resource status --no-header --format={nodelist}') echo 'cn[001-008,010-512]'; echo cn009 ;;
'5:resource status --no-header --format={nodelist} --states=drain,exclude') echo; echo cn009; while read -r node why; do echo "$node"; done <drains ;;
'4:resource drain '*) echo "$3 $4" >>drains ;;
*) exit 1 ;;
esac`
)

func TestPBSAndFluxAgainstStandIns(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ example, program, script string }{{"pbs.yaml", "pbsnodes", pbsnodes}, {"flux.yaml", "flux", flux}} {
		t.Run(test.program, func(t *testing.T) {
			s := newSite(t)
			s.write(test.program, test.script)
			s.write("drains", "")
			s.start(test.example, true, test.program+": 512 nodes")
			s.loseGPU("cn001", "dry run")
			s.start(test.example, false, test.program+": 512 nodes")
			s.write("state/stop-acting", "")
			s.loseGPU("cn002", "the stop file exists")
			testenv.Must(t, os.Remove(filepath.Join(s.dir, "state/stop-acting")))
			s.loseGPU("cn009", "not in service")
			s.loseGPU("cn999", "no one node")
			s.loseGPU("cn003", "drained a node")
			s.loseGPU("cn004", "allow 1")
			if got := read(t, filepath.Join(s.dir, "drains")); !strings.HasPrefix(got, "cn003 forewarn: unusable, class gpu, failure-") || strings.Count(got, "\n") != 1 {
				t.Errorf("drained %q", got)
			}
		})
	}
}

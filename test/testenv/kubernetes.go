package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}}]
users: [{name: test, user: {token: %s}}]
`

// KubernetesUser has only the rights that a test gives it.
const KubernetesUser = "forewarn"

// Kubernetes is a real API server and etcd on loopback, with no kubelet.
type Kubernetes struct{ bin, dir string }

// StartKubernetes runs them until the test ends.
func StartKubernetes(t testing.TB) *Kubernetes {
	t.Helper()
	k := &Kubernetes{filepath.Join(Root(t), ".deps/kubernetes/bin"), t.TempDir()}
	if given := os.Getenv("KUBERNETES_BIN"); given != "" {
		k.bin = given
	} else if !exists(filepath.Join(k.bin, "kube-apiserver")) {
		t.Skip(`needs kube-apiserver, etcd and kubectl: run "make test-kubernetes", or set KUBERNETES_BIN to their folder`)
	}
	port, etcd, peer := FreePort(t), "http://"+FreeAddress(t), "http://"+FreeAddress(t)
	tokens := ""
	for user, group := range map[string]string{"admin": "system:masters", KubernetesUser: "none"} {
		token := rand.Text()
		tokens += fmt.Sprintf("%s,%s,%[2]s,%s\n", token, user, group)
		Must(t, os.WriteFile(filepath.Join(k.dir, user), fmt.Appendf(nil, kubeconfig, port, token), 0o600))
	}
	Must(t, os.WriteFile(filepath.Join(k.dir, "tokens"), []byte(tokens), 0o600))
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	Must(t, err)
	Must(t, os.WriteFile(filepath.Join(k.dir, "accounts.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), 0o600))

	Daemon(t, k.command("etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer))
	Daemon(t, k.command("kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		"--endpoint-reconciler-type=none", "--cert-dir=.", "--token-auth-file=tokens", "--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-issuer=test", "--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"))
	Eventually(t, "Kubernetes to start", func() bool {
		time.Sleep(250 * time.Millisecond) // kubectl is slow to start, and would starve the server
		return k.command("kubectl", "get", "--raw=/readyz").Run() == nil
	})
	return k
}

// Environment lets kubectl be found, and reach the cluster as a user.
func (k *Kubernetes) Environment(user string) []string {
	return []string{"PATH=" + k.bin, "HOME=" + k.dir, "KUBECONFIG=" + filepath.Join(k.dir, user)}
}

func (k *Kubernetes) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(k.bin, name), args...)
	cmd.Dir, cmd.Env = k.dir, k.Environment("admin")
	return cmd
}

// Kubectl runs it as an administrator, and returns what it printed.
func (k *Kubernetes) Kubectl(t testing.TB, input string, args ...string) string {
	t.Helper()
	cmd := k.command("kubectl", args...)
	cmd.Stdin = strings.NewReader(input)
	return strings.TrimSpace(run(t, cmd))
}

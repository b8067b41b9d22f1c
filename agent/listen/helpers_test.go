package listen

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/big"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/config/endpoint"
	"forewarn/internal/config/tlsconf"
	"forewarn/test/testenv"
)

const patience = 20 * time.Second

// store is an Ingester that keeps each record's text, and that can be made busy.
type store struct {
	busy atomic.Bool

	mu      sync.Mutex
	lines   []string
	senders []string
	calls   int
}

func (s *store) IngestChunk(tag string, entries []byte, _ string) error {
	if tag == "panic" {
		panic("a bug")
	}
	var lines []string
	for len(entries) > 0 {
		_, rest, err := msgp.ReadArrayHeaderBytes(entries)
		if err == nil {
			rest, err = msgp.Skip(rest)
		}
		var record map[string]any
		if err == nil {
			record, entries, err = msgp.ReadMapStrIntfBytes(rest, nil)
		}
		if err != nil {
			return err
		}
		lines = append(lines, fmt.Sprint(record["log"]))
	}
	return s.IngestLines("", tag, lines)
}

func (s *store) IngestLines(_, sender string, lines []string) error {
	if s.busy.Load() {
		return errors.New("the spool is full")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines, s.senders = append(s.lines, lines...), append(s.senders, sender)
	s.calls++
	return nil
}

func (s *store) Overhear(_, _ string, _ []string) {}

func (s *store) stored() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lines)
}

func (s *store) expect(t *testing.T, want ...string) {
	t.Helper()
	wait(func() bool { return len(s.stored()) >= len(want) })
	if got := s.stored(); !slices.Equal(got, want) {
		t.Fatalf("stored %d lines, want %d:\n got %.300s\nwant %.300s", len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}

// transcript collects a log or a program's output.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (r *transcript) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.Write(p)
}

func (r *transcript) count(text string) int { return strings.Count(r.String(), text) }

func (r *transcript) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.String()
}

func newTranscript(t testing.TB, title string) *transcript {
	r := new(transcript)
	t.Cleanup(func() {
		if t.Failed() {
			text := r.String()
			t.Logf("%s:\n%s", title, text[max(0, len(text)-3000):])
		}
	})
	return r
}

type fixture struct {
	*Listeners
	*store
	unbelieved *store
	logged     *transcript
	stateDir   string
}

func startAgent(t *testing.T, settings endpoint.Settings, adjust ...func(*Listeners)) fixture {
	t.Helper()
	return startAgentIn(t, t.TempDir(), settings, adjust...)
}

func startAgentIn(t *testing.T, stateDir string, settings endpoint.Settings, adjust ...func(*Listeners)) fixture {
	t.Helper()
	f := fixture{store: new(store), unbelieved: new(store), logged: newTranscript(t, "the agent's log"), stateDir: stateDir}
	f.Listeners = New(f.store, f.unbelieved, stateDir, slog.New(slog.NewTextHandler(f.logged, nil)))
	for _, change := range adjust {
		change(f.Listeners)
	}
	must(t, f.Apply(settings, nothing))
	t.Cleanup(func() {
		must(t, f.stop(patience))
		t.Logf("%+v", f.Stats())
	})
	return f
}

func (f fixture) stop(deadline time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	return f.Close(ctx)
}

func nothing() error { return nil }

func forwardOn(address string) endpoint.Settings {
	return endpoint.Settings{Forward: []endpoint.ForwardListener{{Address: address}}}
}
func syslogOn(address string) endpoint.Settings {
	return endpoint.Settings{Syslog: []endpoint.SyslogListener{{Address: address}}}
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }

// socketPath is shorter than a path in t.TempDir, which can pass the limit of about 100 bytes.
func socketPath(t *testing.T) string {
	folder, err := os.MkdirTemp("", "agent")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return filepath.Join(folder, "forward.sock")
}

func dial(t testing.TB, network, address string) net.Conn {
	t.Helper()
	conn, err := net.Dial(network, address)
	must(t, err)
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func send[T string | []byte](t testing.TB, conn net.Conn, data T) {
	t.Helper()
	_, err := conn.Write([]byte(data))
	must(t, err)
}

// expectHangUp returns what the agent wrote before it.
func expectHangUp(t *testing.T, conn net.Conn) []byte {
	t.Helper()
	data, err := io.ReadAll(conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the agent kept the connection open")
	}
	return data
}

// record is a Message-mode request, which asks for an ack if chunkID is given.
func record(tag, line, chunkID string) []byte {
	message := []any{tag, 1700000000, map[string]string{"log": line}}
	if chunkID != "" {
		message = append(message, map[string]string{"chunk": chunkID})
	}
	data, _ := msgp.AppendIntf(nil, message)
	return data
}

func numbered(count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("<13>1 2024-03-01T10:00:00.000000+00:00 c0-0c0s1n2 kernel - - - line %d of the test", i)
	}
	return lines
}

var (
	must        = testenv.Must
	wait        = testenv.Wait
	eventually  = testenv.Eventually
	freeAddress = testenv.FreeAddress
)

func writeFile(t testing.TB, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func appendLines(t *testing.T, path string, lines []string) string {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
	must(t, errors.Join(err, file.Close()))
	return path
}

type process struct {
	*exec.Cmd
	stdout, stderr *transcript
}

func startProcess(t testing.TB, program string, args ...string) process {
	t.Helper()
	p := process{Cmd: exec.Command(program, args...), stdout: new(transcript), stderr: newTranscript(t, program)}
	p.Stdout, p.Stderr = p.stdout, p.stderr
	must(t, p.Start())
	t.Cleanup(func() {
		_ = p.Process.Kill()
		_ = p.Wait()
	})
	return p
}

func (p process) terminate(t testing.TB) {
	t.Helper()
	must(t, p.Process.Signal(syscall.SIGTERM))
	must(t, p.Wait())
}

// newIdentity makes a certificate for 127.0.0.1 that is its own authority, and serves both ends.
func newIdentity(t *testing.T) (*tlsconf.Server, *tlsconf.Client) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "localhost"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	write := func(name, kind string, der []byte) string {
		return writeFile(t, filepath.Join(t.TempDir(), name), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	certFile, keyFile := write("cert.pem", "CERTIFICATE", certificate), write("key.pem", "PRIVATE KEY", private)
	return &tlsconf.Server{CertFile: certFile, KeyFile: keyFile, ClientCAFile: certFile},
		&tlsconf.Client{CAFile: certFile, CertFile: certFile, KeyFile: keyFile}
}

package monitor

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/config/secret"
	"forewarn/internal/config/tlsconf"
	"forewarn/test/testenv"
)

var must = testenv.Must

func start(t *testing.T, settings *Settings) *Monitor {
	if settings.Address == "" {
		settings.Address = testenv.FreeAddress(t)
	}
	logText := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "log text") })
	m := New(logText, slog.New(slog.NewTextHandler(t.Output(), nil)))
	m.retry = 10 * time.Millisecond
	m.Apply(settings)
	t.Cleanup(m.Close)
	return m
}

// ask returns the status, or 0 for no answer. Headers are given as a name and a value, in turn.
func ask(t *testing.T, address string, secure *tls.Config, headers ...string) int {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, "http://"+address, nil)
	must(t, err)
	if secure != nil {
		request.URL.Scheme = "https"
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	reply, err := (&http.Transport{TLSClientConfig: secure, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	if body, _ := io.ReadAll(reply.Body); (string(body) == "log text") != (reply.StatusCode == http.StatusOK) {
		t.Errorf("%s came with %q", reply.Status, body)
	}
	if reply.StatusCode == http.StatusOK && (reply.Header.Get("Content-Security-Policy") != policy || reply.Header.Get("Access-Control-Allow-Origin") != "") {
		t.Errorf("the headers are %v", reply.Header)
	}
	return reply.StatusCode
}

// certify makes a certificate for 127.0.0.1 that is its own authority.
func certify(t *testing.T) tlsconf.Server {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	path := filepath.Join(t.TempDir(), "identity.pem")
	must(t, os.WriteFile(path, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))
	return tlsconf.Server{CertFile: path, KeyFile: path, ClientCAFile: path}
}

func TestTheNetworkNeedsAGuard(t *testing.T) {
	mutual := certify(t)
	oneWay := tlsconf.Server{CertFile: mutual.CertFile, KeyFile: mutual.KeyFile}
	for _, c := range []struct {
		settings *Settings
		want     string
	}{
		{nil, ""},
		{&Settings{}, ""},
		{&Settings{Address: "Off"}, ""},
		{&Settings{Address: "9000"}, ""},
		{&Settings{Address: "localhost:9000"}, ""},
		{&Settings{Address: "0.0.0.0:9000"}, "could read log lines: set the monitor's token"},
		{&Settings{Address: "smw.example.org:9000", TLS: &oneWay}, "could read log lines"},
		{&Settings{Address: "0.0.0.0:9000", TLS: &mutual}, ""},
		{&Settings{Address: "0.0.0.0:9000", Token: secret.New("sesame")}, ""},
		{&Settings{Address: "0.0.0.0:9000", TrustedNetwork: true}, ""},
		{&Settings{Address: "unix:monitor.sock"}, "write PORT, HOST:PORT"},
		{&Settings{Address: "on"}, `"on"`},
	} {
		if err := c.settings.Validate(); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.settings, err, c.want)
		}
	}
}

func TestWhoMayAsk(t *testing.T) {
	plain, guarded, trusted := &Settings{}, &Settings{Token: secret.New("sesame")}, &Settings{TrustedNetwork: true}
	for _, settings := range []*Settings{plain, guarded, trusted} {
		start(t, settings)
	}
	for _, c := range []struct {
		settings *Settings
		headers  []string
		want     int
	}{
		{plain, nil, 200},
		{plain, []string{"Host", "LocalHost:8080"}, 200},
		{plain, []string{"Host", "[::1]:8080"}, 200},
		{plain, []string{"Host", "rebound.example:24280"}, 403},
		{plain, []string{"Host", "127.0.0.1.example"}, 403},
		{plain, []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "script"}, 403},
		{plain, []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "empty"}, 403},
		{plain, []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, 200},
		{plain, []string{"Cookie", strings.Repeat("x", 2*maxHeaderBytes)}, 431},
		{trusted, []string{"Host", "smw.example"}, 200},
		{guarded, nil, 401},
		{guarded, []string{"Authorization", "Bearer sesam"}, 401},
		{guarded, []string{"Authorization", "bearer sesame", "Host", "smw.example"}, 200},
		{guarded, []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:sesame"))}, 200},
	} {
		if got := ask(t, c.settings.Address, nil, c.headers...); got != c.want {
			t.Errorf("%.40q: got %d, want %d", c.headers, got, c.want)
		}
	}
}

func TestClientCertificates(t *testing.T) {
	files := certify(t)
	settings := &Settings{TLS: &files}
	start(t, settings)
	for client, want := range map[tlsconf.Client]int{
		{CAFile: files.CertFile}: 0,
		{CAFile: files.CertFile, CertFile: files.CertFile, KeyFile: files.KeyFile}: 200,
	} {
		secure, err := client.Config()
		must(t, err)
		if got := ask(t, settings.Address, secure); got != want {
			t.Errorf("%+v: got %d", client, got)
		}
	}
}

func TestATakenAddressIsTriedUntilItIsFree(t *testing.T) {
	squatter, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	settings := &Settings{Address: squatter.Addr().String()}
	start(t, settings).Close() // while it waits
	start(t, settings)
	must(t, squatter.Close())
	testenv.Eventually(t, "the monitor", func() bool { return ask(t, settings.Address, nil) == 200 })
}

func TestReloadsApplyAtOnceAndLeaveNothingBehind(t *testing.T) {
	before := runtime.NumGoroutine()
	first := &Settings{}
	m := start(t, first)
	for i := range 20 {
		silent, err := net.Dial("tcp", first.Address)
		must(t, err)
		defer silent.Close()
		token := fmt.Sprint("token", i)
		m.Apply(&Settings{Address: first.Address, Token: secret.New(token)})
		if ask(t, first.Address, nil, "Authorization", "Bearer "+token) != 200 || ask(t, first.Address, nil, "Authorization", fmt.Sprint("Bearer token", i-1)) != 401 {
			t.Fatalf("reload %d did not apply", i)
		}
	}
	m.Apply(nil)
	free, err := net.Listen("tcp", first.Address)
	must(t, err)
	must(t, free.Close())
	testenv.Eventually(t, "every goroutine to end", func() bool { return runtime.NumGoroutine() <= before })
}

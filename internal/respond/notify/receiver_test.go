package notify

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"forewarn/internal/config/secret"
	"forewarn/internal/config/tlsconf"
	"forewarn/internal/pipeline/alert"
	"forewarn/test/testenv"
)

func TestRealAlertmanager(t *testing.T) {
	server := testenv.StartAlertmanager(t, "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
	var ahead atomic.Int64
	o := options(t.TempDir())
	o.System, o.Now = "theta", func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	n, err := New([]Settings{{Alertmanager: &Endpoint{URL: server.URL + "/"}}}, o)
	if err != nil {
		t.Fatal(err)
	}
	if err := n.Check(t.Context())[0].Err; err != nil || len(server.Active(t)) != 0 {
		t.Fatalf("the check gave %v, and left %v", err, server.Active(t))
	}
	n.Start()
	defer n.Close(context.Background())
	expect := func(count int) {
		t.Helper()
		testenv.Eventually(t, "the alerts", func() bool { return len(server.Active(t)) == count })
	}

	const node, line = `a"{{ .x }}\`, "<b>\x1b\xff\"}]"
	raised := alerts(node)
	raised[0].Evidence = []string{line}
	n.Take(raised)
	expect(1)
	if got := server.Active(t)[0]; got.Labels["node"] != node || got.Labels["system"] != "theta" || got.Labels["alertname"] != "NodeFailurePredicted" ||
		got.Annotations["description"] != strings.ToValidUTF8(line, "\ufffd") {
		t.Errorf("got %q", got)
	}

	server.Stop()
	server.Start(t)
	expect(0)
	ahead.Store(int64(reminderInterval))
	expect(1)
	ahead.Store(0)
	n.Take(items(Prediction, alert.Expired, node))
	expect(0)
}

func TestWebhookOverTLSWithASecret(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hunter2-moved" {
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		} else if r.Header.Get("X-Token") != "hunter2" && r.Header.Get("Authorization") != "Bearer hunter2" {
			http.Error(w, r.Header.Get("X-Token"), http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	trust := tlsconf.Client{CAFile: filepath.Join(t.TempDir(), "ca.pem")}
	if err := os.WriteFile(trust.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	right := secret.New("hunter2")
	for _, c := range []struct {
		Endpoint
		want string
	}{
		{Endpoint{server.URL, right, "X-Token", trust}, ""},
		{Endpoint{server.URL, right, "", trust}, ""},
		{Endpoint{server.URL, secret.New("hunter22"), "X-Token", trust}, "401"},
		{Endpoint{server.URL + "/hunter2-moved", right, "", trust}, "307"},
		{Endpoint{URL: server.URL + "/hunter2"}, "certificate"},
		{Endpoint{URL: "hooks/hunter2"}, "must look like"},
		{Endpoint{URL: "http://127.0.0.1/hunter2", TLS: trust}, "not encrypted"},
		{Endpoint{URL: server.URL, SecretHeader: "X-Token"}, "needs a secret"},
		{Endpoint{server.URL, right, "X-Token: x", trust}, "name alone"},
	} {
		n, err := New([]Settings{{Webhook: &c.Endpoint}}, options(""))
		if err == nil {
			err = n.Check(t.Context())[0].Err
		}
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestASilenceForACabinetOrBladeCoversItsNodes(t *testing.T) {
	server := testenv.StartAlertmanager(t, "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
	for _, matcher := range []string{`"name":"cabinet","value":"c0-0"`, `"name":"blade","value":"x1000c0s2"`} {
		testenv.Request(t, http.MethodPost, server.URL+"/api/v2/silences", fmt.Sprintf(`{"matchers":[{%s,"isRegex":false}],"startsAt":%q,"endsAt":%q,"createdBy":"test","comment":"repair"}`,
			matcher, time.Now().Format(time.RFC3339), time.Now().Add(time.Hour).Format(time.RFC3339)))
	}
	n, err := New([]Settings{{Alertmanager: &Endpoint{URL: server.URL}}}, options(t.TempDir()))
	testenv.Must(t, err)
	n.Start()
	n.Take(items(Decline, alert.Firing, "c0-0c1s6n2", "x1000c0s2b0n1", "x1000c0s3b0n1", "login1"))
	n.Take(items(Failure, alert.Firing, "c0-0c0s1n0", "c0-0c0s1n1"))
	n.Close(context.Background())
	var loud []testenv.ActiveAlert
	testenv.Must(t, json.Unmarshal(testenv.Request(t, http.MethodGet, server.URL+"/api/v2/alerts?silenced=false", ""), &loud))
	var got []string
	for _, a := range loud {
		got = append(got, a.Labels["node"]+" "+a.Labels["blade"]+" "+a.Labels["cabinet"])
	}
	if slices.Sort(got); len(server.Active(t)) != 5 || !slices.Equal(got, []string{"login1  ", "x1000c0s3b0n1 x1000c0s3 x1000"}) {
		t.Errorf("of %v, these are not silenced: %q", server.Active(t), got)
	}
}

func TestNoReplyIsQuoted(t *testing.T) {
	for _, reply := range []string{
		"ECHO\r\n\r\n",
		"HTTP/1.1 ECHO\r\n\r\n",
		"HTTP/1.1 500 ECHO\r\n\r\nECHO",
		"HTTP/1.1 200 OK\r\nECHO\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: ECHO\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: ECHO\r\n\r\n",
		"HTTP/1.1 302 Found\r\nLocation: http://[ECHO\r\n\r\n",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(connection, strings.ReplaceAll(reply, "ECHO", r.URL.Path+r.Header.Get("X-Token")))
				_ = connection.Close()
			}
		}))
		n, err := New([]Settings{{Webhook: &Endpoint{URL: server.URL + "/hunter2", Secret: secret.New("hunter2"), SecretHeader: "X-Token"}}}, options(""))
		testenv.Must(t, err)
		if err := n.Check(t.Context())[0].Err; err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", reply, err)
		}
		server.Close()
	}
}

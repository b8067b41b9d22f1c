package elasticsearch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"forewarn/internal/config/secret"
	"forewarn/test/testenv"
)

func TestSeveralURLsFailOver(t *testing.T) {
	var asked atomic.Int64
	unwell := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer unwell.Close()
	dead := fmt.Sprint("http://127.0.0.1:", testenv.FreePort(t))
	cluster := newSink(t, Settings{URL: dead + ", " + unwell.URL, URLs: []string{testenv.OpenSearch(t)}, Index: "several"})
	send(t, cluster, numbered(2))
	send(t, cluster, numbered(3))
	wantCount(t, "several", "*", 3)
	if asked.Load() != 1 {
		t.Errorf("a failing url was asked %d times", asked.Load())
	}
	wantError(t, cluster.Check(t.Context()), dead)
}

func TestAHungNodeIsLeftAndASlowOneIsNot(t *testing.T) {
	for hangs, want := range map[bool]string{true: "other", false: "first"} {
		first := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if hangs {
				<-r.Context().Done()
			} else if r.URL.Path != "/" {
				time.Sleep(time.Second)
			}
			fmt.Fprint(w, "first")
		}))
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "other") }))
		cluster, err := Connect(Settings{URLs: []string{first.URL, other.URL}})
		testenv.Must(t, err)
		cluster.client.patience = 400 * time.Millisecond
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		if got, err := cluster.Do(ctx, http.MethodGet, "/_search", nil); string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
		cancel()
		first.Close()
		other.Close()
	}
}

func TestCheckTellsTwoClustersApart(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"cluster_uuid":"other","version":{"number":"3.0.0"}}`)
	}))
	defer other.Close()
	wantError(t, newCluster(t, testenv.OpenSearch(t)+" "+other.URL, "").Check(t.Context()), "different clusters")
}

func TestListsOfURLs(t *testing.T) {
	for list, want := range map[string][]string{
		"http://u:a,b@one:9200/":                   {"http://one:9200"},
		"http://one, http://u:p@two,http://one,":   {"http://one", "http://two"},
		"https://u:p@one/es\thttps://u:p@[::1]:90": {"https://one/es", "https://[::1]:90"},
		"http://one:9200,two:9200":                 nil,
		"http://one/es two":                        nil,
		"https://one,http://two":                   nil,
		"http://u:p@one,http://u:q@two":            nil,
	} {
		if got, _, err := (Settings{URL: list}).nodes(); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %v, %v", list, got, err)
		}
	}
}

func TestTheProxyVariablesAreObeyedOnlyWhenAsked(t *testing.T) {
	var quoting atomic.Bool
	proxy := inFront(t, func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if quoting.Load() {
			refuse(w, http.StatusProxyAuthRequired, "proxy", "g4teway-pass "+r.Header.Get("Proxy-Authorization"))
		} else {
			cluster.ServeHTTP(w, r)
		}
	})
	proxy.Start()
	t.Setenv("HTTP_PROXY", strings.Replace(proxy.URL, "//", "//me:g4teway-pass@", 1))
	t.Setenv("NO_PROXY", "other.invalid")
	settings := Settings{URL: "http://store.invalid", Index: "proxied"}
	if newSink(t, settings).(*elastic).client.http.Transport.(*http.Transport).Proxy != nil {
		t.Error("a proxy is used unasked")
	}
	settings.UseProxy = true
	cluster := newSink(t, settings)
	send(t, cluster, numbered(2))
	wantCount(t, "proxied", "*", 2)
	quoting.Store(true)
	wantError(t, cluster.Check(t.Context()), "proxy: [hidden] Basic [hidden]; check the credentials in HTTPS_PROXY")
}

func TestNoReplyGetsACredentialIntoAnError(t *testing.T) {
	const password = "hunter2/&"
	item := func(status int) string {
		return fmt.Sprintf("HTTP/1.0 200 OK\r\n\r\n"+`{"items":[{"create":{"status":%d,"error":{"type":"ECHO","reason":"ECHO","caused_by":{"reason":"ECHO"}}}}]}`, status)
	}
	for _, reply := range []string{
		item(400), item(403), item(429),
		"HTTP/1.0 401 No\r\n\r\n" + `{"error":{"type":"x","reason":"` + strings.Repeat(".", 486) + `ECHO"}}`,
		"HTTP/1.0 200 OK\r\n\r\n" + `{"ECHO":{"mappings":{"properties":{"forewarn":{"properties":{"risk":{"type":"ECHO"}}}}}}}`,
		"HTTP/1.1 200 OK\r\n ECHO\r\n\r\n",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, strings.ReplaceAll(reply, "ECHO", r.Header.Get("Authorization")+` hunter2\/\u0026 hunter2%2F%26`))
		}))
		for _, settings := range []Settings{{Username: "u", Password: secret.New(password)}, {APIKey: secret.New(encode("u:" + password))}} {
			settings.URL = server.URL
			rejections, sendErr := newSink(t, settings).Send(t.Context(), numbered(1))
			reader, err := Connect(settings)
			testenv.Must(t, err)
			_, readErr := reader.Do(t.Context(), http.MethodGet, "/", nil)
			said := fmt.Sprint(rejections, sendErr, readErr, newSink(t, settings).Check(t.Context()))
			if !strings.Contains(said, "[hidden") || strings.Contains(said, "hunt") || strings.Contains(said, encode("u:" + password)[:6]) {
				t.Errorf("%q led to %s", reply, said)
			}
		}
		server.Close()
	}
}

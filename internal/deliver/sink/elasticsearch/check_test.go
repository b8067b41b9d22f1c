package elasticsearch

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"forewarn/test/testenv"
)

func refuse(w http.ResponseWriter, status int, kind, reason string) {
	http.Error(w, fmt.Sprintf(`{"error":{"type":%q,"reason":%q}}`, kind, reason), status)
}

func wantReply(t *testing.T, address, want string) {
	t.Helper()
	if got := strings.Join(strings.Fields(string(testenv.Request(t, http.MethodGet, address, ""))), " "); got != want {
		t.Errorf("%s gives %q, want %q", address, got, want)
	}
}

func TestCheckLeavesNothingAndASingleNodeStaysGreen(t *testing.T) {
	url := testenv.OpenSearch(t)
	cluster := newCluster(t, url, "tidy")
	testenv.Must(t, cluster.Check(t.Context()))
	wantReply(t, url+"/_cat/indices/tidy*", "")
	wantReply(t, url+"/_cat/templates/tidy*", "")
	send(t, cluster, numbered(1))
	testenv.Must(t, cluster.Check(t.Context()))
	testenv.Request(t, http.MethodPut, url+"/_ingest/pipeline/stamp", `{"processors":[{"set":{"field":"a","value":1}}]}`)
	testenv.Request(t, http.MethodPut, url+"/tidy-*/_settings", `{"index.default_pipeline":"stamp"}`)
	testenv.Must(t, cluster.Check(t.Context()))
	wantCount(t, "tidy", "*", 1)
	wantReply(t, url+"/_cat/indices/tidy*?h=index,health", "tidy-2026.03.10 green")
}

func TestReplicasFitAClusterThatBalancesZones(t *testing.T) {
	url := testenv.OpenSearch(t)
	send(t, newCluster(t, url, "before"), dated(longAgo())) // its template has the usual replicas
	balance := func(attribute, values, on string) {
		testenv.Request(t, http.MethodPut, url+"/_cluster/settings", fmt.Sprintf(
			`{"transient":{"cluster.routing.allocation.awareness":{"attributes":%s,"force.zone.values":%s,"balance":%s}}}`, attribute, values, on))
	}
	balance(`"zone"`, `"a,b,c"`, "true")
	defer balance("null", "null", "null")
	for _, prefix := range []string{"zones", "before"} {
		cluster := newCluster(t, url, prefix)
		testenv.Must(t, cluster.Check(t.Context()))
		send(t, cluster, numbered(4))
		wantCount(t, prefix, "forewarn.risk:>0.5", 2)
		wantReply(t, url+"/"+prefix+"-2026.03.10/_settings?filter_path=**.auto_expand_replicas",
			`{"`+prefix+`-2026.03.10":{"settings":{"index":{"auto_expand_replicas":"0-2"}}}}`)
	}
}

func TestTheRefusalsOfElasticServerless(t *testing.T) {
	server := inFront(t, func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case bytes.Contains(body, []byte("_replicas")):
			refuse(w, http.StatusBadRequest, "illegal_argument_exception", "Settings [index.auto_expand_replicas] are not available when running in serverless mode")
		case strings.Contains(r.URL.Path, "_mapping"):
			refuse(w, http.StatusGone, "api_not_available_exception", "exists but is not available when running in serverless mode")
		default:
			cluster.ServeHTTP(w, r)
		}
	})
	server.Start()
	for range 2 {
		cluster := newCluster(t, server.URL, "serverless")
		testenv.Must(t, cluster.Check(t.Context()))
		send(t, cluster, numbered(4))
	}
	wantCount(t, "serverless", "forewarn.risk:>0.5", 2)
	wantReply(t, testenv.OpenSearch(t)+"/_cat/templates/serverless?h=name", "serverless")
}

func TestCheckNamesTheCureForAMissingPermission(t *testing.T) {
	for _, c := range []struct{ request, reason, cure string }{
		{"POST /_bulk", "no permissions for [indices:data/write/bulk] and User [name=ops]", "to the cluster permissions"},
		{"PUT /unfit-", "no permissions for [indices:admin/create] and User [name=ops]", "index permissions create_index"},
		{"PUT /unfit-", "action [indices:admin/create] is unauthorized for user [ops]", "index privileges create_index"},
	} {
		server := inFront(t, func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
			if strings.HasPrefix(r.Method+" "+r.URL.Path, c.request) {
				refuse(w, http.StatusForbidden, "security_exception", c.reason)
			} else {
				cluster.ServeHTTP(w, r)
			}
		})
		server.Start()
		wantError(t, newCluster(t, server.URL, "unfit").Check(t.Context()), c.cure)
	}
}

func TestCheckFindsWhatTheClusterWouldRefuse(t *testing.T) {
	url := testenv.OpenSearch(t)
	wantError(t, newSink(t, Settings{URL: url, Index: "ilm", ILMPolicy: "p"}).Check(t.Context()), "remove ilm_policy")

	cluster := newCluster(t, url, "stuck")
	send(t, cluster, numbered(1))
	limit := func(value string) {
		testenv.Request(t, http.MethodPut, url+"/_cluster/settings", `{"transient":{"cluster.max_shards_per_node":`+value+`}}`)
	}
	limit("1")
	err := cluster.Check(t.Context())
	limit("null")
	wantError(t, err, "shards open")
	testenv.Request(t, http.MethodPut, url+"/stuck-2026.03.10/_block/write", "")
	wantError(t, cluster.Check(t.Context()), "lift the block")
}

func TestARefusedTemplateStopsNoDelivery(t *testing.T) {
	url := testenv.OpenSearch(t)
	testenv.Request(t, http.MethodPut, url+"/_index_template/other", `{"index_patterns":["rival-*"],"priority":505}`)
	cluster := newCluster(t, url, "rival")
	wantError(t, cluster.Check(t.Context()), "same priority")
	send(t, cluster, numbered(4))
	wantCount(t, "rival", "forewarn.risk:>0.5", 2)
}

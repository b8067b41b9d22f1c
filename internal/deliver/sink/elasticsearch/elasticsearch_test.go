package elasticsearch

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

func today() time.Time { return time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC) }

func newSink(t *testing.T, settings Settings) sink.Sink {
	t.Helper()
	destination, err := New(settings, NewCalendar(today), slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = destination.Close() })
	return destination.Events
}

func newCluster(t *testing.T, url, index string) sink.Sink {
	return newSink(t, Settings{URL: url, Index: index})
}

// add appends a document with the given JSON members. Its id is its place in the batch.
func add(batch *document.Batch, at time.Time, members string) {
	var id document.ID
	binary.BigEndian.PutUint32(id[:], uint32(len(batch.Entries)))
	batch.Add(id, stamp.Of(at), fmt.Appendf(nil, `{"@timestamp":"%v",%s}`+"\n", stamp.Of(at), members))
}

func numbered(count int) *document.Batch {
	batch := new(document.Batch)
	for i := range count {
		add(batch, today(), fmt.Sprintf(`"message":"line %d","forewarn":{"risk":%v}`, i, float32(i%2)*0.93))
	}
	return batch
}

func send(t *testing.T, to sink.Sink, batch *document.Batch) {
	t.Helper()
	if rejections, err := to.Send(t.Context(), batch); err != nil || len(rejections) > 0 {
		t.Fatalf("Send: %v, rejected %v", err, rejections)
	}
}

func wantCount(t *testing.T, prefix, query string, want int) {
	t.Helper()
	if got := testenv.Count(t, prefix, query); got != want {
		t.Errorf("%d documents match %s, want %d", got, query, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func TestSentTwiceIsStoredOnceWithRiskAsAFloat(t *testing.T) {
	cluster := newCluster(t, testenv.OpenSearch(t), "twice")
	if err := cluster.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	send(t, cluster, numbered(1)) // its risk is a bare 0, which a guessed mapping takes for an integer
	send(t, cluster, numbered(20_000))
	send(t, cluster, numbered(100))
	wantCount(t, "twice", "*", 20_000)
	wantCount(t, "twice", "forewarn.risk:>0.5", 10_000)
}

func TestIndicesAreNamedByEventDate(t *testing.T) {
	url := testenv.OpenSearch(t)
	batch := new(document.Batch)
	for _, date := range []string{"2026-03-09T23:59:59Z", "2026-03-10T00:00:00Z", "2015-06-01T10:00:00Z",
		"1970-01-01T00:00:01Z", "1969-12-31T00:00:00Z", "2106-02-07T06:28:15Z", "9999-01-01T00:00:00Z", "2026-03-09T01:00:00Z"} {
		at, _ := time.Parse(time.RFC3339, date)
		add(batch, at, `"message":"x"`)
	}
	send(t, newCluster(t, url, "dates"), batch)
	wantCount(t, "dates", "*", len(batch.Entries))
	got := strings.Fields(string(testenv.Request(t, http.MethodGet, url+"/_cat/indices/dates-*?h=index,docs.count&s=index", "")))
	want := []string{"dates-2015.06.01", "1", "dates-2026.03.09", "2", "dates-2026.03.10", "1", "dates-other-dates", "4"}
	if !slices.Equal(got, want) {
		t.Errorf("indices %v, want %v", got, want)
	}
}

func TestOwnFieldsNeitherClashNorGrowTheMapping(t *testing.T) {
	url := testenv.OpenSearch(t)
	batch := new(document.Batch)
	for _, members := range []string{
		`"a":1`, `"a":"text"`, `"a":{"b":1}`, `"a.b":[1,"x",{}]`, `"_PID":"12","_SYSTEMD_UNIT":"x"`,
		`"forewarn":{"original":{"host":1,"":2,"a..b":3}}`, `"forewarn":{"original":{"host":{"x":1}}}`,
		`"host":{"name":"` + strings.Repeat("n", 40_000) + `"}`, `"process":{"pid":99999999999999999999999}`,
	} {
		add(batch, today(), members)
	}
	for i := range 1500 {
		add(batch, today(), fmt.Sprintf(`"field%d":1`, i))
	}
	send(t, newCluster(t, url, "extra"), batch)
	wantCount(t, "extra", "*", len(batch.Entries))
	if mapping := testenv.Request(t, http.MethodGet, url+"/extra-*/_mapping", ""); strings.Contains(string(mapping), "field1") {
		t.Error("the mapping grew")
	}
}

func TestOnlyTheBadDocumentIsRejected(t *testing.T) {
	batch := numbered(3)
	add(batch, today(), `"forewarn":{"risk":"high"}`)
	add(batch, today(), `"message":"after"`)
	rejections, err := newCluster(t, testenv.OpenSearch(t), "bad").Send(t.Context(), batch)
	if err != nil || len(rejections) != 1 || rejections[0].ID != batch.Entries[3].ID || !strings.Contains(rejections[0].Reason, "forewarn.risk") {
		t.Fatalf("got %v, %v", rejections, err)
	}
	wantCount(t, "bad", "*", 4)
}

func TestAFaultOfTheIndexIsRetriedNotRejected(t *testing.T) {
	url := testenv.OpenSearch(t)
	type request struct{ method, path, body string }
	setting := func(text string) request { return request{"PUT", "/_settings", "{" + text + "}"} }
	for name, c := range map[string]struct{ fault, cure request }{
		"blocked":  {setting(`"index.blocks.write":true`), setting(`"index.blocks.write":false`)},
		"flooded":  {setting(`"index.blocks.read_only_allow_delete":true`), setting(`"index.blocks.read_only_allow_delete":null`)},
		"pipeline": {setting(`"index.default_pipeline":"absent"`), setting(`"index.default_pipeline":null`)},
		"closed":   {request{"POST", "/_close", ""}, request{"POST", "/_open", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, index := newCluster(t, url, name), url+"/"+name+"-2026.03.10"
			send(t, cluster, numbered(1))
			testenv.Request(t, c.fault.method, index+c.fault.path, c.fault.body)
			if rejections, err := cluster.Send(t.Context(), numbered(5)); err == nil {
				t.Fatalf("no error, and rejected %v", rejections)
			}
			testenv.Request(t, c.cure.method, index+c.cure.path, c.cure.body)
			send(t, cluster, numbered(5))
			wantCount(t, name, "*", 5)
		})
	}
}

func TestAClusterWithNoRoomForShardsIsRetried(t *testing.T) {
	url := testenv.OpenSearch(t)
	cluster := newCluster(t, url, "shards")
	send(t, cluster, numbered(1))
	limit := func(value string) {
		testenv.Request(t, http.MethodPut, url+"/_cluster/settings", `{"transient":{"cluster.max_shards_per_node":`+value+`}}`)
	}
	limit("1")
	defer limit("null")
	batch := new(document.Batch)
	add(batch, today().AddDate(0, 0, 1), `"message":"x"`)
	_, err := cluster.Send(t.Context(), batch)
	wantError(t, err, "shards open")
}

func TestAWronglyMappedIndexIsRefused(t *testing.T) {
	url := testenv.OpenSearch(t)
	testenv.Request(t, http.MethodPost, url+"/wrong-2026.03.10/_doc", `{"forewarn":{"risk":0}}`)
	cluster := newCluster(t, url, "wrong")
	_, err := cluster.Send(t.Context(), numbered(2))
	wantError(t, err, "maps forewarn.risk as long")
	wantError(t, cluster.Check(t.Context()), "maps forewarn.risk as long")
	wantCount(t, "wrong", "*", 1)
}

func TestTemplateTouchesOnlyOurIndices(t *testing.T) {
	url := testenv.OpenSearch(t)
	send(t, newCluster(t, url, "site"), numbered(1))
	send(t, newCluster(t, url, "site-2026"), numbered(1)) // its pattern overlaps the first
	testenv.Request(t, http.MethodPost, url+"/site-web/_doc?refresh=true", `{"status":404}`)
	wantCount(t, "site", "status:404", 1)
}

func TestTemplateKeepsAnAdministratorsWork(t *testing.T) {
	url := testenv.OpenSearch(t)
	template, err := NewTemplate("edited", "")
	if err != nil || !json.Valid(template.JSON(DefaultReplicas)) {
		t.Fatal(err)
	}
	for prefix, body := range map[string]string{
		"edited":  strings.Replace(string(template.JSON(DefaultReplicas)), `"settings": {`, `"settings": {"refresh_interval":"7s",`, 1),
		"foreign": `{"index_patterns":["foreign-*"],"template":{"settings":{"refresh_interval":"7s"}}}`,
	} {
		testenv.Request(t, http.MethodPut, url+"/_index_template/"+prefix, body)
		send(t, newCluster(t, url, prefix), numbered(2))
		if got := testenv.Request(t, http.MethodGet, url+"/_index_template/"+prefix, ""); !strings.Contains(string(got), `"7s"`) {
			t.Errorf("the template %s was replaced", prefix)
		}
		wantCount(t, prefix, "forewarn.risk:>0.5", 1)
	}
}

package kafka_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"forewarn/agent/kafka/partitions"
	"forewarn/internal/respond/notify"
	"forewarn/internal/status"
	"forewarn/internal/status/monitor"
	"forewarn/test/testenv"
)

const midnight = "2024-03-01T00:00:00.000000+00:00 "

func TestKafkaSinkKeysByNodeAndSpreadsTheRest(t *testing.T) {
	t.Parallel()
	k := newTopic(t, 4)
	edge := startEdge(k)
	edge.pass(midnight+"C0-0c0s1n0 hello", midnight+"c0-0c0s1n0 nid 4: Linux version 3.0.101", midnight+"nid00004 again", midnight+"c0-0c0s7n1 hello")
	edge.pass(slices.Repeat([]string{"no header at all"}, 60)...)
	edge.pass(midnight+"c0-0c0s2n0 "+strings.Repeat("\x7f\"", 1<<19-100), midnight+"c0-0c0s2n0 after one that is too large")

	var keys []string
	spread := map[int32]bool{}
	for _, m := range k.read() {
		if m.Key == nil {
			spread[m.Partition] = true
		} else if keys = append(keys, string(m.Key)); int(m.Partition) != kgo.StickyKeyPartitioner(nil).ForTopic("").Partition(m, 4) {
			t.Errorf("%s is in partition %d, where Kafka's own clients would not put it", m.Key, m.Partition)
		}
	}
	if diff := differences(keys, []string{"c0-0c0s1n0", "c0-0c0s1n0", "c0-0c0s1n0", "c0-0c0s7n1", "c0-0c0s2n0"}); diff != nil || len(spread) != 4 {
		t.Errorf("keys: %v; lines with no node went to %v", diff, spread)
	}
	if stats := edge.Stats(); stats.Delivery.Sinks[0].DeadLetters != 1 || stats.Model != "none" || edge.ModelError() != nil {
		t.Errorf("got %+v", stats)
	}
}

func TestKafkaOutageIsOneDocumentAndOnePage(t *testing.T) {
	t.Parallel()
	pages := make(chan notify.Message, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var page notify.Message
		if json.NewDecoder(r.Body).Decode(&page) == nil {
			pages <- page
		}
	}))
	defer receiver.Close()
	k := newTopic(t, 3)
	var agents []*agent
	for range 3 {
		agents = append(agents, start(t, k.asSource("g", "")+toFile+"notify: [webhook: {url: '"+receiver.URL+"'}]"))
	}
	testenv.Eventually(t, "a partition each", func() bool { return agents[0].holds(1) && agents[1].holds(1) && agents[2].holds(1) })

	now := time.Now().UTC().Format("2006-01-02T15:04:05.000000")
	lines := []string{"[" + now + "] error: Nodes nid[00100-00119] not responding, setting DOWN"}
	for i := range 10 {
		lines = append(lines, fmt.Sprintf("%s+00:00 nid%05d Kernel panic - not syncing: Fatal exception", now, i))
	}
	startEdge(k).pass(lines...)
	k.await("g")
	if page := <-pages; page.Scope != "system" || page.Count != 30 {
		t.Errorf("got the page %+v", page)
	}
	var docs []doc
	down := 0
	for _, a := range agents {
		if len(a.NotableNodes()) == 0 {
			t.Error("the notice did not reach every agent")
		}
		down += len(a.NotableNodes())
	}
	for _, a := range agents {
		docs = append(docs, a.documents()...)
	}
	if len(docs) != len(lines) || down != 30 || len(pages) > 0 {
		t.Errorf("%d documents, %d nodes down, %d more pages", len(docs), down, len(pages))
	}
	notice := docs[slices.IndexFunc(docs, func(d doc) bool { return d.Forewarn.Subject != nil })]
	if judged := strings.Count(notice.line, `"predicted"`); len(notice.Forewarn.Subject) != 20 || len(notice.Forewarn.Failure) != 20 || judged == 0 || judged == 20 {
		t.Errorf("got the notice %s", notice.line)
	}
}

// look returns a page of an agent's monitor.
func look(a *agent, path string) string {
	address := testenv.FreeAddress(a.t)
	m := status.NewMonitor(a.Service, slog.New(slog.DiscardHandler), a.consumer.Measure)
	m.Apply(&monitor.Settings{Address: address})
	defer m.Close()
	reply, err := http.Get("http://" + address + path)
	must(a.t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(a.t, err)
	return string(text)
}

func TestKafkaTopicThatIsNotKeyedByNodeIsReported(t *testing.T) {
	t.Parallel()
	const line = midnight + "c0-0c0s1n0 hello"
	for name, test := range map[string]struct {
		partitions int32
		keys       []string // of the line, in each partition in turn
		unkeyed    bool
	}{
		"no key":             {2, []string{""}, true},
		"a tag":              {2, []string{"console"}, true},
		"another blade":      {2, []string{"c0-0c0s10"}, true},
		"two partitioners":   {2, []string{"c0-0c0s1n0", "c0-0c0s1n0"}, true},
		"another spelling":   {2, []string{"C0-0C0S1N0"}, false},
		"its blade":          {2, []string{"c0-0c0s1"}, false},
		"a single partition": {1, []string{""}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newTopic(t, test.partitions)
			for i, key := range test.keys {
				k.write(int32(i), key, line)
			}
			a := start(t, k.asSource("g", "format: lines")+toFile)
			k.await("g")
			health := look(a, "/healthz")
			for _, reported := range []bool{
				strings.Contains(a.log.String(), "not keyed by node"),
				strings.HasPrefix(health, "failing\ncritical kafka_unkeyed"),
				strings.Contains(look(a, "/metrics"), `forewarn_kafka_flawed_lines_total{flaw="unkeyed"} 1`),
			} {
				if reported != test.unkeyed || strings.Contains(health, "kafka_uncounted") != (test.partitions > 1) {
					t.Errorf("reported: %v; health: %s", reported, health)
				}
			}
		})
	}
}

func TestKafkaNIDThatOnlyOneEdgeKnowsIsReported(t *testing.T) {
	t.Parallel()
	k := newTopic(t, 2)
	a, knowing := start(t, k.asSource("g", "")+toFile), startEdge(k)
	var byNID []string
	for nid := 4; nid < 8; nid++ {
		byNID = append(byNID, fmt.Sprintf("%snid%05d hello", midnight, nid))
		knowing.pass(fmt.Sprintf("%sc0-0c0s1n%d nid %d: Linux version 3.0.101", midnight, nid-4, nid), byNID[nid-4])
	}
	k.await("g")
	if a.consumer.Stats().Flaws[partitions.SplitNames].Current(time.Now()) || a.Node("nid00004").Name != "c0-0c0s1n0" {
		t.Errorf("one edge split the node: %v", a.NodeNames(10))
	}
	startEdge(k).pass(byNID...)
	k.await("g")
	if health := look(a, "/healthz"); !strings.Contains(health, "kafka_split_names") {
		t.Errorf("health: %s", health)
	}
}

func TestKafkaBadMessagesStallNothing(t *testing.T) {
	t.Parallel()
	k := newTopic(t, 1)
	bad := []string{"\xff\x00binary", `{"log":`, `[1]`, `{"other":"members"}`, strings.Repeat("[", 100_000)}
	for _, value := range append(bad, "", `{"log":"`+midnight+`c0-0c0s1n0 hello"}`) {
		k.write(0, "", value)
	}
	a := start(t, k.asSource("g", "format: json")+toFile)
	k.await("g")
	docs := a.documents()
	if len(docs) != len(bad)+1 || docs[0].Event.Kind != "pipeline_error" || docs[len(bad)].Message != "hello" {
		t.Errorf("got %.300q", linesOf(docs))
	}
	letters, err := os.ReadFile(filepath.Join(a.dir, "state", "bad-messages.jsonl"))
	must(t, err)
	for i, line := range slices.Collect(strings.Lines(string(letters))) {
		var letter struct {
			Offset int
			Value  []byte `json:"undecodable_base64"`
		}
		if must(t, json.Unmarshal([]byte(line), &letter)); letter.Offset != i || string(letter.Value) != bad[i] {
			t.Errorf("got the letter %.200s", line)
		}
	}
	if a.consumer.Stats().Bad != int64(len(bad)) || strings.Count(string(letters), "\n") != len(bad) {
		t.Errorf("counted %d", a.consumer.Stats().Bad)
	}
}

func TestKafkaRulesNameRealMetrics(t *testing.T) {
	t.Parallel()
	rules, err := os.ReadFile("../../examples/prometheus/rules.yml")
	must(t, err)
	scrape := look(start(t, newTopic(t, 1).asSource("g", "")+toFile), "/metrics")
	for _, name := range regexp.MustCompile(`forewarn_kafka_\w+`).FindAllString(string(rules), -1) {
		if !strings.Contains(scrape, "# TYPE "+name+" ") {
			t.Errorf("%s is in no scrape", name)
		}
	}
}

//go:build tensorflow

package kafka_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"forewarn/test/declining"
	"forewarn/test/testenv"
)

// slowDecline returns each hour's lines. Node cn1 logs an error every three hours, and fails in the 80th.
func slowDecline(begin time.Time) (hours [][]string) {
	for h := range 82 {
		at := begin.Add(time.Duration(h) * time.Hour)
		var lines []string
		for i := range 12 {
			lines = append(lines, declining.Line(at.Add(time.Duration(i)*5*time.Minute), fmt.Sprint("clock", i%4), "all is well"))
		}
		if late := at.Add(58 * time.Minute); h == 80 {
			lines = append(lines, declining.Line(late, "cn1", "Kernel panic - not syncing: Fatal exception"))
		} else if h%3 == 0 && h < 80 {
			lines = append(lines, declining.Corrected(late, "cn1", h))
		}
		hours = append(hours, lines)
	}
	return hours
}

func alertsOf(docs []doc) []string {
	return linesOf(slices.DeleteFunc(docs, func(d doc) bool { return d.Event.Kind != "alert" }))
}

// Each agent starts with an empty state folder: before the alert, twice while it is open, and after its end.
func TestKafkaHandoversKeepTroublesAndTheirAlert(t *testing.T) {
	t.Parallel()
	var heard diary
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = heard.Write(append(body, '\n'))
	}))
	defer hook.Close()
	settings := "model: " + declining.Model(t) + "\n" + toFile
	hours, k := slowDecline(time.Now().Add(-83*time.Hour)), newTopic(t, 1)
	edge, from := startEdge(k), 0
	var relayed []string
	for _, to := range []int{30, 50, 70, len(hours)} {
		a := start(t, k.asSource("relay", "")+settings+"max_age: 100h\nnotify: [webhook: {url: '"+hook.URL+"'}]\n")
		testenv.Eventually(t, "the state to be rebuilt", func() bool { return a.holds(1) })
		if read := a.consumer.Stats().ReadBack; read > 3*13 {
			t.Errorf("%d messages were read back, which is over three hours' worth", read)
		}
		edge.pass(slices.Concat(hours[from:to]...)...)
		k.await("relay")
		relayed, from = append(relayed, alertsOf(a.documents())...), to
	}
	steady := start(t, k.asSource("steady", "")+settings)
	k.await("steady")
	docs := steady.documents()
	if lines := len(slices.Concat(hours...)); len(docs) != lines+2 {
		t.Errorf("%d lines and one alert made %d documents", lines, len(docs))
	}
	if want := alertsOf(docs); !slices.Equal(relayed, want) || len(want) != 2 || !strings.Contains(want[1], `"confirmed"`) {
		t.Errorf("the agents in turn gave %s, and one steady agent %s", relayed, want)
	}
	told := heard.String()
	if strings.Count(told, `"kind":"decline","state":"firing"`) != 1 || strings.Count(told, `"kind":"decline","state":"resolved"`) != 1 ||
		!strings.Contains(told, "after an alert that it was declining") {
		t.Errorf("the webhook heard %s", told)
	}
}

// The group's offset is put back to what an agent had committed while it ran, which is all that kill -9 leaves.
func TestKafkaCrashAfterACheckpointCountsNoErrorTwice(t *testing.T) {
	t.Parallel()
	settings, k, at := "model: "+declining.Model(t)+"\n"+toFile, newTopic(t, 1), time.Now()
	edge, first := startEdge(k), start(t, k.asSource("first", "")+settings)
	var lines []string
	for page := range 17 {
		lines = append(lines, declining.Corrected(at.Add(time.Duration(page)*2*time.Minute), "cn1", page))
	}
	edge.pass(lines[:10]...)
	testenv.Eventually(t, "a checkpoint", func() bool { return k.size() > 10 })
	edge.pass(lines[10:16]...)
	k.await("first")
	fetch := kmsg.NewPtrOffsetFetchRequest()
	fetch.Group = k.name + "-first"
	stored, err := fetch.RequestWith(t.Context(), k.client)
	must(t, err)
	mark, commit := stored.Topics[0].Partitions[0], kmsg.NewPtrOffsetCommitRequest()
	commit.Group, commit.Topics = k.name+"-second", []kmsg.OffsetCommitRequestTopic{{
		Topic:      k.name,
		Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: mark.Offset, LeaderEpoch: -1, Metadata: mark.Metadata}},
	}}
	byName, err := kgo.NewClient(kgo.SeedBrokers(k.brokers...), kgo.MaxVersions(kversion.V3_6_0())) // later versions want the topic's id
	must(t, err)
	defer byName.Close()
	reply, err := commit.RequestWith(t.Context(), byName)
	must(t, err)
	must(t, kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode))
	if strings.Contains(*mark.Metadata, fmt.Sprintf("troubles=%d,", mark.Offset)) {
		t.Fatalf("no line came after the checkpoint in %q", *mark.Metadata)
	}

	second := start(t, k.asSource("second", "")+settings)
	edge.pass(lines[16])
	k.await("first")
	k.await("second")
	got, want := second.Node("cn1"), first.Node("cn1")
	if got.DecliningAlert == nil || got.DecliningAlert.ID != want.DecliningAlert.ID || !strings.Contains(got.Decline.Reason, "17 corrected errors") {
		t.Errorf("the second agent knows %+v and %+v", got.DecliningAlert, got.Decline)
	}
	if again := alertsOf(second.documents()); len(again) > 0 {
		t.Errorf("the alert fired again: %s", again)
	}
}

func TestKafkaLogsFlowWhereNoCheckpointIsWritten(t *testing.T) {
	t.Parallel()
	settings, line := "model: "+declining.Model(t)+"\n"+toFile, declining.Corrected(time.Now(), "cn1", 1)
	theirs := newTopic(t, 1)
	theirs.write(0, "cn1", line)
	a := start(t, theirs.asSource("g", "format: lines")+settings)
	theirs.await("g")
	wantIn(t, look(a, "/healthz"), "kafka_troubles_unsaved", "put a relay")
	output, _ := check(t, theirs.asSource("g", "format: lines")+settings)
	wantIn(t, output, "troubles are lost")
	if a.stop(); theirs.size() != 1 || !strings.Contains(a.log.String(), "put a relay") {
		t.Errorf("another program's topic has %d messages", theirs.size())
	}

	cluster := fakeBrokers(t)
	ours := newTopicOn(t, cluster.ListenAddrs(), 1)
	startEdge(ours).pass(line)
	cluster.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		topic, reply := request.(*kmsg.ProduceRequest).Topics[0], request.ResponseKind().(*kmsg.ProduceResponse)
		reply.Topics = []kmsg.ProduceResponseTopic{{
			Topic: topic.Topic, TopicID: topic.TopicID, Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: kerr.TopicAuthorizationFailed.Code}},
		}}
		return reply, nil, true
	})
	b := start(t, ours.asSource("g", "")+settings)
	ours.await("g")
	wantIn(t, look(b, "/healthz"), "kafka_troubles_unsaved", "needs Write")
	if len(b.documents()) != 1 || !strings.Contains(b.log.String(), "needs Write on the topic") {
		t.Error("the line was not delivered, or the refusal was not reported")
	}
}

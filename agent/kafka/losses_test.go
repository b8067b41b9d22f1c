package kafka_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"forewarn/test/testenv"
)

const hello = midnight + "c0-0c0s1n0 hello"

func hellos(count int) []string { return slices.Repeat([]string{hello}, count) }

func check(t *testing.T, settings string) (output string, passed bool) {
	text, err := exec.Command(testenv.Binary(t, "forewarn"), "check", "--config", writeConfig(t, t.TempDir(), settings)).CombinedOutput()
	return string(text), err == nil
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestKafkaRetentionWhileStoppedIsCounted(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		start        string
		before, kept int
	}{"some kept": {"earliest", 5, 3}, "none kept": {"earliest", 5, 0}, "nothing read before": {"latest", 0, 3}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := fakeBrokers(t)
			k := newTopicOn(t, cluster.ListenAddrs(), 1)
			settings := k.asSource("g", "format: lines, start: "+test.start) + toFile
			k.write(0, "", hellos(4)...)
			must(t, cluster.DeleteRecords(k.name, 0, 4)) // before the group began, so no loss
			k.write(0, "", hellos(test.before)...)
			first := start(t, settings)
			k.await("g")
			if first.stop(); first.consumer.Stats().Expired.Messages != 0 {
				t.Errorf("a new group lost %+v", first.consumer.Stats())
			}
			k.write(0, "", hellos(20+test.kept)...)
			must(t, cluster.DeleteRecords(k.name, 0, int64(4+test.before+20)))

			a := start(t, settings)
			testenv.Eventually(t, "the loss", func() bool { return a.consumer.Stats().Expired.Messages > 0 && a.Stats().Lines == int64(test.kept) })
			wantIn(t, look(a, "/healthz")+look(a, "/metrics")+a.log.String(), "kafka_lines_lost", "LINES LOST",
				`kafka_lost_messages_total{cause="retention"} 20`+"\n", `kafka_lost_messages_total{cause="compaction"} 0`)
		})
	}
}

func TestKafkaRetentionWhileRunningIsCounted(t *testing.T) {
	t.Parallel()
	cluster := fakeBrokers(t)
	k := newTopicOn(t, cluster.ListenAddrs(), 1)
	k.write(0, "", hello)
	a := start(t, k.asSource("g", "format: lines")+toFile)
	k.await("g")
	var held atomic.Bool
	release := make(chan struct{})
	cluster.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		held.Store(true)
		cluster.SleepControl(func() { <-release })
		return nil, nil, false
	})
	testenv.Eventually(t, "a fetch", held.Load)
	k.write(0, "", hellos(30)...)
	must(t, cluster.DeleteRecords(k.name, 0, 26))
	close(release)
	k.await("g")
	if lost, lines := a.consumer.Stats().Expired.Messages, a.Stats().Lines; lost != 25 || lines != 6 {
		t.Errorf("%d lost and %d read", lost, lines)
	}
}

func TestKafkaRetentionWhileRefusingIsShownAndCounted(t *testing.T) {
	t.Parallel()
	cluster, port := fakeBrokers(t), testenv.FreePort(t)
	k := newTopicOn(t, cluster.ListenAddrs(), 1)
	a := start(t, k.asSource("g", "format: lines")+fmt.Sprintf("spool_size: 1MiB\nsinks: [kafka: {brokers: '127.0.0.1:%d', topic: store}]", port))
	testenv.Eventually(t, "the partition", func() bool { return a.holds(1) })
	testenv.Eventually(t, "a full spool", func() bool {
		k.write(0, "", hello+" "+rand.Text()+strings.Repeat(" x", 20_000))
		return a.consumer.Stats().ReadAhead > 5
	})
	must(t, cluster.DeleteRecords(k.name, 0, k.size()))
	testenv.Eventually(t, "the warning", func() bool { return a.consumer.Stats().Overtaken > 0 })
	wantIn(t, look(a, "/healthz"), "critical kafka_overtaken")

	fakeBrokers(t, kfake.Ports(port), kfake.SeedTopics(1, "store"))
	k.write(0, "", hello)
	k.await("g")
	if s := a.consumer.Stats(); s.Expired.Messages == 0 || s.Expired.Messages+a.Stats().Lines != k.size() || s.Overtaken > 0 {
		t.Errorf("of %d lines %d are stored, and %+v", k.size(), a.Stats().Lines, s)
	}
	a.stop()
}

func TestKafkaTransactionsAreNoLoss(t *testing.T) {
	t.Parallel()
	k := newTopic(t, 1)
	client, err := kgo.NewClient(kgo.SeedBrokers(k.brokers...), kgo.DefaultProduceTopic(k.name), kgo.TransactionalID(k.name))
	must(t, err)
	defer client.Close()
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit, kgo.TryAbort, kgo.TryCommit} {
		must(t, client.BeginTransaction())
		must(t, client.ProduceSync(t.Context(), kgo.StringRecord(hello)).FirstErr())
		must(t, client.EndTransaction(t.Context(), end))
	}
	a := start(t, k.asSource("g", "format: lines")+toFile)
	k.await("g")
	if s := a.consumer.Stats(); s.Expired.Messages+s.Compacted.Messages+s.Bad != 0 || len(a.documents()) != 2 {
		t.Errorf("%d documents, and %+v", len(a.documents()), s)
	}
}

func TestKafkaCompactedTopicLosesNothingInSilence(t *testing.T) {
	t.Parallel()
	cluster := fakeBrokers(t)
	k := newTopicOn(t, cluster.ListenAddrs(), 1)
	k.name += "-compacted"
	must(t, cluster.CreateTopic(k.name, 1, map[string]string{"cleanup.policy": "compact,delete"}))
	for _, settings := range []string{k.asSink(), k.asSource("g", "") + toFile} {
		if output, passed := check(t, settings); passed || !strings.Contains(output, "cleanup.policy=delete") {
			t.Error(output)
		}
	}

	edge := startEdge(k)
	edge.hear(hello)
	testenv.Eventually(t, "the sink to refuse", func() bool { return edge.Stats().Delivery.Sinks[0].Err != nil })
	if sink := edge.Stats().Delivery.Sinks[0]; sink.Backlog == 0 || k.size() != 0 || !strings.Contains(sink.Err.Error(), "compacted") {
		t.Errorf("the sink stands at %+v", sink)
	}

	for i := range 100 { // the first is its node's only line, so the partition still begins there
		must(t, k.client.ProduceSync(t.Context(), &kgo.Record{Topic: k.name, Key: fmt.Append(nil, "cn", min(i, 1)), Value: []byte(hello)}).FirstErr())
	}
	cluster.Compact()
	a := start(t, k.asSource("g", "format: lines")+toFile)
	k.await("g")
	if s, lines := a.consumer.Stats(), a.Stats().Lines; lines > 3 || s.Compacted.Messages+s.Expired.Messages != 100-lines {
		t.Errorf("%d lines, and %+v", lines, s)
	}
	wantIn(t, look(a, "/healthz")+a.log.String(), "critical kafka_compacted", "LINES LOST")
}

func TestKafkaCheckNamesTheMissingRight(t *testing.T) {
	t.Setenv("KAFKA_PASSWORD", "hunter2")
	may := func(operation kmsg.ACLOperation) kfake.ACL {
		return kfake.ACL{Resource: kmsg.ACLResourceTypeTopic, Name: "logs", Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: operation, Allow: true}
	}
	cluster := fakeBrokers(t, kfake.EnableSASL(), kfake.EnableACLs(), kfake.SeedTopics(1, "logs"),
		kfake.User("PLAIN", "writer", "hunter2", may(kmsg.ACLOperationWrite)), kfake.User("PLAIN", "reader", "hunter2", may(kmsg.ACLOperationRead)))
	as := func(user string) string {
		return fmt.Sprintf("{brokers: '%s', topic: logs, sasl: {mechanism: plain, username: %s, password: {env: KAFKA_PASSWORD}}}", cluster.ListenAddrs()[0], user)
	}
	expect := func(settings string, passes bool, part string) {
		t.Helper()
		if output, passed := check(t, settings); passed != passes || !strings.Contains(output, part) || strings.Contains(output, "hunter2") {
			t.Errorf("no %q in:\n%s", part, output)
		}
	}
	writer := "sinks: [kafka: " + as("writer") + "]"
	expect(writer, true, "DescribeConfigs")
	expect("sinks: [kafka: "+as("reader")+"]", false, "WRITE on the topic")
	expect("listen: {kafka: "+as("writer")+"}", false, "READ on the topic")
	expect("listen: {kafka: "+as("reader")+"}", false, "READ on the group")

	cluster.ControlKey(kmsg.InitProducerID.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		reply := request.ResponseKind().(*kmsg.InitProducerIDResponse)
		reply.ErrorCode = kerr.ClusterAuthorizationFailed.Code
		return reply, nil, true
	})
	expect(writer, false, "IDEMPOTENT_WRITE")

	cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		reply := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		reply.ErrorCode, reply.ErrorMessage = kerr.SaslAuthenticationFailed.Code, new(fmt.Sprintf("refused %q", request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes))
		return reply, nil, true
	})
	expect(writer, false, "[hidden]")
	a := start(t, "listen: {kafka: "+as("reader")+"}\n"+toFile)
	testenv.Eventually(t, "the refusal", func() bool { return errors.Is(a.consumer.Stats().Err, kerr.SaslAuthenticationFailed) })
	if shown := look(a, "/healthz") + a.log.String(); strings.Contains(shown, "hunter2") {
		t.Error(shown)
	}
}

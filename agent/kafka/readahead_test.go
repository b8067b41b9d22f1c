package kafka_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"forewarn/test/testenv"
)

func TestKafkaWarningsGoOnPastAFullSpool(t *testing.T) {
	t.Parallel()
	k, lines := newTopic(t, 2), simulated(t, 0.25)
	edge := startEdge(k)
	for part := range slices.Chunk(lines, 500) {
		edge.pass(part...)
	}
	calm := start(t, k.asSource("calm", "")+toFile)
	k.await("calm")
	alerts, want := calm.Stats().Alerts, calm.documents()

	port := testenv.FreePort(t)
	dead := fmt.Sprintf("spool_size: 1MiB\nsinks: [file: {path: out.jsonl}, kafka: {brokers: '127.0.0.1:%d', topic: store}]\n", port)
	a := start(t, k.asSource("g", "")+dead)
	testenv.Eventually(t, "every alert, with the store dead", func() bool { return a.Stats().Alerts >= alerts })
	if stored, ahead := a.Stats().Lines, a.consumer.Stats().ReadAhead; stored >= int64(len(lines)) || ahead == 0 || k.committed("g") > 0 {
		t.Fatalf("of %d lines %d are stored, %d read ahead and %d committed", len(lines), stored, ahead, k.committed("g"))
	}

	fakeBrokers(t, kfake.Ports(port), kfake.SeedTopics(1, "store"))
	k.await("g")
	text := func(docs []doc) (all []string) {
		for _, d := range docs {
			all = append(all, strings.TrimSpace(d.line))
		}
		return all
	}
	if found := differences(text(a.documents()), text(want)); len(found) > 0 || alerts == 0 {
		t.Errorf("with %d alerts, the documents differ from an undisturbed agent's: %s", alerts, found)
	}
}

func TestKafkaDrainsGoOnPastAFullSpool(t *testing.T) {
	t.Parallel()
	k, drained := newTopic(t, 1), t.TempDir()
	start(t, k.asSource("g", "")+toFile+"min_free: 1000000GiB\n"+
		"scheduler: {drain: true, max_percent: 100, nodes: ['cn[01-04]'], drain_command: [touch, '"+drained+"/{node}']}")
	late := time.Now().Add(-time.Minute).UTC().Format("2006-01-02T15:04:05.000000+00:00")
	startEdge(k).pass(late+" cn01 kernel: NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.", time.Now().UTC().Format("2006-01-02T15:04:05.000000+00:00")+" cn02 all is well")
	testenv.Eventually(t, "the drain", func() bool { _, err := os.Stat(drained + "/cn01"); return err == nil })
}

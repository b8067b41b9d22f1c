package kafka_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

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

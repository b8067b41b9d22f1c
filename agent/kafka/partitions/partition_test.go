package partitions

import (
	"testing"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/ingest/message"
)

func TestKafkaSpeakersOfNoticesCountTowardsTheMachine(t *testing.T) {
	r := newReader(t, Bookmark{})
	var size eval.MachineSize
	for offset, speaker := range []string{"sched1", "sched2"} {
		line := "2024-03-01T00:00:00Z " + speaker + " slurmctld[7]: error: Nodes nid00009 not responding, setting DOWN"
		batch := r.decoder.Decode([]*message.Message{{Offset: int64(offset), Value: []byte(line)}})
		out, _, err := r.ProcessBatch(batch, batch.Records, time.Time{})
		if err != nil {
			t.Fatal(err)
		}
		size.Add(out)
	}
	if size.Nodes != 3 {
		t.Errorf("counted %d hosts, want two speakers and their subject", size.Nodes)
	}
}

package service

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"
)

func TestTheNextForewarnDoubtsAnUnverifiedLine(t *testing.T) {
	first := newSite(t).open()
	must(t, first.Unverified().IngestLines("syslog", "127.0.0.1", live("c0-0c0s1n0", panicText)))
	must(t, first.IngestLines("syslog", "127.0.0.1", live("c0-0c0s2n0", panicText)))
	second := newSite(t).open()
	for _, line := range first.finish("out.jsonl") {
		var record map[string]any
		must(t, json.Unmarshal([]byte(line), &record))
		entry, err := msgp.AppendIntf(nil, []any{1700000000, record})
		must(t, err)
		second.ingest(entry)
	}
	got := second.expectDocuments(2)
	if strings.Contains(got[0], `"failure"`) || !strings.Contains(got[0], `"unverified_sender":true`) || !strings.Contains(got[1], `"failure"`) {
		t.Errorf("got %s", got)
	}
}

func TestUnverifiedLinesHoldUpNoListener(t *testing.T) {
	s := newSite(t).open()
	s.setRoom(false)
	s.refused(s.Unverified().IngestLines("syslog", "127.0.0.1", live("c0-0c0s1n0", panicText)))
}

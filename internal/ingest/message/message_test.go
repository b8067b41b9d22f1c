package message

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/ecs"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/catalog"
)

func newDecoder(t testing.TB, layout Layout) *Decoder {
	rules, err := catalog.Load()
	if err != nil {
		t.Fatal(err)
	}
	lines, err := parser.New(parser.Options{Catalog: rules})
	if err != nil {
		t.Fatal(err)
	}
	return NewDecoder(layout, lines, time.FixedZone("", -3600))
}

func sent(key, value string) []*Message {
	return []*Message{{Key: []byte(key), Value: []byte(value), Timestamp: time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)}}
}

func TestKafkaFormats(t *testing.T) {
	lines, raw := Layout{Format: Lines}, Layout{Format: JSON}
	split := Layout{JSON, Fields{Message: "body.text", Host: "host.name", Time: "ts", App: "tag"}}
	const line, parsed = "2024-03-01T00:00:01+00:00 c0-0c0s1n0 hello", "00:00:01.000 c0-0c0s1n0//hello{}{}"
	for _, test := range []struct {
		layout           Layout
		key, value, want string
	}{
		{lines, "", line, parsed},
		{lines, "", "\uFEFF" + line + "\r\n\r\n" + line + "\r\n", parsed + parsed},
		{lines, "console.x1000c0s0b0n0", "no header", "12:00:00.000 x1000c0s0b0n0//no header{}{}"},
		{raw, "", `{"log":"` + line + `\n"}`, parsed},
		{raw, "", `{"message":"` + line + `","n":NaN,"event":[1.5,{"a":"\u0001é"}]}`, `00:00:01.000 c0-0c0s1n0//hello{"n":"NaN"}{"event":[1.5,{"a":"\u0001é"}]}`},
		{split, "", `{"body":{"text":"hello","k":true},"host.name":"n1","tag":"kernel","ts":"2024-03-01T00:00:01.5Z"}`, `00:00:01.500 n1/kernel/hello{"body":{"k":true}}{}`},
		{split, "", `{"body.text":"hello","host.name":"n1","ts":"2024-03-01 00:00:01"}`, "01:00:01.000 n1//hello{}{}"},
		{split, "", `{"body.text":"hello","host.name":"n1","ts":1709251201.25}`, "00:00:01.250 n1//hello{}{}"},
		{split, "", `{"body.text":"hello","host.name":"n1","ts":"1709251201250000000"}`, "00:00:01.250 n1//hello{}{}"},
		{split, "", `{"body.text":"hello","host.name":"n1","ts":"soon"}`, `12:00:00.000 n1//hello{"ts":"soon"}{}`},
		{Layout{}, "", `{"@timestamp":"2024-03-01T00:00:01Z","event":{"kind":"alert"},"message":"","forewarn":{}}`, ""},
	} {
		batch, got := newDecoder(t, test.layout).Decode(sent(test.key, test.value)), ""
		for _, r := range batch.Records {
			got += fmt.Sprintf("%s %s/%s/%s{%s}{%s}", r.Time.UTC().Format("15:04:05.000"), r.Host, r.App, r.Message, r.Extra, r.Original)
		}
		if got != test.want || len(batch.Labels) == 2 && batch.Labels[0].ID == batch.Labels[1].ID {
			t.Errorf("%s:\n got %s\nwant %s", test.value, got, test.want)
		}
	}
}

// enrich returns the documents of a decoded batch, as an agent with no model writes them.
func enrich(t testing.TB, batch *Batch) *document.Batch {
	pipe, err := pipeline.New(pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	out, _ := pipe.Process(batch.Records)
	var ids []document.ID
	for _, label := range batch.Labels {
		ids = append(ids, label.ID)
	}
	docs := new(document.Batch)
	ecs.NewEncoder(ecs.All).Events(docs, batch.Records, ids, out)
	return docs
}

func TestKafkaKeepsEveryFieldAndTheID(t *testing.T) {
	for _, value := range []string{
		`{"log":"<30>1 2024-03-01T00:00:01.5-07:00 c0-0c0s1n0 cron 77 p0-20240229t081500 -  a \"job\"","pod":{"a":[1]},"event":"theirs"}`,
		`{"log":"[2024-03-01T00:00:01.000] error: Node nid00004 not responding, setting DOWN"}`,
		`{"log":"no header"}`, `not JSON`,
	} {
		edge := enrich(t, newDecoder(t, Layout{Format: JSON}).Decode(sent("", value)))
		again := enrich(t, newDecoder(t, Layout{}).Decode(NewRouter().Route(edge, 1)))
		if string(again.JSON) != string(edge.JSON) || again.Entries[0] != edge.Entries[0] {
			t.Errorf("the edge wrote\n%sand the agent\n%s", edge.JSON, again.JSON)
		}
	}
}

func TestAnUnverifiedDocumentIsNotBelieved(t *testing.T) {
	const doc = `{"@timestamp":"2024-03-01T00:00:01Z","event":{"kind":"event"},"host":{"name":"cn1"},"message":"Kernel panic - not syncing",%s"forewarn":{"risk":0}}`
	for _, layout := range []Layout{{}, {Format: JSON}} {
		for mark, believed := range map[string]bool{"": true, `"unverified_sender":true,`: false} {
			if got := newDecoder(t, layout).Decode(sent("", fmt.Sprintf(doc, mark))).Records[0]; (got.Phrase != nil) != believed {
				t.Errorf("%+v with %q: got %+v", layout, mark, got)
			}
		}
	}
}

func FuzzKafkaMessage(f *testing.F) {
	f.Add(`{"@timestamp":"2024-03-01T00:00:01Z","event":{"kind":"event"},"host":{"name":"nid00001"},"message":"x","a":[1],` +
		`"forewarn":{"subject":["n2"],"failure":[{"node":"n2"}],"location":{"nid":3},"route":{"crowd":2},"original":{"b":1}}}`)
	f.Add(`{"log":"2024-03-01T00:00:01+00:00 c0-0c0s1n0 hello","ts":1e9,"h":"n1","x":-}`)
	decoders := []*Decoder{newDecoder(f, Layout{}), newDecoder(f, Layout{Format: Lines}), newDecoder(f, Layout{JSON, Fields{Time: "ts", Host: "h"}})}
	f.Fuzz(func(t *testing.T, value string) {
		for _, d := range decoders {
			for _, line := range enrich(t, d.Decode(sent("nid00001", value))).All() {
				if !json.Valid(line) {
					t.Fatalf("wrote %s", line)
				}
			}
		}
	})
}

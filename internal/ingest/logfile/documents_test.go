package logfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"forewarn/parser"
	"forewarn/parser/catalog"
)

// tickDocuments returns a document for each second, two to a time, with text that looks like JSON's own marks.
func tickDocuments(count int) (documents, messages []string) {
	for n := range count {
		messages = append(messages, fmt.Sprintf(`tick %d "hits":[ } \`, n))
		documents = append(documents, fmt.Sprintf(`{"@timestamp":%q,"host":{"name":"cn01"},"message":%q}`, at(n/2), messages[n]))
	}
	return documents, messages
}

func savedSearch(documents []string) string {
	return `{"took":1,"timed_out":false,"_shards":{"failed":0},"hits":{"total":{"value":9},"hits":[{"_id":"a","_source":` +
		strings.Join(documents, `},{"_id":"a","_source":`) + `}]},"aggregations":{"a":{"buckets":[{"key":"]"}]}}}`
}

func pretty(text string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(text), "", "  ")
	return out.String()
}

func TestEveryWrappingOfJSON(t *testing.T) {
	documents, messages := tickDocuments(3000)
	lines, array := strings.Join(documents, "\n")+"\n", "["+strings.Join(documents, ",")+"]"
	backwards := slices.Clone(documents)
	slices.Reverse(backwards)
	for name, text := range map[string]string{
		"lines":           lines,
		"Windows":         "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n"),
		"gzip":            packed(t, "gzip", lines),
		"array":           array,
		"pretty array":    pretty(array),
		"newest first":    strings.Join(backwards, "\n"),
		"json-seq":        "\x1e" + strings.Join(documents, "\n\x1e"),
		"json-sse":        "data: " + strings.Join(documents, "\n\ndata: "),
		"bulk":            `{"index":{}}` + "\n" + strings.Join(documents, "\n{\"create\":{\"_index\":\"a\"}}\n"),
		"elasticdump":     `{"_index":"a","_source":` + strings.Join(documents, "}\n"+`{"_index":"a","_source":`) + "}\n",
		"search":          savedSearch(documents),
		"searches":        savedSearch(documents[2000:]) + pretty(savedSearch(documents[:2000])) + `{"hits":{"hits":[]}}`,
		"multiple search": `{"responses":[` + savedSearch(documents[:10]) + "," + savedSearch(documents[10:]) + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			read(t, Options{}, folderOf(t, map[string]string{"export": text})).expect(t, messages)
		})
	}
}

func TestJSONFromALivePipe(t *testing.T) {
	documents, messages := tickDocuments(4)
	pipe, writer := io.Pipe()
	go func() { _, _ = io.WriteString(writer, documents[0]+"\n") }()
	opts := Options{Stdin: io.MultiReader(pipe, iotest.OneByteReader(strings.NewReader(pretty(savedSearch(documents[1:])))))}
	opts.Progress = func(_, _ int64) { _ = writer.Close() } // the rest comes only once the first has been read
	read(t, opts, "-").expect(t, messages)
}

func TestDamageCostsOneDocument(t *testing.T) {
	documents, messages := tickDocuments(3)
	for cut := 2; cut < len(documents[1]); cut++ {
		files := map[string]string{"log": documents[0] + "\n" + documents[1][:cut] + "\n" + documents[2]}
		if cut%5 == 0 || strings.ContainsAny(documents[1][cut-1:cut], `\[{`) {
			read(t, Options{}, folderOf(t, files)).expect(t, []string{messages[0], messages[2]}, "cut short")
		}
	}
	search := pretty(savedSearch(documents))
	cutShort, _, _ := strings.Cut(search, "tick 2")
	read(t, Options{}, folderOf(t, map[string]string{"log": cutShort})).expect(t, messages[:2], "cut short")
	read(t, Options{}, folderOf(t, map[string]string{"log": strings.Replace(search, "false", "true", 1)})).expect(t, messages, "timed out")
}

func TestWhatIsNotFoundIsNamed(t *testing.T) {
	const odd = `{"when":"2024-03-01T00:00:00Z","where":{"node":"cn01"},"what":"hello"}`
	folder := folderOf(t, map[string]string{"log": odd})
	var opts Options
	for _, step := range []struct {
		setting, name string
		field         *string
	}{{"fields.message", "what", &opts.Fields.Message}, {"fields.host", "where.node", &opts.Fields.Host}, {"fields.time", "when", &opts.Fields.Time}} {
		if err := read(t, opts, folder).err; err == nil || !strings.Contains(err.Error(), step.setting) || !strings.Contains(err.Error(), `"where.node"`) {
			t.Errorf("got %v, want it to name %s and the keys", err, step.setting)
		}
		*step.field = step.name
	}
	read(t, opts, folder).expect(t, []string{"hello"})
	export := folderOf(t, map[string]string{"log": "__CURSOR=s=1\n__REALTIME_TIMESTAMP=1748772000000000\nMESSAGE=hello\n\n"})
	if err := read(t, opts, export).err; err == nil || !strings.Contains(err.Error(), "journalctl's export mode") {
		t.Errorf("got %v", err)
	}
}

func TestASitesOwnFormatForJSONStillHolds(t *testing.T) {
	var opts Options
	opts.Parser.Formats = []parser.CustomFormat{{Name: "own", Pattern: `^\{"t":"(?P<time>[^"]+)","m":"(?P<message>[^"]*)"`}}
	read(t, opts, folderOf(t, map[string]string{"log": `{"t":"2024-03-01T00:00:00Z","m":"hello"}`})).expect(t, []string{"hello"})
}

func TestRedfish(t *testing.T) {
	r := read(t, Options{}, folderOf(t, map[string]string{
		"events.json": `{"Context":"x1000c0s2b0","Events":[{"EventTimestamp":"2024-03-01T00:00:01+00:00","MessageId":"OpenBMC.0.1.CPUThermalTrip",
			"Message":"CPU 1 Thermal Trip.","OriginOfCondition":{"@odata.id":"/redfish/v1/Systems/Node1"}}]}`,
		"nid001048/sel.json": `{"Name":"Log Entries","Members":[{"Created":"2024-03-01T00:00:02Z","EntryType":"SEL","SensorType":"Processor",
			"EntryCode":"Deassert","MessageId":"CPU0000","Message":"CPU 1 has an internal error (IERR)."}],"Members@odata.count":1}`,
	}))
	r.expect(t, []string{"CPUThermalTrip | CPU 1 Thermal Trip. | Asserted", "Processor | CPU 1 has an internal error (IERR). | Deasserted"})
	for i, host := range []string{"x1000c0s2b0n1", "nid001048"} {
		if rec := r.records[i]; rec.Host != host || rec.Time != at(i+1) || rec.Format != parser.SEL {
			t.Errorf("got %+v", rec)
		}
	}
}

func TestAUsersLineCarriesItsProof(t *testing.T) {
	const entry = `{"__REALTIME_TIMESTAMP":"1748772000000000","_HOSTNAME":"cn01","_TRANSPORT":"syslog","_UID":"1000","MESSAGE":"hello"}`
	r := read(t, Options{}, folderOf(t, map[string]string{"log": entry}))
	if r.expect(t, []string{"hello"}); r.records[0].Origin != parser.User || r.records[0].Extra != `"_TRANSPORT":"syslog","_UID":"1000"` {
		t.Errorf("got %+v", r.records[0])
	}
}

func TestSearchesAsPeopleSaveThem(t *testing.T) {
	documents, messages := tickDocuments(4)
	search := pretty(savedSearch(documents))
	raw := strings.Replace(search, strconv.Quote(messages[1]), `"""`+strings.Replace(messages[1], " }", "\n}", 1)+`"""`, 1)
	for name, text := range map[string]string{
		"Kibana's console":    raw,
		"the hits alone":      pretty(`{"total":4,"hits":[{"_source":` + strings.Join(documents, `},{"_source":`) + `}]}`),
		"a field called hits": strings.ReplaceAll(strings.Join(documents, "\n"), `"host"`, `"cache":{"hits":[3]},"disk":{"hit":1},"host"`),
	} {
		t.Run(name, func(t *testing.T) {
			read(t, Options{}, folderOf(t, map[string]string{"log": text})).expect(t, messages)
		})
	}
	for _, text := range []string{"GET logs-*/_search\n" + search, "```json\n" + strings.Join(documents, "\n")} {
		if r := read(t, Options{}, folderOf(t, map[string]string{"log": text})); r.err != nil || len(r.records) != len(messages)+1 {
			t.Errorf("%.20q: got %d lines, %v", text, len(r.records), r.err)
		}
	}
}

func TestDamageInAPrettySearchCostsOneHit(t *testing.T) {
	documents, messages := tickDocuments(4)
	search, first := pretty(savedSearch(documents)), pretty(savedSearch(documents[:2]))
	cutInText, _, _ := strings.Cut(first, "tick 1")
	for name, text := range map[string]string{
		"a lost quote":          strings.Replace(search, strconv.Quote(messages[1]), `"tick`, 1),
		"dots":                  strings.Replace(pretty(savedSearch(slices.Delete(slices.Clone(documents), 1, 2))), "\n      },", "\n      },\n...", 1),
		"cut in a string":       cutInText + "\n" + pretty(savedSearch(documents[2:])),
		"cut at the line's end": cutInText[:strings.LastIndexByte(cutInText, '\n')+1] + pretty(savedSearch(documents[2:])),
	} {
		t.Run(name, func(t *testing.T) {
			read(t, Options{}, folderOf(t, map[string]string{"log": text})).expect(t, []string{messages[0], messages[2], messages[3]}, "in 1 places")
		})
	}
}

func TestAWrongZoneIsNamed(t *testing.T) {
	const document = `{"@timestamp":"2024-03-01T17:00:02.345Z","message":"Mar  1 10:00:00 cn01 kernel: hello"}`
	opts := Options{Parser: parser.Options{Zone: time.UTC}}
	read(t, opts, folderOf(t, map[string]string{"log": document})).expect(t, []string{"hello"}, "about 7 hours")
}

func TestAHeadersHostIsBelievedWhereHeadersAreUsual(t *testing.T) {
	const (
		whole    = "Mar  1 10:00:00 cn01 kernel: hello"
		document = `{"@timestamp":"2024-03-01T10:00:00Z","host":"relay","program":"kernel","message":%q}` + "\n"
	)
	for first, want := range map[string]struct{ host, message string }{whole: {"cn01", "hello"}, "hello": {"relay", whole}} {
		r := read(t, Options{}, folderOf(t, map[string]string{"log": fmt.Sprintf(document+document, first, whole)}))
		if r.expect(t, []string{"hello", want.message}); r.records[1].Host != want.host {
			t.Errorf("after %q: got the host %s, want %s", first, r.records[1].Host, want.host)
		}
	}
}

func TestTheShipperKnewTheZoneOfSlurmsLog(t *testing.T) {
	const document = `{"@timestamp":"2024-03-01T00:00:00Z","message":"[2024-03-01T05:45:00.000] hello"}`
	r := read(t, Options{}, folderOf(t, map[string]string{"log": document}))
	if r.expect(t, []string{"hello"}); r.records[0].Time.UTC().Hour() != 0 {
		t.Errorf("got %v", r.records[0].Time)
	}
}

func TestRedfishFaults(t *testing.T) {
	opts := Options{Parser: parser.Options{Catalog: must(catalog.Load())(t)}}
	for _, test := range []struct{ members, message, want string }{
		{`"MessageId":"OpenBMC.0.1.CPUThermalTrip"`, "CPU 1 Thermal Trip.", "terminal error hardware"},
		{`"MessageId":"OpenBMC.0.1.CPUError"`, "CPU Error Occurred: IERR on CPU 2.", "terminal error hardware"},
		{`"MessageId":"OpenBMC.0.1.CPUError"`, "CPU Error Occurred: SMI Timeout.", "none error hardware"},
		{`"MessageId":"OpenBMC.0.1.MemoryECCUncorrectable"`, "Memory ECC uncorrectable error. Socket=1 Channel=A DIMM=2 Rank=0.", "none error mce"},
		{`"MessageId":"OpenBMC.0.1.ADDDCCorrectable"`, "ADDDC Correctable Error.Socket=1 Channel=A DIMM=2 Rank=0.", "none unknown mce"},
		{`"MessageId":"OpenBMC.0.1.BMCKernelPanic"`, "BMC rebooted due to kernel panic.", "none unknown "},
		{`"MessageId":"ResourceEvent.1.0.ResourceErrorThresholdExceeded"`, "The resource property Port1 has exceeded error threshold of value 9.", "none unknown hardware"},
		{`"MessageId":"IDRAC.2.9.CPU0001"`, "CPU 1 has a thermal trip (over-temperature) event.", "terminal error hardware"},
		{`"SensorType":"Processor","EntryCode":"Assert"`, "CPU 1 has an internal error (IERR).", "terminal error hardware"},
		{`"SensorType":"Processor","EntryCode":"Deassert"`, "CPU 1 has an internal error (IERR).", "none unknown "},
		{`"MessageId":"OpenBMC.0.1.CPUThermalTrip"`, "", "terminal error hardware"},
		{`"MessageId":"IDRAC.2.9.CPU0001"`, "", "terminal error hardware"},
		{`"MessageId":"IDRAC.2.9.CPU0002"`, "", "none unknown "},
		{`"EntryType":"Oem"`, "Uncorrectable Machine Check Exception (Board 0, Processor 2, APIC ID 0x00000040, Bank 0x00000004)", "terminal error mce"},
		{`"EntryType":"Oem"`, "Automatic Operating System Shutdown Initiated Due to Overheat Condition", "terminal error hardware"},
	} {
		entry := fmt.Sprintf(`{"Created":"2024-03-01T00:00:02Z",%s,"Message":%q}`, test.members, test.message)
		r := read(t, opts, folderOf(t, map[string]string{"nid001048/sel.json": entry}))
		check(t, r.err)
		rule := r.records[0].Phrase.Rule
		if got := fmt.Sprint(rule.Role, " ", rule.Label, " ", rule.Class); got != test.want || r.records[0].Host != "nid001048" {
			t.Errorf("%s: got %s on %q, want %s", entry, got, r.records[0].Host, test.want)
		}
	}
}

func TestOneLongFileOfJSONReadsAlikeOnSeveralCores(t *testing.T) {
	const end = 30_000
	var text strings.Builder
	for second := range end {
		fmt.Fprintf(&text, `{"@timestamp":%q,"host":"c0-0c0s1n2","message":"tick %d"}`+"\n", at(second).UTC().Format(time.RFC3339), second)
		switch second {
		case 9000, 20_000:
			text.WriteString(`{"message":"cut sh` + "\n")
		case end - 1:
			text.WriteString(`{"host":"c0-0c0s1n2","when":"late","message":"undated"}` + "\n")
		}
	}
	folder := folderOf(t, map[string]string{"log.json": text.String()})
	for _, workers := range []int{1, 3} {
		read(t, Options{Workers: workers}, folder).expect(t, append(messagesOf(ticks(0, end, 1)), "undated"), "in 2 places", `["host" "when" "message"]`)
	}
}

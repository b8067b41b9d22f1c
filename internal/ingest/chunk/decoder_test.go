package chunk

import (
	"encoding/base64"
	"math"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/ingest/limits"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

const (
	consoleLine = "2016-04-24T00:00:01.250000-07:00 c0-0c0s3n2 LustreError: 11-0: lost connection"
	arrival     = stamp.Time(1_500_000_000e6)

	seconds     = "\x57\x1c\x6e\xf0" // 1461481200
	quarter     = "\x0e\xe6\xb2\x80" // 250,000,000 nanoseconds
	usualHeader = "\x92\xd7\x00" + seconds + quarter + "\x80"
)

// raw is msgpack that pack passes through.
type raw string

// pack encodes a map from keys and values in turn, so that keys may repeat and be of any type.
func pack(items ...any) raw {
	data := msgp.AppendMapHeader(nil, uint32(len(items)/2))
	for _, item := range items {
		if ready, ok := item.(raw); ok {
			data = append(data, ready...)
		} else {
			data, _ = msgp.AppendIntf(data, item)
		}
	}
	return raw(data)
}

func entryOf(items ...any) string { return "\x92" + usualHeader + string(pack(items...)) }

func newDecoder(t testing.TB) *Decoder {
	t.Helper()
	rules, err := catalog.Load()
	if err != nil {
		t.Fatal(err)
	}
	p, err := parser.New(parser.Options{Catalog: rules})
	if err != nil {
		t.Fatal(err)
	}
	return NewDecoder(p)
}

func decode(t *testing.T, tag, entries string, want int) *Chunk {
	t.Helper()
	c := newDecoder(t).Decode(tag, []byte(entries), arrival)
	if len(c.Records) != want {
		t.Fatalf("got %+v, want %d records", c, want)
	}
	return c
}

func TestEveryFormOfTime(t *testing.T) {
	const whole, precise = stamp.Time(1461481200e6), stamp.Time(1461481200.25e6)
	for name, test := range map[string]struct {
		start string
		want  stamp.Time
	}{
		"Fluent Bit 5":        {"\x92" + usualHeader, precise},
		"tail":                {"\x92\x92\xd7\x00" + seconds + quarter + "\xdf\x00\x00\x00\x00", precise},
		"Fluent Bit 4":        {"\xdd\x00\x00\x00\x02\xdd\x00\x00\x00\x02\xd7\x00" + seconds + quarter + "\xdf\x00\x00\x00\x00", precise},
		"EventTime":           {"\x92\xd7\x00" + seconds + quarter, precise},
		"EventTime as ext8":   {"\x92\xc7\x08\x00" + seconds + quarter, precise},
		"EventTime as ext32":  {"\x92\xc9\x00\x00\x00\x08\x00" + seconds + quarter, precise},
		"uint32":              {"\x92\xce" + seconds, whole},
		"int64":               {"\x92\xd3\x00\x00\x00\x00" + seconds, whole},
		"fixint":              {"\x92\x05", 5e6},
		"float64":             {"\x92" + string(msgp.AppendFloat64(nil, 1461481200.25)), precise},
		"uint32 and metadata": {"\x92\x92\xce" + seconds + "\x80", whole},
		"nil":                 {"\x92\xc0", arrival},
		"NaN":                 {"\x92" + string(msgp.AppendFloat64(nil, math.NaN())), arrival},
		"milliseconds":        {"\x92" + string(msgp.AppendInt64(nil, 1461481200250)), arrival},
		"another extension":   {"\x92\xd4\x07\x01", arrival},
	} {
		t.Run(name, func(t *testing.T) {
			one := test.start + string(pack("log", "a line with no time"))
			c := decode(t, "tag", one+one, 2)
			if got := c.Records[1]; got.Time != test.want || got.Message != "a line with no time" || got.Broken {
				t.Errorf("got %+v, want the time %v", got, test.want)
			}
			if c.Precise != (test.want == precise) || (c.Untimed == 2) != (test.want == arrival) {
				t.Errorf("Precise is %v and Untimed %d", c.Precise, c.Untimed)
			}
		})
	}
}

func TestGroupMarkersAndMetricsAreNoRecords(t *testing.T) {
	start := "\x92\x92\xd7\x00\xff\xff\xff\xff\x00\x00\x00\x00\x80" + string(pack("resource", pack(), "scope", pack()))
	end := "\x92\x92\xd7\x00\xff\xff\xff\xfe\x00\x00\x00\x00\x80\x80"
	metrics := string(pack("meta", pack(), "metrics", []int{1}))
	c := decode(t, "tag", start+entryOf("log", consoleLine)+end+"\x92\xff\x80"+metrics+entryOf("log", consoleLine), 2)
	if c.NotLogs != 1 || c.Records[1].Host != "c0-0c0s3n2" {
		t.Errorf("got %+v", c)
	}
}

func TestRecords(t *testing.T) {
	type seen struct{ time, host, app, pid, message, extra, original string }
	const lineTime, entryTime, body = "2016-04-24T07:00:01.250000Z", "2016-04-24T07:00:00.250000Z", "LustreError: 11-0: lost connection"
	console := func(extra, original string) seen { return seen{lineTime, "c0-0c0s3n2", "", "", body, extra, original} }
	for name, test := range map[string]struct {
		tag   string
		items []any
		want  seen
	}{
		"log":             {"", []any{"log", consoleLine}, console("", "")},
		"message":         {"", []any{"message", consoleLine}, console("", "")},
		"binary":          {"", []any{[]byte("log"), []byte(consoleLine)}, console("", "")},
		"collector's own": {"", []any{"message", consoleLine, "host", "smw"}, console("", `"host":"smw"`)},
		"other fields": {"", []any{"n", 1, "log", consoleLine, "k8s", pack("pod", "a", "up", []any{true, nil, 2.0})},
			console(`"n":1,"k8s":{"pod":"a","up":[true,null,2.0]}`, "")},
		"our schema's keys": {"", []any{"log", consoleLine, "event", "x", "forewarn.risk", 0.5, "_id", 7},
			console("", `"event":"x","forewarn.risk":0.5,"_id":7`)},
		"repeated keys": {"", []any{"log", consoleLine, "log", "again", "a", 1, "a", 2, "a", 3, "m", pack("b", 1, "b", 2)},
			console(`"a":1,"m":{"b":1,"b_2":2}`, `"log":"again","a":2,"a_2":3`)},
		"a value and an object": {"", []any{"log", consoleLine, "a", 1, "a.b", 2, "c.d", 3, "c", 4},
			console(`"a":1,"c.d":3`, `"a.b":2,"c":4`)},
		"keys that are no names": {"", []any{"log", consoleLine, 7, "x", "", 1, "a..b", 2, "\xff", "\xfe", "\xfd", 3},
			console(`"7":"x"`, `"_2":1,"a__b":2,"�":"�","�_3":3`)},
		"numbers that a store refuses": {"", []any{"log", consoleLine, "a", math.Inf(1), "b", uint64(math.MaxUint64)},
			console(`"a":"+Inf","b":"18446744073709551615"`, "")},
		"syslog input": {"", []any{"pri", "6", "time", "2016-04-24T00:00:05-07:00", "host", "c0-0c0s0n1", "ident", "aprun",
			"pid", "42", "msgid", "-", "extradata", "[a@34]", "message", " started"},
			seen{"2016-04-24T07:00:05.000000Z", "c0-0c0s0n1", "aprun", "42", "started", `"extradata":"[a@34]"`, ""}},
		"systemd input": {"", []any{"_HOSTNAME", "nid001048", "SYSLOG_IDENTIFIER", "kernel", "_BOOT_ID", "f", "MESSAGE", "Oops"},
			seen{entryTime, "nid001048", "kernel", "", "Oops", `"_BOOT_ID":"f"`, ""}},
		"a site's parser": {"", []any{"host", "c0-0c0s0n1", "message", "Oops"}, seen{entryTime, "c0-0c0s0n1", "", "", "Oops", "", ""}},
		"ConMan by Path_Key": {"logs", []any{"path", "/var/log/conman/console.x1000c0s1b0n0", "log", "2024-03-01 10:00:00 Oops\r"},
			seen{"2024-03-01T10:00:00.000000Z", "x1000c0s1b0n0", "", "", "Oops", `"path":"/var/log/conman/console.x1000c0s1b0n0"`, ""}},
		"ConMan by tag": {"ex.var.log.conman.console.x1000c0s1b0n1", []any{"log", "2024-03-01 10:00:00 Oops"},
			seen{"2024-03-01T10:00:00.000000Z", "x1000c0s1b0n1", "", "", "Oops", "", ""}},
		"no text": {"", []any{"cpu", 0.5, "log", 12},
			seen{entryTime, "", "", "", "the record has no text under log or message", `"cpu":0.5`, `"log":12`}},
	} {
		t.Run(name, func(t *testing.T) {
			r := decode(t, test.tag, entryOf(test.items...), 1).Records[0]
			if got := (seen{r.Time.String(), r.Host, r.App, r.PID, r.Message, r.Extra, r.Original}); got != test.want {
				t.Errorf("got  %+v\nwant %+v", got, test.want)
			}
			if r.Broken != (name == "no text") || r.Broken != (r.Phrase == nil) {
				t.Errorf("Broken is %v and Phrase %v", r.Broken, r.Phrase)
			}
		})
	}
}

// Each chunk is copied over the one before, so nothing that the decoder remembers may point into it.
func TestAChunkIsNotReadWithTheKeysOrFileOfTheLast(t *testing.T) {
	d := newDecoder(t)
	for _, test := range []struct{ key, node, host string }{
		{"path", "x1000c0s0b0n0", "x1000c0s0b0n0"},
		{"path", "x1000c0s0b0n1", "x1000c0s0b0n1"},
		{"note", "x1000c0s0b0n2", ""},
	} {
		c := d.Decode("tag", []byte(entryOf(test.key, "/var/log/conman/console."+test.node, "log", "text")), arrival)
		if c.Records[0].Host != test.host {
			t.Errorf("%+v: got %+v", test, c)
		}
	}
}

func TestMetadataIsKept(t *testing.T) {
	r := decode(t, "tag", "\x92\x92\x05"+string(pack("severity", 3)+pack("log", consoleLine)), 1).Records[0]
	if r.Original != `"metadata":{"severity":3}` {
		t.Errorf("got %s", r.Original)
	}
}

func TestUndecodableBytesAreDelivered(t *testing.T) {
	good := entryOf("log", consoleLine)
	for name, test := range map[string]struct{ bad, after, cause string }{
		"cut short":    {good[:40], "", "ends inside"},
		"not msgpack":  {"\xc1 and more", "", "expected [time"},
		"huge claim":   {"\x92\x05\x81\xa1k\xdd\xff\xff\xff\xff", "", "ends inside"},
		"wrong shape":  {"\x93\x01\x02\x03", good, "expected [time"},
		"no map":       {"\x92\x05\xa2hi", good, "expected [time"},
		"too deep":     {entryOf("k", raw(strings.Repeat("\x91", 1<<20)+"\x01")), good, "levels deep"},
		"too many key": {entryOf(make([]any, 2*limits.Fields+2)...), good, "more than 4096 fields"},
	} {
		t.Run(name, func(t *testing.T) {
			c := decode(t, "tag", good+test.bad+test.after, 2+len(test.after)/len(good))
			r := c.Records[1]
			if !r.Broken || c.Undecodable != 1 || !strings.Contains(r.Message, test.cause) ||
				!strings.Contains(r.Original, `"`+base64.StdEncoding.EncodeToString([]byte(test.bad))+`"`) {
				t.Errorf("got %q with %.80s", r.Message, r.Original)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	c := decode(t, "tag", entryOf("log", strings.Repeat("x", limits.LineBytes+1)), 1)
	if c.Truncated != 1 || len(c.Records[0].Message) != limits.LineBytes {
		t.Errorf("%d lines were cut, to %d bytes", c.Truncated, len(c.Records[0].Message))
	}
	for _, entries := range []string{strings.Repeat("\x92\x05\x80", limits.ChunkRecords+1), strings.Repeat("x", limits.ChunkBytes+1)} {
		if c := newDecoder(t).Decode("tag", []byte(entries), arrival); c.Undecodable != 1 || len(c.Records) > limits.ChunkRecords+1 {
			t.Errorf("a chunk of %d bytes gave %d records, %d of them undecodable", len(entries), len(c.Records), c.Undecodable)
		}
	}
}

func TestLinesTakeTheSenderForAMissingHost(t *testing.T) {
	c := newDecoder(t).Lines("syslog", "10.0.0.7", []string{consoleLine, "<6>kernel: Oops"}, arrival)
	if c.Records[0].Host != "c0-0c0s3n2" || c.Records[1].Host != "10.0.0.7" || c.Records[1].Time != arrival {
		t.Errorf("got %+v", c)
	}
}

// noParser leaves the decoder's own cost.
type noParser struct{}

func (noParser) Parse(_ *parser.Source, line string, near stamp.Time, rec *parser.Record) {
	rec.Time, rec.Message = near, line
}
func (noParser) Complete(*parser.Record) {}

func tailChunks(lines int) map[string][]byte {
	return map[string][]byte{
		"plain":      []byte(strings.Repeat(entryOf("log", consoleLine), lines)),
		"positioned": []byte(strings.Repeat(entryOf("path", "/var/opt/cray/log/p0-20160424t000000/console-20160424", "offset", 123456, "log", consoleLine), lines)),
		"syslog": []byte(strings.Repeat(entryOf("pri", "30", "time", "2016-04-24T07:00:05.123456-07:00", "host", "c0-0c0s1n1", "ident", "slurmd",
			"pid", "7", "msgid", "-", "extradata", "-", "message", "launch task 1.0 request from 1000"), lines)),
	}
}

func TestDecodingAllocatesNothing(t *testing.T) {
	d := newDecoder(t)
	for name, entries := range tailChunks(1000) {
		if count := testing.AllocsPerRun(5, func() { d.Decode("tag", entries, arrival) }); count > 0 {
			t.Errorf("a %s chunk took %v allocations", name, count)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	const lines = 10000
	for name, entries := range tailChunks(lines) {
		b.Run(name, func(b *testing.B) {
			d := NewDecoder(noParser{})
			for b.Loop() {
				d.Decode("tag", entries, arrival)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lines), "ns/record")
		})
	}
}

func TestAGiantFieldOfControlBytesIsKeptAsBase64(t *testing.T) {
	control, text := strings.Repeat("\x01", limits.PieceBytes), strings.Repeat("é line\n", 1000)
	got := decode(t, "t", entryOf("log", "x", "dump", control, "trace", text, "small", "\x01"), 1).Records[0].Extra
	want := `"dump":"` + base64.StdEncoding.EncodeToString([]byte(control)) + `","trace":"` + strings.Repeat(`é line\u000a`, 1000) + `","small":"\u0001"`
	if got != want {
		t.Errorf("got %d bytes that end in %q, want %d", len(got), got[len(got)-40:], len(want))
	}
}

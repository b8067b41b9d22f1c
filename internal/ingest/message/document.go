package message

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"
	"github.com/valyala/fastjson"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/fields"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

var errNoDocument = errors.New("it is not a document of Forewarn's; for other JSON, set format: json")

// addDocument takes back what our own sink wrote, so that the agent's document is the edge's plus the prediction.
func (d *Decoder) addDocument(m *Message, doc *fastjson.Value) error {
	ours, kind := doc.Get("forewarn"), doc.GetStringBytes("event", "kind")
	at, err := time.Parse(time.RFC3339, d.keep(doc.GetStringBytes("@timestamp")))
	switch {
	case ours == nil || err != nil || !doc.Exists("message"):
		return errNoDocument
	case string(kind) == "alert":
		return nil
	}
	rec, label := d.add(m)
	rec.Time, rec.Message = stamp.Of(at), d.keep(doc.GetStringBytes("message"))
	rec.Host, rec.App = d.keep(doc.GetStringBytes("host", "name")), d.keep(doc.GetStringBytes("process", "name"))
	rec.Session = d.keep(ours.GetStringBytes("session"))
	if pid := doc.Get("process", "pid"); pid != nil {
		d.extra = strconv.AppendInt(d.extra[:0], pid.GetInt64(), 10)
		rec.PID = d.keep(d.extra)
	}
	if priority := doc.Get("log", "syslog", "priority"); priority != nil {
		rec.Priority = int16(priority.GetInt())
	}
	rec.Extra = d.keepMembers(doc, func(key string) bool { return !document.Reserved(key) })
	rec.Original = d.keepMembers(ours.Get("original"), nil)

	route := ours.Get("route")
	rec.Vouched = route != nil && ours.Exists("subject") // the edge has judged the speaker, and names only the subjects that it believed
	if route.GetBool("user") {
		rec.Origin = parser.User
	}
	format, known := fields.FormatNamed(msgp.UnsafeString(route.GetStringBytes("format")))
	if rec.Undated = route.GetBool("undated"); string(kind) == "event" && !doc.Exists(fields.Unverified) {
		rec.Format = format
		d.parser.Complete(rec)
	}
	if known && rec.Phrase != nil {
		rec.Format = format
	}
	label.Counted, label.Crowd = route != nil, uint8(min(route.GetUint("crowd"), history.MaxCrowd))
	if nid := ours.Get("location", "nid"); nid != nil {
		label.NID = nid.GetInt()
	}
	label.Outage = route.GetBool("outage")
	d.readNotice(ours, rec, label)
	return nil
}

// readNotice believes the edge about whom a line names, since the edge knew the nids.
func (d *Decoder) readNotice(ours *fastjson.Value, rec *parser.Record, label *Label) {
	for _, subject := range ours.GetArray("subject") {
		label.Subjects = append(label.Subjects, d.keep(subject.GetStringBytes()))
	}
	for _, failure := range ours.GetArray("failure") {
		timeOf := func(key string) stamp.Time {
			at, err := time.Parse(time.RFC3339, string(failure.GetStringBytes(key)))
			if err != nil {
				return 0
			}
			return stamp.Of(at)
		}
		label.Failures = append(label.Failures, life.Failure{
			Time: cmp.Or(timeOf("time"), rec.Time), LastSign: timeOf("last_sign_of_life"), Unusable: failure.GetBool("unusable"),
			Node: string(failure.GetStringBytes("node")), Class: catalog.Class(failure.GetStringBytes("class")),
			Operator: failure.GetBool("possibly_operator"), Line: rec.Message,
		})
	}
	_, label.Copy = header(label.Message, copyHeader)
	rec.Subjects = label.Subjects
	if here, split := header(label.Message, nodesHeader); split {
		rec.Subjects = nil
		if len(label.Subjects) > 0 {
			rec.Subjects = strings.Fields(d.keep(here))
		}
		if len(here) == 0 { // it is here only for its failures
			rec.Host, rec.Phrase = "", nil
		}
	}
}

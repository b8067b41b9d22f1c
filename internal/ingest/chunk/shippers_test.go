package chunk

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/tinylib/msgp/msgp"
	"github.com/valyala/fastjson"

	"forewarn/internal/ingest/fields"
	"forewarn/parser"
)

func TestEveryShippersNamesAsJSONAndAsMsgpack(t *testing.T) {
	const (
		at, late = `"2016-04-24T07:00:05Z"`, `"2016-04-24T07:09:09.5Z"`
		kernel   = "07:00:05 cn01 kernel[] <%d> origin %d: Oops"
	)
	d := newDecoder(t)
	d.found.Zone = time.UTC
	objects := fields.NewJSON(d.known.table, time.UTC)
	for name, test := range map[string]struct{ object, want string }{
		"ECS": {`{"@timestamp":` + at + `,"host":{"name":"relay"},"log":{"syslog":{"hostname":"cn01","appname":"kernel","facility":{"code":0},"severity":{"code":2}}},"message":"Oops"}`,
			fmt.Sprintf(kernel, 2, parser.Unproven)},
		"a search's fields": {`{"@timestamp":[` + at + `],"host.name":["cn01"],"process.name":["kernel"],"message":["Oops"]}`, fmt.Sprintf(kernel, -1, parser.Unproven)},
		"Filebeat on a log server": {`{"@timestamp":` + late + `,"host":{"name":"relay"},"log":{"file":{"path":"/var/log/all"}},"message":"Apr 24 07:00:05 cn01 kernel: Oops"}`,
			fmt.Sprintf(kernel, -1, parser.Unproven)},
		"Logstash's grok": {`{"@timestamp":` + late + `,"host":"10.0.0.1","syslog_timestamp":"Apr 24 07:00:05","syslog_hostname":"cn01","syslog_program":"kernel",` +
			`"syslog_facility":"user-level","syslog_facility_code":1,"message":"Oops"}`, fmt.Sprintf(kernel, -1, parser.Unproven)},
		"Logstash knew the zone": {`{"@timestamp":` + at + `,"timestamp":"Apr 24 00:00:05","logsource":"cn01","program":"kernel","priority":2,"facility":0,"severity":2,"message":"Oops"}`,
			fmt.Sprintf(kernel, 2, parser.Unproven)},
		"Logstash's filter made the facility up": {`{"@timestamp":` + at + `,"host":{"hostname":"cn01"},"process":{"name":"kernel"},` +
			`"log":{"syslog":{"facility":{"code":1,"name":"user-level"},"severity":{"code":5}}},"message":"Oops"}`, fmt.Sprintf(kernel, -1, parser.Unproven)},
		"Logstash saw the facility": {`{"@timestamp":` + at + `,"host":{"hostname":"cn01"},"process":{"name":"kernel"},` +
			`"log":{"syslog":{"priority":13,"facility":{"code":1,"name":"user-level"}}},"message":"Oops"}`, fmt.Sprintf(kernel, 13, parser.User)},
		"grok added to the shipper's fields": {`{"@timestamp":` + late + `,"timestamp8601":` + at + `,"host":["10.0.0.1","cn01"],"program":"kernel",` +
			`"message":["2016-04-24T07:00:05Z cn01 kernel: Oops","Oops"]}`, fmt.Sprintf(kernel, -1, parser.Unproven)},
		"blank fields": {`{"timestamp":"-","time":` + at + `,"hostname":"-","logsource":"","host":"cn01","ident":"-","program":"kernel","message":"","msg":"Oops"}`,
			fmt.Sprintf(kernel, -1, parser.Unproven)},
		"an older Filebeat":            {`{"@timestamp":` + at + `,"beat":{"hostname":"cn01"},"source":"/var/log/kern","message":"kernel: Oops"}`, fmt.Sprintf(kernel, -1, parser.Unproven)},
		"a MessageId that is no BMC's": {`{"@timestamp":` + at + `,"host":"cn01","program":"kernel","MessageId":"7","message":"Oops"}`, fmt.Sprintf(kernel, -1, parser.Unproven)},
		"omelasticsearch": {`{"message":" Oops","fromhost":"cn01","facility":"user","priority":"err","timereported":` + at + `,"timegenerated":` + late + `}`,
			"07:00:05 cn01 [] <11> origin 1: Oops"},
		"rsyslog's jsonmesg": {`{"msg":" up","rawmsg":"raw","timereported":` + at + `,"hostname":"cn01","fromhost":"relay","syslogtag":"slurmd[7]:","pri":"30"}`,
			"07:00:05 cn01 slurmd[7] <30> origin 0: up"},
		"syslog-ng": {`{"ISODATE":` + at + `,"HOST":"cn01","PROGRAM":"kernel","FACILITY":"kern","PRIORITY":"crit","MESSAGE":"Oops"}`, fmt.Sprintf(kernel, 2, parser.Unproven)},
		"Graylog":   {`{"timestamp":"2016-04-24 07:00:05.000","source":"cn01","facility":"kernel","level":2,"message":"cn01 kernel: Oops"}`, fmt.Sprintf(kernel, 2, parser.Unproven)},
		"GELF":      {`{"timestamp":1461481205.25,"host":"cn01","short_message":"kernel: Oops"}`, fmt.Sprintf(kernel, -1, parser.Unproven)},
		"Fluentd's tag": {`{"time":1461481205000,"tag":"hpc.messages","host":"relay","message":"2016-04-24T07:00:05Z cn01 kernel: Oops"}`,
			fmt.Sprintf(kernel, -1, parser.Unproven)},
		"kmsg": {`{"date":1461481205.0,"priority":0,"sequence":9,"sec":7,"usec":1,"msg":"Oops\n SUBSYSTEM=pci","hostname":"cn01"}`, fmt.Sprintf(kernel, -1, parser.Kernel)},
		"the journal": {`{"__REALTIME_TIMESTAMP":"1461481205000000","_HOSTNAME":"cn01","HOSTNAME":"cn02","_TRANSPORT":"kernel","SYSLOG_IDENTIFIER":"kernel","MESSAGE":"Oops"}`,
			fmt.Sprintf(kernel, -1, parser.Kernel)},
		"a header that a user wrote": {`{"@timestamp":` + at + `,"host":"cn01","program":"kernel","message":"Apr 24 01:00:00 cn02 kernel: Oops"}`,
			"07:00:05 cn01 kernel[] <-1> origin 0: Apr 24 01:00:00 cn02 kernel: Oops"},
		"a user's facility beside a header": {`{"host":"cn01","program":"kernel","facility":"user","message":"2016-04-24T07:00:05Z cn01 kernel: Oops"}`,
			fmt.Sprintf(kernel, 14, parser.User)},
	} {
		var members map[string]any
		if err := json.Unmarshal([]byte(test.object), &members); err != nil {
			t.Fatal(name, err)
		}
		packed, _ := msgp.AppendIntf([]byte("\x92"+usualHeader), members)
		c := d.Decode(name, packed, arrival)
		var line fields.Line
		var fromJSON parser.Record
		objects.Read(&line, fastjson.MustParse(test.object))
		line.Record(d.parser, new(parser.Source), arrival, &fromJSON)
		for _, r := range []parser.Record{c.Records[0], fromJSON} {
			got := fmt.Sprintf("%s %s %s[%s] <%d> origin %d: %s", r.Time.UTC().Format(time.TimeOnly), r.Host, r.App, r.PID, r.Priority, r.Origin, r.Message)
			if got != test.want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
			}
		}
	}
}

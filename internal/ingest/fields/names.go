// Package fields finds a log line in a structured record, whichever shipper named its fields.
//
// A decoder looks each key up in a Table and offers its value to a Found. That gives a Line, and the Line a parser.Record.
// Fluent Bit's chunks, Kafka's messages, JSON files and search hits all go this way. docs/internals/reading.md lists the names.
package fields

import (
	"slices"
	"strings"
)

// Names are a site's own names for fields, which win over the usual ones. A dot leads into an object, unless a key has it.
type Names struct {
	Message  string `yaml:"message"`
	Host     string `yaml:"host"`
	Time     string `yaml:"time"`
	App      string `yaml:"app"`
	PID      string `yaml:"pid"`
	Facility string `yaml:"facility"`
	Priority string `yaml:"priority"`
}

// Unverified marks the document of a line that any user may have sent. Whoever reads it back must not believe it.
const Unverified = "unverified_sender"

// IsOffset reports whether a key names the place of a line in its file.
func IsOffset(key string) bool { return key == "offset" || key == "log.offset" }

type meaning uint8

const (
	nothing meaning = iota
	wholeLine
	message
	host
	ownTime
	shipperTime
	app
	bareTag // syslog's, or the one by which Fluent Bit and Fluentd route
	pid
	priority // facility and severity in one number
	facility
	facilityLabel // of ECS, which shows who wrote the facility
	severity
	file
	nilable // of RFC 5424, where a dash is no value
	structuredData

	transport
	uid
	unit
	journalSign
	kmsgSign
	graylogSign

	eventKind
	ownSign
	session
	subjects
	routeFormat
	routeUser
	routeUndated
	unverified

	redfishID
	redfishContext
	redfishOrigin
	sensorType
	entryCode
	entryType
	meanings
)

// usualNames has the best name of each meaning first. Names joined by | are equally good.
// One that ends in ! is written only by programs that have taken the line's header off.
// To one that ends in +, Logstash's grok adds the line's own value after the shipper's.
func usualNames() [meanings]string {
	return [...]string{
		wholeLine: "log",
		message:   "MESSAGE! message msg short_message syslog_message syslog5424_msg @message Message body event.original rawmsg line",
		// A shipper puts its own machine, or its peer, under the later ones.
		host: "_HOSTNAME|_hostname log.syslog.hostname syslog_hostname syslog_host syslog5424_host logsource sysloghost syslog.hostname " +
			"system.syslog.hostname hostname HOSTNAME Hostname HOST host.hostname+ host.name+ host+ @host source_host @source_host fromhost source " +
			"beat.hostname agent.hostname",
		ownTime: "__REALTIME_TIMESTAMP|__realtime_timestamp timereported! ISODATE S_ISODATE EventTimestamp Created " +
			"syslog_timestamp syslog5424_ts timestamp8601 timestamp time DATE ts",
		shipperTime: "@timestamp date timegenerated R_ISODATE received_at",
		app: "SYSLOG_IDENTIFIER!|syslog_identifier! ident! log.syslog.appname syslog.identifier syslog_program syslog5424_app " +
			"system.syslog.program programname program PROGRAM app-name appname app_name application_name syslogtag syslog-tag " +
			"syslog_tag @syslogtag process.name process.program _COMM|_comm",
		bareTag: "tag",
		pid:     "_PID|_pid|journald.pid pid|PID log.syslog.procid procid syslog_pid syslog5424_proc process_id process.pid",
		// Logstash's syslog_facility is left out: its filter calls every line that has no <PRI> a user's.
		priority: "pri! log.syslog.priority syslog_pri syslog5424_pri syslog.priority PRI",
		facility: "log.syslog.facility.code syslogfacility facility_num FACILITY_NUM SYSLOG_FACILITY syslog.facility " +
			"syslogfacility-text facility FACILITY @facility facility_label",
		facilityLabel: "log.syslog.facility.name",
		severity: "log.syslog.severity.code syslogseverity log.syslog.severity.name syslogseverity-text severity @severity " +
			"priority PRIORITY level",
		file:           "path file filename filepath file_path log.file.path",
		nilable:        "msgid",
		structuredData: "extradata",

		transport:   "_TRANSPORT|_transport|systemd.transport|forewarn.original._transport TRANSPORT|transport",
		uid:         "_UID|_uid|journald.uid|process.uid|forewarn.original._uid UID|uid",
		unit:        "_SYSTEMD_UNIT|_systemd_unit|systemd.unit|forewarn.original._systemd_unit SYSTEMD_UNIT|systemd_unit",
		journalSign: "boot_id BOOT_ID",
		kmsgSign:    "usec",
		graylogSign: "gl2_message_id gl2_source_input gl2_source_node",

		eventKind:    "event.kind",
		ownSign:      "forewarn.risk",
		session:      "forewarn.session",
		subjects:     "forewarn.subject",
		routeFormat:  "forewarn.route.format",
		routeUser:    "forewarn.route.user",
		routeUndated: "forewarn.route.undated",
		unverified:   Unverified,

		redfishID:      "MessageId",
		redfishContext: "Context",
		redfishOrigin:  "OriginOfCondition.@odata.id OriginOfCondition Links.OriginOfCondition.@odata.id",
		sensorType:     "SensorType",
		entryCode:      "EntryCode",
		entryType:      "EntryType",
	}
}

// The ranks of a site's own name, of the best usual one, and of any that has no value.
const siteRank, bestRank, blankRank = 0, 1, 255

// Key is what a field's name tells. The zero Key tells nothing.
type Key struct {
	meaning  meaning
	rank     uint8
	headless bool
	LastWins bool // of a list of values
	Parent   bool // some name goes on from here with a dot
}

// Known reports whether the field's value should be offered.
func (k Key) Known() bool { return k.meaning != nothing }

// IsText reports whether the field holds the line or its message.
func (k Key) IsText() bool { return k.meaning == wholeLine || k.meaning == message }

// IsFile reports whether the field names the file that the line was read from.
func (k Key) IsFile() bool { return k.meaning == file }

// Table has a Key for each dotted name.
type Table map[string]Key

// NewTable returns the usual names together with a site's own.
func NewTable(own Names) Table {
	t := Table{}
	for m, ranked := range usualNames() {
		for i, equals := range strings.Fields(ranked) {
			for name := range strings.SplitSeq(equals, "|") {
				name, headless := strings.CutSuffix(name, "!")
				name, lastWins := strings.CutSuffix(name, "+")
				t.add(name, Key{meaning: meaning(m), rank: uint8(bestRank + i), headless: headless, LastWins: lastWins})
			}
		}
	}
	for m, name := range [...]string{message: own.Message, host: own.Host, ownTime: own.Time, app: own.App, pid: own.PID, facility: own.Facility, priority: own.Priority} {
		if name != "" {
			t.add(name, Key{meaning: meaning(m), rank: siteRank})
		}
	}
	return t
}

func (t Table) add(name string, key Key) {
	key.Parent = t[name].Parent
	t[name] = key
	for i := range name {
		if name[i] == '.' {
			parent := t[name[:i]]
			parent.Parent = true
			t[name[:i]] = parent
		}
	}
}

// Times lists the names under which a time may be.
func (t Table) Times() (names []string) {
	for name, key := range t {
		if key.meaning == ownTime || key.meaning == shipperTime {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

package document

import "strings"

// Field is one field that we write.
type Field struct {
	Name string
	Type string // its type in the index
}

// Fields returns every field that we write. docs/reference.md gives their meanings.
func Fields() []Field {
	return []Field{
		{"@timestamp", "date_nanos"},
		{"ecs.version", "keyword"},
		{"event.kind", "keyword"},
		{"host.name", "keyword"},
		{"message", "text"},
		{"process.name", "keyword"},
		{"process.pid", "long"},
		{"log.syslog.priority", "long"},
		{"forewarn.risk", "float"},
		{"forewarn.lead_seconds", "float"},
		{"forewarn.lead_low_seconds", "float"},
		{"forewarn.lead_high_seconds", "float"},
		{"forewarn.lead_class", "keyword"},
		{"forewarn.failure_class", "keyword"},
		{"forewarn.phrase.id", "keyword"},
		{"forewarn.phrase.label", "keyword"},
		{"forewarn.phrase.text", "keyword"},
		{"forewarn.location.cabinet", "keyword"},
		{"forewarn.location.chassis", "integer"},
		{"forewarn.location.slot", "integer"},
		{"forewarn.location.board", "integer"},
		{"forewarn.location.node", "integer"},
		{"forewarn.location.nid", "long"},
		{"forewarn.subject", "keyword"},
		{"forewarn.failure.node", "keyword"},
		{"forewarn.failure.class", "keyword"},
		{"forewarn.failure.time", "date"},
		{"forewarn.failure.last_sign_of_life", "date"},
		{"forewarn.failure.unusable", "boolean"},
		{"forewarn.failure.possibly_operator", "boolean"},
		{"forewarn.failure.predicted", "boolean"},
		{"forewarn.correction.node", "keyword"},
		{"forewarn.correction.reported_time", "date"},
		{"forewarn.correction.withdrawn", "boolean"},
		{"forewarn.correction.class", "keyword"},
		{"forewarn.correction.time", "date"},
		{"forewarn.correction.last_sign_of_life", "date"},
		{"forewarn.correction.unusable", "boolean"},
		{"forewarn.correction.possibly_operator", "boolean"},
		{"forewarn.route.user", "boolean"},
		{"forewarn.route.format", "keyword"},
		{"forewarn.route.crowd", "integer"},
		{"forewarn.route.undated", "boolean"},
		{"forewarn.route.outage", "boolean"},
		{"forewarn.session", "keyword"},
		{"forewarn.original", "object"},
		{"forewarn.alert.id", "keyword"},
		{"forewarn.alert.kind", "keyword"},
		{"forewarn.alert.state", "keyword"},
		{"forewarn.alert.corrects", "keyword"},
		{"forewarn.alert.raised", "date"},
		{"forewarn.action", "keyword"},
		{"forewarn.part", "keyword"},
		{"forewarn.chain", "keyword"},
		{"forewarn.jobs.id", "keyword"},
		{"forewarn.jobs.user", "keyword"},
		{"forewarn.jobs.nodes", "integer"},
		{"forewarn.evidence.time", "date"},
		{"forewarn.evidence.message", "text"},
		{"forewarn.evidence.count", "integer"},
		{"forewarn.evidence.contribution", "float"},
		{"forewarn.model.id", "keyword"},
		{"forewarn.model.starter", "boolean"},
	}
}

// Reserved reports whether a record's own key would collide with ours, dotted keys included.
func Reserved(key string) bool {
	switch top, _, _ := strings.Cut(key, "."); top {
	case "@timestamp", "ecs", "event", "host", "message", "process", "log", "forewarn":
		return true
	}
	return false
}

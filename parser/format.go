package parser

// Format is the grammar that a line was read by.
type Format uint8

// The formats, each shown in docs/internals/reading.md. Their numbers are stored, so a new one goes last.
const (
	Unparsed Format = iota
	Console
	RFC5424
	LLMNoPriority
	SyslogISO
	SyslogBSD
	Bracket
	BracketISO
	ConsumerBlock
	ConsumerBrief
	EventHandler
	HardwareError
	ConMan
	CSMAggregate
	OpenCHAMIAggregate
	Slurm
	Dmesg
	Marker
	Custom
	Presplit
	PBS
	SEL
	// Formats is how many there are.
	Formats
)

func (f Format) String() string {
	return [...]string{
		Unparsed:           "unparsed",
		Console:            "smw-console",
		RFC5424:            "rfc5424",
		LLMNoPriority:      "llm-nopri",
		SyslogISO:          "syslog-iso",
		SyslogBSD:          "syslog-bsd",
		Bracket:            "xt-bracket",
		BracketISO:         "ex-bracket-iso",
		ConsumerBlock:      "consumer-block",
		ConsumerBrief:      "xtconsumer-brief",
		EventHandler:       "erd",
		HardwareError:      "hwerr-text",
		ConMan:             "conman-file",
		CSMAggregate:       "csm-aggregate",
		OpenCHAMIAggregate: "openchami-aggregate",
		Slurm:              "slurmctld",
		Dmesg:              "dmesg",
		Marker:             "marker",
		PBS:                "pbs",
		SEL:                "ipmi-sel",
		Custom:             "custom",
		Presplit:           "presplit",
	}[f]
}

package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"forewarn/parser/nodeset"
)

// Facility is syslog's number for a kind of program.
type Facility int8

// The facilities that say something about a speaker.
const (
	NoFacility    Facility = -1
	KernFacility  Facility = 0
	UserFacility  Facility = 1
	LocalFacility Facility = 16 // the first of eight
)

func facilityNames() []string {
	return []string{
		"kern", "user", "mail", "daemon", "auth", "syslog", "lpr", "news", "uucp", "cron", "authpriv", "ftp", "ntp", "audit", "alert", "clock",
		"local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7",
	}
}

// Speaker is what a line's record shows of who wrote it.
type Speaker struct {
	Tag, PID, Host string // with no tag, the line can be anyone's
	Facility       Facility

	Slurm      bool // the line is from the log file of one of Slurm's daemons
	Process    bool // the journal shows that a process wrote it, whatever its tag
	User       bool // an unprivileged user wrote it
	Unbelieved bool // its host may not speak of other nodes
}

// Anyone is the speaker of a console's line.
func Anyone() *Speaker { return &Speaker{Facility: NoFacility} }

// Voice is all that a rule can ask of a speaker, but for the host.
type Voice struct {
	tag    string
	traits traits
}

type traits struct {
	facility                                      Facility
	slurm, process, user, unbelieved, pid1, noPID bool
}

func (s *Speaker) traits() traits {
	return traits{s.Facility, s.Slurm, s.Process, s.User, s.Unbelieved, s.PID == "1", s.PID == ""}
}

// Voice holds no reference to the line.
func (s *Speaker) Voice() Voice { return Voice{strings.Clone(s.Tag), s.traits()} }

// Has reports whether the speaker has that voice.
func (s *Speaker) Has(v *Voice) bool { return s.traits() == v.traits && s.Tag == v.tag }

func (s *Speaker) isKernel() bool {
	return s.Facility <= KernFacility && !s.Process && (s.Tag == "kernel" || s.Tag == "KERNEL")
}

// isInit takes systemd with no PID for the system's, since some syslog templates drop PIDs.
func (s *Speaker) isInit() bool {
	return (s.PID == "1" || s.PID == "") && (s.Tag == "systemd" || s.Tag == "systemd-shutdown" || s.Tag == "init")
}

// relaysConsole knows the tags under which console servers pass on what they read.
func (s *Speaker) relaysConsole() bool {
	switch s.Tag {
	case "", "console", "xtconsole", "conman", "conmand", "conserver":
		return true
	}
	return false
}

// speakers are those for whom a rule holds. The zero value is everyone but an unprivileged user.
type speakers struct {
	named        bool // the rule has from
	kernel, init bool
	slurm        bool     // tags holds one of Slurm's daemons
	tags         []string // one that ends in * is a prefix
	provenInit   bool     // only a line that is tagged as PID 1's will do
	facilities   uint32
	hosts        *nodeset.Set
}

var tagPattern = regexp.MustCompile(`^[\w@.-]*[\w@-]\*?$`)

func (e entry) speakers() (speakers, error) {
	s := speakers{named: len(e.From) > 0}
	for _, name := range e.From {
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case name == "kernel":
			s.kernel = true
		case name == "init":
			s.init = true
		case !tagPattern.MatchString(name):
			return s, fmt.Errorf("from %q is no speaker: give kernel, init or a syslog tag such as slurmctld, with no PID or colon, and several as [a, b]", name)
		default:
			s.tags, s.slurm = append(s.tags, name), s.slurm || strings.HasPrefix(name, "slurm")
		}
	}
	for _, name := range e.Facilities {
		facility, err := parseName[uint8]("facility", name, facilityNames())
		if err != nil {
			return s, err
		}
		s.facilities |= 1 << facility
	}
	if len(e.Hosts) > 0 {
		hosts, err := nodeset.Parse(e.Hosts...)
		if err != nil {
			return s, fmt.Errorf("hosts: %w", err)
		}
		s.hosts = &hosts
	}
	return s, nil
}

func (s *speakers) include(who *Speaker, user bool) bool {
	switch {
	case user && !s.askFor(who.Facility):
		return false
	case s.facilities != 0 && who.Facility != NoFacility && !s.askFor(who.Facility):
		return false
	case s.hosts != nil && !s.hosts.Holds([]string{who.Host}):
		return false
	case s.provenInit:
		return who.PID == "1" && who.isInit()
	case !s.named:
		return true
	case who.Slurm:
		return s.slurm
	}
	return s.kernel && who.isKernel() || who.relaysConsole() || s.init && who.isInit() || hasTag(s.tags, who.Tag)
}

func (s *speakers) askFor(f Facility) bool { return f != NoFacility && s.facilities>>f&1 != 0 }

// hasTag passes over the folder in a tag such as /usr/sbin/cron.
func hasTag(tags []string, tag string) bool {
	return slices.ContainsFunc(tags, func(wanted string) bool {
		name := tag[strings.LastIndexByte(tag, '/')+1:]
		if prefix, open := strings.CutSuffix(wanted, "*"); open {
			wanted, name = prefix, name[:min(len(name), len(prefix))]
		}
		return strings.EqualFold(name, wanted)
	})
}

// trimOwnHeader drops the tag or the time that a daemon puts before its own words on a console or on standard error.
func trimOwnHeader(text string, tags []string) string {
	for range 2 {
		first, rest, _ := strings.Cut(text, " ")
		tag, _, _ := strings.Cut(strings.TrimSuffix(first, ":"), "[")
		isTime := tag == "" && strings.HasSuffix(first, "]") && strings.Contains(first, ":")
		if !isTime && (!strings.HasSuffix(first, ":") || !hasTag(tags, tag)) {
			break
		}
		text = rest
	}
	return text
}

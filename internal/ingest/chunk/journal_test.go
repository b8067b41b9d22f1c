package chunk

import (
	"strings"
	"testing"

	"forewarn/parser"
	"forewarn/parser/catalog"
)

func TestTheJournalProvesAnOrigin(t *testing.T) {
	const (
		fatal = "Kernel panic - not syncing: Fatal exception"
		down  = "error: Nodes cn02 not responding, setting DOWN"
	)
	strip := func(key string) string { return strings.TrimPrefix(key, "_") }
	spellings := []func(string) string{strings.Clone, strings.ToLower, strip, func(key string) string { return strings.ToLower(strip(key)) }}
	for name, test := range map[string]struct {
		tag, text string
		fields    []string
		origin    parser.Origin
		role      catalog.Role
	}{
		"the kernel":          {"kernel", fatal, []string{"_TRANSPORT", "kernel"}, parser.Kernel, catalog.Terminal},
		"a user":              {"kernel", fatal, []string{"_TRANSPORT", "syslog", "_UID", "1000"}, parser.User, catalog.None},
		"root's logger":       {"kernel", fatal, []string{"_TRANSPORT", "syslog", "_UID", "0"}, parser.System, catalog.None},
		"a user's own fields": {"kernel", fatal, []string{"TRANSPORT", "kernel", "UID", "0", "_TRANSPORT", "journal", "_UID", "1000"}, parser.User, catalog.None},
		"SlurmUser":           {"slurmctld", down, []string{"_TRANSPORT", "syslog", "_UID", "64030", "_SYSTEMD_UNIT", "slurmctld.service"}, parser.System, catalog.Down},
		"a job":               {"slurmctld", down, []string{"_TRANSPORT", "syslog", "_UID", "1000", "_SYSTEMD_UNIT", "slurmd.service"}, parser.User, catalog.None},
		"PID 1":               {"systemd", "Reached target Shutdown.", []string{"_TRANSPORT", "journal", "_UID", "0", "_PID", "1"}, parser.System, catalog.Shutdown},
		"root's own systemd":  {"systemd", "Reached target Shutdown.", []string{"_TRANSPORT", "journal", "_UID", "0", "_PID", "70"}, parser.System, catalog.None},
	} {
		for _, spell := range spellings {
			items := []any{spell("MESSAGE"), test.text, spell("SYSLOG_IDENTIFIER"), test.tag, spell("_HOSTNAME"), "cn01"}
			for i := 0; i < len(test.fields); i += 2 {
				items = append(items, spell(test.fields[i]), test.fields[i+1])
			}
			rec := decode(t, "journal", entryOf(items...), 1).Records[0]
			if rec.Origin != test.origin || rec.Phrase.Rule.Role != test.role || rec.Vouched != (test.origin != parser.User) {
				t.Errorf("%s under %s: got origin %d, role %s and vouched %v", name, spell("_UID"), rec.Origin, rec.Phrase.Rule.Role, rec.Vouched)
			}
		}
	}
}

func TestASendersAddressDoesNotVouchForANotice(t *testing.T) {
	c := newDecoder(t).Lines("syslog", "127.0.0.1", []string{"<27>slurmctld: error: Nodes cn02 not responding, setting DOWN"}, arrival)
	if c.Records[0].Host != "127.0.0.1" || c.Records[0].Subjects != nil {
		t.Errorf("got %+v", c)
	}
}

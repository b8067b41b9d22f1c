package fluentbit

import (
	"strings"
	"testing"
)

func TestEachSettingThatIsLackingIsSpelledOut(t *testing.T) {
	for _, line := range []string{"Path_Key path", "Offset_Key offset", "Read_from_Head On", "Ignore_Older 2d", "Skip_Long_Lines On", "Refresh_Interval 5", "Flush 0.2"} {
		got, err := lint(t, "f.conf", strings.Replace(soundClassic, line, "", 1))
		expect(t, got, err, "f.conf:...set "+line)

		line = strings.ToLower(strings.Replace(line, " ", ": ", 1))
		got, err = lint(t, "f.yaml", strings.Replace(soundYAML, line, "other: key", 1))
		expect(t, got, err, "f.yaml:...set "+line)
	}
}

func TestTheValuesOfTailsSettings(t *testing.T) {
	for _, c := range []struct {
		old, new string
		want     []string
	}{
		{"Path_Key path", "Path_Key file", nil},
		{"Path_Key path", "Path_Key origin", []string{"f.conf:10: warning...set Path_Key path"}},
		{"Offset_Key offset", "Offset_Key position", []string{"f.conf:11: warning...set Offset_Key offset"}},
		{"Head On", "Head false", []string{"f.conf:12: warning...from its end"}},
		{"Head On", "Head ${FOREWARN_UNSET}", []string{"f.conf:12: warning...not set here"}},
		{"Skip_Long_Lines", "Truncate_Long_Lines", nil},
		{"Interval 5", "Interval 60", []string{"f.conf:15: warning...new files"}},
		{"Flush 0.2", "Flush 5", []string{"f.conf:3: warning...set Flush 0.2"}},
		{"Name cpu", "Name tail", nil}, // it does not feed Forewarn
	} {
		got, err := lint(t, "f.conf", strings.Replace(soundClassic, c.old, c.new, 1))
		expect(t, got, err, c.want...)
	}
}

func TestThePluginNeedsAWorkerBesideOtherOutputs(t *testing.T) {
	const other = "[OUTPUT]\n    Name file\n    Match metrics.*\n"
	got, err := lint(t, "f.conf", soundClassic+other)
	expect(t, got, err, "f.conf:19: warning...set Workers 1")

	got, err = lint(t, "f.conf", soundClassic+other+"[SERVICE]\n    Hot_Reload On\n")
	expect(t, got, err, "f.conf:23: warning...SIGTERM")
}

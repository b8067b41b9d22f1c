package sacct

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

// The files in testdata are what sacct 22.05 printed for the same made-up jobs.
func TestEachFormOfSacctGivesTheSameJobs(t *testing.T) {
	zone := time.FixedZone("", -6*3600)
	at := func(hour, minute, second int) stamp.Time {
		return stamp.Of(time.Date(2024, 3, 4, hour, minute, second, 0, zone))
	}
	want := []Job{
		{"101", at(0, 0, 0), at(2, 0, 0), false, "nid[00001-00002,00004]", 3},
		{"102_1", at(2, 6, 40), at(2, 16, 40), false, "nid00001", 1},
		{"104", at(2, 40, 0), at(28, 40, 0), true, "nid[00001-00002]", 2},
		{"105", at(5, 26, 40), Running, false, "nid00004", 1},
	}
	for _, name := range []string{"parsable2", "parsable", "table", "comma", "left"} {
		path := filepath.Join("testdata", name+".txt")
		got, err := Read([]string{path, path}, zone)
		testenv.Must(t, err)
		want := slices.Clone(want)
		want[2].Failed = name != "comma" && name != "left" // these have no State
		if name == "left" {                                // it has Elapsed in place of End
			want[3].End = at(5+1034*24+6, 26+5, 40+10)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestANameThatSacctCutWithinACharacter(t *testing.T) {
	table, err := os.ReadFile("testdata/table.txt")
	testenv.Must(t, err)
	want, err := Read([]string{"testdata/table.txt"}, time.UTC)
	testenv.Must(t, err)
	path := filepath.Join(t.TempDir(), "jobs")
	testenv.Must(t, os.WriteFile(path, []byte(strings.Replace(string(table), " two words", "тест\xd1+", 1)), 0o600))
	if got, err := Read([]string{path}, time.UTC); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestWhatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	saved := func(text string) string {
		path := filepath.Join(t.TempDir(), "jobs")
		testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	const header = "JobID|Start|End|NodeList\n"
	for cause, path := range map[string]string{
		"no column Start or End or NodeList": "testdata/default.txt",
		":3: sacct cut the node list":        "testdata/narrow.txt",
		"--noheader":                         saved("1|2024-03-04T00:00:00|Unknown|n1\n"),
		"no job that ran":                    saved(header),
		"has 2 cells":                        saved(header + "1|2024-03-04T00:0"),
		"brackets":                           saved(header + "1|2024-03-04T00:00:00|Unknown|n[1-\n"),
		"only the day":                       saved(header + "1|2024-03-04|Unknown|n1\n"),
	} {
		if _, err := Read([]string{path}, time.UTC); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), Command) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

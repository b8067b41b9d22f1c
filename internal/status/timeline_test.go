package status

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"forewarn/internal/config"
	"forewarn/test/testenv"
)

// unease gives the starter model some risk, and no alert.
const unease = "Out of memory (GS)"

// killed opens a copy of the state folder as it is now, which is all that a kill would leave.
func (s *site) killed(changes ...func(dir string)) *site {
	dir := filepath.Join(s.t.TempDir(), "state")
	err := os.CopyFS(dir, os.DirFS(s.config.StateDir))
	for tries := 0; errors.Is(err, fs.ErrNotExist) && tries < 10; tries++ { // the service renamed a file meanwhile
		must(s.t, os.RemoveAll(dir))
		err = os.CopyFS(dir, os.DirFS(s.config.StateDir))
	}
	must(s.t, err)
	for _, change := range changes {
		change(dir)
	}
	return newSite(s.t, func(c *config.Config) { c.StateDir = dir })
}

func TestHistoryOutlivesAKill(t *testing.T) {
	s := newSite(t)
	s.ingest(threeStories()...)
	after := s.killed().killed()
	if got, want := fetch[summary](after, "status").Recent, fetch[summary](s, "status").Recent; len(want) != 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	const path = "node?name=c0-0c0s2n0"
	if got, want := fetch[timeline](after, path).Entries, fetch[timeline](s, path).Entries; len(want) != 4 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestFailedNodesAreListedWhateverBecameOfTheHistory(t *testing.T) {
	s := newSite(t)
	s.ingest(threeStories()...)
	must(t, s.service.Close(context.Background()))
	whole, err := os.ReadFile(filepath.Join(s.config.StateDir, "recent.jsonl"))
	must(t, err)
	for name, c := range map[string]struct {
		content, want string
		errors        int64
	}{
		"missing": {"", "failed failed", 0},
		"later":   {`{"format":2}`, "failed failed", 1},
		"torn":    {string(whole) + "\n{\"ended\":[{\"ID", "failed confirmed expired", 1},
	} {
		after := s.killed(func(dir string) {
			path := filepath.Join(dir, "recent.jsonl")
			if must(t, os.Remove(path)); c.content != "" {
				must(t, os.WriteFile(path, []byte(c.content), 0o600))
			}
		})
		if got, errors := kinds(fetch[summary](after, "status").Recent), after.service.Stats().StateErrors; got != c.want || errors != c.errors {
			t.Errorf("%s: got %q with %d errors", name, got, errors)
		}
	}
}

func TestARepeatedLineIsShownByItsLatest(t *testing.T) {
	const node = "c0-0c0s3n1"
	s := newSite(t)
	var lines []string
	for cpu, ago := range []time.Duration{time.Minute, 30 * time.Second, 10 * time.Second, 9900 * time.Millisecond} {
		lines = append(lines, console(ago, node, fmt.Sprint("Debug NMI detected on CPU ", cpu)))
	}
	s.ingest(append(lines, console(0, "c0-0c0s4n1", death+strings.Repeat("é", 3000)))...)
	for _, s := range []*site{s, s.killed()} {
		line := fetch[timeline](s, "node?name="+node).Entries[0]
		if line.Message != "Debug NMI detected on CPU 3" || line.Count != 4 || line.Time.Sub(line.First).Round(time.Second) != 50*time.Second {
			t.Errorf("got %+v", line)
		}
		if got := fetch[summary](s, "status").Recent[0].Message; !strings.HasSuffix(got, "é…") {
			t.Errorf("a cut line ends in %q", got[len(got)-9:])
		}
	}
}

func TestAnAlertFollowsItsNidToTheCname(t *testing.T) {
	const node = "c0-0c0s1n2"
	lines := []string{console(time.Minute, "nid00006", omen), namesNID(6, node)}
	for _, chunks := range [][][]string{{lines}, {lines[:1], lines[1:]}} {
		s := newSite(t)
		for _, chunk := range chunks {
			s.ingest(chunk...)
		}
		for _, s := range []*site{s.killed(), s} {
			got := fetch[summary](s, "status")
			if len(got.Alerts) != 1 || got.Alerts[0].Node != node || len(got.Notable) != 1 || got.Notable[0].Name != node || !got.Notable[0].Alerted {
				t.Fatalf("the alerts are %+v, and the map has %+v", got.Alerts, got.Notable)
			}
			if got := fetch[timeline](s, "node?name=6"); got.Name != node || got.Risk < 0.2 || kinds(got.Entries) != "firing line" {
				t.Errorf("the node has %+v", got)
			}
			s.ingest(console(0, node, death))
			if got := kinds(fetch[timeline](s, "node?name="+node).Entries); got != "confirmed failed firing line" {
				t.Errorf("after its failure the node has %s", got)
			}
		}
	}
}

func TestTheLiveScoreOutlivesAKillOnceItIsSaved(t *testing.T) {
	s := newSite(t)
	s.ingest(threeStories()...)
	testenv.Eventually(t, "the score to be saved", func() bool {
		_, err := os.Stat(filepath.Join(s.config.StateDir, "score.json"))
		return err == nil
	})
	got, want := fetch[summary](s.killed(), "status").Live, fetch[summary](s, "status").Live
	if all := want.Failures + want.Unsettled; all == 0 || got.Failures+got.Unsettled != all || got.False != want.False || !got.Since.Equal(want.Since) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

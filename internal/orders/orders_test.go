package orders

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

var (
	must   = testenv.Must
	noon   = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	signed = Signature{By: "root", At: noon}
)

func opened(dir string) (b *Book, whole bool) {
	b = new(Book)
	return b, b.Open(dir, slog.New(slog.DiscardHandler))
}

func hourOf(t *testing.T, pattern string) Window {
	w, err := NewWindow([]string{pattern}, noon, noon.Add(time.Hour))
	must(t, err)
	return w
}

func TestASilenceOutlivesARestartAndCoversItsTimeAfterItsEnd(t *testing.T) {
	dir := t.TempDir()
	b, _ := opened(dir)
	_, err := b.Silence(Silence{"one", hourOf(t, "c3-0"), signed})
	must(t, err)
	_, err = b.EndSilence("one", Signature{At: noon.Add(10 * time.Minute)})
	must(t, err)
	b, _ = opened(dir)
	for _, c := range []struct {
		node    string
		at, now time.Duration
		want    bool
	}{{"c3-0c0s0n0", 5, 20, true}, {"c3-0c0s0n0", -1, 1, true}, {"c3-0c0s0n0", 11, 11, false}, {"c3-1c0s0n0", 5, 5, false}} {
		if got := b.State().SilenceOf([]string{c.node}, noon.Add(c.at*time.Minute), noon.Add(c.now*time.Minute)); (got != nil) != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestDamageHoldsActsBackUntilActingIsResumed(t *testing.T) {
	for _, damage := range []string{
		"", `{"format":1,"state":{"sil`, `{"format":2}`,
		`{"format":1,"state":{"silences":[{"nodes":["nid[1-"]}]}}`, `{"format":1,"state":{"verdicts":[{"verdict":"right"}]}}`,
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "orders.json")
		must(t, os.WriteFile(path, []byte(damage), 0o600))
		first, whole := opened(dir)
		second, _ := opened(dir)
		if aside, err := os.ReadFile(path + ".unread"); whole || !first.State().Lost || !second.State().Lost || err != nil || string(aside) != damage {
			t.Errorf("%q: whole %v, then %+v, and set aside %q, %v", damage, whole, second.State(), aside, err)
		}
		_, err := second.ResumeActing(filepath.Join(dir, "stop"), signed)
		if third, _ := opened(dir); err != nil || third.State().Lost {
			t.Errorf("%q: acting did not resume: %v", damage, err)
		}
	}
}

func TestOnlyTheStopNeedsNoRecord(t *testing.T) {
	b, _ := opened(filepath.Join(t.TempDir(), "gone"))
	if _, err := b.Silence(Silence{"one", hourOf(t, "*"), signed}); err == nil || len(b.State().Silences) > 0 {
		t.Errorf("a silence that was not stored is in force: %v", err)
	}
	stopFile := filepath.Join(t.TempDir(), "stop")
	_, err := b.StopActing(stopFile, signed)
	must(t, err)
	_, err = os.Stat(stopFile)
	must(t, err)
	if _, err := b.StopActing(filepath.Join(stopFile, "below"), signed); err == nil {
		t.Error("a stop file that cannot be made passed for a stop")
	}
}

func TestTheBookIsBounded(t *testing.T) {
	b, _ := opened(t.TempDir())
	full := &State{Changes: make([]Change, maxChanges)}
	for i := range maxVerdicts {
		full.Verdicts = append(full.Verdicts, Verdict{ID: fmt.Sprint(i), Kind: Planned, Window: hourOf(t, "a")})
	}
	for range maxSilences {
		full.Silences = append(full.Silences, Silence{Window: hourOf(t, "a")})
	}
	b.state.Store(full)
	for _, c := range []struct {
		at   time.Time
		want error
	}{{noon, ErrFull}, {noon.Add(2 * time.Hour), nil}} {
		_, silenceErr := b.Silence(Silence{"new", hourOf(t, "b"), Signature{At: c.at}})
		_, verdictErr := b.Judge(Verdict{ID: "new", Kind: Planned, Window: hourOf(t, "b"), Signature: Signature{At: c.at}})
		if !errors.Is(silenceErr, c.want) || !errors.Is(verdictErr, c.want) {
			t.Errorf("at %v: %v, %v", c.at, silenceErr, verdictErr)
		}
	}
	if s := b.State(); len(s.Silences) != maxSilences || len(s.Verdicts) != maxVerdicts || len(s.Changes) != maxChanges || s.Verdicts[0].ID != "1" {
		t.Errorf("%d silences, %d verdicts, %d changes", len(s.Silences), len(s.Verdicts), len(s.Changes))
	}
}

func TestAPlannedFailureCoversOnlyItsOwnNames(t *testing.T) {
	at := stamp.Of(noon)
	v, err := OnFailure("c3-0c0s0", at, []string{"bc7"})
	must(t, err)
	if all := (Verdicts{v}); !all.Cover("c3-0c0s0", at) || !all.Cover("bc7", at) || all.Cover("c3-0c0s0n0", at) || all.Cover("bc7", at.Add(time.Hour)) {
		t.Errorf("got %+v", v)
	}
}

func TestAFailureThatIsFoundLaterTakesThePlaceOfTheExpectedOne(t *testing.T) {
	b, _ := opened(t.TempDir())
	at := stamp.Of(noon)
	v, err := OnAlert(Right, &alert.Alert{ID: "id", Node: "a", Raised: at, Deadline: at.Add(30 * time.Minute)})
	must(t, err)
	_, err = b.Judge(v)
	must(t, err)
	for after, unlogged := range map[time.Duration]int{-time.Minute: 1, 40 * time.Minute: 0, 2 * time.Hour: 1} {
		must(t, b.NoteFailures(func() eval.Failures { return eval.NewFailures([]life.Failure{{Node: "a", Time: at.Add(after)}}, nil) }))
		if got := b.State().Verdicts.Unlogged(); len(got) != unlogged {
			t.Errorf("with a failure after %v: %+v", after, got)
		}
	}
}

//go:build tensorflow

package learn

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/orders"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/model"
	"forewarn/model/learn/eventlog"
	"forewarn/model/learn/registry"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

func TestLearningCountsFailuresAsTheVerdictsSay(t *testing.T) {
	starter, err := model.Load("", "")
	must(t, err)
	pipe, err := pipeline.New(pipeline.Options{})
	must(t, err)
	lines := testenv.NewMachine().Failures(6, testenv.PumpChain)
	// The first node is drained in time, and lives.
	death := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "panic") })
	saved := parsed(t, lines[death:death+1])[0]
	node := strings.Fields(lines[death])[1]
	records := parsed(t, slices.Delete(lines, death, death+1))
	out, err := pipe.Process(records)
	must(t, err)
	alertBefore := func(node string, at stamp.Time) *alert.Alert {
		return &alert.Alert{ID: node, Node: node, Raised: at.Add(-time.Minute), Deadline: at.Add(29 * time.Minute), Prediction: model.Prediction{Lead: 60}}
	}
	drained := *alertBefore(node, saved.Time)
	drained.State = alert.Intervened
	out.Alerts = append(out.Alerts, drained)
	entries := new(eventlog.Selector).Append(nil, records, out)

	dir := t.TempDir()
	var book orders.Book
	book.Open(dir, slog.New(slog.DiscardHandler))
	finding := func() string {
		stored, err := orders.Read(dir)
		must(t, err)
		learner := newHeeding(starter, model.Given{}, stored.Verdicts)
		learner.Add(entries)
		verdict, err := learner.Consider(t.Context(), starter, new(registry.Pace))
		must(t, err)
		return verdict.Reason
	}
	expect := func(count string) func(orders.Verdict, error) {
		return func(v orders.Verdict, err error) {
			t.Helper()
			must(t, err)
			_, err = book.Judge(v)
			must(t, err)
			if got := finding(); !strings.HasSuffix(got, "there are "+count) {
				t.Errorf("after %q, want %s: %s", v.Kind, count, got)
			}
		}
	}
	expect("5")(orders.OnAlert(orders.Wrong, &drained))
	expect("6")(orders.OnAlert(orders.Right, &drained))
	expect("5")(orders.OnFailure(out.Failures[0].Node, out.Failures[0].Time, nil))
	unrelated, err := orders.OnAlert(orders.Wrong, alertBefore(out.Failures[1].Node, out.Failures[1].Time))
	unrelated.Failure = out.Failures[1].Time.UTC()
	expect("4")(unrelated, err)
}

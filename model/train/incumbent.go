package train

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"

	"forewarn/internal/eval"
	"forewarn/model"
	"forewarn/parser/stamp"
)

// clearlyWorse is the least loss of F1 that counts. Seeds differ by less, and so does a twin from its model.
const clearlyWorse = 0.1

// Objection says why a result should not take an older model's place, or is empty. A threshold that is not zero is the
// one at which either would serve.
//
// Both are judged on the held-out period, the result by what had not seen it. If the older model may have learned from
// those lines, it is credited with no more than it showed on its own held-out period.
func (c *Corpus) Objection(old *model.Model, result *Result, options Options, threshold float32) (string, error) {
	next := &result.Folder.Manifest
	if old.Silent != "" {
		return "", nil
	}
	if next.Silent != "" {
		return "it raises no alerts: " + next.Silent, nil
	}
	whole := c.period(options.From, options.To)
	whole.reworded = true
	heldOut := whole.between(stamp.Of(next.Training.HeldOut), whole.to)
	episodes, err := episodesOf(heldOut, old)
	if err != nil {
		return "", fmt.Errorf("cannot try the model %s on these logs: %w", old.ID, err)
	}
	after := eval.Estimate(result.Episodes, cmp.Or(threshold, next.Threshold), whole.horizon)
	before := eval.Estimate(episodes, cmp.Or(threshold, old.Threshold), whole.horizon)
	if budget := options.FalseAlarmsPerDay * heldOut.judged().Days; options.FalseAlarmsPerDay >= 0 && threshold == 0 {
		// A budget costs F1, so the older model must keep to it too.
		for higher := old.Threshold; before.False > budget; higher += 0.01 {
			before = eval.Estimate(episodes, higher, whole.horizon)
		}
	}

	credit := before.F1()
	var own eval.Score
	if old.Training.To.After(next.Training.HeldOut) && old.Training.From.Before(next.Training.To) && json.Unmarshal(old.Training.Metrics, &own) == nil {
		// Estimate takes most unproven alerts for true ones.
		credit = min(credit, eval.Counts{Failures: own.Failures, Caught: own.True + own.Unproven, Repeated: own.Repeated, False: own.False}.F1())
	}
	// The root is about two standard errors of a share of so many failures.
	if credit-after.F1() <= max(clearlyWorse, 1/math.Sqrt(float64(after.Failures))) {
		return "", nil
	}
	return fmt.Sprintf("it is clearly worse: on %d held-out failures of these logs its F1 is %.2f, against %.2f", after.Failures, after.F1(), credit), nil
}

package backtest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/costs"
	"forewarn/internal/eval/survey"
	"forewarn/model"
	"forewarn/parser/catalog"
)

func summarize(m *model.Manifest, found *survey.Findings, over eval.Judged, cases *casebook, predicted, baseline *totals) *Summary {
	s := &Summary{
		Model: ModelInfo{Arch: m.Arch, Starter: m.Starter, Silent: m.Silent, Threshold: m.Threshold, HorizonSeconds: m.HorizonSeconds},
		From:  found.From.UTC(), To: found.To.UTC(), Days: over.Days, Nodes: found.Nodes,
		Outages: len(found.Outages), OutageFailures: len(eval.InOutages(found.Outages)), AlertsBeforeOutages: predicted.setAside,
		Warnings: []string{}, Classes: []Class{}, Missed: []Miss{}, Phrases: byWhatTheyTell(found.Phrases),
		FalseAlerts: []FalseAlert{}, History: costs.History{Period: over.Period},
		Calibration: calibrationOf(&predicted.bins),
	}
	s.Score, s.Keywords = predicted.rules[0].Score(s.Days, s.Nodes), baseline.rules[0].Score(s.Days, s.Nodes)
	s.Confusion = confusionOf(predicted.rules[0].Counts, predicted.leftAlone)
	s.Intervals = resample(predicted.days, calendarOf(over.Period), s.Days)
	for _, r := range predicted.rules[1:] {
		s.TradeOff = append(s.TradeOff, Point{r.threshold, r.Score(s.Days, s.Nodes)})
	}
	for _, lead := range []time.Duration{eval.MinLead, time.Minute, 3 * time.Minute, 5 * time.Minute} {
		recall := func(score *eval.Score) float64 {
			return eval.Share(float64(score.CaughtAhead(lead)), float64(score.Failures))
		}
		s.RecallAtLead = append(s.RecallAtLead, LeadRecall{lead.Seconds(), recall(&s.Score), recall(&s.Keywords)})
	}
	s.TooLittle = s.tooLittle()
	s.addClasses(found, cases, predicted)
	s.addLeads(m.LeadClasses, predicted)
	return s
}

func confusionOf(c eval.Counts, leftAlone float64) Confusion {
	caught, missed := float64(c.Caught), float64(c.Failures-c.Caught)
	matrix := [][]float64{{caught, missed}, {c.Wrong(), leftAlone}}
	return Confusion{
		TrueNegatives: leftAlone, Accuracy: accuracy(matrix), MCC: mcc(matrix),
		FalsePositiveRate: eval.Share(c.Wrong(), c.Wrong()+leftAlone), FalseNegativeRate: eval.Share(missed, caught+missed),
	}
}

func calibrationOf(bins *[riskBins]riskBin) Calibration {
	c := Calibration{Bins: []Bin{}}
	var steps, gap, squared float64
	for i, b := range bins {
		if b.steps > 0 {
			c.Bins = append(c.Bins, Bin{float64(i) / riskBins, float64(i+1) / riskBins, b.steps, b.risk / b.steps, b.failed / b.steps})
			steps, gap, squared = steps+b.steps, gap+math.Abs(b.risk-b.failed), squared+b.squaredError
		}
	}
	c.Error, c.Brier = eval.Share(gap, steps), eval.Share(squared, steps)
	return c
}

// addClasses sorts each failure into its class, and among the missed if it was.
func (s *Summary) addClasses(found *survey.Findings, cases *casebook, t *totals) {
	classes, leads := map[catalog.Class]Class{}, map[catalog.Class][]float64{}
	right := 0
	for _, f := range found.Failures {
		class, o, warned := classes[f.Class], t.failures[eval.MomentOf(f)], found.Warnings[eval.MomentOf(f)].Lead > 0
		class.Failures++
		failure := costs.Failure{Failure: f}
		if !warned {
			class.NoWarning++
			s.NoWarning++
		}
		if o.Verdict == eval.Unproven {
			class.Unproven++
		}
		if o.Verdict == eval.InTime {
			class.True++
			failure.Alert, failure.Lead = o.Alert.Time, o.Lead
			leads[f.Class] = append(leads[f.Class], o.Lead.Seconds())
			if o.Alert.Class == f.Class {
				class.ClassRight++
				right++
			}
		} else {
			s.Missed = append(s.Missed, cases.miss(f, o, warned))
		}
		classes[f.Class], s.History.Failures = class, append(s.History.Failures, failure)
	}
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		class := classes[name]
		class.Name, class.Recall, class.MedianLeadSeconds = name, eval.Share(float64(class.True), float64(class.Failures)), eval.MedianLead(leads[name], class.Unproven)
		s.Classes = append(s.Classes, class)
	}
	slices.SortStableFunc(s.Classes, func(a, b Class) int { return cmp.Compare(b.Failures, a.Failures) })
	s.NoWarningShare, s.FailureClassAccuracy = eval.Share(float64(s.NoWarning), float64(s.Failures)), eval.Share(float64(right), float64(s.True))
}

// byWhatTheyTell ranks phrases by the share of their appearances that a failure surely follows.
func byWhatTheyTell(phrases []survey.Precursor) []survey.Precursor {
	phrases = append([]survey.Precursor{}, phrases...)
	slices.SortStableFunc(phrases, func(a, b survey.Precursor) int {
		return cmp.Compare(leastShare(b.Share, float64(b.Appearances)), leastShare(a.Share, float64(a.Appearances)))
	})
	return phrases
}

// addLeads compares the lead that each true alert gave with the time to the best guess of the death.
func (s *Summary) addLeads(classes model.LeadClasses, t *totals) {
	names := classes.Names()
	matrix := make([][]float64, len(names))
	for i := range matrix {
		matrix[i] = make([]float64, len(names))
	}
	var relativeErrors []float64
	within := 0.0
	for _, o := range t.failures {
		if o.Verdict != eval.InTime {
			continue
		}
		lead := float32(o.Failure.Died.Sub(o.Alert.Time).Seconds())
		matrix[classes.Of(lead)][classes.Of(o.Alert.Lead)]++
		relativeErrors = append(relativeErrors, math.Abs(float64((o.Alert.Lead-lead)/lead)))
		if o.Alert.LeadLow <= lead && lead <= o.Alert.LeadHigh {
			within++
		}
	}
	s.MedianLeadError, s.LeadWithinInterval = eval.Median(relativeErrors), eval.Share(within, float64(s.True))
	s.LeadClasses = LeadClasses{names, matrix, accuracy(matrix), macroF1(matrix), mcc(matrix)}
}

package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"forewarn/internal/eval/scoreboard"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/service"
)

func (s Scrape) model(o *service.Overview) {
	m := o.Manifest
	if m == nil && o.ModelError == nil { // an edge with route_only is not meant to predict
		return
	}
	s.Flag("predicting", "1 while a model is loaded that can raise alerts.", m != nil && m.Silent == "")
	if m == nil {
		return
	}
	s.Gauge("model_info", "The model in use.", 1, "id", o.Model, "arch", string(m.Arch), "starter", strconv.FormatBool(m.Starter))
	s.Gauge("model_trained_until_timestamp_seconds", "The end of the logs that the model learned from.", float64(m.Training.To.Unix()))
	if expected := scoreboard.ExpectedOf(m); expected != nil {
		s.Gauge("backtest_precision_ratio", "Precision in training, on the period that also chose the threshold. It is optimistic.", expected.Precision)
		s.Gauge("backtest_recall_ratio", "Recall in training, on the period that also chose the threshold. It is optimistic.", expected.Recall)
		s.Gauge("backtest_lead_seconds", "Median lead time in training, on the period that also chose the threshold. It is optimistic.", expected.MedianLeadSeconds)
	}
}

func (s Scrape) score(o *service.Overview) {
	live := o.Live
	s.Counter("parsed_lines", "Lines with a phrase, under this model.", live.AllPhrases.Lines)
	s.Counter("unknown_phrase_lines", "Lines whose phrase neither the model nor the catalog knows.", live.AllPhrases.Unknown)
	if recent := live.RecentPhrases; recent.Lines > 0 {
		s.Gauge("unknown_phrase_ratio", "The share of such lines in the last 24 hours.", recent.Share())
	}

	s.Gauge("open_alerts", "Imminent alerts that are firing.", float64(len(o.Firing)))
	s.Gauge("open_declining_alerts", "Declining alerts that are firing.", float64(len(o.Declining)))
	for _, state := range []alert.State{alert.Firing, alert.Confirmed, alert.Expired, alert.Cancelled, alert.Intervened, alert.Unknown} {
		s.Counter("alerts", "This model's imminent alerts that have taken each state.", live.Alerts[state], "state", string(state))
		s.Counter("declining_alerts", "Declining alerts that have taken each state.", o.Declines[state], "state", string(state))
		// Some states are never corrected, but a subtraction in PromQL drops a state that one side lacks.
		s.Counter("corrected_alerts", "This model's imminent alerts that left each state because of a late line.", live.Corrected[state], "state", string(state))
	}
	s.Counters("failures", "Node failures, once it is known whether they are part of an outage.", "outcome", live.Outcomes)

	if live.Judged() > 0 {
		s.Gauge("live_precision_ratio", "Caught failures, over those and expired alerts.", live.Precision())
	}
	if live.Declining.Judged() > 0 {
		s.Gauge("live_declining_precision_ratio", "Declining alerts that were right, over those and the wrong ones.", live.Declining.Precision())
	}
	if live.Failures > 0 {
		s.Gauge("live_recall_ratio", "Caught failures, over caught, unproven, late and missed ones.", live.Recall())
	}
	quantiles := map[float64]float64{}
	if live.Caught > 0 {
		for _, quantile := range []float64{0.1, 0.5, 0.9} {
			quantiles[quantile] = live.Lead(quantile).Seconds()
		}
	}
	s.add(prometheus.NewConstSummary(describe("live_lead_seconds", "From a true alert to its node's last sign of life.", nil),
		uint64(live.Outcomes["caught"]), live.LeadTotal.Seconds(), quantiles))
}

package backtest

import (
	"cmp"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/costs"
	"forewarn/internal/eval/sacct"
	"forewarn/internal/eval/survey"
	"forewarn/model"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
)

// Summary is the result of a backtest. Its JSON keys are stable, and a share of nothing is 0.
type Summary struct {
	eval.Score
	Confusion
	Model    ModelInfo `json:"model"`
	Warnings []string  `json:"warnings"`

	// TooLittle says what the logs hold, if that is not enough to judge by.
	TooLittle string `json:"too_little"`

	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Days  float64   `json:"days"` // that were judged: without gaps and excluded windows
	Nodes int       `json:"nodes"`

	Outages             int     `json:"outages"`
	OutageFailures      int     `json:"outage_failures"`
	AlertsBeforeOutages int     `json:"alerts_before_outages"`
	NoWarning           int     `json:"no_warning"`
	NoWarningShare      float64 `json:"no_warning_share"`

	Intervals    *Intervals   `json:"intervals"` // nil for too few days
	Keywords     eval.Score   `json:"keyword_baseline"`
	RecallAtLead []LeadRecall `json:"recall_at_lead"`
	TradeOff     []Point      `json:"trade_off"`

	MedianLeadError      float64     `json:"median_lead_error"`
	LeadWithinInterval   float64     `json:"lead_within_interval"`
	LeadClasses          LeadClasses `json:"lead_classes"`
	FailureClassAccuracy float64     `json:"failure_class_accuracy"`
	Classes              []Class     `json:"classes"`
	Calibration          Calibration `json:"calibration"`

	Declining *Declining         `json:"declining"`  // nil for a held-out period
	NextEvent *NextEvent         `json:"next_event"` // nil for a held-out period
	Phrases   []survey.Precursor `json:"phrases"`
	Missed    []Miss             `json:"missed"`

	FalseAlerts []FalseAlert    `json:"false_alerts"` // empty for a held-out period
	Costs       *costs.Estimate `json:"costs"`        // nil until Estimate
	History     costs.History   `json:"-"`
}

// Estimate fills in the costs, from the real jobs if any of them ran in the period.
func (s *Summary) Estimate(assumed costs.Assumptions, jobs []sacct.Job, names *nodename.Map) {
	var warnings []string
	if s.Costs = assumed.Assume(&s.Score); len(jobs) > 0 {
		s.Costs, warnings = assumed.OfJobs(&s.Score, &s.History, jobs, names)
	}
	s.Warnings = append(s.Warnings, warnings...)
}

// ModelInfo says which model was judged.
type ModelInfo struct {
	ID             string     `json:"id"`
	Folder         string     `json:"folder"` // as it was given; the caller's to fill
	Arch           model.Arch `json:"arch"`
	Starter        bool       `json:"starter"`
	Silent         string     `json:"silent"` // why it raises no alerts, if so
	Threshold      float32    `json:"threshold"`
	HorizonSeconds float64    `json:"horizon_seconds"`
}

// Name is what tells the model from others.
func (m ModelInfo) Name() string { return cmp.Or(m.Folder, m.ID) }

// Confusion holds the figures that need true negatives: candidate chains that were rightly left alone.
type Confusion struct {
	TrueNegatives     float64 `json:"true_negatives"`
	Accuracy          float64 `json:"accuracy"`
	MCC               float64 `json:"mcc"`
	FalsePositiveRate float64 `json:"false_positive_rate"`
	FalseNegativeRate float64 `json:"false_negative_rate"`
}

// Intervals holds the 2.5% and 97.5% quantiles of figures over resampled days.
type Intervals struct {
	Precision   [2]float64 `json:"precision"`
	Recall      [2]float64 `json:"recall"`
	F1          [2]float64 `json:"f1"`
	FalsePerDay [2]float64 `json:"false_alarms_per_day"`
}

// LeadRecall is the share of failures caught at least so long ahead.
type LeadRecall struct {
	Seconds  float64 `json:"seconds"`
	Recall   float64 `json:"recall"`
	Keywords float64 `json:"keyword_recall"`
}

// Point is how the model would have done at another threshold.
type Point struct {
	Threshold float32 `json:"threshold"`
	eval.Score
}

// LeadClasses compares the lead class that true alerts gave with the one that came.
type LeadClasses struct {
	Names     []string    `json:"names"`
	Confusion [][]float64 `json:"confusion"` // [actual][predicted]
	Accuracy  float64     `json:"accuracy"`
	F1        float64     `json:"f1"` // the mean over the classes that came or were predicted
	MCC       float64     `json:"mcc"`
}

// Class is the failures of one class.
type Class struct {
	Name              catalog.Class `json:"name"`
	Failures          int           `json:"failures"`
	NoWarning         int           `json:"no_warning"`
	True              int           `json:"true"`
	Unproven          int           `json:"unproven"`
	Recall            float64       `json:"recall"`
	MedianLeadSeconds float64       `json:"median_lead_seconds"`
	ClassRight        int           `json:"class_right"`
}

// Calibration compares risks with how often a failure followed them.
type Calibration struct {
	Error float64 `json:"expected_error"`
	Brier float64 `json:"brier"`
	Bins  []Bin   `json:"bins"` // empty ones are left out
}

// Bin is the steps whose risk lay in one range.
type Bin struct {
	From     float64 `json:"from"`
	To       float64 `json:"to"`
	Steps    float64 `json:"steps"`
	MeanRisk float64 `json:"mean_risk"`
	Failed   float64 `json:"failed_share"`
}

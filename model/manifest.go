package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"forewarn/internal/pipeline/history"
	"forewarn/parser/catalog"
)

// FormatVersion is the layout of the model folders that this release writes.
const FormatVersion = 1

// MaxContext bounds the runs of history that a model may read.
const MaxContext = 1024

// Arch names an architecture.
type Arch string

const (
	Hazard      Arch = "hazard"
	Desh        Arch = "desh"
	TimeMachine Arch = "timemachine"
)

// Manifest is everything about a model except its network.
type Manifest struct {
	Format  int  `json:"format"`
	Arch    Arch `json:"arch"`
	Starter bool `json:"starter,omitempty"`

	HorizonSeconds float64 `json:"horizon_seconds"`
	// Context is the most runs that the network reads. Widths lists the window widths that it takes, rising to Context.
	Context int   `json:"context"`
	Widths  []int `json:"widths,omitempty"`

	Calibration Calibration `json:"calibration"`
	Threshold   float32     `json:"threshold"`
	// Silent is why the model raises no alerts. It is empty when it does.
	Silent string `json:"silent,omitempty"`

	LeadClasses LeadClasses     `json:"lead_classes"`
	Classes     []catalog.Class `json:"failure_classes"`
	Training    Training        `json:"training"`
	Chains      []Chain         `json:"chains"`
	Words       []Word          `json:"phrases"`

	Declines *Declines `json:"declining,omitempty"` // nil in a model that was trained for minutes ahead alone
}

// Training says what a model learned from, and how it did on the period that was held out.
type Training struct {
	From     time.Time       `json:"from"`
	To       time.Time       `json:"to"`
	HeldOut  time.Time       `json:"held_out_from"`
	Failures int             `json:"failures"`
	Seed     uint64          `json:"seed"`
	Metrics  json.RawMessage `json:"metrics,omitempty"`

	// JudgedDays is the time with logs that Metrics rest on. An older model has none, and its rates are of the whole span.
	JudgedDays float64 `json:"judged_days,omitempty"`
	// ThresholdFailures is how many held-out failures the threshold was chosen on.
	ThresholdFailures int `json:"threshold_failures,omitempty"`
	// ThresholdGiven says that an operator set the threshold or a budget, so that learning leaves it alone.
	ThresholdGiven bool        `json:"threshold_given,omitempty"`
	Comparison     *Comparison `json:"comparison,omitempty"` // only a fine-tuned model has one
}

// Comparison is how a fine-tuned model did against its parent, from Training.HeldOut on.
type Comparison struct {
	Against       string    `json:"against"`
	To            time.Time `json:"to"`
	Failures      int       `json:"failures"`
	Before        Showing   `json:"before"`
	After         Showing   `json:"after"`
	NewPrecursors []string  `json:"new_precursors,omitempty"`
}

// Showing is one side of a Comparison.
type Showing struct {
	Caught int     `json:"caught"`
	False  float64 `json:"false"`
	F1     float64 `json:"f1"`
}

// Horizon is how far ahead the model predicts, and how far back it reads.
func (m *Manifest) Horizon() time.Duration {
	return time.Duration(m.HorizonSeconds * float64(time.Second))
}

// Shape is the history that the model reads.
func (m *Manifest) Shape() history.Shape {
	return history.Shape{Capacity: m.Context, Horizon: m.Horizon()}
}

// MaxHorizon bounds the horizon.
const MaxHorizon = 24 * time.Hour

func (m *Manifest) validate() error {
	switch {
	case m.Arch != Hazard && m.Arch != Desh && m.Arch != TimeMachine:
		return fmt.Errorf("the architecture %q is unknown", m.Arch)
	case m.HorizonSeconds < 1 || m.HorizonSeconds > MaxHorizon.Seconds():
		return fmt.Errorf("a horizon of %v seconds is not between 1 s and %v", m.HorizonSeconds, MaxHorizon)
	case m.Context < 1 || m.Context > MaxContext:
		return fmt.Errorf("a context of %d is not between 1 and %d", m.Context, MaxContext)
	case m.Threshold <= 0 || m.Threshold > 1:
		return fmt.Errorf("a threshold of %v is not a probability above 0", m.Threshold)
	case m.Calibration.Slope <= 0:
		return errors.New("the calibration's slope is not above 0")
	case len(m.Classes) == 0:
		return errors.New("it lists no failure classes")
	}
	for _, width := range m.Widths {
		if width < 1 || width > m.Context {
			return fmt.Errorf("a window width of %d is not between 1 and the context, %d", width, m.Context)
		}
	}
	return m.LeadClasses.Validate(m.HorizonSeconds)
}

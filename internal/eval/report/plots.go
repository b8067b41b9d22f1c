package report

import (
	"fmt"

	"forewarn/internal/eval"
	"forewarn/internal/eval/backtest"
)

func shareScale(title string) scale { return scale{title, 1, percent} }

func countScale(title string, least float64) scale {
	return scale{title, least, func(x float64) string {
		if x >= 1000 {
			return whole(x)
		}
		return fmt.Sprintf("%.3g", x)
	}}
}

func falseAlarmScale() scale { return countScale("False alarms a day", 0.05) }

func tip(threshold float32, s *eval.Score) string {
	return fmt.Sprintf("Threshold %.2f: %d caught, %s ahead, for %s false alarms a day",
		threshold, s.True, backtest.Lead(s.MedianLeadSeconds), backtest.Rate(s.FalsePerDay))
}

// againstFalseAlarms plots a figure over the thresholds where it has a value, and marks the threshold in use.
func (p *page) againstFalseAlarms(title string, y scale, figure func(*eval.Score) (float64, bool)) chart {
	curve, inUse := series{Name: "Thresholds from 0.95 to 0.05", Style: "model"}, series{Name: "The threshold in use", Style: "chosen"}
	for _, point := range p.TradeOff {
		if value, ok := figure(&point.Score); ok {
			curve.Dots = append(curve.Dots, dot{point.FalsePerDay, value, tip(point.Threshold, &point.Score)})
		}
	}
	if value, ok := figure(&p.Score); ok && p.Model.Silent == "" {
		inUse.Dots = []dot{{p.FalsePerDay, value, tip(p.Model.Threshold, &p.Score)}}
	}
	return newChart(title, falseAlarmScale(), y, curve, inUse)
}

func (p *page) RecallChart() chart {
	return p.againstFalseAlarms("Failures caught against false alarms", shareScale("Failures caught"),
		func(s *eval.Score) (float64, bool) { return s.Recall, true })
}

func (p *page) LeadChart() chart {
	return p.againstFalseAlarms("Warning time against false alarms", countScale("Median minutes ahead", 1),
		func(s *eval.Score) (float64, bool) { return s.MedianLeadSeconds / 60, s.True > 0 })
}

func (p *page) CalibrationChart() chart {
	ideal, seen := series{"Perfect", "guide", []dot{{}, {X: 1, Y: 1}}}, series{Name: "This model", Style: "model"}
	for _, b := range p.Calibration.Bins {
		seen.Dots = append(seen.Dots, dot{b.MeanRisk, b.Failed, fmt.Sprintf("%s predictions of about %s: %s failed", whole(b.Steps), percent(b.MeanRisk), percent(b.Failed))})
	}
	return newChart("Stated risk against what followed", shareScale("Risk that the model stated"), shareScale("Nodes that then failed"), ideal, seen)
}

func (p *page) BalanceChart() chart {
	saved, spent := series{Name: "Saved", Style: "saved"}, series{Name: "Drained or checkpointing", Style: "spent"}
	inUse := series{Name: "The threshold in use", Style: "guide"}
	highest := 1.0
	for _, point := range p.TradeOff {
		b, x := p.Costs.Assume(&point.Score).With, float64(point.Threshold)
		text := fmt.Sprintf("Threshold %.2f: %s saved, %s spent", x, whole(b.Saved), whole(b.Spent()))
		saved.Dots, spent.Dots = append(saved.Dots, dot{x, b.Saved, text}), append(spent.Dots, dot{x, b.Spent(), text})
		highest = max(highest, b.Saved, b.Spent())
	}
	if x := float64(p.Model.Threshold); p.Model.Silent == "" {
		inUse.Dots = []dot{{X: x}, {X: x, Y: highest}}
	}
	return newChart("Node-hours at each threshold, with checkpoints", countScale("Threshold", 1), countScale("Node-hours", 1), inUse, saved, spent)
}

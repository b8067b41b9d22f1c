package backtest

import (
	"cmp"
	"fmt"
	"slices"
)

// Choice is a row of the table that a threshold is read from.
type Choice struct {
	Point
	InUse bool
	Best  bool // no row has a higher F1, and the logs are enough to say so
}

// Setting is the line that puts the threshold in force in the configuration.
func (p Point) Setting() string { return fmt.Sprintf("threshold: %v", p.Threshold) }

// Choices returns the trade-off with the threshold in use among its rows.
func (s *Summary) Choices() (rows []Choice) {
	inUse := s.Model.Silent == ""
	for _, p := range s.TradeOff {
		if !inUse || p.Threshold != s.Model.Threshold {
			rows = append(rows, Choice{Point: p})
		}
	}
	if inUse {
		rows = slices.Insert(rows, 0, Choice{Point: Point{s.Model.Threshold, s.Score}, InUse: true}) // so that it wins a tie
	}
	best := 0
	for i := range rows {
		if rows[i].F1 > rows[best].F1 {
			best = i
		}
	}
	rows[best].Best = rows[best].True > 0 && s.TooLittle == ""
	slices.SortFunc(rows, func(a, b Choice) int { return cmp.Compare(a.Threshold, b.Threshold) })
	return rows
}

// Note says what is special about the row, if anything.
func (c Choice) Note() string {
	switch {
	case c.InUse && c.Best:
		return "in use, best balance"
	case c.InUse:
		return "in use"
	case c.Best:
		return "best balance"
	}
	return ""
}

// Suggested is the row whose setting is shown as the example: the best, or else the one in use.
func (s *Summary) Suggested() Choice {
	rows := s.Choices()
	i := slices.IndexFunc(rows, func(c Choice) bool { return c.Best })
	if i < 0 {
		i = max(0, slices.IndexFunc(rows, func(c Choice) bool { return c.InUse }))
	}
	return rows[i]
}

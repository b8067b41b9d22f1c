package backtest

import (
	"fmt"
	"time"
)

// Under leastFailures a share caught is mostly chance, and under a day so is a rate a day.
const (
	leastFailures = 10
	leastTime     = 24*time.Hour - 30*time.Minute // one day's file falls a little short
)

// tooLittle says what the logs hold, if that is not enough to judge by.
func (s *Summary) tooLittle() string {
	if s.Failures >= leastFailures && s.HasRates() {
		return ""
	}
	return fmt.Sprintf("%s in %s of logs", plural(s.Failures, "failure"), Length(s.Days))
}

// HasRates reports whether enough time was judged to speak of false alarms a day.
func (s *Summary) HasRates() bool { return s.Days*24 >= leastTime.Hours() }

// Headline is the result in one sentence, and what the log leaves open in another.
func (s *Summary) Headline() string {
	alarms := Rate(s.FalsePerDay) + " false alarms a day"
	if !s.HasRates() {
		alarms = plural(int(s.False), "false alarm")
	}
	caution, ahead, open := "", Lead(s.MedianLeadSeconds), ""
	if s.TooLittle != "" {
		caution = "There is too little here to judge: " + s.TooLittle + ". "
	}
	if s.Unproven > 0 {
		ahead, open = "at least "+ahead, fmt.Sprintf(" It alerted on %d more, but the log does not prove that this was in time.", s.Unproven)
	}
	switch {
	case s.Model.Silent != "":
		return fmt.Sprintf("This model is silent: it would have raised no alerts, and caught 0 of %d failures.", s.Failures)
	case s.Failures == 0:
		return fmt.Sprintf("%sThese logs hold no failure to catch. Forewarn would have raised %s.", caution, alarms)
	case s.True == 0:
		return fmt.Sprintf("%sForewarn would have caught 0 of %d failures, for %s.%s", caution, s.Failures, alarms, open)
	}
	return fmt.Sprintf("%sForewarn would have caught %d of %d failures, a median of %s ahead, for %s.%s", caution, s.True, s.Failures, ahead, alarms, open)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Length writes a number of days in a unit that suits it.
func Length(days float64) string {
	switch hours := days * 24; {
	case hours < 2:
		return plural(int(hours*60+0.5), "minute")
	case hours < 48:
		return fmt.Sprintf("%.1f hours", hours)
	}
	return fmt.Sprintf("%.1f days", days)
}

// Lead writes a lead time. Zero stands for no true alert.
func Lead(seconds float64) string {
	switch {
	case seconds == 0:
		return "-"
	case seconds < 100:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds >= 3*3600:
		return fmt.Sprintf("%.0f h", seconds/3600)
	}
	return fmt.Sprintf("%.1f min", seconds/60)
}

// Rate writes a number with at least two significant digits, so that a rare false alarm does not read as none.
func Rate(x float64) string {
	decimals := 0
	for limit := 10.0; x > 0 && x < limit; limit /= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f", decimals, x)
}

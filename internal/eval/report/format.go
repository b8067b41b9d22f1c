package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"forewarn/internal/eval/backtest"
)

func percent(share float64) string {
	switch { // neither few nor nearly all may read as none or all
	case share > 0 && share < 0.01:
		return backtest.Rate(100*share) + "%"
	case share > 0.99 && share < 1-1e-9:
		return fmt.Sprintf("%.1f%%", math.Floor(1000*share)/10)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func rate(x float64) string {
	if x >= 10 {
		return whole(x)
	}
	return backtest.Rate(x)
}

// whole rounds a number, and groups its digits.
func whole(x float64) string {
	digits := strconv.FormatFloat(math.Abs(math.Round(x)), 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if x <= -0.5 {
		return "−" + digits
	}
	return digits
}

func duration(d time.Duration) string {
	switch {
	case d >= time.Hour:
		return fmt.Sprintf("%.4g h", d.Hours())
	case d >= time.Minute:
		return fmt.Sprintf("%.4g min", d.Minutes())
	}
	return fmt.Sprintf("%.4g s", d.Seconds())
}

// sentence makes one of a message that was written for a terminal.
func sentence(message string) string {
	return strings.ToUpper(message[:1]) + strings.ReplaceAll(message[1:], "`", "") + "."
}

// risk rounds down, so that one below the threshold never reads as reaching it.
func risk(x float32) string {
	if x < 0.01 {
		return "<0.01"
	}
	return fmt.Sprintf("%.2f", math.Floor(100*float64(x)+1e-5)/100)
}

// cut shortens log text to so many characters, and marks that it did.
func cut(most int, text string) string {
	if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

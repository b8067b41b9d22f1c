package decline

import (
	"math"
	"math/bits"

	"forewarn/parser/stamp"
)

// The time scales. Counts halve in 3 hours, 12 hours, 2 days and 8 days.
const (
	hours = iota
	halfDay
	days
	week
	scales

	slowestRate = math.Ln2 / (8 * 24) // an hour
)

// counts fade with time.
type counts struct {
	lines         [scales]float32
	errors, fresh float32 // on the scale halfDay
}

// fading returns what is left on each scale after so many hours. Each scale is four times as fast as the next.
func fading(elapsed float64) (left [scales]float64) {
	left[hours], left[halfDay], left[days], left[week] = fadingEach(elapsed)
	return left
}

// fadingEach gives its results apart, so that they stay in registers.
func fadingEach(elapsed float64) (hours, halfDay, days, week float64) {
	x := slowestRate * elapsed
	week = 1 - x*(1-x*(1.0/2-x*(1.0/6))) // as exact as a count is, for the usual gap of a few hours at most
	if x > 0.02 {
		week = math.Exp(-min(x, slowestRate*1000*24))
	}
	fourth := func(x float64) float64 { return (x * x) * (x * x) }
	days = fourth(week)
	halfDay = fourth(days)
	return fourth(halfDay), halfDay, days, week
}

func hoursBetween(from, to stamp.Time) float64 { return float64(to-from) * (1 / 3600e6) }

func (c *counts) fade(elapsed float64) {
	if elapsed <= 0 {
		return
	}
	left := fading(elapsed)
	for scale := range c.lines {
		c.lines[scale] *= float32(left[scale])
	}
	c.errors, c.fresh = c.errors*float32(left[halfDay]), c.fresh*float32(left[halfDay])
}

// add takes a line that is so many hours old.
func (c *counts) add(l line, age float64) {
	one := counts{[scales]float32{1, 1, 1, 1}, l.errors, l.fresh}
	one.fade(age)
	for scale := range c.lines {
		c.lines[scale] += one.lines[scale]
	}
	c.errors, c.fresh = c.errors+one.errors, c.fresh+one.fresh
}

func (s *Spell) count(l line) {
	c := &s.counts
	if l.at < s.counted {
		c.add(l, hoursBetween(l.at, s.counted))
		return
	}
	// Nearly every line comes this way, so it fades and adds in one step.
	hoursLeft, halfDayLeft, daysLeft, weekLeft := fadingEach(hoursBetween(s.counted, l.at))
	c.lines[hours], c.lines[halfDay] = c.lines[hours]*float32(hoursLeft)+1, c.lines[halfDay]*float32(halfDayLeft)+1
	c.lines[days], c.lines[week] = c.lines[days]*float32(daysLeft)+1, c.lines[week]*float32(weekLeft)+1
	c.errors, c.fresh = c.errors*float32(halfDayLeft)+l.errors, c.fresh*float32(halfDayLeft)+l.fresh
	s.counted = l.at
}

func (s *Spell) countsAt(at stamp.Time) counts {
	c := s.counts
	c.fade(hoursBetween(s.counted, at))
	c.add(s.newest, hoursBetween(s.newest.at, at))
	return c
}

// TrendSize is how many numbers describe a spell to the network.
const TrendSize = 18

// Trend is how a spell stands. No number is negative. docs/internals/declining.md lists them, and their order is part of the model format.
type Trend [TrendSize]float32

// Trend returns how the spell stands at a time.
func (s *Spell) Trend(at stamp.Time) Trend {
	at = max(at, s.counted)
	c, age, silence := s.countsAt(at), hoursBetween(s.First, at), max(hoursBetween(s.newest.at, at), 0)
	growth := growthOf(c.lines, max(age, 1))
	return Trend{
		float32(age), float32(silence), float32(silence * float64(s.lines-1) / max(age-silence, 1)),
		float32(s.lines), c.lines[hours], c.lines[halfDay], c.lines[days], c.errors,
		growth[hours].ratio, growth[halfDay].ratio,
		max(growth[halfDay].excess, 0), max(-growth[halfDay].excess, 0), max(growth[days].excess, 0), max(-growth[days].excess, 0),
		s.addresses, c.fresh, 10 * s.addresses / float32(s.lines+4), float32(ones(s.parts)),
	}
}

// growth compares a count with what a steady rate would have left of the slowest count.
type growth struct {
	ratio  float32
	excess float32 // in standard deviations of a steady trouble's
}

func growthOf(lines [scales]float32, age float64) (all [week]growth) {
	left := fading(age)
	// exposure is what one line an hour, ever since the spell began, has left at a rate of fading.
	exposure := func(rate, left float64) float64 { return (1 - left) / rate }
	slow := exposure(slowestRate, left[week])
	perHour, rate := float64(lines[week])/slow, slowestRate
	for scale := days; scale >= hours; scale-- {
		rate *= 4
		own := exposure(rate, left[scale])
		count, expected, share := float64(lines[scale]), perHour*own, own/slow
		variance := perHour * (exposure(2*rate, left[scale]*left[scale]) - 2*share*exposure(rate+slowestRate, left[scale]*left[week]) +
			share*share*exposure(2*slowestRate, left[week]*left[week]))
		all[scale] = growth{float32((count + 2) / (expected + 2)), float32((count - expected) / math.Sqrt(max(variance, 0)+1e-4))}
	}
	return all
}

func ones(words ...uint64) (count int) {
	for _, word := range words {
		count += bits.OnesCount64(word)
	}
	return count
}

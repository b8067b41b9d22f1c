package model

import (
	"fmt"
	"slices"
	"strconv"
)

// LeadClasses holds the upper ends of the lead-time classes in seconds, rising. One more class lies beyond the last.
type LeadClasses []float32

// DefaultLeadClasses returns Time Machine's six classes.
func DefaultLeadClasses() LeadClasses { return LeadClasses{60, 180, 300, 600, 900} }

// Of returns the number of the class that holds a lead, from 0.
func (c LeadClasses) Of(seconds float32) int {
	class, _ := slices.BinarySearch(c, seconds)
	return class
}

// Names returns each class as text, such as "1-3m" and ">15m".
func (c LeadClasses) Names() []string {
	names, from := make([]string, 0, len(c)+1), "0"
	for _, end := range c {
		to := strconv.FormatFloat(float64(end)/60, 'g', 4, 32)
		names, from = append(names, from+"-"+to+"m"), to
	}
	return append(names, ">"+from+"m")
}

// Validate reports ends that do not rise within the horizon.
func (c LeadClasses) Validate(horizonSeconds float64) error {
	previous := float32(0)
	for _, end := range c {
		if end <= previous || float64(end) >= horizonSeconds {
			return fmt.Errorf("lead classes end at %v seconds: they must rise, and end before the horizon of %v seconds", c, horizonSeconds)
		}
		previous = end
	}
	return nil
}

package eval

import (
	"time"

	"forewarn/parser/stamp"
)

// maxProbes bounds how often single nodes are asked about.
const maxProbes = 1 << 17

// Judged is the time that the figures rest on.
type Judged struct {
	Period Period
	Days   float64 // which every rate a day is divided by: its length, less the windows of single nodes, as a share of the machine
}

// JudgedOf takes the excluded windows out of the time with logs. nodes are the names heard, of a machine of some size.
// excluded is asked with no name about the whole machine.
func JudgedOf(heard Period, excluded func(node string, at stamp.Time) bool, nodes []string, size int) Judged {
	p := heard.Without(func(at stamp.Time) bool { return excluded("", at) })
	// Each node is asked at even steps, and the nodes take turns within a step.
	step := max(time.Minute, time.Duration(p.Days()*float64(24*time.Hour)*float64(len(nodes))/maxProbes))
	var asked, lost float64
	for i, node := range nodes {
		ahead := step / time.Duration(len(nodes)) * time.Duration(i)
		for _, s := range p {
			at := s.From.Add(ahead)
			for ; at < s.To; at = at.Add(step) {
				if asked++; excluded(node, at) && !excluded("", at) {
					lost++
				}
			}
			ahead = at.Sub(s.To)
		}
	}
	return Judged{p, p.Days() * (1 - Share(lost*float64(len(nodes)), asked*float64(max(size, len(nodes)))))}
}

package partitions

import (
	"forewarn/internal/pipeline"
	"forewarn/parser/stamp"
)

// Learn tells every pipeline that a nid is another name of a cname or xname.
func (s *Set) Learn(nid int, host string) {
	s.Pipeline.Learn(nid, host)
	for p := range s.withScouts() {
		if p.pipeline != nil {
			p.pipeline.Learn(nid, host)
		}
	}
}

// Standing asks the pipeline that has the latest news of a node.
func (s *Set) Standing(host string, at stamp.Time) (latest pipeline.Standing, followed bool) {
	for p := range s.all() {
		if standing, known := p.Standing(host, at); known && (!followed || standing.Since > latest.Since) {
			latest, followed = standing, true
		}
	}
	return latest, followed
}

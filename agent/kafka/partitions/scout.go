package partitions

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"forewarn/internal/ingest/message"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
)

// While a partition's lines cannot be stored, a copy of it, its scout, reads ahead and raises the alerts.
// The partition follows when there is room. It makes the same documents as ever, and no alerts until it has caught up.

// front is whichever of the two knows the present.
func (p *partition) front() *partition { return cmp.Or(p.scout, p) }

func (s *Set) withScouts() iter.Seq[*partition] {
	return func(yield func(*partition) bool) {
		for _, p := range s.partitions {
			if !yield(p) || p.scout != nil && !yield(p.scout) {
				return
			}
		}
	}
}

// SendScouts gives a scout to each partition that has none.
func (s *Set) SendScouts() error {
	for _, p := range s.partitions {
		if p.scout != nil {
			continue
		}
		scout := &partition{
			number: p.number, among: p.among, gained: p.gained, next: p.next, adopted: p.adopted, checkpoints: p.checkpoints,
			lone: slices.Clone(p.lone), readBack: readBack{limit: p.readBack.limit, alerts: map[string]span{}},
		}
		if err := s.prepare(scout); err != nil {
			return err
		}
		if p.pipeline != nil {
			if err := scout.pipeline.Restore(p.pipeline.AppendState(nil)); err != nil {
				return err
			}
			scout.pipeline.Rejoin()
		}
		p.scout = scout
		s.scoutChanges++
	}
	return nil
}

// Scouts returns the offset that each scout wants next, and a number that changes whenever one comes or goes.
func (s *Set) Scouts() (next map[int32]int64, version int) {
	next = map[int32]int64{}
	for number, p := range s.partitions {
		if p.scout != nil {
			next[number] = p.scout.next
		}
	}
	return next, s.scoutChanges
}

// Foresight is what a scout makes of some messages.
type Foresight struct {
	Open    []alert.Alert // found by reading back
	Records []parser.Record
	Output  *pipeline.Output // nil if none of the messages was new
	Pages   []life.Failure
}

// ReadAhead gives one partition's scout, if it has one, those of the messages that it has not had.
func (s *Set) ReadAhead(messages []*message.Message, decoder *message.Decoder) (f Foresight, err error) {
	p := s.partitions[messages[0].Partition]
	if p == nil || p.scout == nil {
		return f, nil
	}
	scout := p.scout
	if messages = messages[sort.Search(len(messages), func(i int) bool { return messages[i].Offset >= scout.next }):]; len(messages) == 0 {
		return f, nil
	}
	past, fresh := scout.sort(messages)
	if f.Open, err = s.recall(scout, past, decoder); len(fresh) == 0 {
		return f, err
	}
	scout.next = fresh[len(fresh)-1].Offset + 1
	s.inspector.ReadAhead += int64(len(fresh))
	if err := s.prepare(scout); err != nil {
		return f, err
	}
	batch := decoder.Decode(fresh)
	out, pages, laterErr := scout.process(batch)
	f.Records, f.Output, f.Pages = batch.Records, out, pages
	return f, cmp.Or(err, laterErr)
}

// RecallScouts ends those that their partitions have caught up with. It returns the alerts that only a scout had open.
func (s *Set) RecallScouts() (orphans []alert.Alert) {
	for _, p := range s.partitions {
		if p.scout == nil || p.scout.next > p.next {
			continue
		}
		if p.scout.isLive() && p.isLive() {
			kept := p.open()
			orphans = append(orphans, slices.DeleteFunc(p.scout.open(), func(a alert.Alert) bool {
				return slices.ContainsFunc(kept, func(same alert.Alert) bool { return same.ID == a.ID })
			})...)
		}
		p.scout = nil
		s.scoutChanges++
	}
	return orphans
}

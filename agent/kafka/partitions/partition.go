package partitions

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/message"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// partition is one that this agent holds.
type partition struct {
	number      int32
	among       int                // how many the topic has
	pipeline    *pipeline.Pipeline // nil before its first line, and at an edge
	gained      Bookmark
	next        int64 // the first message that has not been taken
	adopted     bool  // reading back is over
	readBack    readBack
	checkpoints checkpoints
	guide       guide
	scout       *partition     // nil unless one is reading ahead
	lone        []life.Failure // the latest failure that came by itself, in case an outage follows
}

func (p *partition) isLive() bool { return p.pipeline != nil && p.adopted }

// Gain takes on a partition, whose messages before from.Next only rebuild its state.
func (s *Set) Gain(number int32, partitions int, from Bookmark, readBackLimit time.Duration) {
	s.partitions[number] = &partition{
		number: number, among: partitions, gained: from, next: from.From, adopted: from.From == from.Next && !from.Checkpoint.Exists(),
		readBack: readBack{limit: readBackLimit, alerts: map[string]span{}},
	}
}

// Lose forgets a partition, and returns the alerts that are now another agent's to end.
func (s *Set) Lose(number int32) (open []alert.Alert) {
	if p := s.partitions[number]; p != nil && p.front().isLive() {
		open = p.front().open()
	}
	s.scoutChanges++
	delete(s.partitions, number)
	s.inspector.homes = nil
	return open
}

func (p *partition) open() []alert.Alert {
	return append(p.pipeline.Firing(), p.pipeline.FiringDeclines()...)
}

// Bookmarks covers every message that was taken. A partition that is being handed over leaves nothing to be counted again,
// since the next owner may have another model.
func (s *Set) Bookmarks(handingOver ...int32) map[int32]Bookmark {
	marks := map[int32]Bookmark{}
	for number, p := range s.partitions {
		if p.isLive() {
			marks[number] = p.readBack.bookmark(p.next, p.reach)
			if m := s.options.Model; m != nil && m.Declines != nil && len(m.Declines.Troubles) > 0 || p.checkpoints.latest.Exists() {
				marks[number] = p.withCheckpoint(marks[number], slices.Contains(handingOver, number))
			}
		} else if p.adopted {
			marks[number] = Bookmark{Next: p.next, From: p.next}
		}
	}
	return marks
}

// Held returns the partitions that this agent holds, and how many the topic has.
func (s *Set) Held() (held []int32, partitions int) {
	for number, p := range s.partitions {
		held, partitions = append(held, number), max(partitions, p.among)
	}
	return held, partitions
}

// Sort tells the messages that an earlier owner has delivered from those that are new.
// Except at an edge, they must be of one partition.
func (s *Set) Sort(messages []*message.Message) (past, fresh []*message.Message) {
	if p := s.partitions[messages[0].Partition]; p != nil {
		return p.sort(messages)
	}
	return nil, nil
}

func (p *partition) sort(messages []*message.Message) (past, fresh []*message.Message) {
	if first := messages[0]; first.Offset < p.next { // the brokers have lost messages, and these offsets now name others
		p.gained, p.next, p.readBack.marks, p.checkpoints, p.scout = Bookmark{}, first.Offset, nil, checkpoints{}, nil
	}
	delivered := 0
	for !p.adopted && delivered < len(messages) && messages[delivered].Offset < p.gained.Next {
		delivered++
	}
	if delivered < len(messages) {
		p.gained.Next = min(p.gained.Next, p.next) // nothing is still to come before these
	}
	return messages[:delivered], messages[delivered:]
}

// Advance notes that new messages are in a commit.
func (s *Set) Advance(fresh []*message.Message) {
	for _, m := range fresh {
		if p := s.partitions[m.Partition]; p != nil {
			p.next = m.Offset + 1
		}
	}
	s.inspector.Messages += int64(len(fresh))
}

// Recall rebuilds state from a partition's past. When that completes it, it returns the alerts that are open.
func (s *Set) Recall(number int32, past []*message.Message, decoder *message.Decoder) (open []alert.Alert, err error) {
	p := s.partitions[number]
	if p == nil {
		return nil, nil
	}
	if open, err = s.recall(p, past, decoder); p.scout != nil {
		open = nil
	}
	return open, err
}

func (s *Set) recall(p *partition, past []*message.Message, decoder *message.Decoder) (open []alert.Alert, err error) {
	if p.adopted {
		return nil, nil
	}
	if len(past) > 0 {
		p.next = past[len(past)-1].Offset + 1
		s.inspector.ReadBack += int64(len(past))
	}
	p.adopted = p.next >= p.gained.Next
	if err := s.prepare(p); err != nil {
		return nil, err
	}
	p.guide.recalled = p.gained.Alerts
	defer func() { p.guide.recalled = nil }()
	if at := p.gained.troublesAt(); !p.checkpoints.restored && (p.next >= at || p.adopted) {
		before := sort.Search(len(past), func(i int) bool { return past[i].Offset >= at })
		_, _, err = p.process(decoder.Decode(past[:before]))
		past, err = past[before:], cmp.Or(p.restoreTroubles(), err)
	}
	_, _, laterErr := p.process(decoder.Decode(past))
	if p.adopted {
		open = p.open()
	}
	return open, cmp.Or(err, laterErr)
}

func (s *Set) prepare(p *partition) (err error) {
	if p.pipeline == nil {
		options := s.options
		options.Nodes, options.Guide = options.Nodes.Clone(), &p.guide
		p.guide.bases = map[*pipeline.Node]stamp.Time{}
		p.pipeline, err = pipeline.New(options)
	}
	return err
}

// Deliverable returns the records of a batch that become documents, and appends their ids.
func Deliverable(batch *message.Batch, ids []document.ID) ([]parser.Record, []document.ID) {
	for i := range batch.Labels {
		if !batch.Labels[i].Copy {
			ids = append(ids, batch.Labels[i].ID)
		}
	}
	return withoutCopies(batch.Records, batch.Labels), ids
}

func withoutCopies[T any](items []T, labels []message.Label) []T {
	if !slices.ContainsFunc(labels, func(l message.Label) bool { return l.Copy }) {
		return items
	}
	kept := make([]T, 0, len(items))
	for i := range labels {
		if !labels[i].Copy {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// ProcessBatch takes new messages. The events are parallel to the batch's deliverable records,
// and pages are the failures that this agent tells people of.
func (s *Set) ProcessBatch(batch *message.Batch, deliverable []parser.Record, now time.Time) (_ *pipeline.Output, pages []life.Failure, _ error) {
	if s.edge {
		for i := range batch.Labels { // an edge behind an edge has every node, and no use for copies
			if subjects := batch.Labels[i].Subjects; len(subjects) > 0 {
				batch.Records[i].Subjects = subjects
			}
		}
		out, err := s.Process(withoutCopies(batch.Records, batch.Labels))
		return out, nil, err
	}
	p := s.partitions[batch.Labels[0].Message.Partition]
	if err := s.prepare(p); err != nil {
		return &pipeline.Output{Events: make([]pipeline.Event, len(deliverable))}, nil, err
	}
	out, pages, err := p.process(batch)
	s.inspector.inspect(p, batch, out, now)
	for i := range batch.Labels {
		if label := &batch.Labels[i]; !label.Copy && (len(label.Subjects) > len(out.Events[i].Subjects) || len(label.Subjects) == 0 && len(label.Failures) > 1) {
			p.complete(&out.Events[i], label)
		}
	}
	delivered := *out
	if p.scout != nil { // which has told of all the rest
		delivered, pages = pipeline.Output{Model: out.Model}, nil
	}
	delivered.Events = withoutCopies(out.Events, batch.Labels)
	return &delivered, pages, err
}

func (p *partition) process(batch *message.Batch) (out *pipeline.Output, pages []life.Failure, err error) {
	// A notice's speaker belongs to another partition, and must not become a node of this one.
	speakers := map[int]string{}
	for i := range batch.Records {
		if record := &batch.Records[i]; len(record.Subjects) > 0 && record.Host != "" {
			speakers[i], record.Host = record.Host, ""
		}
	}
	p.guide.labels = batch.Labels
	out, err = p.pipeline.Process(batch.Records)
	for i := range batch.Records {
		record, label, event := &batch.Records[i], &batch.Labels[i], &out.Events[i]
		if host, spoke := speakers[i]; spoke {
			record.Host, event.Node = host, p.pipeline.Stranger(host)
			if event.NID, event.Key = label.NID, event.Node.Key; !label.Counted {
				event.NID = event.Node.NID
			}
		}
		p.readBack.pass(label.Message.Offset, record, event.Node)
		if len(label.Failures)+len(event.Failures) > 0 {
			pages = append(pages, p.pages(event, label)...)
		}
	}
	p.readBack.note(out.Alerts)
	return out, pages, err
}

func (p *partition) reach(now stamp.Time) stamp.Time {
	return p.pipeline.Reach(now, func(node *pipeline.Node) stamp.Time { return p.guide.bases[node] })
}

package spool

import (
	"fmt"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
)

// Reader reads one lane in order, skipping and reporting damage. It belongs to one goroutine.
type Reader struct {
	spool    *Spool
	lane     Lane
	at       Position
	view     window
	borrowed *writtenFrame // the last section is in it, or else in view
	batch    document.Batch
	joined   []byte // the JSON of a batch that spans frames
}

// NewReader reads a lane from a saved position on.
func (s *Spool) NewReader(lane Lane, from Position) *Reader {
	return &Reader{spool: s, lane: lane, at: from, view: window{spool: s}}
}

// Position returns the place after everything that Next has returned.
func (r *Reader) Position() Position { return r.at }

// Close closes the file that the reader is in.
func (r *Reader) Close() {
	r.giveBack()
	r.view.close()
}

func (r *Reader) giveBack() {
	if r.borrowed != nil {
		r.spool.giveBack(r.borrowed)
		r.borrowed = nil
	}
}

// Next joins whole commits until it has at least size bytes or reaches the end, where the batch may be empty.
// The batch is valid until the next call. After an error the reader is of no further use.
func (r *Reader) Next(size int) (*document.Batch, error) {
	r.batch.Entries, r.joined = r.batch.Entries[:0], r.joined[:0]
	for len(r.joined) < size {
		data, documents, err := r.nextSection()
		if err != nil {
			return nil, err
		}
		if data == nil {
			break
		}
		r.batch.Entries, r.batch.JSON = decodeEntries(r.batch.Entries, data, documents, len(r.joined))
		if len(r.joined) == 0 && (len(r.batch.JSON) >= size || r.borrowed != nil) {
			return &r.batch, nil // a large commit needs no copy, nor does the latest
		}
		r.joined = append(r.joined, r.batch.JSON...)
	}
	r.batch.JSON = r.joined
	return &r.batch, nil
}

// nextSection returns the lane's next section that has anything in it, or nil at the end.
func (r *Reader) nextSection() (data []byte, documents uint32, err error) {
	for {
		r.giveBack()
		from, g, found := r.spool.locate(r.at, r.lane)
		if !r.view.at.SameSegment(from) {
			r.view.close() // an open file would keep its space after it is deleted
		}
		if r.at = from; !found {
			return nil, 0, nil
		}
		if r.borrowed = r.spool.borrow(from); r.borrowed != nil {
			h := r.borrowed.header
			if r.at += Position(h.frameSize()); h.Sections[r.lane].Size > 0 {
				return r.borrowed.section(r.lane), h.Sections[r.lane].Documents, nil
			}
			continue
		}
		h, found, err := r.view.findFrame(g, from)
		if err != nil {
			return nil, 0, err
		}
		if !found {
			r.spool.reportSkipped(from, disk.Size(g.end()-from).String())
			r.at = g.end()
			continue
		}
		if h.At > from {
			r.spool.reportSkipped(from, disk.Size(h.At-from).String())
		}
		home := h.home(r.lane)
		data, intact, err := r.view.section(g, h, home)
		if err != nil {
			return nil, 0, err
		}
		r.at = h.At + Position(h.frameSize())
		if !intact {
			r.spool.reportSkipped(h.At+Position(h.start(home)), h.Sections[home].describe())
		} else if data, documents := h.extract(r.lane, data); data != nil {
			return data, documents, nil
		}
	}
}

func (p section) describe() string {
	if p.Documents == 0 {
		return "changes to node history"
	}
	return fmt.Sprintf("%d documents", p.Documents)
}

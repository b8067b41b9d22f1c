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
	frame    header        // of the last section
	batch    document.Batch
	unpacker document.Unpacker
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
	r.batch.Reset()
	defer r.giveBack()
	for len(r.batch.JSON) < size {
		data, documents, err := r.nextSection()
		switch {
		case err != nil:
			return nil, err
		case data == nil:
			return &r.batch, nil
		case r.lane != Events || r.frame.format1:
			decodeBatch(&r.batch, data, documents)
		case !r.unpacker.UnpackStored(&r.batch, data):
			r.skipSection(Events)
		}
	}
	return &r.batch, nil
}

func (r *Reader) skipSection(lane Lane) {
	r.spool.reportSkipped(r.frame.At+Position(r.frame.start(lane)), r.frame.Sections[lane].describe())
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
			r.frame = r.borrowed.header
			if r.at += Position(r.frame.frameSize()); r.frame.Sections[r.lane].Size > 0 {
				return r.borrowed.section(r.lane), r.frame.Sections[r.lane].Documents, nil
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
		r.frame, r.at = h, h.At+Position(h.frameSize())
		if !intact {
			r.skipSection(home)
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

package spool

import (
	"bytes"

	"forewarn/internal/deliver/document"
)

// Format 1 had no lane for notices: they lay among the alerts. It did not pack events, and it padded each frame to whole blocks.
// Its frames are converted as they are read, and never
// rewritten, so an upgrade needs no free space, cannot be left half done, and keeps every cursor and the checkpoint valid.
const (
	format1           = 1
	format1HeaderSize = headerSize - sectionSize
	format1Notice     = `{"notice":`
)

func decodeFormat1Header(record []byte, at Position) (header, bool) {
	h, ok := decodeHeader(record[:format1HeaderSize], at)
	h.format1, h.Sections[Notices], h.Sections[stateLane] = true, section{}, h.Sections[2]
	return h, ok
}

// home returns the section in which a frame keeps a lane.
func (h header) home(lane Lane) Lane {
	if h.format1 && lane == Notices {
		return Alerts
	}
	return lane
}

// extract returns what belongs to a lane of the section that is its home.
func (h header) extract(lane Lane, data []byte) (ours []byte, documents uint32) {
	documents = h.Sections[h.home(lane)].Documents
	if !h.format1 || h.home(lane) != Alerts {
		return data, documents
	}
	var mixed, kept document.Batch
	decodeBatch(&mixed, data, documents)
	for entry, line := range mixed.All() {
		if bytes.HasPrefix(line, []byte(format1Notice)) == (lane == Notices) {
			kept.Add(entry.ID, entry.Time, line)
		}
	}
	return appendBatch(nil, &kept), uint32(len(kept.Entries))
}

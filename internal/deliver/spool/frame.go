package spool

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/blocks"
	"forewarn/internal/deliver/document"
	"forewarn/parser/stamp"
)

// A frame is a header, the header's checksum and a section for each lane. Events are packed. Other documents are their entries, then
// their JSON. Frames begin at multiples of frameAlignment, which is where a reader looks for the next one after damage.
const (
	blockSize      = 4096 // of direct I/O
	frameAlignment = 8
	headerSize     = 8 + lanes*sectionSize + 4
	sectionSize    = 12
	entrySize      = 16 + 8 + 4
	maxFrameSize   = disk.GiB
)

// Lane names a section of every frame.
type Lane int

// Sinks read the first two lanes, and the notifier reads the third.
const (
	Alerts Lane = iota
	Events
	Notices
	stateLane
	lanes = iota
)

type header struct {
	At       Position // a frame is valid only where it was written
	Sections [lanes]section
	format1  bool // see format1.go
}

type section struct {
	Size, Documents, Checksum uint32
}

func checksum(data []byte) uint32 { return uint32(xxh3.Hash(data)) }

// appendChecksum and verified frame the small records: headers, cursors and the checkpoint's position.
func appendChecksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, checksum(data))
}

func verified(record []byte) ([]byte, bool) {
	if len(record) < 4 {
		return nil, false
	}
	data := record[:len(record)-4]
	return data, checksum(data) == binary.LittleEndian.Uint32(record[len(data):])
}

// start returns where a lane's section begins in the frame.
func (h header) start(lane Lane) int64 {
	offset := int64(headerSize)
	if h.format1 {
		offset = format1HeaderSize
	}
	for _, earlier := range h.Sections[:lane] {
		offset += int64(earlier.Size)
	}
	return offset
}

func (h header) dataSize() int64 { return h.start(Lane(len(h.Sections))) }
func (h header) empty() bool     { return h.dataSize() == h.start(0) }

func (h header) frameSize() int64 {
	if h.format1 {
		return roundUp(h.dataSize(), blockSize)
	}
	return roundUp(h.dataSize(), frameAlignment)
}

func roundUp(size, unit int64) int64 { return (size + unit - 1) / unit * unit }

// measure returns a commit's header, without position and checksums.
func measure(commit Commit) (header, error) {
	var h header
	var total int
	note := func(lane Lane, size, documents int) {
		h.Sections[lane], total = section{Size: uint32(size), Documents: uint32(documents)}, total+size
	}
	note(stateLane, len(commit.State), 0)
	if commit.Events != nil {
		note(Events, commit.Events.Size(), commit.Events.Len())
	}
	for lane, batch := range [...]*document.Batch{Alerts: commit.Alerts, Notices: commit.Notices} {
		if batch != nil {
			note(Lane(lane), len(batch.Entries)*entrySize+len(batch.JSON), len(batch.Entries))
		}
	}
	if disk.Size(total) > maxFrameSize {
		return h, fmt.Errorf("cannot store %v at once: the limit is %v", disk.Size(total), maxFrameSize)
	}
	return h, nil
}

func encode(frame []byte, h header, commit Commit) {
	body := appendBatch(frame[:headerSize], commit.Alerts)
	if commit.Events != nil {
		body = commit.Events.AppendTo(body)
	}
	body = append(appendBatch(body, commit.Notices), commit.State...)
	clear(frame[len(body):])

	head := binary.LittleEndian.AppendUint64(frame[:0], uint64(h.At))
	for lane, part := range h.Sections {
		head = binary.LittleEndian.AppendUint32(head, part.Size)
		head = binary.LittleEndian.AppendUint32(head, part.Documents)
		head = binary.LittleEndian.AppendUint32(head, checksum(frame[h.start(Lane(lane)):][:part.Size]))
	}
	appendChecksum(head)
}

func decodeHeader(record []byte, at Position) (h header, ok bool) {
	data, ok := verified(record)
	if !ok {
		return h, false
	}
	h.At = Position(binary.LittleEndian.Uint64(data))
	_, err := binary.Decode(data[8:], binary.LittleEndian, h.Sections[:len(data[8:])/sectionSize])
	return h, err == nil && h.At == at
}

func appendBatch(data []byte, batch *document.Batch) []byte {
	if batch == nil {
		return data
	}
	for i := range batch.Entries {
		entry := &batch.Entries[i]
		data = append(data, entry.ID[:]...)
		data = binary.LittleEndian.AppendUint64(data, uint64(entry.Time))
		data = binary.LittleEndian.AppendUint32(data, uint32(entry.End))
	}
	return append(data, batch.JSON...)
}

// decodeBatch appends what appendBatch wrote.
func decodeBatch(dst *document.Batch, data []byte, documents uint32) {
	for range documents {
		dst.Entries = append(dst.Entries, document.Entry{
			ID:   document.ID(data),
			Time: stamp.Time(binary.LittleEndian.Uint64(data[16:])),
			End:  int(binary.LittleEndian.Uint32(data[24:])) + len(dst.JSON),
		})
		data = data[entrySize:]
	}
	dst.JSON = append(dst.JSON, data...)
}

func aligned(buffer []byte, size int64) []byte { return blocks.Aligned(buffer, int(size)) }

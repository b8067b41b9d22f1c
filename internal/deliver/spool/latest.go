package spool

// writtenFrame is a frame that is still in memory. Consumers that keep up read it there, and never touch the disk.
type writtenFrame struct {
	header  header
	blocks  []byte // those that the frame lies in
	readers int    // guarded by Spool.mu
}

func (f *writtenFrame) section(lane Lane) []byte {
	return f.blocks[f.header.At.offset()%blockSize+f.header.start(lane):][:f.header.Sections[lane].Size]
}

// takeFrame withdraws the latest frame and returns one to encode into: that same one, unless somebody is reading it.
// Then it is kept as the spare, since fresh memory costs more than the write.
func (s *Spool) takeFrame() *writtenFrame {
	s.mu.Lock()
	defer s.mu.Unlock()
	frame := s.latest
	if s.latest = nil; frame == nil || frame.readers > 0 {
		frame, s.spare = s.spare, frame
	}
	if frame == nil || frame.readers > 0 {
		return new(writtenFrame)
	}
	return frame
}

// borrow returns the frame at p, or nil if it is only on disk.
func (s *Spool) borrow(p Position) *writtenFrame {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest == nil || s.latest.header.At != p {
		return nil
	}
	s.latest.readers++
	return s.latest
}

func (s *Spool) giveBack(frame *writtenFrame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	frame.readers--
}

package bounded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"forewarn/internal/ingest/limits"
)

const (
	// ownBytes is the buffer that each stream has outside the budget, and the most that one read takes.
	ownBytes = 32 << 10

	// GatherTime and gatherBytes bound how long small messages wait for company, to share a disk sync.
	GatherTime  = 4 * time.Millisecond
	gatherBytes = 512 << 10
	// A sync costs as much CPU as hundreds of lines, so a sender of less than trickleBytes at a time is read once a TrickleTime.
	TrickleTime  = 30 * time.Millisecond
	trickleBytes = 8 << 10

	// A buffer past largeBytes grows by that much at a time, in place, in a mapping of its own. Only the pages that are
	// used cost memory, and they are freed at once, where the heap would hold several such buffers until a collection.
	largeBytes  = 16 << 20
	mappedBytes = limits.ForwardBytes

	// A dismissed sender gets this much waiting and reading, which empties the kernel's buffers at both ends.
	partingTime  = 250 * time.Millisecond
	partingBytes = 16 << 20
)

var (
	// ErrTooLarge means that a sender passed a limit on size.
	ErrTooLarge = errors.New("the message is too large")
	// ErrStalled means that a sender stopped in the middle of a message.
	ErrStalled = errors.New("the sender stalled in the middle of a message")
)

// Timeouts bounds how long a sender may keep a connection without using it.
type Timeouts struct {
	Handshake time.Duration // for TLS and the shared key together
	Message   time.Duration // for the rest of a message (renewed as its buffer grows), and for writing an ack
	Idle      time.Duration // between messages
}

// Stream is one connection's receive buffer.
type Stream struct {
	conn     net.Conn
	budget   *Budget
	timeouts Timeouts

	own, buffer []byte
	mapping     []byte // nil unless buffer lies in it
	charged     int
	deadline    time.Time // of the message under way; zero when none has been set
	trickled    time.Time // when the last gathering ended, if it found little
	err         error     // what ended the stream

	dismissed   context.Context
	unwatch     func() bool
	parting     bool
	partingTime time.Duration
	partingLeft int
}

// NewStream reads conn. Once dismissed is done, the stream tells the sender to go, yields what is already on its way, and ends.
func NewStream(dismissed context.Context, conn net.Conn, budget *Budget, timeouts Timeouts) *Stream {
	own := make([]byte, 0, ownBytes)
	return &Stream{
		conn: conn, budget: budget, timeouts: timeouts, own: own, buffer: own, dismissed: dismissed,
		unwatch: context.AfterFunc(dismissed, func() { _ = conn.SetReadDeadline(time.Now()) }),
	}
}

// Bytes returns what has been read and not discarded. It is valid until the next Fill or Discard.
func (s *Stream) Bytes() []byte { return s.buffer }

// Fill waits for more bytes, and returns io.EOF when there will be none. The caller bounds the buffer, by not
// calling Fill once it holds too much of one message. With gather, Fill goes on reading for GatherTime,
// or after a trickle it first lets the rest of TrickleTime pass.
func (s *Stream) Fill(gather bool) error {
	held, rest := len(s.buffer), TrickleTime-time.Since(s.trickled)
	rested := gather && rest > 0 && s.err == nil
	if rested {
		time.Sleep(rest)
	}
	for s.err == nil && len(s.buffer) == held {
		s.await()
	}
	// A short read has emptied a plain socket, but TLS gives one record at a time, however many wait.
	_, plain := s.conn.(syscall.Conn)
	more := gather && (!rested || !plain || len(s.buffer) >= trickleBytes)
	for until := time.Now().Add(GatherTime); more && s.err == nil && len(s.buffer) < gatherBytes; {
		s.makeRoom()
		more = s.read(until)
	}
	if s.trickled = (time.Time{}); gather && len(s.buffer) < trickleBytes {
		s.trickled = time.Now()
	}
	if len(s.buffer) > held {
		return nil
	}
	return s.err
}

func (s *Stream) await() {
	if s.makeRoom(); s.err != nil {
		return
	}
	if len(s.buffer) == 0 {
		if !s.read(time.Now().Add(s.timeouts.Idle)) {
			s.part()
		}
		return
	}
	if s.deadline.IsZero() {
		s.deadline = time.Now().Add(s.timeouts.Message)
	}
	if !s.read(s.deadline) {
		s.err = fmt.Errorf("%w for %s", ErrStalled, s.timeouts.Message)
	}
}

func (s *Stream) makeRoom() {
	held := len(s.buffer)
	if held < cap(s.buffer) {
		return
	}
	s.deadline = time.Time{} // the wait for memory is not the sender's fault
	if held < largeBytes {
		s.buffer = s.Grow(s.buffer)
		return
	}
	if held >= mappedBytes {
		s.err = ErrTooLarge
		return
	}
	s.Charge(largeBytes)
	if s.mapping == nil {
		mapping, err := syscall.Mmap(-1, 0, mappedBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			s.err = fmt.Errorf("no memory for a message of over %d MiB: %w", held>>20, err)
			return
		}
		s.mapping = mapping
		copy(mapping, s.buffer)
	}
	s.buffer = s.mapping[:held:min(held+largeBytes, mappedBytes)]
}

// Grow returns a copy of buffer with twice the room, charged to the budget until the next Release or Discard.
func (s *Stream) Grow(buffer []byte) []byte {
	size := max(2*cap(buffer), ownBytes)
	s.Charge(size - cap(buffer))
	return append(make([]byte, 0, size), buffer...)
}

// Charge waits until the budget has room for memory that the caller needs until the next Release or Discard.
func (s *Stream) Charge(bytes int) {
	s.budget.take(s, bytes)
	s.charged += bytes
}

// read reads once, and returns false if the deadline passed.
func (s *Stream) read(deadline time.Time) bool {
	if s.parting {
		s.readParting()
		return true
	}
	_ = s.conn.SetReadDeadline(deadline) // if it fails, so does the read
	// Looking after the deadline is set means that a dismissal is either seen here or interrupts the read.
	if s.dismissed.Err() != nil {
		s.part()
		return true
	}
	_, timedOut := s.readOnce()
	return !timedOut || s.dismissed.Err() != nil
}

func (s *Stream) readOnce() (n int, timedOut bool) {
	held := len(s.buffer)
	n, err := s.conn.Read(s.buffer[held:min(cap(s.buffer), held+ownBytes)])
	s.buffer = s.buffer[:held+n]
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, true
	case errors.Is(err, syscall.ECONNRESET): // how many senders hang up
		s.err = io.EOF
	default:
		s.err = err
	}
	return n, false
}

// part closes our half of the connection. rsyslog and Fluent Bit notice that before they next write, and keep their logs.
func (s *Stream) part() {
	s.parting, s.partingTime, s.partingLeft = true, partingTime, partingBytes
	if conn, ok := s.conn.(interface{ CloseWrite() error }); ok {
		_ = conn.CloseWrite() // the sender may be gone already
	}
}

// readParting counts only time spent waiting, so a slow disk costs the sender nothing.
func (s *Stream) readParting() {
	start := time.Now()
	_ = s.conn.SetReadDeadline(start.Add(s.partingTime))
	n, _ := s.readOnce()
	s.partingTime -= time.Since(start)
	if s.partingLeft -= n; s.err != nil || s.partingTime <= 0 || s.partingLeft <= 0 {
		s.err = io.EOF
	}
}

// Discard drops the first n bytes, and gives back the memory that the rest does not need.
func (s *Stream) Discard(n int) {
	if n == 0 {
		return
	}
	s.deadline = time.Time{}
	rest := s.buffer[n:]
	if len(rest) <= ownBytes {
		s.buffer = s.own
	}
	s.buffer = append(s.buffer[:0], rest...)
	s.Release()
}

// Release gives back all memory but that of the stream's own buffer.
func (s *Stream) Release() {
	if s.mapping != nil && cap(s.buffer) == ownBytes {
		_ = syscall.Munmap(s.mapping) // fails only for what Mmap did not return
		s.mapping = nil
	}
	if spare := s.charged - (cap(s.buffer) - ownBytes); spare > 0 {
		s.budget.give(spare)
		s.charged -= spare
	}
}

// Reply writes to the sender. Nothing is written to one that has been told to go.
func (s *Stream) Reply(data []byte) error {
	if s.parting {
		return nil
	}
	_ = s.conn.SetWriteDeadline(time.Now().Add(s.timeouts.Message))
	_, err := s.conn.Write(data)
	return err
}

// Close gives back all memory. The connection stays the caller's to close.
func (s *Stream) Close() {
	s.unwatch()
	s.buffer = s.own
	s.Release()
}

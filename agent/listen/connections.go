package listen

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"forewarn/internal/config/endpoint"
	"forewarn/internal/ingest/bounded"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/ingest/forward"
)

// acceptor is a TCP or unix listener.
type acceptor interface {
	net.Listener
	SetDeadline(time.Time) error
}

// connectionSocket accepts connections and gives each a goroutine.
type connectionSocket struct {
	acceptor
	listener *listener
	open     atomic.Int64
}

func listenConnections(l *listener) (socket, error) {
	if l.Network == "unix" {
		bound, err := listenUnix(l.Address, l.rules.Load().Mode)
		return &connectionSocket{acceptor: bound, listener: l}, err
	}
	address, err := net.ResolveTCPAddr("tcp", l.Address)
	if err != nil {
		return nil, err
	}
	bound, err := net.ListenTCP("tcp", address)
	return &connectionSocket{acceptor: bound, listener: l}, err
}

func (s *connectionSocket) address() net.Addr { return s.Addr() }

func (s *connectionSocket) serve() {
	counts := s.listener.all.counts
	for {
		conn, err := s.Accept()
		switch {
		case err == nil:
			s.admit(conn)
		case errors.Is(err, os.ErrDeadlineExceeded):
			return
		default:
			counts.warn(&counts.stats.TooManyClients, 1, "cannot accept a connection; raise the limit on open files", "reason", err)
			time.Sleep(lastCall) // the connection stays queued, and would make the loop spin
		}
	}
}

func (s *connectionSocket) admit(conn net.Conn) {
	a, rules := s.listener.all, s.listener.rules.Load()
	sender, allowed := "local", true
	if remote, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
		address := senderOf(remote.AddrPort())
		sender, allowed = address.String(), rules.Allows(address)
	}
	switch {
	case !allowed:
		a.deny(sender)
		_ = conn.Close()
	case s.open.Load() >= int64(a.maxConnections):
		a.counts.warn(&a.counts.stats.TooManyClients, 1, "refused a connection past the limit; send through a relay, or add a listener",
			"sender", sender, "limit", a.maxConnections)
		_ = conn.Close()
	default:
		s.open.Add(1)
		a.counts.add(&a.counts.stats.Connections, 1)
		a.running.Go(func() {
			defer s.open.Add(-1)
			(&session{all: a, rules: rules, sender: sender}).run(conn)
		})
	}
}

func (a *Listeners) deny(sender string) {
	a.counts.warn(&a.counts.stats.DeniedSenders, 1, "refused a sender that is not in allowed_senders", "sender", sender)
}

// session is the life of one connection.
type session struct {
	all    *Listeners
	rules  *rules
	sender string
}

func (s *session) run(raw net.Conn) {
	a := s.all
	defer raw.Close()
	defer a.contain(s.sender)
	defer context.AfterFunc(a.abandoned, func() { _ = raw.Close() })()

	conn, err := s.handshake(raw)
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return // a health probe
	}
	if err != nil {
		a.counts.warn(&a.counts.stats.FailedHandshake, 1, "a sender failed the handshake", "sender", s.sender, "reason", err)
		return
	}
	stream := bounded.NewStream(s.rules.dismissed, conn, a.budget, a.timeouts)
	defer stream.Close()
	if s.rules.Protocol == endpoint.Forward {
		err = forward.Receive(stream, s)
	} else {
		err = s.receiveSyslog(stream)
	}
	if err != nil {
		s.Refuse(err)
	}
}

// handshake comes before any buffer, so a stranger costs next to no memory.
func (s *session) handshake(raw net.Conn) (net.Conn, error) {
	if err := raw.SetDeadline(time.Now().Add(s.all.timeouts.Handshake)); err != nil {
		return nil, err
	}
	// A handshake under way at a dismissal has a moment to finish, since logs may be queued behind it.
	defer context.AfterFunc(s.rules.dismissed, func() { _ = raw.SetReadDeadline(time.Now().Add(lastCall)) })()
	conn := raw
	if s.rules.TLS != nil {
		secured := tls.Server(raw, s.rules.TLS)
		if err := secured.HandshakeContext(s.all.abandoned); err != nil {
			return nil, err
		}
		conn = secured
	}
	if s.rules.Key.IsSet() {
		return conn, forward.Challenge(conn, s.rules.Key.Reveal())
	}
	return conn, nil
}

// Store implements forward.Handler.
func (s *session) Store(tag string, entries []byte, chunkID string, acked bool) error {
	return s.all.storeChunk(tag, entries, chunkID, acked, s.Refuse)
}

// Refuse implements forward.Handler.
func (s *session) Refuse(err error) {
	counts := s.all.counts
	counter, message := &counts.stats.Refused, "could not take a message"
	switch {
	case errors.Is(err, bounded.ErrTooLarge) || errors.Is(err, chunk.ErrTooDeep):
		counter, message = &counts.stats.TooLarge, "could not take a message past a limit"
	case errors.Is(err, bounded.ErrStalled):
		counter, message = &counts.stats.Stalled, "could not take a message from a sender that stalled"
	}
	counts.warn(counter, 1, message, "protocol", s.rules.Protocol, "sender", s.sender, "reason", err)
}

// Ignore implements forward.Handler.
func (s *session) Ignore(tag string) {
	counts := s.all.counts
	counts.warn(&counts.stats.IgnoredSignals, 1, "ignoring metrics or traces; narrow the sender's Match to logs", "sender", s.sender, "tag", tag)
}

// senderOf drops what a dual-stack or link-local socket adds to an address, which no range would match.
func senderOf(remote netip.AddrPort) netip.Addr { return remote.Addr().Unmap().WithZone("") }

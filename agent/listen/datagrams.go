package listen

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"forewarn/internal/ingest/bounded"
)

const (
	// The kernel grants as much of this as net.core.rmem_max allows.
	receiveBufferBytes = 8 << 20
	// A queued message costs about this much beside its text.
	lineOverhead = 64
)

// datagramSocket reads UDP syslog. A sender cannot be held back, so reading never waits for storing.
type datagramSocket struct {
	*net.UDPConn
	listener   *listener
	unverified *Listeners

	mu      sync.Mutex
	queue   map[origin][]string
	bytes   int // in the queue, and being stored
	storing bool
	taken   time.Time // when storeQueue last emptied the queue
}

// origin is what the lines that are stored together have in common.
type origin struct {
	sender   netip.Addr
	standing standing
}

func listenDatagrams(l *listener) (socket, error) {
	address, err := net.ResolveUDPAddr("udp", l.Address)
	if err != nil {
		return nil, err
	}
	conn, err := net.ListenUDP("udp", address)
	if err != nil {
		return nil, err
	}
	_ = conn.SetReadBuffer(receiveBufferBytes) // a smaller one works too, and its overflows are counted
	return &datagramSocket{UDPConn: conn, listener: l, unverified: l.all.forUnverified(), queue: map[origin][]string{}}, nil
}

func (s *datagramSocket) address() net.Addr { return s.LocalAddr() }

func (s *datagramSocket) serve() {
	a := s.listener.all
	overflows := watchOverflows(s.UDPConn)
	owners, ours := new(recentOwners), s.LocalAddr().(*net.UDPAddr).AddrPort()
	datagram, control := make([]byte, 1<<16), make([]byte, 64)
	for {
		size, controlSize, _, remote, err := s.ReadMsgUDPAddrPort(datagram, control)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		if err != nil {
			a.counts.warn(&a.counts.stats.Refused, 1, "cannot read a datagram", "reason", err)
			continue
		}
		if lost := overflows.since(control[:controlSize]); lost > 0 {
			a.counts.warn(&a.counts.stats.DroppedLines, lost, "the kernel dropped UDP syslog; raise net.core.rmem_max, or send over TCP")
		}
		sender, rules := senderOf(remote), s.listener.rules.Load()
		if !rules.Allows(sender) {
			a.deny(sender.String())
			continue
		}
		owner := owners.of(rules, remote, ours)
		if s.listener.report(owner); owner.standing == refused {
			continue
		}
		if line := trimMessage(string(datagram[:size])); line != "" && !s.enqueue(origin{sender, owner.standing}, line, size+lineOverhead) {
			a.counts.warn(&a.counts.stats.DroppedLines, 1, "dropped UDP syslog that could not be stored in time; TCP senders would wait instead",
				"sender", sender)
		}
	}
}

func (s *datagramSocket) enqueue(from origin, line string, cost int) bool {
	a := s.listener.all
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bytes+cost > a.maxQueueBytes {
		return false
	}
	s.bytes += cost
	s.queue[from] = append(s.queue[from], line)
	if !s.storing {
		s.storing = true
		a.running.Go(s.storeQueue)
	}
	return true
}

// storeQueue runs for as long as the queue has messages.
func (s *datagramSocket) storeQueue() {
	for more := true; more; {
		time.Sleep(max(bounded.GatherTime, bounded.TrickleTime-time.Since(s.taken)))
		s.taken = time.Now()
		s.mu.Lock()
		batch, bytes := s.queue, s.bytes
		s.queue = map[origin][]string{}
		s.mu.Unlock()

		for from, lines := range batch {
			s.store(from, lines)
		}

		s.mu.Lock()
		s.bytes -= bytes
		more = len(s.queue) > 0
		s.storing = more
		s.mu.Unlock()
	}
}

func (s *datagramSocket) store(from origin, lines []string) {
	a, sender := s.listener.all, from.sender.String()
	if from.standing == unverified {
		a = s.unverified
	}
	defer a.contain(sender)
	a.storeDatagrams(sender, lines)
}

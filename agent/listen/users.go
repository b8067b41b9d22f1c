package listen

import (
	"errors"
	"net"
	"net/netip"
	"syscall"
	"time"

	"forewarn/internal/base/peer"
)

// standing is what becomes of a sender's logs, given the user of this host that it runs as.
type standing int

const (
	believed   standing = iota
	unverified          // it may have been root or anyone, so its logs are stored, and kept from the predictions
	refused
)

// owner is the kernel's answer about a sender, and what follows from it.
type owner struct {
	standing standing
	user     peer.User
	err      error
}

func (r *rules) judge(user peer.User, err error) owner {
	switch {
	case errors.Is(err, peer.ErrRemote), err == nil && r.AllowsUser(user):
		return owner{standing: believed}
	case err != nil:
		return owner{standing: unverified, err: err}
	}
	return owner{standing: refused, user: user}
}

// unverifiedAdvice is for the log and the status page. Plain logger gives the facility user, which predicts nothing either.
const unverifiedAdvice = "A sender that exits at once, as a single logger does, closes its socket before the kernel can be asked whose it is, even if it is root's. " +
	"Have it stay a moment, as in `(echo MESSAGE; sleep 1) | logger --udp --server HOST --port PORT --priority daemon.err`, " +
	"or put '*' in the listener's allowed_users if every user is trusted"

// report counts and logs a connection or datagram that is not believed.
func (l *listener) report(o owner) {
	counts := l.all.counts
	switch o.standing {
	case refused:
		counts.warn(&counts.stats.DeniedUsers, 1, "refused logs from an ordinary user of this host; if they are wanted, add the uid to the listener's allowed_users",
			"uid", o.user, "network", l.Network, "listener", l.Address)
	case unverified:
		counts.warn(&counts.stats.UnverifiedSenders, 1, "cannot tell which user of this host sent some logs, so they are stored but predict nothing. "+unverifiedAdvice,
			"reason", o.err, "network", l.Network, "listener", l.Address)
	case believed:
	}
}

// screen is an acceptor that returns only the connections that are believed.
type screen struct {
	acceptor
	listener   *listener
	unverified *connectionSocket // accepts nothing itself
}

func screenConnections(l *listener) (socket, error) {
	bound, err := listenConnections(l)
	if err != nil {
		return nil, err
	}
	s := bound.(*connectionSocket)
	if tcp, ok := s.acceptor.(*net.TCPListener); ok && l.rules.Load().ChecksUsers() {
		peer.Hold(tcp)
	}
	s.acceptor = &screen{s.acceptor, l, &connectionSocket{listener: &listener{Place: l.Place, all: l.all.forUnverified()}}}
	return s, nil
}

func (s *screen) Accept() (net.Conn, error) {
	for {
		conn, err := s.acceptor.Accept()
		if err != nil {
			return nil, err
		}
		rules, sender := s.listener.rules.Load(), owner{standing: believed}
		if rules.ChecksUsers() {
			sender = rules.judge(peer.Of(conn))
		}
		peer.Release(conn.(syscall.Conn))
		switch s.listener.report(sender); sender.standing {
		case believed:
			return conn, nil
		case unverified:
			s.unverified.listener.rules.Store(rules)
			s.unverified.admit(conn)
		case refused:
			// Neither protocol has words for this. A reset fails the sender's next write, so it keeps its logs and says so.
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.SetLinger(0)
			}
			_ = conn.Close()
		}
	}
}

// forUnverified shares a's limits, counts and lifetime.
func (a *Listeners) forUnverified() *Listeners {
	twin := *a
	twin.ingester, twin.listeners = a.unverified, nil
	return &twin
}

// ownersFreshFor spares a busy sender a question for each datagram, and is short because a port can change hands.
const ownersFreshFor = 20 * time.Millisecond

// recentOwners are those of the ports of this host from which datagrams have just come.
type recentOwners struct {
	byPort map[netip.AddrPort]owner
	since  time.Time
}

func (r *recentOwners) of(rules *rules, theirs, ours netip.AddrPort) owner {
	if !rules.ChecksUsers() || !peer.IsLocal(senderOf(theirs)) {
		return owner{standing: believed}
	}
	if time.Since(r.since) > ownersFreshFor {
		r.byPort, r.since = map[netip.AddrPort]owner{}, time.Now()
	}
	found, ok := r.byPort[theirs]
	if !ok {
		found = rules.judge(peer.OfDatagram(theirs, ours))
		r.byPort[theirs] = found
	}
	return found
}

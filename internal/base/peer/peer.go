// Package peer asks the kernel which user of this host owns the other end of a socket.
package peer

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var (
	// ErrRemote means that the other end is on another machine, or in another network namespace.
	ErrRemote = errors.New("the socket is not on this host")
	// ErrGone means that the other end is on this host, and could have been anyone's.
	ErrGone = errors.New("the kernel knows no owner of the socket, which has probably been closed")
)

// Of takes an accepted TCP or unix connection.
func Of(conn net.Conn) (User, error) {
	if conn, ok := conn.(*net.UnixConn); ok {
		return ofUnix(conn)
	}
	theirs, ours := plain(conn.RemoteAddr().(*net.TCPAddr).AddrPort()), plain(conn.LocalAddr().(*net.TCPAddr).AddrPort())
	user, err := tcpOwner(theirs, ours)
	if err != nil && !IsLocal(theirs.Addr()) {
		return 0, ErrRemote
	}
	return user, err
}

// OfDatagram takes the addresses of a datagram from this host. The answer is about whoever has the port now.
func OfDatagram(theirs, ours netip.AddrPort) (User, error) {
	if theirs, ours = plain(theirs), plain(ours); ours.Addr().IsUnspecified() {
		ours = netip.AddrPortFrom(theirs.Addr(), ours.Port()) // a host sends to its own address from that address
	}
	return udpOwner(theirs, ours)
}

func ofUnix(conn *net.UnixConn) (User, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var credentials *unix.Ucred
	closed := raw.Control(func(fd uintptr) { credentials, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	if err := cmp.Or(closed, err); err != nil {
		return 0, err
	}
	return User(credentials.Uid), nil
}

func plain(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap().WithZone(""), a.Port())
}

var host struct {
	sync.Mutex
	addresses []netip.Addr
	read      time.Time
}

// IsLocal reports whether an address, with no zone and not mapped to IPv6, is one of this host's.
func IsLocal(address netip.Addr) bool {
	if address.IsLoopback() {
		return true
	}
	host.Lock()
	defer host.Unlock()
	if time.Since(host.read) > 5*time.Second { // a service's address may move here at a failover
		host.read = time.Now()
		if found, err := net.InterfaceAddrs(); err == nil {
			host.addresses = host.addresses[:0]
			for _, a := range found {
				own, _ := netip.AddrFromSlice(a.(*net.IPNet).IP)
				host.addresses = append(host.addresses, own.Unmap())
			}
		}
	}
	return slices.Contains(host.addresses, address)
}

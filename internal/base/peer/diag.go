package peer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"sync"

	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"
)

// socketID, request and socket are inet_diag_sockid, inet_diag_req_v2 and inet_diag_msg of sock_diag(7).
type socketID struct {
	SourcePort, DestinationPort [2]byte // big-endian
	Source, Destination         [16]byte
	Interface                   uint32
	Cookie                      [2]uint32
}

type request struct {
	Family, Protocol uint8
	_                [2]byte
	States           uint32
	ID               socketID
}

type socket struct {
	_, State uint8
	_        [2]byte
	ID       socketID
	_        [3]uint32
	Owner    User
	Inode    uint32 // 0 once no process has it open
}

func tcpOwner(theirs, ours netip.AddrPort) (User, error) {
	s, err := find(unix.IPPROTO_TCP, theirs, ours)
	switch {
	case err != nil:
		return 0, err
	case s.State == unix.BPF_TCP_LISTEN: // the kernel's next best match
		return 0, ErrGone
	case s.Inode != 0, s.State == unix.BPF_TCP_FIN_WAIT1 && closingSocketsKeepOwners():
		return s.Owner, nil
	}
	return 0, ErrGone // what is left of a closed socket is reported as root's, whoever had it
}

func udpOwner(theirs, ours netip.AddrPort) (User, error) {
	s, err := find(unix.IPPROTO_UDP, ours, theirs) // for UDP the kernel finds the socket that would get a reply
	if err != nil {
		return 0, err
	}
	// Anyone can bind beside a server that shares its port, as mDNS does, then send and leave.
	server := s.State != unix.BPF_TCP_ESTABLISHED && theirs.Port() >= 1024 && theirs.Port() < firstEphemeralPort()
	if s.Inode == 0 || server {
		return 0, ErrGone
	}
	return s.Owner, nil
}

// closingSocketsKeepOwners is true from Linux 6.17, where sock_diag reports the socket's own uid and not its file's.
var closingSocketsKeepOwners = sync.OnceValue(func() bool {
	var system unix.Utsname
	var major, minor int
	if unix.Uname(&system) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	}
	return major > 6 || major == 6 && minor >= 17
})

var firstEphemeralPort = sync.OnceValue(func() uint16 {
	port := uint16(32768) // the kernel's default
	text, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	_, _ = fmt.Sscan(string(text), &port)
	return port
})

// find looks up one socket by its addresses, which costs the same however many the host has.
func find(protocol uint8, source, destination netip.AddrPort) (found socket, err error) {
	const any32 = ^uint32(0)
	q := request{Family: unix.AF_INET6, Protocol: protocol, States: any32, ID: socketID{Cookie: [2]uint32{any32, any32}}}
	if source.Addr().Is4() {
		q.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(q.ID.SourcePort[:], source.Port())
	binary.BigEndian.PutUint16(q.ID.DestinationPort[:], destination.Port())
	copy(q.ID.Source[:], source.Addr().AsSlice())
	copy(q.ID.Destination[:], destination.Addr().AsSlice())
	data, _ := binary.Append(nil, binary.NativeEndian, q) // its size is fixed

	kernel, err := netlink.Dial(unix.NETLINK_SOCK_DIAG, nil)
	if err != nil {
		return found, fmt.Errorf("cannot ask the kernel who owns a socket: %w", err)
	}
	defer kernel.Close()
	replies, err := kernel.Execute(netlink.Message{Header: netlink.Header{Type: unix.SOCK_DIAG_BY_FAMILY, Flags: netlink.Request}, Data: data})
	if errors.Is(err, unix.ENOENT) || err == nil && len(replies) == 0 {
		return found, ErrGone
	}
	if err != nil {
		return found, fmt.Errorf("cannot ask the kernel who owns a socket: %w", err)
	}
	_, err = binary.Decode(replies[0].Data, binary.NativeEndian, &found)
	return found, err
}

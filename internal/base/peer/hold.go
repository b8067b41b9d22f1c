package peer

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// Hold keeps the owner known of a sender that connects to a TCP listener, writes and closes before it is accepted.
// The kernel forgets the owner once the sender's FIN is acknowledged, so connections ignore a FIN until Release, and
// the sender's kernel repeats it. Where the filter is refused, such senders are ErrGone more often.
func Hold(listener syscall.Conn) {
	const flagsOffset, fin = 13, 1 // in a TCP header
	program := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: fin, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: ^uint32(0)},
	}
	control(listener, func(fd int) {
		_ = unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})
	})
}

// Release lets a connection end. It does nothing to one that is not held.
func Release(conn syscall.Conn) {
	control(conn, func(fd int) { _ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DETACH_FILTER, 0) })
}

func control(socket syscall.Conn, set func(fd int)) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { set(int(fd)) }) // fails only on a closed socket
	}
}

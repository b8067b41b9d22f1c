package peer

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os/user"
	"strconv"
	"testing"
	"time"

	"forewarn/internal/base/peer/peertest"
	"forewarn/test/testenv"
)

var must = testenv.Must

func listen(t *testing.T, host string) (*net.TCPListener, string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(host)})
	if err != nil {
		t.Skipf("needs the address %s: %v", host, err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener, fmt.Sprintf("/dev/tcp/%s/%d", host, listener.Addr().(*net.TCPAddr).Port)
}

func accept(t *testing.T, listener *net.TCPListener) *net.TCPConn {
	conn, err := listener.AcceptTCP()
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(20*time.Second)))
	return conn
}

func TestTheOwnerOfAConnection(t *testing.T) {
	for _, c := range [][2]string{{"127.0.0.1", "127.0.0.1"}, {"127.0.0.1", "::ffff:127.0.0.1"}, {"::1", "::1"}} {
		listener, _ := listen(t, c[0])
		sender := peertest.Command(t, peertest.Ordinary, "bash", "-c", fmt.Sprintf("read </dev/tcp/%s/%d", c[1], listener.Addr().(*net.TCPAddr).Port))
		must(t, sender.Start())
		conn := accept(t, listener)
		if got, err := Of(conn); got != peertest.Ordinary || err != nil {
			t.Errorf("to %s: got %d, %v", c[1], got, err)
		}
		_, err := conn.Write([]byte("\n"))
		must(t, errors.Join(err, sender.Wait()))
	}
}

func TestASenderThatHasLeftIsNotTakenForRoot(t *testing.T) {
	listener, path := listen(t, "127.0.0.1")
	must(t, peertest.Command(t, peertest.Ordinary, "bash", "-c", "echo line >"+path).Run())
	conn := accept(t, listener)
	testenv.Eventually(t, "the kernel to forget", func() bool {
		got, err := Of(conn)
		if err == nil && got != peertest.Ordinary {
			t.Fatalf("it was taken for %d", got)
		}
		return errors.Is(err, ErrGone)
	})
}

func TestAHeldSenderIsKnownAfterItHasLeft(t *testing.T) {
	if !closingSocketsKeepOwners() {
		t.Skip("needs Linux 6.17")
	}
	for _, uid := range []uint32{0, peertest.Ordinary} {
		listener, path := listen(t, "127.0.0.1")
		Hold(listener)
		must(t, peertest.Command(t, uid, "bash", "-c", "echo line >"+path).Run())
		time.Sleep(100 * time.Millisecond) // past a delayed acknowledgement
		conn := accept(t, listener)
		if got, err := Of(conn); got != User(uid) || err != nil {
			t.Errorf("got %d, %v, want %d", got, err, uid)
		}
		Release(conn)
		if text, err := io.ReadAll(conn); string(text) != "line\n" || err != nil {
			t.Errorf("read %q, %v", text, err)
		}
	}
}

func TestAServersPortVouchesForNoDatagram(t *testing.T) {
	ours := netip.MustParseAddrPort("127.0.0.1:9")
	for port, want := range map[int]error{0: nil, int(firstEphemeralPort()) - 1: ErrGone} {
		socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
		must(t, err)
		if got, err := OfDatagram(socket.LocalAddr().(*net.UDPAddr).AddrPort(), ours); !errors.Is(err, want) || !got.RunsThis() {
			t.Errorf("port %d: got %d, %v", port, got, err)
		}
		must(t, socket.Close())
	}
}

func TestEveryAddressOfTheHostIsLocal(t *testing.T) {
	addresses, err := net.InterfaceAddrs()
	must(t, err)
	for _, a := range addresses {
		if !IsLocal(netip.MustParsePrefix(a.String()).Addr()) {
			t.Errorf("%s is not local", a)
		}
	}
	if IsLocal(netip.MustParseAddr("198.51.100.77")) {
		t.Error("another machine is local")
	}
}

func TestLists(t *testing.T) {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		t.Skip("needs the account nobody")
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	group, err := user.LookupGroupId(nobody.Gid)
	must(t, err)
	for _, c := range []struct {
		users, groups []string
		want          bool
	}{
		{nil, nil, false}, {[]string{"root"}, []string{"0"}, false},
		{[]string{"nobody"}, nil, true}, {[]string{nobody.Uid}, nil, true}, {[]string{Everyone}, nil, true}, {nil, []string{group.Name}, true},
	} {
		if l, err := NewList(c.users, c.groups); err != nil || l.Has(User(uid)) != c.want {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	if _, err := NewList([]string{"no such user"}, nil); err == nil {
		t.Error("a mistyped name passed")
	}
}

func BenchmarkOfDatagram(b *testing.B) {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(b, err)
	defer socket.Close()
	for address := socket.LocalAddr().(*net.UDPAddr).AddrPort(); b.Loop(); {
		_, err = OfDatagram(address, address)
	}
	must(b, err)
}

// The kernel itself makes the sockets that carry a multipath connection.
func TestAMultipathSenderIsNotTakenForRoot(t *testing.T) {
	listener, _ := listen(t, "127.0.0.1")
	sender := peertest.Command(t, peertest.Ordinary, testenv.Program(t, "perl"), "-MSocket", "-e",
		`socket(S, AF_INET, SOCK_STREAM, 262) or socket(S, AF_INET, SOCK_STREAM, 0); connect(S, pack_sockaddr_in(shift, INADDR_LOOPBACK)) or die $!; <S>`,
		strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	must(t, sender.Start())
	conn := accept(t, listener)
	if got, err := Of(conn); got != peertest.Ordinary || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	must(t, errors.Join(conn.Close(), sender.Wait()))
}

package faults

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"forewarn/test/testenv"
)

// standIn does Fluent Bit's part where there is none. It offers a chunk until it is taken, and after a lost connection
// repeats the last one that was, as Fluent Bit does when it is killed before it has deleted that chunk.
type standIn struct {
	chunks  chan []byte
	connect func() net.Conn // nil while nobody listens
	frame   func(entries []byte, number int) []byte

	setsAside atomic.Bool   // a refused chunk, and goes on with the next, as Fluent Bit does
	retry     chan struct{} // ends that, and offers those chunks again
}

func newStandIn(t *testing.T, connect func() net.Conn, frame func([]byte, int) []byte) *standIn {
	s := &standIn{chunks: make(chan []byte, 1<<16), connect: connect, frame: frame, retry: make(chan struct{})}
	var sending sync.WaitGroup
	sending.Go(func() { s.send(t.Context()) })
	t.Cleanup(sending.Wait)
	return s
}

func (s *standIn) send(ctx context.Context) {
	var conn net.Conn
	var messages, aside [][]byte
	for next := 0; ctx.Err() == nil; {
		if next == len(messages) {
			select {
			case entries := <-s.chunks:
				messages = append(messages, s.frame(entries, next))
			case <-s.retry:
				s.setsAside.Store(false)
				messages, aside = append(messages, aside...), nil
			case <-ctx.Done():
			}
			continue
		}
		if conn == nil {
			if conn = s.connect(); conn == nil {
				time.Sleep(20 * time.Millisecond)
				continue
			}
			next = max(next-1, 0)
		}
		answer := make([]byte, 64)
		_, err := conn.Write(messages[next])
		if err == nil {
			_, err = conn.Read(answer)
		}
		switch {
		case err != nil:
			_ = conn.Close()
			conn = nil
		case answer[0] == 'n' && s.setsAside.Load():
			aside = append(aside, messages[next])
			next++
		case answer[0] == 'n':
			time.Sleep(20 * time.Millisecond)
		default:
			next++
		}
	}
}

func forwardStandIn(t *testing.T, socket string) *standIn {
	return newStandIn(t, func() net.Conn {
		conn, _ := net.Dial("unix", socket)
		return conn
	}, func(entries []byte, number int) []byte {
		return testenv.ForwardMessage(tag, entries, fmt.Sprint(number))
	})
}

// hostStandIn also returns what joins each new host process to it.
func hostStandIn(t *testing.T) (s *standIn, join func(*exec.Cmd)) {
	hosts := make(chan net.Conn, 64)
	s = newStandIn(t, func() (conn net.Conn) {
		select {
		case conn = <-hosts:
		default:
		}
		return conn
	}, func(entries []byte, _ int) []byte { return testenv.HostMessage(tag, entries) })

	var theirs *os.File
	t.Cleanup(func() { _ = theirs.Close() })
	return s, func(host *exec.Cmd) {
		_ = theirs.Close() // so that the connection to the last host ends
		pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
		must(t, err)
		ours := os.NewFile(uintptr(pair[0]), "stand-in")
		defer ours.Close()
		conn, err := net.FileConn(ours)
		must(t, err)
		theirs = os.NewFile(uintptr(pair[1]), "host")
		host.Stdin, host.Stdout = theirs, theirs
		hosts <- conn
	}
}

package listen

import (
	"context"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"forewarn/internal/config/endpoint"
)

// lastCall is how long a closing socket still takes what the kernel has queued for it.
const lastCall = 50 * time.Millisecond

// socket is a bound address.
type socket interface {
	address() net.Addr
	serve() // returns when the deadline passes
	SetDeadline(time.Time) error
	Close() error
}

// listener is a socket with rules that a reload can replace.
type listener struct {
	endpoint.Place
	all     *Listeners
	socket  socket
	rules   atomic.Pointer[rules]
	serving sync.WaitGroup
}

// rules is an endpoint, and the lease of the connections that it has admitted.
type rules struct {
	*endpoint.Endpoint
	dismissed context.Context
	dismiss   context.CancelFunc
}

func newRules(e *endpoint.Endpoint) *rules {
	dismissed, dismiss := context.WithCancel(context.Background())
	return &rules{Endpoint: e, dismissed: dismissed, dismiss: dismiss}
}

func (a *Listeners) listen(e *endpoint.Endpoint) (l *listener, err error) {
	l = &listener{Place: e.Place, all: a}
	l.rules.Store(newRules(e))
	if e.Network == "udp" {
		l.socket, err = listenDatagrams(l)
	} else {
		l.socket, err = screenConnections(l)
	}
	return l, err
}

func (l *listener) serves(e *endpoint.Endpoint) bool { return e.Place == l.Place }

// obstructs reports whether e wants the same port or path, and so may be impossible to bind beside l.
func (l *listener) obstructs(e *endpoint.Endpoint) bool {
	port := func(address string) string { return address[strings.LastIndex(address, ":")+1:] }
	return e.Network == l.Network && port(e.Address) == port(l.Address)
}

func (l *listener) start() { l.serving.Go(l.socket.serve) }

// update always takes the newly read certificates, but sends connections away only if they were let in under other rules.
func (l *listener) update(e *endpoint.Endpoint) {
	old := l.rules.Load()
	if e.Network == "unix" && e.Mode != old.Mode {
		if err := os.Chmod(e.Address, e.Mode); err != nil {
			l.all.log.Error("cannot apply the new socket_mode; restart the agent", "reason", err)
		}
	}
	if old.AdmitsAlike(e) {
		l.rules.Store(&rules{Endpoint: e, dismissed: old.dismissed, dismiss: old.dismiss})
		return
	}
	l.rules.Store(newRules(e))
	old.dismiss()
}

// close frees the address first, so that senders who are sent away cannot come straight back.
// Their connections end in their own time.
func (l *listener) close() {
	_ = l.socket.SetDeadline(time.Now().Add(lastCall)) // fails only on a closed socket
	l.serving.Wait()
	_ = l.socket.Close()
	l.rules.Load().dismiss()
}

// Package monitor is the HTTP listener for metrics, health and the status page. It decides who may ask, and not what
// is answered. Its troubles never stop logs: an address that is taken is reported, and tried until it is free.
package monitor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"forewarn/internal/base/throttle"
	"forewarn/internal/base/unixsocket"
)

const (
	maxConnections = 128 // more wait in the kernel's queue, and take none of the process's files
	maxHeaderBytes = 16 << 10
	readTimeout    = 5 * time.Second
	writeTimeout   = 30 * time.Second
	idleTimeout    = 30 * time.Second
)

// SocketFile is the name, in the state folder, of the socket on which the handler is always served.
const SocketFile = "monitor.sock"

// Monitor serves one handler. Apply, Attend and Close must not be called at the same time.
type Monitor struct {
	handler http.Handler
	log     *slog.Logger
	retry   time.Duration

	rules    atomic.Pointer[rules]
	url      atomic.Pointer[string] // nil while no address is served
	passes   *passes
	refusals atomic.Int64
	warnings *throttle.Log

	changing        sync.Mutex // held while network starts or stops, which a request for a link may cause
	network, socket server
}

// server is the life of one listener.
type server struct {
	stop    context.CancelFunc
	running sync.WaitGroup
}

func (s *server) start(run func(context.Context)) {
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.running.Go(func() { run(ctx) })
}

func (s *server) close() {
	if s.stop != nil {
		s.stop()
	}
	s.running.Wait()
}

// New returns a monitor that listens nowhere until Apply or Attend.
func New(handler http.Handler, log *slog.Logger) *Monitor {
	m := &Monitor{handler: handler, log: log, retry: 5 * time.Second, passes: newPasses(), warnings: throttle.New(log, time.Minute, time.Now)}
	m.rules.Store(new(rules))
	return m
}

// Attend serves on a socket in the state folder until Close, whatever the settings are, and keeps a token there.
func (m *Monitor) Attend(stateDir string) {
	if err := m.passes.keepTokenIn(stateDir); err != nil {
		m.log.Warn("cannot store the monitor's token, so a restart will sign browsers out", "reason", err)
	}
	listener, err := unixsocket.Listen(filepath.Join(stateDir, SocketFile), 0o660)
	if err != nil {
		m.log.Warn(`"forewarn status" will need --address; logs still flow`, "reason", err)
		return
	}
	m.socket.start(func(ctx context.Context) { m.serve(ctx, listener) })
}

// Apply ends every connection from the network, and listens as the settings say. Nil settings ask for no listener.
func (m *Monitor) Apply(settings *Settings) {
	m.changing.Lock()
	defer m.changing.Unlock()
	m.network.close()
	m.url.Store(nil)
	r, err := settings.rules()
	if err != nil {
		m.log.Error("no metrics or status page until the next reload; logs still flow", "reason", err)
		r.endpoint, r.off = nil, true
	}
	m.rules.Store(&r)
	e := r.endpoint
	if e == nil {
		return
	}
	listener, err := m.listen(e.Address, e.TLS)
	if err != nil {
		m.log.Warn("no metrics or status page until this address is free, or the monitor has another; logs still flow", "reason", err)
	}
	m.network.start(func(ctx context.Context) {
		for ; err != nil; listener, err = m.listen(e.Address, e.TLS) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(m.retry):
			}
		}
		m.serve(ctx, listener)
	})
}

// pageURL opens a port of loopback where the settings say nothing of one, as a plugin's do by default.
func (m *Monitor) pageURL() (string, error) {
	if url := m.url.Load(); url != nil {
		return *url, nil // without the lock, whose holder may be waiting for this very request
	}
	m.changing.Lock()
	defer m.changing.Unlock()
	switch r := m.rules.Load(); {
	case m.url.Load() != nil:
	case r.off:
		return "", errors.New("the monitor is off: give it an address and reload, or tunnel to " + SocketFile + " in the state folder")
	case r.endpoint != nil:
		return "", fmt.Errorf("the monitor cannot listen on %s: free the address, or choose another", r.endpoint.Address)
	default:
		listener, err := m.listen("127.0.0.1:0", nil) // not the default port, which an agent may want
		if err != nil {
			return "", err
		}
		m.network.start(func(ctx context.Context) { m.serve(ctx, listener) })
	}
	return *m.url.Load(), nil
}

func (m *Monitor) listen(address string, secure *tls.Config) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	listener, scheme := netutil.LimitListener(listener, maxConnections), "http"
	if secure != nil {
		listener, scheme = tls.NewListener(listener, secure), "https"
	}
	m.log.Info(`serving metrics and the status page; "forewarn status --link" signs a browser in`, "url", scheme+"://"+listener.Addr().String()+"/")
	reached := *listener.Addr().(*net.TCPAddr)
	if reached.IP.IsUnspecified() {
		reached.IP = net.IPv4(127, 0, 0, 1)
	}
	m.url.Store(new(scheme + "://" + reached.String()))
	return listener, nil
}

func (m *Monitor) serve(ctx context.Context, listener net.Listener) {
	var connections sync.WaitGroup
	server := &http.Server{
		Handler: m.admit(), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnContext: withConnection,
		ErrorLog:    slog.NewLogLogger(m.log.Handler(), slog.LevelDebug), // a port scan must not flood the log
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				connections.Add(1)
			case http.StateClosed:
				connections.Done()
			}
		},
	}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // nothing is lost with a connection
	if err := server.Serve(listener); ctx.Err() == nil {
		m.log.Error("no metrics or status page until the next reload; logs still flow", "reason", err)
	}
	connections.Wait()
}

// Close frees the address, and returns when every connection has ended.
func (m *Monitor) Close() {
	m.socket.close() // first, since a request on it can open a port
	m.Apply(nil)
}

// Refusals counts the requests that were turned away.
func (m *Monitor) Refusals() int64 { return m.refusals.Load() }

package listen

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fluent/fluent-logger-golang/fluent"

	"forewarn/internal/config/endpoint"
	"forewarn/internal/config/secret"
	"forewarn/internal/config/tlsconf"
	"forewarn/internal/ingest/bounded"
	"forewarn/internal/ingest/forward"
)

func TestFluentLogger(t *testing.T) {
	for name, config := range map[string]fluent.Config{
		"whole seconds": {},
		"event time":    {SubSecondPrecision: true},
		"acks":          {RequestAck: true},
		"async":         {Async: true},
		"unix":          {FluentNetwork: "unix", FluentSocketPath: socketPath(t)},
	} {
		t.Run(name, func(t *testing.T) {
			address := freeAddress(t)
			config.FluentPort, _ = strconv.Atoi(portOf(address))
			if config.FluentNetwork == "unix" {
				address = "unix:" + config.FluentSocketPath
			}
			f := startAgent(t, forwardOn(address))
			logger, err := fluent.New(config)
			must(t, err)
			lines := numbered(2000)
			for _, line := range lines {
				must(t, logger.Post("console", map[string]string{"log": line}))
			}
			must(t, logger.Close())
			f.expect(t, lines...)
			if !config.RequestAck && f.calls > len(lines)/4 {
				t.Errorf("%d records took %d disk syncs", len(lines), f.calls)
			}
		})
	}
}

func TestBusyServiceHoldsSendersBackAndLosesNothing(t *testing.T) {
	address := freeAddress(t)
	f := startAgent(t, forwardOn(address))
	f.busy.Store(true)
	lines := numbered(200_000) // more than the kernel's buffers take
	var flood []byte
	for _, line := range lines {
		flood = append(flood, record("console", line, "")...)
	}
	conn := dial(t, "tcp", address)
	must(t, conn.SetWriteDeadline(time.Now().Add(300*time.Millisecond)))
	written, err := conn.Write(flood)
	if !errors.Is(err, os.ErrDeadlineExceeded) || f.Stats().HeldBack != 1 {
		t.Fatalf("wrote %d bytes (%v) with %+v, want the sender held", written, err, f.Stats())
	}
	f.busy.Store(false)
	must(t, conn.SetWriteDeadline(time.Time{}))
	send(t, conn, flood[written:])
	f.expect(t, lines...)
}

func TestAckFollowsStoring(t *testing.T) {
	address := freeAddress(t)
	f := startAgent(t, forwardOn(address))
	f.busy.Store(true)
	conn := dial(t, "tcp", address)
	send(t, conn, append(record("console", "kept", "one"), "\x93\xa1t\xa1x\x82\xa5chunk\xa3two\xaacompressed\xa4gzip"...))
	eventually(t, "the refusal to store", func() bool { return f.Stats().HeldBack == 1 })
	must(t, conn.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
	if n, _ := conn.Read(make([]byte, 1)); n > 0 {
		t.Fatal("the ack came while the service was busy")
	}
	f.busy.Store(false)
	must(t, conn.SetReadDeadline(time.Now().Add(patience)))
	if got := string(expectHangUp(t, conn)); got != "\x81\xa3ack\xa3one" {
		t.Errorf("got %q, want only the first ack", got)
	}
	f.expect(t, "kept")
}

func TestLargeMessagesShareASmallBudget(t *testing.T) {
	address := freeAddress(t)
	f := startAgent(t, forwardOn(address), func(a *Listeners) { a.budget = bounded.NewBudget(100 << 10) })
	line := strings.Repeat("x", 1<<20)
	for range 8 {
		conn := dial(t, "tcp", address)
		go func() { _, _ = conn.Write(bytes.Repeat(record("console", line, ""), 3)) }()
	}
	eventually(t, "every message", func() bool { return len(f.stored()) == 24 })
}

func TestAuthentication(t *testing.T) {
	server, client := newIdentity(t)
	_, stranger := newIdentity(t)
	stranger.CAFile = client.CAFile
	address, key := freeAddress(t), secret.New("right")
	f := startAgent(t, endpoint.Settings{Forward: []endpoint.ForwardListener{{Address: address, SharedKey: key, TLS: server}}})
	for i, c := range []struct {
		key       secret.Value
		tls       *tlsconf.Client
		complaint string
	}{
		{secret.New("wrong"), client, "refused the shared key"},
		{secret.Value{}, client, "asks for a shared key"},
		{key, &tlsconf.Client{CAFile: client.CAFile}, "certificate"},
		{key, stranger, "certificate"},
		{secret.Value{}, nil, "TLS"},
	} {
		sender, err := forward.NewClient(forward.ClientSettings{Address: address, SharedKey: c.key, TLS: c.tls})
		must(t, err)
		if err := sender.Check(t.Context()); err == nil || !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("case %d: got %v, want %q", i, err, c.complaint)
		}
	}
	eventually(t, "the count", func() bool { return f.Stats().FailedHandshake == 5 })
	if n := f.logged.count("failed the handshake"); n != 1 {
		t.Errorf("logged %d times, want once", n)
	}
	sender, err := forward.NewClient(forward.ClientSettings{Address: address, SharedKey: key, TLS: client})
	must(t, err)
	defer sender.Close()
	must(t, sender.Check(t.Context()))
}

func TestBadInputEndsOnlyItsOwnConnection(t *testing.T) {
	for name, c := range map[string]struct {
		input   string
		counter func(Stats) int64
	}{
		"panic":         {string(record("panic", "x", "")), func(s Stats) int64 { return s.Panics }},
		"claimed 4 GB":  {"\x92\xa1t\xc6\xff\xff\xff\xff", func(s Stats) int64 { return s.TooLarge }},
		"deep nesting":  {strings.Repeat("\x91", 1000), func(s Stats) int64 { return s.TooLarge }},
		"HTTP":          {"GET / HTTP/1.1\r\n\r\n", func(s Stats) int64 { return s.Refused }},
		"half, no more": {"\x92\xa1t", func(s Stats) int64 { return s.Stalled }},
	} {
		t.Run(name, func(t *testing.T) {
			address := freeAddress(t)
			f := startAgent(t, forwardOn(address), func(a *Listeners) { a.timeouts.Message = 200 * time.Millisecond })
			good, bad := dial(t, "tcp", address), dial(t, "tcp", address)
			send(t, bad, c.input)
			expectHangUp(t, bad)
			if c.counter(f.Stats()) != 1 {
				t.Errorf("not counted: %+v", f.Stats())
			}
			send(t, good, record("console", "still served", ""))
			f.expect(t, "still served")
		})
	}
}

func TestSilentSendersAreSentAway(t *testing.T) {
	open, locked := freeAddress(t), freeAddress(t)
	f := startAgent(t, endpoint.Settings{Forward: []endpoint.ForwardListener{{Address: open}, {Address: locked, SharedKey: secret.New("k")}}},
		func(a *Listeners) { a.timeouts.Idle, a.timeouts.Handshake = 20*time.Millisecond, 20*time.Millisecond })
	expectHangUp(t, dial(t, "tcp", open))
	expectHangUp(t, dial(t, "tcp", locked))
	if stats := f.Stats(); stats != (Stats{Connections: 2, FailedHandshake: 1}) {
		t.Errorf("got %+v, want one failed handshake", stats)
	}
}

func TestConnectionLimit(t *testing.T) {
	address := freeAddress(t)
	f := startAgent(t, forwardOn(address), func(a *Listeners) { a.maxConnections = 2 })
	first, _ := dial(t, "tcp", address), dial(t, "tcp", address)
	expectHangUp(t, dial(t, "tcp", address))
	if f.Stats().TooManyClients != 1 {
		t.Errorf("not counted: %+v", f.Stats())
	}
	must(t, first.Close())
	eventually(t, "the freed place", func() bool {
		conn := dial(t, "tcp", address)
		send(t, conn, record("console", "x", "id"))
		_, err := io.ReadFull(conn, make([]byte, 1))
		return err == nil
	})
}

func TestUnixSocketFile(t *testing.T) {
	path := socketPath(t)
	settings := endpoint.Settings{Forward: []endpoint.ForwardListener{{Address: "unix:" + path, SocketMode: "0600"}}}
	other := startAgent(t, forwardOn(freeAddress(t)))

	writeFile(t, path, "someone's data")
	if err := other.Apply(settings, nothing); err == nil || !strings.Contains(err.Error(), "not a socket") {
		t.Fatalf("over a plain file: got %v", err)
	}
	must(t, os.Remove(path))

	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	must(t, err)
	stale.SetUnlinkOnClose(false)
	must(t, stale.Close())
	f := startAgent(t, settings)
	if err := other.Apply(settings, nothing); err == nil {
		t.Fatal("a second agent took over a socket in use")
	}
	for text, mode := range map[string]os.FileMode{"0600": 0o600, "": 0o660} {
		settings.Forward[0].SocketMode = text
		must(t, f.Apply(settings, nothing))
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != mode {
			t.Errorf("socket_mode %q: got %v, %v", text, info, err)
		}
	}
	send(t, dial(t, "unix", path), record("console", "hello", ""))
	f.expect(t, "hello")
	must(t, f.stop(patience))
	if _, err := os.Stat(path); err == nil {
		t.Error("the socket file was left behind")
	}
}

func TestTLSOnAPlainSyslogListenerIsNamed(t *testing.T) {
	address := freeAddress(t)
	f := startAgent(t, syslogOn(address))
	if err := tls.Client(dial(t, "tcp", address), &tls.Config{ServerName: "localhost"}).Handshake(); err == nil {
		t.Fatal("the handshake succeeded")
	}
	if f.logged.count("speaks TLS") != 1 || len(f.stored()) > 0 {
		t.Errorf("stored %q", f.stored())
	}
}

func TestABurstOverTLSIsNotTakenForATrickle(t *testing.T) {
	server, client := newIdentity(t)
	settings, lines := syslogOn(freeAddress(t)), numbered(300)
	settings.Syslog[0].TLS = server
	f := startAgent(t, settings)
	trust, err := client.Config()
	must(t, err)
	trust.ServerName = "localhost"
	conn := tls.Client(dial(t, "tcp", settings.Syslog[0].Address), trust)
	send(t, conn, lines[0]+"\n")
	f.expect(t, lines[0])
	for _, line := range lines[1:] { // each is a record of TLS
		send(t, conn, line+"\n")
	}
	f.expect(t, lines...)
	if must(t, f.stop(patience)); f.calls > len(lines)/4 {
		t.Errorf("%d lines were stored in %d turns", len(lines), f.calls)
	}
}

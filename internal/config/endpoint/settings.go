// Package endpoint holds the settings of what Forewarn listens on, and keeps them from being open to strangers.
package endpoint

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"forewarn/internal/base/peer"
	"forewarn/internal/config/brokers"
	"forewarn/internal/config/secret"
	"forewarn/internal/config/tlsconf"
	"forewarn/internal/ingest/forward"
)

// Settings lists the listeners. With none at all, Forward and syslog are heard on loopback.
type Settings struct {
	Forward []ForwardListener `yaml:"forward"`
	Syslog  []SyslogListener  `yaml:"syslog"`
	Kafka   *brokers.Source   `yaml:"kafka"` // no socket, but it takes the place of the default ones
}

// ForwardListener takes Fluent Bit's and Fluentd's Forward protocol.
type ForwardListener struct {
	Address        string          `yaml:"address"` // HOST:PORT or unix:PATH
	SharedKey      secret.Value    `yaml:"shared_key"`
	TLS            *tlsconf.Server `yaml:"tls"`
	TrustedNetwork bool            `yaml:"trusted_network"`
	SocketMode     string          `yaml:"socket_mode"` // octal; 0660 when empty
	LocalSenders   `yaml:",inline"`
}

// SyslogListener takes syslog messages.
type SyslogListener struct {
	Address        string          `yaml:"address"`
	Transport      string          `yaml:"transport"` // udp or tcp; when empty, both, or tcp with TLS
	TLS            *tlsconf.Server `yaml:"tls"`
	AllowedSenders []string        `yaml:"allowed_senders"` // addresses and CIDR ranges
	LocalSenders   `yaml:",inline"`
}

// LocalSenders are the ordinary users of this host who may send, beside root, the agent's own user and system accounts.
type LocalSenders struct {
	AllowedUsers  []string `yaml:"allowed_users"`
	AllowedGroups []string `yaml:"allowed_groups"`
}

// The protocols.
const (
	Forward = "forward"
	Syslog  = "syslog"
)

const (
	defaultForwardAddress = "127.0.0.1:24224"
	defaultSyslogAddress  = "127.0.0.1:5140"
)

// Place is what tells one socket from another.
type Place struct{ Protocol, Network, Address string }

// Endpoint is one socket and the rules for its senders.
type Endpoint struct {
	Place
	Key            secret.Value
	TrustedNetwork bool
	TLS            *tls.Config
	senders        []netip.Prefix // empty allows all
	users          peer.List
	Mode           fs.FileMode // of a unix socket
}

// Validate checks the listeners and reads their TLS files. It binds nothing.
func (s Settings) Validate() error {
	_, err := s.Endpoints()
	return cmp.Or(err, s.Kafka.Validate())
}

// Endpoints returns the sockets to bind.
func (s Settings) Endpoints() ([]*Endpoint, error) {
	if len(s.Forward)+len(s.Syslog) == 0 && s.Kafka == nil {
		s = Settings{Forward: []ForwardListener{{}}, Syslog: []SyslogListener{{}}}
	}
	var all []*Endpoint
	for i, listener := range s.Forward {
		found, err := listener.endpoint()
		if err != nil {
			return nil, fmt.Errorf("forward listener %d: %w", i+1, err)
		}
		all = append(all, found)
	}
	for i, listener := range s.Syslog {
		found, err := listener.endpoints()
		if err != nil {
			return nil, fmt.Errorf("syslog listener %d: %w", i+1, err)
		}
		all = append(all, found...)
	}
	for i, later := range all {
		if slices.ContainsFunc(all[:i], func(e *Endpoint) bool { return e.Network == later.Network && e.Address == later.Address }) {
			return nil, fmt.Errorf("two listeners use %s %s: give each its own address", later.Network, later.Address)
		}
	}
	return all, nil
}

// New reads an address and its TLS files, if there are any.
func New(protocol, address string, tlsFiles *tlsconf.Server) (e *Endpoint, err error) {
	e = &Endpoint{Place: Place{Protocol: protocol}}
	if e.Network, e.Address, err = forward.ParseAddress(address); err != nil {
		return nil, err
	}
	if port, found := strings.CutPrefix(e.Address, "localhost:"); found && e.Network == "tcp" {
		e.Address = "127.0.0.1:" + port // what is bound must not depend on a resolver
	}
	if tlsFiles != nil {
		if e.TLS, err = tlsFiles.Config(); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (l ForwardListener) endpoint() (*Endpoint, error) {
	e, err := New(Forward, cmp.Or(l.Address, defaultForwardAddress), l.TLS)
	if err != nil {
		return nil, err
	}
	e.Key, e.TrustedNetwork = l.SharedKey, l.TrustedNetwork
	mode, err := strconv.ParseUint(cmp.Or(strings.TrimPrefix(l.SocketMode, "0o"), "0660"), 8, 9)
	if err != nil || l.SocketMode != "" && e.Network != "unix" {
		return nil, fmt.Errorf("cannot use socket_mode %q: it is for a unix: address, and is written like 0660", l.SocketMode)
	}
	e.Mode = fs.FileMode(mode)
	if e.users, err = peer.NewList(l.AllowedUsers, l.AllowedGroups); err != nil {
		return nil, err
	}
	return e, e.Guard("write logs and raise alerts", "shared_key")
}

func (l SyslogListener) endpoints() ([]*Endpoint, error) {
	tcp, err := New(Syslog, cmp.Or(l.Address, defaultSyslogAddress), l.TLS)
	if err != nil {
		return nil, err
	}
	if tcp.Network == "unix" {
		return nil, fmt.Errorf("syslog is not taken on %q: write HOST:PORT", l.Address)
	}
	if tcp.senders, err = parseSenders(l.AllowedSenders); err != nil {
		return nil, err
	}
	if tcp.users, err = peer.NewList(l.AllowedUsers, l.AllowedGroups); err != nil {
		return nil, err
	}
	if len(tcp.senders) == 0 && !tcp.isLocal() {
		return nil, fmt.Errorf("anyone who can reach %s could write logs and raise alerts: list allowed_senders, or listen on 127.0.0.1", tcp.Address)
	}
	udp := *tcp
	udp.Network = "udp"
	switch transport := strings.ToLower(l.Transport); {
	case transport == "tcp", transport == "" && l.TLS != nil:
		return []*Endpoint{tcp}, nil
	case transport == "":
		return []*Endpoint{tcp, &udp}, nil
	case transport != "udp":
		return nil, fmt.Errorf("unknown transport %q: write udp or tcp, or leave it out for both", l.Transport)
	case l.TLS != nil:
		return nil, errors.New("tls does not work over udp: write transport: tcp")
	default:
		return []*Endpoint{&udp}, nil
	}
}

// AdmitsAlike reports whether a connection that one endpoint let in may stay under the other.
func (e *Endpoint) AdmitsAlike(other *Endpoint) bool {
	sameTLS := e.TLS == nil && other.TLS == nil || e.TLS != nil && other.TLS != nil && e.TLS.ClientCAs.Equal(other.TLS.ClientCAs)
	return sameTLS && e.Key.Reveal() == other.Key.Reveal() && e.Mode == other.Mode && slices.Equal(e.senders, other.senders) &&
		e.users.Equal(other.users) && e.ChecksUsers() == other.ChecksUsers()
}

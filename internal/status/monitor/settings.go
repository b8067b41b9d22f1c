package monitor

import (
	"cmp"
	"fmt"
	"strings"

	"forewarn/internal/base/peer"
	"forewarn/internal/config/endpoint"
	"forewarn/internal/config/secret"
	"forewarn/internal/config/tlsconf"
)

const (
	// DefaultAddress is where to listen when the settings name no address.
	DefaultAddress = "127.0.0.1:24280"
	// Off is the address that asks for no listener.
	Off = "off"
)

// Settings says where to listen, and who may ask.
type Settings struct {
	Address        string          `yaml:"address"`
	Token          secret.Value    `yaml:"token"`
	TLS            *tlsconf.Server `yaml:"tls"`
	TrustedNetwork bool            `yaml:"trusted_network"`
	AdminUsers     []string        `yaml:"admin_users"` // beside root and the service's own user
	AdminGroups    []string        `yaml:"admin_groups"`
}

// Validate checks the settings, which may be nil, and reads their TLS files. It binds nothing.
func (s *Settings) Validate() error {
	_, err := s.rules()
	return err
}

// rules are settings with their files read and their names looked up.
type rules struct {
	endpoint *endpoint.Endpoint // nil for no listener
	off      bool               // and that was asked for, so a link opens none either
	admins   peer.List
}

func (s *Settings) rules() (r rules, err error) {
	if s == nil {
		return r, nil
	}
	if r.admins, err = peer.NewList(s.AdminUsers, s.AdminGroups); err != nil {
		return rules{}, fmt.Errorf("monitor: %w", err)
	}
	if r.off = strings.EqualFold(s.Address, Off); !r.off {
		r.endpoint, err = s.endpoint()
	}
	return r, err
}

func (s *Settings) endpoint() (*endpoint.Endpoint, error) {
	e, err := endpoint.New("http", cmp.Or(s.Address, DefaultAddress), nil)
	if err != nil || e.Network != "tcp" {
		return nil, fmt.Errorf("cannot use the monitor's address %q: write PORT, HOST:PORT, [IPV6]:PORT or %s", s.Address, Off)
	}
	if s.TLS != nil {
		if e.TLS, err = s.TLS.Config(); err != nil {
			return nil, fmt.Errorf("monitor: %w", err)
		}
	}
	e.Key, e.TrustedNetwork = s.Token, s.TrustedNetwork
	return e, e.Guard("read log lines", "the monitor's token")
}

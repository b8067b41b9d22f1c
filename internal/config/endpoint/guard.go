package endpoint

import (
	"fmt"
	"net/netip"
	"slices"

	"forewarn/internal/base/peer"
)

// asksForProof is true where a sender must show a secret or a certificate.
func (e *Endpoint) asksForProof() bool {
	return e.Key.IsSet() || e.TLS != nil && e.TLS.ClientCAs != nil
}

// ChecksUsers reports whether it matters which user of this host a sender is.
func (e *Endpoint) ChecksUsers() bool {
	switch {
	case e.asksForProof(), e.users.HasEveryone():
		return false
	case e.TrustedNetwork && e.isLocal(): // there it can mean only the host's users; elsewhere it means other machines
		return false
	}
	return e.Network != "unix" || e.Mode&0o002 != 0 // or else the file's owner and group have decided
}

// AllowsUser reports whether a user of this host may send.
func (e *Endpoint) AllowsUser(user peer.User) bool {
	return user.RunsThis() || user.IsSystem() || e.users.Has(user)
}

// Guard refuses an endpoint that is open to all, if other machines can reach it. harm is what a stranger could do,
// such as "read log lines", and secretKey is the setting that gives the endpoint its Key.
func (e *Endpoint) Guard(harm, secretKey string) error {
	if e.isLocal() || e.asksForProof() || e.TrustedNetwork {
		return nil
	}
	return fmt.Errorf("anyone who can reach %s could %s: set %s or tls.client_ca_file, or say trusted_network: true", e.Address, harm, secretKey)
}

// isLocal takes a host name for the network, since it may resolve to anything.
func (e *Endpoint) isLocal() bool {
	parsed, err := netip.ParseAddrPort(e.Address)
	return e.Network == "unix" || err == nil && parsed.Addr().IsLoopback()
}

func parseSenders(texts []string) ([]netip.Prefix, error) {
	var senders []netip.Prefix
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use the allowed sender %q: write an address or a range, such as 10.1.0.0/16", text)
		}
		senders = append(senders, prefix)
	}
	return senders, nil
}

// Allows reports whether a sender is among allowed_senders.
func (e *Endpoint) Allows(sender netip.Addr) bool {
	return len(e.senders) == 0 || slices.ContainsFunc(e.senders, func(p netip.Prefix) bool { return p.Contains(sender) })
}

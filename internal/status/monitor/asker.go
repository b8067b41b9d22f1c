package monitor

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"forewarn/internal/base/peer"
)

// Asker is who made a request.
type Asker struct {
	Name          string // for the audit log; safe to print
	Reader        bool   // may see log lines and jobs
	Administrator bool   // may also change things
}

// AskerOf tells a monitor's handler who is asking. A request that came through no monitor has no rights.
func AskerOf(r *http.Request) Asker {
	asker, _ := r.Context().Value(askerKey{}).(Asker)
	return asker
}

// SudoHeader names the person behind root or the service's user. It is believed of those two alone, and gives no rights.
const SudoHeader = "Forewarn-Sudo-User"

var userName = regexp.MustCompile(`^[\w.@-]{1,64}$`)

type (
	askerKey      struct{}
	connectionKey struct{}
)

func withConnection(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, conn)
}

func connectionOf(r *http.Request) net.Conn { return r.Context().Value(connectionKey{}).(net.Conn) }

func (m *Monitor) identify(r *http.Request, rules rules, place string) Asker {
	if name, ok := m.passes.signedIn(r, place, rules.admins); ok {
		return Asker{Name: name, Reader: true, Administrator: true}
	}
	user, err := peer.Of(connectionOf(r))
	local, name := err == nil, r.RemoteAddr
	switch sudoer := r.Header.Get(SudoHeader); {
	case local && user.RunsThis() && userName.MatchString(sudoer):
		name = sudoer + " as " + user.Name()
	case local:
		name = user.Name()
	case r.TLS != nil && len(r.TLS.VerifiedChains) > 0:
		name = "certificate " + strconv.Quote(r.TLS.VerifiedChains[0][0].Subject.CommonName)
	}
	e, configured := rules.endpoint, rules.token()
	switch {
	case shows(r, m.passes.currentToken()):
		return Asker{Name: name + " with " + TokenFile, Reader: true, Administrator: true}
	case configured != "" && !shows(r, configured):
		return Asker{Name: name}
	// Under another name, this may be some site's page in the administrator's browser, or a proxy for anybody.
	case local && (namesLoopback(r.Host) || r.TLS != nil) && (user.RunsThis() || rules.admins.Has(user)):
		return Asker{Name: name, Reader: true, Administrator: true}
	case e == nil:
		return Asker{Name: name}
	}
	// Whatever scrapes the metrics has the configured token or a certificate, so these give no right to change things.
	trusted := e.TrustedNetwork && (errors.Is(err, peer.ErrRemote) || local && (e.AllowsUser(user) || rules.admins.Has(user)))
	return Asker{Name: name, Reader: trusted || !e.ChecksUsers()}
}

func shows(r *http.Request, token string) bool {
	_, shown, _ := r.BasicAuth()
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		shown = bearer
	}
	got, want := sha256.Sum256([]byte(shown)), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

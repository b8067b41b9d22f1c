package monitor

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// policy lets a page use its own files and API, and make no markup from text.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// admit passes on the requests that the rules allow. Any method but GET and HEAD needs an administrator.
func (m *Monitor) admit() http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")

		rules := m.rulesFor(r)
		place, path := cutPlace(r.URL.Path)
		asker := m.identify(r, rules, place)
		refuse := func(code int, why string) {
			m.countRefusal(r, asker, why)
			http.Error(w, why, code)
		}
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		switch {
		case !rules.takesAnyHost() && !namesLoopback(r.Host):
			refuse(http.StatusForbidden, "ask for localhost or 127.0.0.1; behind a proxy, set the monitor's token or trusted_network")
		case fromAnotherSite(r), origins.Check(r) != nil:
			refuse(http.StatusForbidden, "another site's page may link here, and no more")
		case r.URL.Path == signInPath && r.Method == http.MethodPost:
			if !m.signIn(w, r, rules) {
				refuse(http.StatusForbidden, `this link has been used or is too old: get another from "forewarn status --link"`)
			}
		case r.URL.Path == signInPath:
			serveSignInPage(w, http.StatusOK)
		case r.URL.Path == signInPath+".js":
			http.ServeFileFS(w, r, signInFiles, "sign-in.js")
		case !asker.Reader && rules.token() != "":
			header.Set("WWW-Authenticate", `Basic realm="Forewarn", charset="UTF-8"`)
			refuse(http.StatusUnauthorized, "give the monitor's token as a bearer token, or as the password of any user name")
		case !asker.Reader && path == "/":
			m.countRefusal(r, asker, forAdministrators)
			serveSignInPage(w, http.StatusForbidden)
		case !asker.Reader && !isOpen(path), !asker.Administrator && !reads:
			refuse(http.StatusForbidden, forAdministrators)
		case path == LinkPath && r.Method == http.MethodPost:
			m.serveLink(w, asker)
		default:
			http.StripPrefix(place, m.handler).ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), askerKey{}, asker)))
		}
	})
}

const forAdministrators = `this is for administrators: be root, the service's user or one of the monitor's admin_users, ` +
	`or have one of them run "forewarn status --link"`

// isOpen is true of the paths whose answers hold no log text, job or user.
func isOpen(path string) bool { return path == "/metrics" || path == "/healthz" || path == "/readyz" }

// countRefusal logs no path, since that of a signed-in browser is half of its secret.
func (m *Monitor) countRefusal(r *http.Request, asker Asker, why string) {
	m.warnings.Warn("the monitor refused a request", "from", asker.Name, "method", r.Method, "told", why, "total", m.refusals.Add(1))
}

// rulesFor leaves out the network's rules for a request on the socket.
func (m *Monitor) rulesFor(r *http.Request) rules {
	found := *m.rules.Load()
	if connectionOf(r).LocalAddr().Network() == "unix" {
		found.endpoint = nil
	}
	return found
}

func (r rules) token() string {
	if r.endpoint == nil {
		return ""
	}
	return r.endpoint.Key.Reveal()
}

// takesAnyHost is false where a web page could get in by pointing a name of its own at loopback.
// It has neither the token nor a certificate for that name.
func (r rules) takesAnyHost() bool {
	e := r.endpoint
	return e != nil && (e.Key.IsSet() || e.TLS != nil || e.TrustedNetwork)
}

// namesLoopback ignores the port, which an SSH tunnel may change. Browsers always name a host; load balancers may not.
func namesLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return hostPort == "" || strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func fromAnotherSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}

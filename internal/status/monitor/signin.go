package monitor

import (
	"embed"
	"encoding/json"
	"io"
	"net/http"
)

const (
	// LinkPath answers an administrator's POST with a Link.
	LinkPath   = "/api/v1/link"
	signInPath = "/sign-in"
)

// Link signs one browser in, once.
type Link struct {
	URL          string  `json:"url"`
	ValidSeconds float64 `json:"valid_seconds"`
}

//go:embed sign-in.html sign-in.js
var signInFiles embed.FS

// serveLink puts the code after the #, which a browser sends to no server and so to no proxy's log.
func (m *Monitor) serveLink(w http.ResponseWriter, asker Asker) {
	page, err := m.pageURL()
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	m.log.Info("made a link to the status page", "for", asker.Name)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(Link{page + signInPath + "#" + m.passes.newLink(asker.Name), linkLife.Seconds()})
}

func serveSignInPage(w http.ResponseWriter, code int) {
	page, _ := signInFiles.ReadFile("sign-in.html") // it is embedded
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(code)
	_, _ = w.Write(page)
}

// signIn answers a link's code with the browser's place, and reports whether the code was good.
func (m *Monitor) signIn(w http.ResponseWriter, r *http.Request, rules rules) bool {
	code, _ := io.ReadAll(io.LimitReader(r.Body, 128)) // a part of a code is a wrong one
	cookie := m.passes.redeem(string(code), rules.admins)
	if cookie == nil {
		return false
	}
	cookie.Secure = r.TLS != nil
	http.SetCookie(w, cookie)
	_, _ = io.WriteString(w, cookie.Path)
	return true
}

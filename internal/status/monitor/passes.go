package monitor

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"forewarn/internal/base/peer"
)

// TokenFile is the name, in the state folder, of the token that makes its holder an administrator.
const TokenFile = "monitor.token"

const (
	linkLife     = 10 * time.Minute
	sessionLife  = 30 * 24 * time.Hour
	tokenLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567" // of rand.Text; a crash can leave zeros, which anyone could guess
	cookieName   = "forewarn"
	// A browser sends a cookie to every port of a host, and any user can listen on one. So each browser is given a
	// place under this path that nobody can guess, and a cookie that is sent to that place alone. It needs both.
	placePrefix = "/signed-in/"
)

// passes are the ways in that do not depend on the asker's user: the token, links that work once, and the sessions
// that those start. Sessions are signed with the token, so they outlive a restart and end with it.
type passes struct {
	now func() time.Time

	mu    sync.Mutex
	token string
	links map[string]link // by code
}

type link struct {
	name    string // of whoever asked for it
	expires time.Time
}

func newPasses() *passes { return &passes{now: time.Now, token: rand.Text(), links: map[string]link{}} }

// keepTokenIn takes up the token of the last run, unless it is damaged or others could read it.
func (p *passes) keepTokenIn(stateDir string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	path := filepath.Join(stateDir, TokenFile)
	text, _ := os.ReadFile(path)
	stored := strings.TrimSpace(string(text))
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 == 0 && len(stored) >= len(p.token) && strings.Trim(stored, tokenLetters) == "" {
		p.token = stored
		return nil
	}
	return renameio.WriteFile(path, []byte(p.token+"\n"), 0o600, renameio.WithTempDir(stateDir), renameio.WithStaticPermissions(0o600))
}

func (p *passes) currentToken() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.token
}

func (p *passes) newLink(name string) (code string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.links, func(_ string, l link) bool { return p.now().After(l.expires) })
	code = rand.Text()
	p.links[code] = link{name, p.now().Add(linkLife)}
	return code
}

// redeem returns nil for a code that is not, or no longer, that of a link.
func (p *passes) redeem(code string, admins peer.List) *http.Cookie {
	p.mu.Lock()
	l, ok := p.links[code]
	delete(p.links, code)
	p.mu.Unlock()
	if !ok || p.now().After(l.expires) {
		return nil
	}
	place, claim := placePrefix+rand.Text(), fmt.Sprintf("%d.%x", p.now().Add(sessionLife).Unix(), l.name)
	return &http.Cookie{
		Name: cookieName, Value: p.sign(place, claim, admins) + "." + claim, Path: place + "/",
		MaxAge: int(sessionLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

// sign covers the list of administrators, so that whoever is taken off it is signed out.
func (p *passes) sign(place, claim string, admins peer.List) string {
	mac := hmac.New(sha256.New, []byte(p.currentToken()))
	_, _ = fmt.Fprintf(mac, "%q %q %q", place, claim, admins)
	return hex.EncodeToString(mac.Sum(nil))
}

func (p *passes) signedIn(r *http.Request, place string, admins peer.List) (name string, ok bool) {
	for _, cookie := range r.CookiesNamed(cookieName) { // a server on another port may have set one too
		signature, claim, _ := strings.Cut(cookie.Value, ".")
		if hmac.Equal([]byte(signature), []byte(p.sign(place, claim, admins))) {
			until, encoded, _ := strings.Cut(claim, ".")
			expires, _ := strconv.ParseInt(until, 10, 64) // as redeem wrote them
			name, _ := hex.DecodeString(encoded)
			return string(name), p.now().Unix() < expires
		}
	}
	return "", false
}

// cutPlace splits a signed-in browser's place from the path that it asks for.
func cutPlace(whole string) (place, path string) {
	rest, inside := strings.CutPrefix(whole, placePrefix)
	id, _, more := strings.Cut(rest, "/")
	if !inside || !more {
		return "", whole
	}
	return placePrefix + id, rest[len(id):]
}

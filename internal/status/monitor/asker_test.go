package monitor

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/internal/base/peer/peertest"
	"forewarn/internal/config/secret"
	"forewarn/test/testenv"
)

// attended is a monitor whose handler says who asked for what.
type attended struct {
	*Monitor
	t             *testing.T
	folder, where string
}

func attend(t *testing.T, folder string, settings *Settings) attended {
	a := attended{t: t, folder: folder}
	a.Monitor = New(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "%s %+v", r.URL.Path, AskerOf(r))
	}), slog.New(slog.NewTextHandler(t.Output(), nil)))
	if settings != nil {
		settings.Address = testenv.FreeAddress(t)
		a.where = "http://" + settings.Address
	}
	a.Apply(settings)
	a.Attend(folder)
	t.Cleanup(a.Close)
	return a
}

// curl returns the body, and then the status.
func (a attended) curl(uid uint32, url string, flags ...string) string {
	a.t.Helper()
	answer, err := peertest.Command(a.t, uid, testenv.Program(a.t, "curl"), append([]string{"-qs", "--noproxy", "*", "-w", " %{http_code}", url}, flags...)...).Output()
	must(a.t, err)
	return string(answer)
}

func (a attended) link() (page, code string) {
	var link Link
	answer := a.curl(0, "http://localhost"+LinkPath, "-XPOST", "--unix-socket", filepath.Join(a.folder, SocketFile))
	must(a.t, json.Unmarshal([]byte(strings.TrimSuffix(answer, " 200")), &link))
	page, code, _ = strings.Cut(link.URL, signInPath+"#")
	return page, code
}

const (
	administrator = "Reader:true Administrator:true} 200"
	reader        = "Reader:true Administrator:false} 200"
	stranger      = "Reader:false Administrator:false} 200"
)

func TestWhichUsersMayAsk(t *testing.T) {
	plain := attend(t, t.TempDir(), &Settings{AdminUsers: []string{fmt.Sprint(peertest.Listed)}})
	guarded := attend(t, t.TempDir(), &Settings{Token: secret.New("sesame")})
	trusted := attend(t, t.TempDir(), &Settings{TrustedNetwork: true})
	token, err := os.ReadFile(filepath.Join(plain.folder, TokenFile))
	must(t, err)
	const user, api = peertest.Ordinary, "/api/v1/status"
	for _, c := range []struct {
		monitor attended
		uid     uint32
		path    string
		flags   []string
		want    string
	}{
		{plain, 0, api, nil, "{Name:root " + administrator},
		{plain, 0, api, []string{"-H", SudoHeader + ": alice"}, "{Name:alice as root " + administrator},
		{plain, peertest.Listed, api, []string{"-XPOST", "-H", SudoHeader + ": alice"}, "{Name:uid 54322 " + administrator},
		{plain, user, api, []string{"-u", "me:" + strings.TrimSpace(string(token))}, administrator},
		{plain, user, "/metrics", nil, stranger},
		{plain, user, "/readyz", nil, stranger},
		{plain, user, "/", nil, "</html>\n 403"},
		{plain, user, api, nil, "403"},
		{plain, user, "/signed-in/guess" + api, nil, "403"},
		{plain, user, "/metrics/.." + api, []string{"--path-as-is"}, "403"},
		{plain, user, LinkPath, []string{"-XPOST"}, "403"},
		{plain, user, signInPath, []string{"-d", ""}, "403"},
		{plain, peertest.Daemon, api, nil, "403"},
		{plain, 0, api, []string{"-XPOST", "-H", "Origin: http://localhost:1"}, "403"},
		{plain, 0, api, []string{"-XPOST", "-H", "Sec-Fetch-Site: same-site", "-H", "Sec-Fetch-Dest: document"}, "403"},
		{guarded, user, "/metrics", nil, "401"},
		{guarded, user, api, []string{"-u", "me:sesame"}, reader},
		{guarded, user, api, []string{"-u", "me:sesame", "-XPOST"}, "403"},
		{guarded, 0, api, []string{"-u", "me:sesame", "-XPOST"}, administrator},
		{guarded, 0, api, []string{"--unix-socket", filepath.Join(guarded.folder, SocketFile)}, administrator},
		{trusted, user, api, nil, reader},
		{trusted, 0, api, []string{"-H", "Host: rebound.example"}, reader},
	} {
		before := c.monitor.Refusals()
		got := c.monitor.curl(c.uid, c.monitor.where+c.path, c.flags...)
		if refused := c.monitor.Refusals() > before; !strings.HasSuffix(got, c.want) || refused == strings.HasSuffix(got, "200") {
			t.Errorf("%d asks for %s with %q: got %q, counted as refused: %v", c.uid, c.path, c.flags, got, refused)
		}
	}
}

func TestALinkSignsOneBrowserIn(t *testing.T) {
	folder := peertest.Folder(t)
	a := attend(t, folder, nil) // a plugin, with no address
	page, code := a.link()
	answer := a.curl(peertest.Ordinary, page+signInPath, "-d", code, "-w", " %header{set-cookie}")
	place, cookie, _ := strings.Cut(answer, " ")
	cookie, attributes, _ := strings.Cut(cookie, ";")
	if !strings.Contains(attributes, "Path="+place+";") || !strings.Contains(attributes, "HttpOnly") {
		t.Fatalf("the answer is %q", answer)
	}
	expect := func(what, want, url string, flags ...string) {
		t.Helper()
		if got := a.curl(peertest.Ordinary, url, flags...); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q", what, got)
		}
	}
	expect("signed in", "/api {Name:root "+administrator, page+place+"api", "-b", "forewarn=tossed; "+cookie)
	expect("the link again", "403", page+signInPath, "-d", code)
	expect("the place alone", "403", page+place+"api")
	expect("the cookie alone", "403", page+"/api", "-b", cookie)
	expect("another name", "403", page+place+"api", "-b", cookie+"41")

	a.Close()
	a = attend(t, folder, &Settings{})
	expect("after a restart", administrator, a.where+place+"api", "-b", cookie)
	_, code = a.link()
	a.passes.now = func() time.Time { return time.Now().Add(sessionLife + time.Minute) }
	expect("an old session", "403", a.where+place+"api", "-b", cookie)
	expect("an old link", "403", a.where+signInPath, "-d", code)

	a.Close()
	must(t, os.Chmod(filepath.Join(folder, TokenFile), 0o644))
	a = attend(t, folder, &Settings{})
	expect("with a token that others could read", "403", a.where+place+"api", "-b", cookie)
}

func TestNoLinkOpensAMonitorThatIsOff(t *testing.T) {
	a := attend(t, t.TempDir(), nil)
	a.Apply(&Settings{Address: Off})
	if url, err := a.pageURL(); err == nil {
		t.Errorf("it listens on %s", url)
	}
}

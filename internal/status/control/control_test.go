package control

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/file"
	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond"
	"forewarn/internal/service"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

var must = testenv.Must

const (
	failed, lived = "c0-0c0s1n1", "c0-0c0s2n2"
	omen          = "Debug NMI detected on CPU 0"
)

// site is a real service in which, over an hour ago, one node failed and another raised a false alarm.
type site struct {
	*service.Service
	t   *testing.T
	mux *http.ServeMux
}

func newSite(t *testing.T) site {
	dir := t.TempDir()
	cfg := &config.Config{StateDir: filepath.Join(dir, "state")}
	cfg.Response.Silences = []respond.Silence{{Nodes: []string{"login*"}}}
	cfg.Delivery.MinFree, cfg.Delivery.Sinks = 1, []deliver.Sink{{File: &file.Settings{Path: filepath.Join(dir, "out.jsonl")}}}
	opened, err := service.Open(cfg, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, opened.Close(context.Background())) })
	var lines []string
	for ago := 130; ago >= 0; ago-- {
		log := func(node, message string) {
			lines = append(lines, time.Now().UTC().Add(-time.Duration(ago)*time.Minute).Format("2006-01-02T15:04:05.000000-07:00 ")+node+" "+message)
		}
		switch ago {
		case 125:
			log(lived, omen)
		case 120:
			log(failed, "Kernel panic - not syncing: Fatal exception")
		}
		for slot := range 9 {
			log(fmt.Sprintf("c1-0c2s%dn0", slot), "nscd: nss_ldap: reconnected to LDAP server ldap://ldap.example.org:636 after 1 attempt")
		}
	}
	must(t, opened.IngestLines("console", "", lines))
	opened.Start()
	s := site{opened, t, http.NewServeMux()}
	Register(s.mux, opened)
	return s
}

func (s site) ask(method, path, body string) (code int, text string) {
	reply := httptest.NewRecorder()
	s.mux.ServeHTTP(reply, httptest.NewRequest(method, path, strings.NewReader(body)))
	all, err := io.ReadAll(reply.Body)
	must(s.t, err)
	return reply.Code, string(all)
}

func answer[T any](s site, method, path, body string) (decoded T) {
	s.t.Helper()
	code, text := s.ask(method, path, body)
	if code != http.StatusOK {
		s.t.Fatalf("%s %s: %d %s", path, body, code, text)
	}
	must(s.t, json.Unmarshal([]byte(text), &decoded))
	return decoded
}

func (s site) expect(failures, caught, wrong int, listed string) {
	s.t.Helper()
	if live := s.Overview().Live; live.Failures != failures || live.Caught != caught || int(live.False) != wrong {
		s.t.Errorf("the score is %+v", live.Counts)
	}
	testenv.Eventually(s.t, "a watch list with only the failure of "+listed, func() bool {
		var nodes []string
		for _, entry := range s.Watchlist().Top(20) {
			if entry.Failures > 0 {
				nodes = append(nodes, entry.Node)
			}
		}
		return strings.Join(nodes, ",") == listed
	})
}

func (s site) export(form string) []string {
	var text strings.Builder
	must(s.t, csv.NewWriter(&text).WriteAll(answer[[][]string](s, "GET", VerdictsPath+"/"+form, "")))
	path := filepath.Join(s.t.TempDir(), form+".csv")
	must(s.t, os.WriteFile(path, []byte(text.String()), 0o600))
	return []string{path}
}

func TestVerdictsReachTheScoreTheWatchListAndTheLedger(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.expect(1, 0, 1, failed)
	right := answer[Receipt](s, "POST", VerdictsPath, `{"verdict":"right","node":"`+lived+`"}`)
	planned := answer[Receipt](s, "POST", VerdictsPath, fmt.Sprintf(`{"verdict":"planned","node":%q,"time":%q}`, failed, time.Now().Add(-110*time.Minute).Format(time.RFC3339)))
	answer[Receipt](s, "POST", VerdictsPath, `{"verdict":"planned","nodes":["c1-0"],"for":"1d"}`)
	s.expect(1, 1, 0, lived)

	ledger, err := operators.LoadLedger(s.export("failures"), s.export("exclude"), nil, nil)
	must(t, err)
	soon := stamp.Of(time.Now().Add(time.Hour))
	if tickets := ledger.Tickets(); len(tickets) != 1 || tickets[0].Node != lived ||
		!ledger.Excluded(failed, s.FoundFailures()[0].Time) || !ledger.Excluded("c1-0c2s3n0", soon) || ledger.Excluded(failed, soon) {
		t.Errorf("the ledger is %+v", ledger)
	}

	answer[Receipt](s, "POST", VerdictsPath, `{"verdict":"wrong","alert":"`+right.ID+`"}`)
	answer[Receipt](s, "DELETE", VerdictsPath+"/"+planned.ID, "")
	s.expect(1, 0, 1, failed)
	if got := answer[Steering](s, "GET", SteeringPath, ""); len(got.Verdicts) != 2 || got.Verdicts[0].Kind != "wrong" || len(got.Changes) != 5 {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIsRefusedSaysWhyAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, c := range [][4]string{
		{"POST", SilencesPath, `{"for":"1h"}`, "400 give nodes"},
		{"POST", SilencesPath, `{"nodes":["a"]}`, "400 say how long"},
		{"POST", SilencesPath, `{"nodes":["a"],"for":"-1h"}`, "400 is no time"},
		{"POST", SilencesPath, `{"nodes":["a"],"for":"91d"}`, "400 90 days at most"},
		{"POST", SilencesPath, `{"nodes":["a"],"for":"soon"}`, "400 cannot read the length"},
		{"POST", SilencesPath, `{"nodes":["a"],"from":"2001-01-01","for":"1h"}`, "400 over already"},
		{"POST", SilencesPath, `{"nodes":["a"],"from":"9999-12-31 23:30","for":"1h"}`, "400 years ahead"},
		{"POST", SilencesPath, `{"nodes":["a b"],"for":"1h"}`, "400 a b"},
		{"POST", SilencesPath, `{"nodes":["nid[1-30000]"],"for":"1h"}`, "400 names at most"},
		{"POST", SilencesPath, `{"node":"a","for":"1h"}`, "400 unknown field"},
		{"POST", SilencesPath, `{"reason":"` + strings.Repeat("x", 501) + `"}`, "400 reason is longer"},
		{"POST", SilencesPath, `{"reason":"` + strings.Repeat("x", maxBodyBytes) + `"}`, "400 too large"},
		{"DELETE", SilencesPath + "/none", "", "404 no silence"},
		{"POST", VerdictsPath, `{"verdict":"maybe"}`, "400 say right, wrong or planned"},
		{"POST", VerdictsPath, `{"verdict":"right"}`, "400 name the alert"},
		{"POST", VerdictsPath, `{"verdict":"right","alert":"0123"}`, "404 no open or recent alert"},
		{"POST", VerdictsPath, `{"verdict":"right","node":"` + failed + `"}`, "404 no alert of " + failed},
		{"POST", VerdictsPath, `{"verdict":"planned","node":"nowhere"}`, "404 no line has come from"},
		{"POST", VerdictsPath, `{"verdict":"planned","node":"` + failed + `","time":"now"}`, "404 the nearest is at"},
		{"POST", VerdictsPath, `{"verdict":"planned","node":"a","for":"1h"}`, "400 name either"},
		{"DELETE", VerdictsPath + "/none", "", "404 no verdict"},
		{"POST", ActingPath, "", "400 true or false"},
	} {
		if code, text := s.ask(c[0], c[1], c[2]); fmt.Sprint(code) != c[3][:3] || !strings.Contains(text, c[3][4:]) {
			t.Errorf("%s %.80s: %d %s", c[1], c[2], code, text)
		}
	}
	got := answer[Steering](s, "GET", SteeringPath, "")
	if len(got.Changes) != 0 || got.MaySteer || len(got.Silences) != 1 || got.Silences[0].Origin != "configuration" {
		t.Errorf("got %+v", got)
	}
	if r := answer[Receipt](s, "POST", SilencesPath, `{"nodes":["c0-0","c9-9"],"for":"1h"}`); !strings.Contains(r.Warning, "matches c9-9:") {
		t.Errorf("got %+v", r)
	}
}

// declining is a site at which one more node has an open declining alert.
type declining struct {
	*service.Service
	alert alert.Alert
}

func (d declining) Overview() *service.Overview {
	overview := d.Service.Overview()
	overview.Declining = []alert.Alert{d.alert}
	return overview
}

func TestAVerdictOnADecliningAlertIsKeptAndInventsNoFailure(t *testing.T) {
	t.Parallel()
	s, raised := newSite(t), stamp.Of(time.Now().Add(-time.Hour))
	open := alert.Alert{ID: "0123456789abcdef", Node: "c1-0c2s3n0", Kind: alert.Declining, State: alert.Firing, Raised: raised, Changed: raised, Deadline: raised.Add(72 * time.Hour)}
	s.mux = http.NewServeMux()
	Register(s.mux, declining{s.Service, open})

	right := answer[Receipt](s, "POST", VerdictsPath, `{"verdict":"right","node":"c1-0c2s3n0"}`)
	if right.ID != open.ID || !strings.Contains(right.Done, "the declining alert") || !strings.Contains(right.Warning, "counts in the score when it ends") {
		t.Errorf("got %+v", right)
	}
	s.expect(1, 0, 1, failed)
	if rows := answer[[][]string](s, "GET", VerdictsPath+"/failures", ""); len(rows) != 1 {
		t.Errorf("the failures are %v", rows)
	}
}

func TestAVerdictByNodeTakesADecliningAlertThatCameAfterTheImminentOneEnded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	imminent := s.Overview().Ended[0]
	for raised, want := range map[stamp.Time]string{
		imminent.Raised.Add(-time.Hour):   "marked the alert",
		imminent.Raised.Add(time.Minute):  "marked the alert",
		imminent.Changed.Add(time.Minute): "marked the declining alert",
	} {
		open := alert.Alert{ID: "0123456789abcdef", Node: lived, Kind: alert.Declining, State: alert.Firing, Raised: raised, Changed: raised, Deadline: raised.Add(72 * time.Hour)}
		s.mux = http.NewServeMux()
		Register(s.mux, declining{s.Service, open})
		if got := answer[Receipt](s, "POST", VerdictsPath, `{"verdict":"wrong","node":"`+lived+`"}`); !strings.HasPrefix(got.Done, want) {
			t.Errorf("with a decline from %v after the imminent alert, it %s", raised.Sub(imminent.Raised), got.Done)
		}
	}
}

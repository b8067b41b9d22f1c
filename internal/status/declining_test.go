//go:build tensorflow

package status

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"forewarn/internal/config"
	"forewarn/test/declining"
)

func TestTroublesAndADecliningAlertFollowTheirNidToTheCname(t *testing.T) {
	const node, pages = "c0-0c0s1n2", 16
	for _, underNID := range []int{pages, pages - 1} {
		s := newSite(t, func(c *config.Config) { c.Model = declining.Model(t) })
		corrected := func(name string, from, to int) {
			for page := from; page < to; page++ {
				s.ingest(declining.Corrected(time.Now().Add(time.Duration(page-pages)*time.Hour), name, page))
			}
		}
		corrected("nid00006", 0, underNID)
		s.ingest(namesNID(6, node))
		corrected(node, underNID, pages)
		for _, s := range []*site{s.killed().killed(), s.killed(), s} {
			if got := fetch[summary](s, "status").Declining; len(got) != 1 || got[0].Node != node {
				t.Fatalf("with %d lines under the nid, the declining alerts are %+v", underNID, got)
			}
			s.ingest(console(0, node, death))
			if got := fetch[summary](s, "status").Declining; len(got) != 0 {
				t.Errorf("the failure left %+v open", got)
			}
		}
	}
}

func TestOfTwoDecliningAlertsOfOneNodeTheNidsIsCancelled(t *testing.T) {
	const nid, node, pages = "nid00006", "c0-0c0s1n2", 16
	s := newSite(t, func(c *config.Config) { c.Model = declining.Model(t) })
	for page := range pages {
		at := time.Now().Add(time.Duration(page-pages) * time.Hour)
		s.ingest(declining.Corrected(at, nid, page), declining.Corrected(at, node, page))
	}
	if got := fetch[summary](s, "status").Declining; len(got) != 2 {
		t.Fatalf("before the names are joined, the declining alerts are %+v", got)
	}
	s.ingest(namesNID(6, node))
	for wantCancelled, s := range []*site{s.killed(), s} { // a restart does not cancel it again
		s.ingest(present(0)...)
		if got := fetch[summary](s, "status").Declining; len(got) != 1 || got[0].Node != node {
			t.Errorf("the declining alerts are %+v", got)
		}
		want := fmt.Sprintf(`forewarn_declining_alerts_total{state="cancelled"} %d`, wantCancelled)
		if _, scrape := get(t, s.url+"/metrics"); !strings.Contains(scrape, "\n"+want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

func TestADecliningNodeIsShownApartFromImminentAlerts(t *testing.T) {
	const node = "c0-0c0s3n1"
	s := newSite(t, func(c *config.Config) { c.Model = declining.Model(t) })
	for page := range 16 {
		s.ingest(declining.Corrected(time.Now().Add(time.Duration(page-16)*time.Hour), node, page))
	}
	s.ingest(append(present(0), console(0, "c0-0c0s4n1", omen))...)
	expectMetrics := func(lines ...string) {
		t.Helper()
		_, scrape := get(t, s.url+"/metrics")
		for _, want := range lines {
			if !strings.Contains(scrape, "\nforewarn_"+want+"\n") {
				t.Errorf("the metrics lack %s", want)
			}
		}
	}
	expectMetrics("open_alerts 1", "open_declining_alerts 1", `alerts_total{state="firing"} 1`, `declining_alerts_total{state="firing"} 1`)
	if got := fetch[summary](s, "status"); len(got.Alerts) != 1 || len(got.Declining) != 1 || got.Declining[0].Part != declining.Part {
		t.Errorf("the alerts are %+v and %+v", got.Alerts, got.Declining)
	}

	p := openTab(t, startBrowser(t), s.url)
	p.expect("#declining", declining.Part+": 16 corrected errors")
	p.expectShade("declining")
	p.expect("#watchlist", declining.Part)
	must(t, p.find(".declining-card").Click(proto.InputMouseButtonLeft, 1))
	p.expect("#node .tag.declining", "declining")
	p.photograph("declining")
	must(t, p.find("#timeline .controls button").Click(proto.InputMouseButtonLeft, 1))
	p.expect("#timeline", "Marked right")

	s.ingest(console(0, node, death))
	s.ingest(present(-5 * time.Minute)...)
	p.expect("#recent .tag.failed", "failed")
	p.find("section[hidden] #declining")
	expectMetrics("open_declining_alerts 0", `declining_alerts_total{state="confirmed"} 1`, `alerts_total{state="confirmed"} 0`)
	expectMetrics("live_declining_precision_ratio 1")
	p.expect("#figures", "right in 1 of 1 declining alert")
}

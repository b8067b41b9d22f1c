package status

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"forewarn/internal/config"
	"forewarn/test/testenv"
)

const markedUpPart = `<img src=x onerror=alert(1)>DIMM 3`

// watchedSite has a node with an open alert, and one that the operators have just repaired.
func watchedSite(t *testing.T) *site {
	tickets := filepath.Join(t.TempDir(), "tickets.csv")
	ago := func(d time.Duration) string { return time.Now().Add(-d).Format(time.RFC3339) }
	must(t, os.WriteFile(tickets, []byte("time,node,class,end,part\n"+ago(72*time.Hour)+",c0-0c2s1n0,memory,"+ago(5*time.Hour)+","+markedUpPart+"\n"), 0o600))
	s := newSite(t, func(c *config.Config) { c.Response.FailuresFile = tickets })
	s.ingest(append(present(0), console(0, "c0-0c0s3n1", omen))...)
	return s
}

func TestTheAPIGivesTheWatchlist(t *testing.T) {
	s := watchedSite(t)
	var list ranking
	testenv.Eventually(t, "two nodes to watch", func() bool { list = fetch[ranking](s, "watchlist"); return len(list.Entries) == 2 })
	alerted, repaired := list.Entries[0], list.Entries[1]
	if list.Nodes != 10 || list.Failures != 1 || alerted.Node != "c0-0c0s3n1" || alerted.Risk < 0.5 || repaired.Risk <= 0 ||
		repaired.Part != markedUpPart || repaired.Reason != "Failed 3 days ago (memory) and came back 5 hours ago." {
		t.Errorf("got %+v", list)
	}
}

func showsTheWatchlist(t *testing.T, browser *rod.Browser) {
	p := openTab(t, browser, watchedSite(t).url)
	p.expect(".watched", "c0-0c0s3n1")
	p.expect(".watched + .watched", markedUpPart+". Failed 3 days ago")
	p.expect("#watch-basis", "from 1 past failure")
	p.photograph("watchlist")
	must(t, p.find(".watched").Click(proto.InputMouseButtonLeft, 1))
	p.expect("#node h2", "c0-0c0s3n1")

	shown := p.eval(`import("./watchlist.js").then(({ showWatchlist }) => {
		showWatchlist({ at: new Date().toISOString(), entries: [{ node: "n1", risk: 0.1, part: "link 3", reason: "Link 3: 8 losses." }], failures: 0, average_risk: 0.01 });
		return document.querySelector(".watched p").textContent;
	})`)
	if shown != "Link 3: 8 losses." {
		t.Errorf("a reason that begins with its part is shown as %q", shown)
	}
}

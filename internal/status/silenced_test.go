package status

import (
	"testing"

	"forewarn/internal/config"
	"forewarn/internal/respond"
)

func TestAnAlertOnASilencedNodeIsMarked(t *testing.T) {
	const silenced, other = "c0-0c0s1n2", "c0-0c0s4n1"
	s := newSite(t, func(c *config.Config) { c.Response.Silences = []respond.Silence{{Nodes: []string{"nid00006"}}} })
	s.ingest(namesNID(6, silenced), console(0, silenced, omen), console(0, other, omen))
	got := fetch[summary](s, "status").Alerts
	if len(got) != 2 || got[0].Silenced != (got[0].Node == silenced) || got[1].Silenced != (got[1].Node == silenced) {
		t.Errorf("the alerts are %+v", got)
	}
	openTab(t, startBrowser(t), s.url).expect("#alerts", "silenced")
}

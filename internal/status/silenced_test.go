package status

import (
	"slices"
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

func TestASilencedNodeWithNoAlertIsMarkedOnTheMap(t *testing.T) {
	const node = "c0-0c0s3n1"
	s := newSite(t, func(c *config.Config) { c.Response.Silences = []respond.Silence{{Nodes: []string{"nid00013"}}} })
	s.ingest(append(present(0), namesNID(13, node))...)
	if got := fetch[summary](s, "status").SilencedNodes; !slices.Equal(got, []string{node}) {
		t.Errorf("got %q", got)
	}
	p := openTab(t, startBrowser(t), s.url)
	p.expect("#legend", "silenced")
	p.expectShade("silenced")
}

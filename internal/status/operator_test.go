package status

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// namesNID tells a node's nid, and says nothing of its health.
func namesNID(nid int, node string) string {
	return console(0, node, fmt.Sprintf("nid%05d login:", nid))
}

func TestTheSearchBoxTakesKeys(t *testing.T) {
	s := newSite(t)
	s.ingest(append(crowd(4000), console(0, "nid00342", chatter), namesNID(7, "c0-0c0s1n3"))...)
	p := openTab(t, startBrowser(t), s.url)
	for typed, want := range map[string]string{"342": "nid00342", "nid 7": "c0-0c0s1n3", "c1-0c0s2n1": "c1-0c0s2n1"} {
		must(t, p.find("#search").SelectAllText())
		p.write(typed + "x")
		p.press(input.Backspace, input.Enter)
		p.expect("#node h2 .name", want)
		p.expectOnScreen("#node h2")
		p.expectFocus("#node")
	}
	p.press(input.Escape)
	p.find("#node[hidden]")
	p.expectFocus("#search")
	p.press(input.Tab)
	p.expectFocus("#machine")
}

func TestALinkOpensItsNodeAndALostServiceIsSaidThere(t *testing.T) {
	s := newSite(t)
	s.ingest(crowd(7900)...)
	p := openTab(t, startBrowser(t), s.url+"/#node=c0-0c0s0n0")
	must(t, p.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 800, Height: 600, DeviceScaleFactor: 1}))
	must(t, p.Navigate("about:blank"))
	must(t, p.Navigate(s.url+"/#node=c0-0c0s0n0"))
	p.expectOnScreen("#node h2")
	p.holds("the node is screens down", "scrollY > 2 * innerHeight")

	s.monitor.Close()
	p.hurry()
	p.expectOnScreen(".banner.no_answer")
	p.expectOnScreen("#node .evidence")
}

func TestTheMapIsTheSameAtEveryZoom(t *testing.T) {
	const node = "c0-0c0s3n1"
	s := newSite(t)
	s.ingest(append(present(0), console(0, node, chatter))...)
	p := openTab(t, startBrowser(t), s.url)
	for _, step := range []struct {
		ratio       float64
		line, shade string
	}{{2, chatter, "healthy"}, {1.25, omen, "alert"}, {0.67, death, "failed"}} {
		must(t, p.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 1440, Height: 900, DeviceScaleFactor: step.ratio}))
		s.ingest(console(0, node, step.line))
		p.hurry()
		p.holds("the canvas has the screen's pixels", fmt.Sprintf(
			`((c) => c.width === Math.round(c.clientWidth * %[1]v) && c.height === Math.round(c.clientHeight * %[1]v))(document.querySelector("canvas"))`, step.ratio))
		p.expectShade(step.shade)
	}
}

func TestTheMapAnswersTheKeyboard(t *testing.T) {
	s := newSite(t)
	s.ingest(crowd(384)...) // c0-0c1s9n1 is the 101st
	p := openTab(t, startBrowser(t), s.url)
	p.tabTo("#machine")
	p.expect("#tip", "c0-0c2s0n0 healthy")
	for _, step := range []struct {
		key  input.Key
		want string
	}{
		{input.ArrowRight, "c0-0c2s1n0"}, {input.ArrowDown, "c0-0c2s1n1"}, {input.PageDown, "c1-0c2s0n0"},
		{input.ArrowLeft, "c0-0c2s15n0"}, {'p', "c0-0c1s9n1 risk"},
	} {
		p.press(step.key)
		p.expect("#spoken", step.want)
	}
	p.photograph("keyboard")
	s.ingest(console(0, "c0-0c2s0n4", chatter)) // the map is laid out anew
	p.hurry()
	p.expect("#node-counts", "385 nodes")
	p.press(input.Enter)
	p.expect("#node h2", "c0-0c1s9n1")
	p.press(input.Escape)
	p.expectFocus("#machine")
}

func TestFocusSelectionAndScrollOutlastUpdates(t *testing.T) {
	const read, other = "c0-0c0s3n1", "c0-0c0s4n1"
	s := newSite(t)
	s.ingest(append(present(0), console(20*time.Second, other, omen), console(10*time.Second, read, omen), console(0, "c0-0c0s5n1", omen))...)
	p := openTab(t, startBrowser(t), s.url+"/#node="+read)
	must(t, p.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 900, Height: 500, DeviceScaleFactor: 1})) // the alerts are above the node
	card := `.alert-card[href$="` + read + `"]`
	p.tabTo(card)
	p.eval(`window.line = document.querySelector(".quoted code"), line.scrollIntoView({ block: "center" }), getSelection().selectAllChildren(line)`)
	must(t, p.find(card).Focus())
	p.eval(`line.scrollIntoView({ block: "center" })`)
	top := p.eval("line.getBoundingClientRect().top")
	unmoved := func() {
		t.Helper()
		p.holds("the line is selected", "String(getSelection()) === "+strconv.Quote(omen))
		p.holds("the line has not moved", "Math.abs(line.getBoundingClientRect().top - "+top+") < 2")
	}

	s.ingest(console(0, other, death), console(0, "c5-0c0s0n0", chatter))
	p.hurry()
	p.expect("#recent", other)
	p.expectFocus(card)
	unmoved()

	s.ingest(console(0, read, death))
	p.hurry()
	p.expect("#timeline", death)
	p.expectFocus(`.outcome[href$="` + read + `"]`)
	unmoved()
	p.eval("getSelection().empty()")
	s.ingest(console(0, "c0-0c0s5n1", death))
	p.hurry()
	p.expect("#alerts", "None")
	p.holds("the failed node keeps its log row", "line.isConnected")
}

func TestAListThatChangesItsOrderKeepsTheFocus(t *testing.T) {
	p := openTab(t, startBrowser(t), newSite(t).url)
	got := p.eval(`(async () => {
		const [{ show, keyed }, { nodeLink }] = await Promise.all([import("/patch.js"), import("/text.js")]);
		const list = document.body.appendChild(document.createElement("div"));
		return ["abcd", "dcba", "xbady", "ydab", "b", "cab"].map((order, i) => {
			show(list, [...order].map((name) => keyed(name, nodeLink(name, "", name))));
			if (i === 0) list.children[1].focus();
			return list.textContent + ":" + document.activeElement.textContent.slice(0, 5);
		});
	})()`)
	if want := "abcd:b,dcba:b,xbady:b,ydab:b,b:b,cab:b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACardFollowsItsRiskAndNodesWithNoAlertAreListed(t *testing.T) {
	s := newSite(t)
	s.ingest(append([]string{console(28*time.Minute, "c0-0c0s3n1", omen), console(0, "c0-0c0s4n1", unease)}, present(0)...)...)
	want := fetch[summary](s, "status").Alerts[0]
	if want.Risk-want.RiskNow < 0.2 {
		t.Fatalf("the risk has not fallen: %+v", want)
	}
	p := openTab(t, startBrowser(t), s.url)
	p.expect(".alert-card", fmt.Sprintf("likely (%.0f%% when raised)", 100*min(want.Risk, 0.99)))
	p.holds("the card has the present risk", fmt.Sprint(`parseInt(document.querySelector(".alert-card p").textContent) <= `, 100*want.RiskNow+1))
	p.tabTo(".at-risk")
	p.press(input.Enter)
	p.expect("#node h2", "c0-0c0s4n1")
}

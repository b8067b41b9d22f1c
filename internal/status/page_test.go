package status

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"forewarn/internal/simulate"
)

func TestPage(t *testing.T) {
	browser := startBrowser(t)
	t.Run("simulated", func(t *testing.T) { showsASimulatedMachine(t, browser) })
	t.Run("episode", func(t *testing.T) { followsAnEpisode(t, browser) })
	t.Run("watchlist", func(t *testing.T) { showsTheWatchlist(t, browser) })
	t.Run("names", func(t *testing.T) { placesEveryKindOfName(t, browser) })
	t.Run("large", func(t *testing.T) { showsALargeMachine(t, browser) })
}

func showsASimulatedMachine(t *testing.T, browser *rod.Browser) {
	s := newSite(t)
	s.ingest(untilNow(t, 2, simulate.Options{Format: "xc", Nodes: 1536, FailuresPerDay: 1200, LinesPerSecond: 4, Seed: 7})...)
	if fetch[summary](s, "status").OpenAlerts == 0 { // that depends on the model, and on chance
		s.ingest(console(0, "c0-0c0s0n1", omen))
	}
	want := fetch[summary](s, "status")
	p := openTab(t, browser, s.url)
	p.expect("#node-counts", "8 cabinets")
	p.expect(".banner.starter_model", "forewarn train")
	p.expect("#figures", fmt.Sprintf("Open alerts%d", want.OpenAlerts))
	must(t, p.find(".alert-card").Click(proto.InputMouseButtonLeft, 1))
	p.expect("#node h2", want.Alerts[0].Node)
	p.find("#node .evidence code")
	p.eval("scrollTo(0, 0)")
	p.photograph("status")
	must(t, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}.Call(p))
	must(t, p.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 420, Height: 900, DeviceScaleFactor: 1}))
	if got := p.eval("document.documentElement.scrollWidth <= innerWidth"); got != "true" {
		t.Error("the page is too wide for a phone")
	}
	p.photograph("phone")
}

// Slot 3, node 1 of the lowest of three chassis, in a small machine's pixels.
const cellX, cellY = 3*13 + 6, 2*(4*13+7) + 13 + 6

func (p tab) expectShade(shade string) {
	p.t.Helper()
	must(p.t, p.Wait(rod.Eval(`(x, y, shade) => "#" + [...document.querySelector("canvas").getContext("2d").getImageData(x * devicePixelRatio, y * devicePixelRatio, 1, 1).data]
		.slice(0, 3).map((part) => part.toString(16).padStart(2, "0")).join("") === getComputedStyle(document.body).getPropertyValue("--" + shade)`, cellX, cellY, shade)))
}

func followsAnEpisode(t *testing.T, browser *rod.Browser) {
	const node, markup = "c0-0c0s3n1", `<img src=x onerror="document.title='taken'"><b>bold</b>`
	s := newSite(t)
	s.ingest(append(present(0), console(0, node, omen))...)
	p := openTab(t, browser, s.url)
	p.expect(".alert-card", node)
	p.expectShade("alert")
	countdown := `document.querySelector(".countdown b").textContent`
	must(t, p.Wait(rod.Eval("(before) => "+countdown+" !== before", p.eval(countdown))))

	shape, err := p.find("canvas").Shape()
	must(t, err)
	must(t, p.Mouse.MoveTo(proto.Point{X: shape.Box().X + cellX, Y: shape.Box().Y + cellY}))
	p.expect("#tip", node)
	must(t, p.Mouse.Click(proto.InputMouseButtonLeft, 1))
	p.expect("#node .evidence", omen)

	s.ingest(console(0, node, death+" "+markup))
	p.hurry()
	p.expect("#node", markup)
	p.expect("#recent", "confirmed")
	p.expect("#alerts", "None")
	p.expectShade("failed")
	if got := p.eval(`document.querySelectorAll("#node img, #node code b").length + document.title`); got != "0Forewarn" {
		t.Errorf("a log line became markup: %s", got)
	}

	s.monitor.Close()
	p.hurry()
	p.expect(".stale .banner.critical", "does not answer")
	p.photograph("stale")
}

func placesEveryKindOfName(t *testing.T, browser *rod.Browser) {
	const age = 72 * time.Hour
	var lines []string
	for i := range 512 {
		lines = append(lines, console(age, fmt.Sprintf("x%dc%ds%db%dn%d", 1000+i/256, i/32%8, i/4%8, i/2%2, i%2), chatter))
	}
	for i := range 300 {
		lines = append(lines, console(age, fmt.Sprintf("x3000c0s%db%dn0", 1+i%19*2, i%5), chatter), console(age, fmt.Sprint("login", i), chatter))
	}
	s := newSite(t, withBacktest(t), withImpatientFeed)
	s.ingest(append(lines, console(age, "c0-0c0s9999n0", chatter), console(age, "login7", omen), console(age, "x1001c5s2b1n0", death))...)
	p := openTab(t, browser, s.url)
	p.expect(".banner.old_logs", "3 days")
	p.expect(".banner.critical.feed_quiet", "may not be")
	p.expect("#figures", "in training 90%")
	p.expect("#figures-basis", "optimistic")
	if got := p.eval(`[...document.querySelectorAll("canvas")].map((c) => c.ariaLabel)`); got != "x1000: 256 nodes,x1001: 256 nodes,x3000: 95 nodes,other hosts: 301 nodes" {
		t.Errorf("the machine is %s", got)
	}
	p.expect("figure.alerted", "other hosts")
	for _, c := range [][2]string{{"nowhere", "No line has come"}, {"X1001C5S2B1N0", death}} {
		must(t, p.find("#search").SelectAllText())
		p.write(c[0])
		p.press(input.Enter)
		p.expect("#node", c[1])
	}
	p.photograph("names")
}

// crowd is a line from each of so many nodes, of which one in a hundred is about to fail.
func crowd(nodes int) (lines []string) {
	for i := range nodes {
		host := fmt.Sprintf("c%d-%dc%ds%dn%d", i/192%12, i/192/12, i/64%3, i/4%16, i%4)
		if lines = append(lines, console(0, host, chatter)); i%101 == 0 {
			lines = append(lines, console(time.Duration(nodes-i)*70*time.Millisecond, host, omen))
		}
	}
	return lines
}

func showsALargeMachine(t *testing.T, browser *rod.Browser) {
	s := newSite(t)
	s.ingest(crowd(20_000)...)
	p := openTab(t, browser, s.url)
	t.Log("shown after", p.eval("Math.round(performance.now())"), "ms")
	p.expect("#node-counts", "20,000 nodes, 105 cabinets")
	if got := p.eval(`document.querySelectorAll("#machine *").length < 1000`); got != "true" {
		t.Error("the machine has too many elements to stay quick")
	}
	t.Log(p.eval(`(async () => {
		const { layOut, paint } = await import("/machine.js");
		const [nodes, status] = await Promise.all(["nodes", "status"].map(async (path) => (await fetch("/api/v1/" + path)).json()));
		const time = (work) => { const start = performance.now(); work(); document.body.offsetHeight; return Math.round(performance.now() - start); };
		return "drawn anew in " + time(() => { nodes.others.push("new"); layOut(nodes); paint(status, ""); }) + " ms, updated in " + time(() => paint({ ...status, notable: status.notable.slice(3) }, "")) + " ms";
	})()`))
	p.photograph("large")
}

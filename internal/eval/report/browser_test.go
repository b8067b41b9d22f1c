package report

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"forewarn/internal/eval/backtest"
	"forewarn/test/testenv"
)

// tooWide lists the tables that leave their box or the page, and the cells whose text leaves them.
const tooWide = `() => {
	const edge = document.documentElement.clientWidth, right = e => e.getBoundingClientRect().right;
	const inner = e => right(e) - parseFloat(getComputedStyle(e).paddingRight);
	const tables = [...document.querySelectorAll("table")].filter(t => t.checkVisibility());
	const cells = tables.flatMap(t => [...t.querySelectorAll("th, td")]);
	return [...tables.filter(t => right(t) > Math.min(edge, inner(t.parentElement)) + 1), ...cells.filter(c => c.scrollWidth > c.clientWidth + 1)]
		.map(e => e.innerText.slice(0, 60)).concat(document.documentElement.scrollWidth > edge ? "the page" : [], tables.length < 10 ? "few tables" : []).join("; ");
}`

// crowded has long names, long lines, large numbers and so many cases of each kind.
func crowded(cases int) Backtest {
	b := example()
	long := strings.Repeat("x3000c0s19b1n0", 5)
	b.Model.Folder, b.Classes[0].Name, b.Phrases[0].Template, b.Phrases[0].Appearances = "/models/"+long, "unbroken_name_of_a_sites_own_class", long, 123456789
	b.TooLittle, b.Warnings, b.Declining = "", []string{"skipped /logs/" + long}, &backtest.Declining{Score: b.Score}
	b.NextEvent = &backtest.NextEvent{Model: &backtest.Overlap{}, NGram: &backtest.Overlap{}}
	b.Costs.JobNodes = 1e5
	b.Estimate(b.Costs.Assumptions, nil, nil)
	for i := range cases {
		at, node := b.From.Add(time.Duration(i)*time.Minute), fmt.Sprint(long, i)
		lines := []backtest.Line{{Time: at, Message: strings.Repeat(long, 9), Count: 70000}}
		b.FalseAlerts = append(b.FalseAlerts, backtest.FalseAlert{Time: at, Node: node, Reason: backtest.Unseen, Risk: 0.001, Lines: lines})
		b.Missed = append(b.Missed, backtest.Miss{Time: at, Node: node, Reason: backtest.Waited, Lines: lines})
	}
	return b
}

func TestNoTableIsWiderThanItsBox(t *testing.T) {
	process := launcher.New().Bin(string(testenv.Chromium(t))).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").Set("hide-scrollbars")
	address, err := process.Launch()
	testenv.Must(t, err)
	defer process.Cleanup()
	defer process.Kill()
	browser := rod.New().ControlURL(address).NoDefaultDevice().Timeout(2 * time.Minute)
	testenv.Must(t, browser.Connect())

	const cases = 3000
	report := render(t, crowded(cases), crowded(1), crowded(1), example())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, report) }))
	defer server.Close()
	page, err := browser.Page(proto.TargetCreateTarget{URL: server.URL})
	testenv.Must(t, err)
	testenv.Must(t, page.Wait(rod.Eval(`() => document.readyState == "complete" && !!document.querySelector("h1")`)))
	evaluate := func(script string) string {
		result, err := page.Eval(script)
		testenv.Must(t, err)
		return result.Value.Str()
	}
	// Paper is as wide as it is within the margins of 12 mm.
	for _, on := range []struct {
		name, media string
		width       int
	}{{"A4", "print", 703}, {"Letter", "print", 725}, {"phone", "screen", 320}, {"tablet", "screen", 620}, {"desk", "screen", 900}} {
		testenv.Must(t, proto.EmulationSetEmulatedMedia{Media: on.media}.Call(page))
		testenv.Must(t, page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: on.width, Height: 1000, DeviceScaleFactor: 1}))
		if wide := evaluate(tooWide); wide != "" {
			t.Errorf("too wide on %s: %.600s", on.name, wide)
		}
	}
	got := evaluate(`() => { const all = [...document.querySelectorAll("#false-1 tbody")]; return all.length + " " + all.filter(e => e.checkVisibility()).length }`)
	if want := fmt.Sprint(cases, groupSize); got != want {
		t.Errorf("false alarms listed and unfolded: %s, want %s", got, want)
	}
}

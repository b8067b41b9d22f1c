package status

import (
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"forewarn/internal/status/control"
)

// operate presses Enter on a control, and waits for the service's answer to show.
func (p tab) operate(selector, outcome string) {
	p.t.Helper()
	p.tabTo(selector)
	p.press(input.Enter)
	p.expect("#outcome", outcome)
	p.expectOnScreen("#outcome")
}

func TestAnAdministratorSteersByKeyboard(t *testing.T) {
	const node, markup = "c0-0c0s2n0", "<b>new PSU</b>"
	s := newSite(t)
	s.ingest(threeStories()...)
	steering := func() control.Steering { return fetch[control.Steering](s, "steering") }
	p := openTab(t, startBrowser(t), s.url+"/#node="+node)

	p.tabTo("[data-silence]")
	p.press(input.Enter)
	p.press(input.End)
	p.write(", c1-0 nid[1,3]")
	p.press(input.Tab)
	p.write("soon")
	p.press(input.Enter)
	p.expect("#outcome.critical", "cannot read the length")
	must(t, p.find("[name=for]").SelectAllText())
	p.write("90m")
	p.press(input.Tab)
	p.write(markup)
	p.press(input.Enter)
	p.expect("#silences", markup)
	if got := steering().Silences; len(got) != 1 || !slices.Equal(got[0].Nodes, []string{node, "c1-0", "nid[1,3]"}) {
		t.Fatalf("the silences are %+v", got)
	}

	must(t, p.find("#node").Focus())
	p.operate(`[data-change*='"planned"']`, "planned")
	p.expect("#timeline", "Marked planned by ")
	p.operate(`[data-change*='"wrong"']`, "wrong")
	p.expectFocus("[aria-pressed=true]")
	p.operate("#acting button", "Stopped acting.")
	p.expect(".banner.acting_stopped", "Acting is stopped")
	p.expect("#changes", markup)
	p.photograph("steering")
	if got := steering(); len(got.Verdicts) != 2 || !got.Acting.Stopped {
		t.Fatalf("got %+v", got)
	}

	p.press(input.Space)
	p.expect("#acting", "Stop acting")
	p.tabTo("#silences button")
	p.press(input.Enter)
	p.expect("#silences", "No node is silenced")
	p.expectFocus("#steering")
	p.click("[aria-pressed=true]")
	p.holds("the verdict is withdrawn", `!document.querySelector("#timeline").textContent.includes("Marked planned")`)
	if got := steering(); len(got.Verdicts) != 1 || got.Acting.Stopped || len(got.Silences) != 0 || len(got.Changes) != 7 {
		t.Errorf("got %+v", got)
	}

	// A request that came through no monitor has no right to steer.
	reading := httptest.NewServer(newHandler(newReader(s.service, time.Now), nil))
	defer reading.Close()
	p = openTab(t, startBrowser(t), reading.URL+"/#node="+node)
	p.expect("#read-only:not([hidden])", "forewarn status --link")
	p.expect("#timeline", "Marked wrong by ")
	if got := p.eval(`[...document.querySelectorAll("button, input")].filter((control) => control.checkVisibility()).map((control) => control.id)`); got != "search,close" {
		t.Errorf("a reader is shown the controls %q", got)
	}
}

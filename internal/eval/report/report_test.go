package report

import (
	"bytes"
	"encoding/json"
	"html"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/backtest"
	"forewarn/internal/eval/costs"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

// markup is log text that a browser would act on, were it not escaped.
const markup = `"><img src="/picture"><i id="made">&amp;</i>`

// example has failures caught 30 s and 120 s ahead, one missed, and two false alarms in four days.
func example() Backtest {
	m := &model.Manifest{
		HorizonSeconds: 1800, Threshold: 0.5, LeadClasses: model.DefaultLeadClasses(),
		Words:  []model.Word{{Token: 1, Template: markup}},
		Chains: []model.Chain{{Name: markup, Tokens: []model.Token{1}, Failures: 2, LeadSeconds: 90}},
	}
	start := stamp.Of(time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC))
	found := survey.Findings{From: start, To: start.Add(96 * time.Hour), Nodes: 100, Phrases: []survey.Precursor{{Phrase: survey.Phrase{Template: markup}}}}
	found.Warnings = map[eval.Moment]survey.Warning{}
	step := func(at stamp.Time, risk float32) []eval.Step {
		return []eval.Step{{Time: at, Prediction: model.Prediction{Risk: risk, Lead: 100}}}
	}
	episodes := []eval.Episode{{Steps: step(start, 0.6), Weight: 2}}
	for i, risk := range []float32{0.9, 0.8, 0.2} {
		failure := life.Failure{Time: start.Add(time.Duration(i+1) * 24 * time.Hour), Node: markup, Class: catalog.Class(markup), Line: markup}
		failure.LastSign, failure.Died = failure.Time, failure.Time
		found.Failures = append(found.Failures, failure)
		found.Warnings[eval.MomentOf(failure)] = survey.Warning{Lead: time.Minute}
		episodes = append(episodes, eval.Episode{Steps: step(failure.Time.Add(-time.Duration(30+90*i)*time.Second), risk), Failure: &eval.Failure{Failure: failure}, Weight: 1})
	}
	period := eval.Period{{From: found.From, To: found.To}}
	return estimated(backtest.HeldOut(m, found, eval.Judged{Period: period, Days: period.Days()}, episodes, nil), m)
}

func estimated(s *backtest.Summary, m *model.Manifest) Backtest {
	s.Estimate(costs.Defaults(), nil, nil)
	return Backtest{s, m}
}

func render(t *testing.T, tests ...Backtest) string {
	t.Helper()
	var page bytes.Buffer
	if err := Write(&page, tests...); err != nil {
		t.Fatal(err)
	}
	if bad := regexp.MustCompile(`NaN|Inf\b|ZgotmplZ|%!`).FindString(page.String()); bad != "" {
		t.Errorf("the page holds %q", bad)
	}
	return page.String()
}

func TestOnlyAnAlertThatLeavesTimeForACheckpointSavesWork(t *testing.T) {
	got := costs.Assumptions{JobNodes: 10, LostWork: 3 * time.Hour, Checkpoint: 90 * time.Second, Drain: 5 * time.Hour}.Assume(&example().Score).With
	if got.JobsSaved != 1 || got.Saved != 30 || got.Drained != 10 || math.Abs(got.Checkpoints-1) > 1e-9 || math.Abs(got.Net-19) > 1e-9 {
		t.Errorf("got %+v, want 30 saved, 10 drained and 1 spent on four checkpoints", got)
	}
}

func TestAPageWithNothingToShowSaysSo(t *testing.T) {
	m := &model.Manifest{HorizonSeconds: 1800, Threshold: 0.5, Silent: "too few failures"}
	page := render(t, estimated(backtest.HeldOut(m, survey.Findings{}, eval.Judged{}, nil, nil), m))
	for _, want := range []string{"This model is silent", "Too few failures.", "no curve to draw", "No chain"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestTheFirstPageIsPlainAndClaimsNoShareOfAFew(t *testing.T) {
	b := example()
	b.NextEvent = &backtest.NextEvent{Model: &backtest.Overlap{}, NGram: &backtest.Overlap{}}
	_, body, _ := strings.Cut(render(t, b), "<body>")
	first, _, _ := strings.Cut(body, "<section")
	main, appendix, _ := strings.Cut(body, "<h2>Appendix")
	jargon := regexp.MustCompile(`BLEU|ROUGE|F1|Recall|Precision|matrix`)
	if jargon.MatchString(main) || len(jargon.FindAllString(appendix, -1)) != 6 || strings.Contains(first, "%") || !strings.Contains(first, "<b>2 of 3</b>") {
		t.Errorf("%q is before the appendix, or the first page gives a share:\n%s", jargon.FindAllString(main, -1), first)
	}
}

// probe measures the report in a frame, since the report itself may run no script.
const probe = `<iframe src="/report" width="1200" height="800"></iframe><pre></pre><script>
onload = () => {
	const frame = document.querySelector("iframe"), page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
	const outside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
	const seen = {
		Headline: page.querySelector("h1").innerText, Text: page.body.innerText, Made: all("img, script, link, #made").length,
		Charts: all("figure svg").filter(svg => svg.querySelector("polyline").getTotalLength() > 0).length,
		Clipped: all("figure text, figure polyline").filter(e => e.getClientRects().length && e.getBBox().width &&
			outside(e.getBoundingClientRect(), e.ownerSVGElement.getBoundingClientRect())).length,
		Overflow: [1200, 800, 390].filter(width => {
			frame.width = width;
			return frame.offsetWidth && page.documentElement.scrollWidth > page.documentElement.clientWidth;
		}),
	};
	document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>`

func TestThePageInABrowser(t *testing.T) {
	browser := testenv.Chromium(t)
	b := example()
	b.Warnings = []string{"skipped " + markup}
	b.FalseAlerts = []backtest.FalseAlert{{Node: markup, Reason: backtest.NoFailure, Lines: []backtest.Line{{Message: markup}}}}
	pages := map[string]string{"/": probe, "/report": render(t, b), "/favicon.ico": ""}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, ok := pages[r.URL.Path]
		if !ok {
			t.Errorf("the page asked for %s", r.URL)
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, page)
	}))
	defer server.Close()

	_, result, _ := strings.Cut(browser.DOM(t, server.URL), "<pre>")
	result, _, _ = strings.Cut(result, "</pre>")
	var seen struct {
		Headline, Text        string
		Made, Charts, Clipped int
		Overflow              []int
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(result)), &seen); err != nil {
		t.Fatalf("%v in %q", err, result)
	}
	if want := "There is too little here to judge: 3 failures in 4.0 days of logs. " +
		"Forewarn would have caught 2 of 3 failures, a median of 75 s ahead, for 0.50 false alarms a day."; seen.Headline != want {
		t.Errorf("the page opens with %q, want %q", seen.Headline, want)
	}
	if shown := strings.Count(seen.Text, markup); seen.Made > 0 || shown != 10 {
		t.Errorf("log text made %d elements, and shows as text in %d of 10 places", seen.Made, shown)
	}
	if seen.Charts != 4 || seen.Clipped > 0 || len(seen.Overflow) > 0 {
		t.Errorf("%d of 4 charts are drawn, %d of their parts are cut off, and the page scrolls sideways at widths %v", seen.Charts, seen.Clipped, seen.Overflow)
	}
}

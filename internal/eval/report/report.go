// Package report writes a backtest as one page that a site manager can decide from.
// The page has no script and loads nothing, and whatever came from a log is escaped as text.
package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/backtest"
	"forewarn/internal/eval/costs"
	"forewarn/internal/eval/survey"
	"forewarn/model"
)

// The page lists this many of each. The JSON and the model's manifest have the rest.
const (
	listedChains  = 8
	listedPhrases = 10
)

// abreast is how many models fit side by side on a phone.
const abreast = 3

var (
	//go:embed *.html
	templates embed.FS
	//go:embed page.css
	pageCSS string
)

// Backtest is one model's result, whose Costs are filled in.
type Backtest struct {
	*backtest.Summary
	Manifest *model.Manifest
}

// document is what the template sees.
type document struct {
	Pages      []*page
	Comparison *backtest.Comparison // nil for one model
	Style      template.CSS
}

// page is one model's part.
type page struct {
	Backtest
	Index int
}

// Write renders the backtests of one or more models on the same logs.
func Write(w io.Writer, tests ...Backtest) error {
	layout := func(layout string) func(time.Time) string {
		return func(t time.Time) string { return t.Format(layout) }
	}
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"percent": percent, "whole": whole, "rate": rate, "risk": risk, "duration": duration, "sentence": sentence, "cut": cut,
		"lead": backtest.Lead, "length": backtest.Length, "falseAlarms": falseAlarms, "misses": misses,
		"when": layout("2 Jan 2006 15:04"), "exactly": layout(time.DateTime), "clock": layout(time.TimeOnly),
		"count":   func(n int) string { return whole(float64(n)) },
		"count64": func(n int64) string { return whole(float64(n)) },
		"float":   func(x float32) float64 { return float64(x) },
	}).ParseFS(templates, "*.html")
	if err != nil {
		return err
	}
	d := &document{Style: template.CSS(pageCSS)}
	var summaries []*backtest.Summary
	for i, test := range tests {
		d.Pages, summaries = append(d.Pages, &page{test, i}), append(summaries, test.Summary)
	}
	if len(tests) > 1 {
		d.Comparison = backtest.Compare(summaries)
	}
	return t.Execute(w, d)
}

func (d *document) Abreast() [][]*page { return slices.Collect(slices.Chunk(d.Pages, abreast)) }

// SharedWarnings gathers the warnings for the comparison, and names the model where one is not true of all.
func (d *document) SharedWarnings() (warnings []string) {
	for _, p := range d.Pages {
		for _, warning := range p.Warnings {
			if slices.ContainsFunc(d.Pages, func(other *page) bool { return !slices.Contains(other.Warnings, warning) }) {
				warnings = append(warnings, "for "+p.Model.Name()+": "+warning)
			} else if p.Index == 0 {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

func (p *page) Anchor(section string) string { return fmt.Sprintf("%s-%d", section, p.Index+1) }

func (p *page) HasGaps() bool { return p.Days < 0.99*p.To.Sub(p.From).Hours()/24 }

// Share gives the counts themselves where a percentage would claim too much.
func (p *page) Share(part, all int) string {
	switch {
	case all == 0:
		return "-"
	case p.TooLittle != "":
		return whole(float64(part)) + " of " + whole(float64(all))
	}
	return percent(float64(part) / float64(all))
}

func (p *page) Right(s eval.Score) string { return p.Share(s.True, s.True+s.Repeated+int(s.False)) }

func (p *page) Daily(x float64) string {
	if !p.HasRates() {
		return "-"
	}
	return rate(x)
}

// Slowest is the balance with the longest checkpoint, unless that is the site's own.
func (p *page) Slowest() *costs.Balance {
	if last := &p.Costs.ByTime[len(p.Costs.ByTime)-1]; *last != p.Costs.With {
		return last
	}
	return nil
}

// scores sets the model beside a rule.
type scores struct {
	*page
	Rule   string
	Scores []eval.Score
}

func (p *page) ImminentScores() scores {
	return scores{p, "Error words", []eval.Score{p.Score, p.Keywords}}
}

func (p *page) DecliningScores() scores {
	d := p.Declining
	return scores{p, fmt.Sprintf("%d error lines in a day", d.CountRuleLines()), []eval.Score{d.Score, d.CountRule}}
}

// classRow is a failure class with the widths of its bar, in percent of the largest class.
type classRow struct {
	backtest.Class
	CaughtWidth, PossibleWidth, Width float64
}

func (p *page) ClassRows() (rows []classRow) {
	for _, c := range p.Classes {
		width := func(failures int) float64 { return 100 * float64(failures) / float64(p.Classes[0].Failures) }
		rows = append(rows, classRow{c, width(c.True), width(c.Failures - c.NoWarning), width(c.Failures)})
	}
	return rows
}

func (p *page) ListedChains() []model.Chain { return first(p.Manifest.Chains, listedChains) }

// Template returns the text of the phrase that a token stands for.
func (p *page) Template(token model.Token) string {
	for _, word := range p.Manifest.Words {
		if word.Token == token {
			return word.Template
		}
	}
	return ""
}

func (p *page) ListedPhrases() []survey.Precursor { return first(p.Phrases, listedPhrases) }

func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }

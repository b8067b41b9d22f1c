package status

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"forewarn/internal/config"
	"forewarn/internal/eval"
	"forewarn/internal/respond"
	"forewarn/internal/respond/notify"
	"forewarn/model"
	"forewarn/test/testenv"
)

func withFailingWebhook(t *testing.T) func(*config.Config) {
	return func(c *config.Config) {
		c.Response.NotifyStarter, c.Response.Notify = true, []notify.Settings{{Webhook: &notify.Endpoint{URL: overloaded(t)}}}
	}
}

// withFailingSlurm gives Slurm's commands an empty folder.
func withFailingSlurm(t *testing.T) func(*config.Config) {
	return func(c *config.Config) {
		c.Response.Slurm = new(respond.SlurmSettings)
		c.Response.Slurm.Client.Path = t.TempDir()
	}
}

// withBacktest makes the starter a site's own model.
func withBacktest(t *testing.T) func(*config.Config) {
	m, err := model.Load("", "")
	must(t, err)
	m.Starter = false
	m.Training.Metrics, err = json.Marshal(eval.Score{Precision: 0.9, Recall: 0.8, Failures: 50, MedianLeadSeconds: 120})
	must(t, err)
	dir := filepath.Join(t.TempDir(), "model")
	must(t, m.Write(dir))
	return func(c *config.Config) { c.Model = dir }
}

// fullScrape has every metric but Kafka's.
func fullScrape(t *testing.T) string {
	s := newSite(t, withBacktest(t), withFailingWebhook(t), withFailingSlurm(t))
	s.ingest(threeStories()...)
	s.ingest("\x01 no log line")
	_, scrape := get(t, s.url+"/metrics")
	return scrape
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), path))
	must(t, err)
	return string(text)
}

func TestMetricsTellWhatHappened(t *testing.T) {
	scrape := fullScrape(t)
	for _, want := range []string{
		"lines_total 33", "unparsed_lines_total 1", "parsed_lines_total 32", "open_alerts 1", "predicting 1", "spool_full 0", "nodes 13",
		`alerts_total{state="firing"} 3`, `alerts_total{state="confirmed"} 1`, `alerts_total{state="expired"} 1`,
		`corrected_alerts_total{state="firing"} 0`, `corrected_alerts_total{state="confirmed"} 0`,
		`failures_total{outcome="caught"} 1`, `failures_total{outcome="missed"} 1`, `failures_total{outcome="outage"} 0`,
		"live_precision_ratio 0.5", "live_recall_ratio 0.5", "live_lead_seconds_count 1",
		"backtest_precision_ratio 0.9", "backtest_recall_ratio 0.8", "backtest_lead_seconds 120",
	} {
		if !strings.Contains(scrape, "\nforewarn_"+want+"\n") {
			t.Errorf("there is no %s", want)
		}
	}
	if strings.Contains(scrape, "c0-0") {
		t.Error("a node's name is in a label")
	}
	if t.Failed() {
		t.Log(scrape)
	}
}

func TestRulesAndManualNameRealMetrics(t *testing.T) {
	scrape, rules, manual := fullScrape(t), readFile(t, "examples/prometheus/rules.yml"), readFile(t, "docs/reference.md")
	for _, selector := range regexp.MustCompile(`(forewarn_\w+)(?:\{(\w+)=~?"([^"]*)"\})?`).FindAllStringSubmatch(rules+readFile(t, "docs/operate.md"), -1) {
		if strings.HasPrefix(selector[0], "forewarn_kafka_") {
			continue // needs a broker, so the Kafka tests look for it
		}
		for value := range strings.SplitSeq(selector[3], "|") {
			sample := `(?m)^` + selector[1] + `[ {]`
			if value != "" {
				sample += `.*` + selector[2] + `="` + value + `"`
			}
			if !regexp.MustCompile(sample).MatchString(scrape) {
				t.Errorf("%s is in no scrape", selector[0])
			}
		}
	}
	for _, name := range regexp.MustCompile(`# TYPE forewarn_(\w+)`).FindAllStringSubmatch(scrape, -1) {
		if !strings.Contains(manual, "`"+name[1]+"`") {
			t.Errorf("the manual lacks %s", name[1])
		}
	}
	cases := readFile(t, "examples/prometheus/rules_test.yml")
	for _, name := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(rules, -1) {
		if !strings.Contains(cases, "alertname: "+name[1]+"\n") {
			t.Errorf("no test fires %s", name[1])
		}
	}
}

func TestPromtoolAccepts(t *testing.T) {
	promtool, scrape := testenv.Program(t, "promtool"), fullScrape(t)
	for _, arguments := range []string{"check metrics", "check config prometheus.yml", "test rules rules_test.yml"} {
		cmd := exec.Command(promtool, strings.Fields(arguments)...)
		cmd.Dir, cmd.Stdin = filepath.Join(testenv.Root(t), "examples/prometheus"), strings.NewReader(scrape)
		if report, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", arguments, err, report)
		}
	}
}

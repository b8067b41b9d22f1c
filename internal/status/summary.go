package status

import (
	"cmp"
	"slices"
	"time"

	"forewarn/internal/eval/scoreboard"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/service"
	"forewarn/parser/catalog"
)

// The most items of each list that the API gives.
const (
	maxNodes  = 100_000
	maxAlerts = 200
	maxRecent = 12
)

// summary is the answer of /api/v1/status. A figure that is not known yet is null.
type summary struct {
	Clock    time.Time  `json:"clock"` // the time in the logs
	Problems []problem  `json:"problems"`
	Model    *modelInfo `json:"model"`

	Nodes          int      `json:"nodes"`
	Lines          int64    `json:"lines"`
	Unparsed       int64    `json:"unparsed_lines"`
	LagSeconds     *float64 `json:"lag_seconds"`
	SilenceSeconds float64  `json:"silence_seconds"`

	Live     liveScore            `json:"live"`
	Backtest *scoreboard.Expected `json:"backtest"` // training's own figures, which are optimistic

	OpenAlerts int         `json:"open_alerts"`
	Alerts     []openAlert `json:"alerts"`  // the likeliest to fail soon come first
	Notable    []nodeState `json:"notable"` // every other node is up, at no risk to speak of
	Recent     []entry     `json:"recent"`  // newest first

	OpenDeclining  int              `json:"open_declining_alerts"`
	Declining      []decliningAlert `json:"declining_alerts"` // the soonest failure first
	DecliningNodes []string         `json:"declining_nodes"`  // also those that Declining has no room for

	SilencedNodes []string `json:"silenced_nodes"`
}

// AtRisk returns the nodes that are up and at some risk but have no alert, the riskiest first.
func (s *summary) AtRisk() []nodeState {
	nodes := slices.DeleteFunc(slices.Clone(s.Notable), func(n nodeState) bool { return n.Condition != life.Up || n.Alerted })
	slices.SortStableFunc(nodes, func(a, b nodeState) int { return cmp.Compare(b.Risk, a.Risk) })
	return nodes
}

type modelInfo struct {
	ID             string  `json:"id"`
	Starter        bool    `json:"starter"`
	Threshold      float32 `json:"threshold"`
	HorizonSeconds float64 `json:"horizon_seconds"`
}

type liveScore struct {
	Since             time.Time `json:"since"`
	Failures          int       `json:"failures"`
	Caught            int       `json:"caught"`
	Unproven          int       `json:"unproven"`
	False             int       `json:"false_alarms"`
	Unsettled         int       `json:"unsettled_failures"`
	Precision         *float64  `json:"precision"`
	Recall            *float64  `json:"recall"`
	MedianLeadSeconds *float64  `json:"median_lead_seconds"`
	UnknownPhrases    *float64  `json:"unknown_phrase_share"`

	Declining scoreboard.DecliningScore `json:"declining"`
}

type nodeState struct {
	Name      string         `json:"name"`
	Condition life.Condition `json:"condition"`
	Risk      float32        `json:"risk"`
	Alerted   bool           `json:"alerted"`
}

type openAlert struct {
	ID       string        `json:"id"`
	Node     string        `json:"node"`
	Message  string        `json:"message"`
	Risk     float32       `json:"risk"`     // as of Raised
	RiskNow  float32       `json:"risk_now"` // of failing within the model's horizon
	Class    catalog.Class `json:"failure_class"`
	Action   string        `json:"action"`
	Drained  bool          `json:"drained"`
	Silenced bool          `json:"silenced"`
	Raised   time.Time     `json:"raised"`
	Expected time.Time     `json:"expected"` // the median of the failure's time, as of Raised
	Expires  time.Time     `json:"expires"`
}

func (r *reader) summary() (*summary, error) {
	o, err := r.overview()
	if err != nil {
		return nil, err
	}
	notable, err := r.notableNodes()
	if err != nil {
		return nil, err
	}
	s := &summary{
		Clock: o.Clock.UTC(), Problems: problemsOf(o), Nodes: o.Nodes, Lines: o.Lines, Unparsed: o.Unparsed, SilenceSeconds: o.Silence().Seconds(),
		Live: liveScoreOf(o.Live), Backtest: scoreboard.ExpectedOf(o.Manifest),
		OpenAlerts: len(o.Firing), Alerts: openAlertsOf(o), Notable: statesOf(notable, o), Recent: recentOf(o),
		OpenDeclining: len(o.Declining), Declining: decliningAlertsOf(o), DecliningNodes: decliningNodesOf(o),
	}
	if m := o.Manifest; m != nil {
		s.Model = &modelInfo{ID: o.Model, Starter: m.Starter, Threshold: m.Threshold, HorizonSeconds: m.HorizonSeconds}
	}
	if !o.Live.LastLine.IsZero() {
		s.LagSeconds = new(o.Live.Lag.Seconds())
	}
	if s.SilencedNodes, err = r.silencedNodes(); err != nil {
		return nil, err
	}
	s.markSilenced()
	return s, nil
}

func liveScoreOf(f scoreboard.Figures) liveScore {
	live := liveScore{Since: f.Since.UTC(), Failures: f.Failures, Caught: f.Caught, Unproven: f.Unproven, False: int(f.False), Unsettled: f.Unsettled}
	live.Declining = f.Declining
	if f.Judged() > 0 {
		live.Precision = new(f.Precision())
	}
	if f.Failures > 0 {
		live.Recall = new(f.Recall())
	}
	if f.Caught > 0 {
		live.MedianLeadSeconds = new(f.Lead(0.5).Seconds())
	}
	if f.RecentPhrases.Lines > 0 {
		live.UnknownPhrases = new(f.RecentPhrases.Share())
	}
	return live
}

// presentName is the cname of a node whose alert was raised under its nid, once that is known.
func presentName(a *alert.Alert, node pipeline.NodeView) string { return cmp.Or(node.Name, a.Node) }

func openAlertOf(a *alert.Alert, node pipeline.NodeView) openAlert {
	return openAlert{
		ID: a.ID, Node: presentName(a, node), Message: a.Sentence(), Risk: a.Prediction.Risk, RiskNow: node.Outlook.Risk,
		Class: a.Prediction.Class, Action: a.Action, Drained: a.Drained,
		Raised: a.Raised.UTC(), Expected: expected(a), Expires: a.Deadline.UTC(),
	}
}

func expected(a *alert.Alert) time.Time {
	return a.Raised.Add(time.Duration(float64(a.Prediction.Lead) * float64(time.Second))).UTC()
}

// openAlertsOf puts first those whose failure is still to come, soonest first, and then the least overdue.
func openAlertsOf(o *service.Overview) []openAlert {
	urgency := func(a *alert.Alert) time.Duration {
		left := expected(a).Sub(o.Clock.UTC())
		if left < 0 {
			return a.Deadline.Sub(a.Raised) - left
		}
		return left
	}
	slices.SortFunc(o.Firing, func(a, b alert.Alert) int {
		return cmp.Or(cmp.Compare(urgency(&a), urgency(&b)), cmp.Compare(a.Node, b.Node))
	})
	alerts := make([]openAlert, min(len(o.Firing), maxAlerts))
	for i := range alerts {
		alerts[i] = openAlertOf(&o.Firing[i], o.Alerted[o.Firing[i].Node])
	}
	return alerts
}

// statesOf adds the nodes whose alert has outlived their risk.
func statesOf(notable []pipeline.NodeView, o *service.Overview) []nodeState {
	alerted := map[string]bool{}
	for i := range o.Firing {
		alerted[presentName(&o.Firing[i], o.Alerted[o.Firing[i].Node])] = true
	}
	states := []nodeState{}
	for _, node := range notable[:min(len(notable), maxNodes)] {
		states = append(states, nodeState{node.Name, node.Condition, node.Outlook.Risk, alerted[node.Name]})
		delete(alerted, node.Name)
	}
	for name := range alerted {
		states = append(states, nodeState{Name: name, Condition: life.Up, Alerted: true})
	}
	return states
}

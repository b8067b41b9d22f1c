package notify

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"forewarn/internal/pipeline/alert"
)

const (
	alertsPath = "/api/v2/alerts"
	// Alertmanager forgets its alerts when it restarts, so it is reminded of each. If the reminders stop, it ends them.
	reminderInterval = time.Minute
	lease            = 5 * reminderInterval
)

type postableAlert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	StartsAt    time.Time         `json:"startsAt"`
	EndsAt      time.Time         `json:"endsAt"`
}

// encodeAlertmanager puts in the labels only what never changes, since they are the alert's identity.
func encodeAlertmanager(m Message, now time.Time) ([]byte, error) {
	if m.Kind == test { // no alerts, which tries the path and the credentials and pages nobody
		return []byte("[]"), nil
	}
	a := postableAlert{
		Labels: map[string]string{
			"alertname":   map[Kind]string{Prediction: "NodeFailurePredicted", Decline: "NodeDeclining", Failure: "NodeFailed", Quiet: "LogFeedQuiet"}[m.Kind],
			"severity":    "warning",
			"forewarn_id": m.ID, "system": m.System, "scope": string(m.Scope),
		},
		Annotations: map[string]string{"summary": m.Summary, "nodes": strings.Join(m.Nodes, ",")},
		StartsAt:    m.Started, EndsAt: m.Ended,
	}
	if m.Scope == systemScope {
		a.Labels["severity"] = "critical"
	} else {
		a.Labels[string(m.Scope)] = m.Place
	}
	switch m.Scope { // so that a silence for a cabinet or a blade covers all that is in it
	case nodeScope:
		a.Labels["blade"], a.Labels["cabinet"] = places(m.Place)
	case bladeScope:
		_, a.Labels["cabinet"] = places(m.Nodes[0])
	}
	if m.Kind == Decline {
		a.Labels["severity"] = "info"
	}
	if m.State == firing {
		a.EndsAt = now.Add(lease)
	}
	if m.Scope == nodeScope {
		item := m.Items[0]
		a.Labels["failure_class"] = item.Class
		a.Annotations["action"], a.Annotations["chain"], a.Annotations["part"] = item.Action, item.Chain, item.Part
		a.Annotations["description"] = strings.Join(item.Evidence, "\n")
		a.Annotations["jobs"] = strings.TrimSpace(alert.JobsSentence(item.Jobs))
		if item.Kind == Prediction || item.Kind == Decline {
			a.Annotations["risk"], a.Annotations["lead_seconds"] = fmt.Sprintf("%.2f", item.Risk), fmt.Sprintf("%.0f", item.LeadSeconds)
		}
	}
	for _, values := range []map[string]string{a.Labels, a.Annotations} {
		maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	}
	return json.Marshal([]postableAlert{a})
}

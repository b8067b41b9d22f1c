package status

import (
	"cmp"
	"slices"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/service"
)

type decliningAlert struct {
	openAlert
	Part          string  `json:"part"`
	Reason        string  `json:"reason"`
	WithinSeconds float64 `json:"within_seconds"` // from Raised
}

func decliningAlertOf(a *alert.Alert, node pipeline.NodeView) decliningAlert {
	return decliningAlert{openAlertOf(a, node), a.Cause.Part, a.Cause.Reason, a.Within.Seconds()}
}

func decliningAlertsOf(o *service.Overview) []decliningAlert {
	open := o.Declining
	slices.SortFunc(open, func(a, b alert.Alert) int {
		return cmp.Or(expected(&a).Compare(expected(&b)), cmp.Compare(a.Node, b.Node))
	})
	alerts := make([]decliningAlert, min(len(open), maxAlerts))
	for i := range alerts {
		alerts[i] = decliningAlertOf(&open[i], o.Alerted[open[i].Node])
	}
	return alerts
}

func decliningNodesOf(o *service.Overview) []string {
	names := make([]string, min(len(o.Declining), maxNodes))
	for i := range names {
		names[i] = presentName(&o.Declining[i], o.Alerted[o.Declining[i].Node])
	}
	return names
}

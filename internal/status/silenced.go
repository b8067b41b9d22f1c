package status

import "slices"

// silencedNodes is for the map. It asks about every node, so only while there is a silence.
func (r *reader) silencedNodes() ([]string, error) {
	silenced, responder := []string{}, r.source.Controls().Responder
	if !responder.MaySilence() {
		return silenced, nil
	}
	all, err := ask(r, func() map[string][]string {
		return r.aliases.get(r.now, func() map[string][]string { return r.source.Aliases(r.source.NodeNames(maxNodes)...) })
	})
	for node, aliases := range all {
		if responder.Silenced(append([]string{node}, aliases...)) {
			silenced = append(silenced, node)
		}
	}
	slices.Sort(silenced)
	return silenced, err
}

// markSilenced tells which of the listed alerts are on silenced nodes, since nobody may have been paged for those.
func (r *reader) markSilenced(s *summary) error {
	var alerts []*openAlert
	for i := range s.Alerts {
		alerts = append(alerts, &s.Alerts[i])
	}
	for i := range s.Declining {
		alerts = append(alerts, &s.Declining[i].openAlert)
	}
	if len(alerts) == 0 {
		return nil
	}
	nodes := make([]string, len(alerts))
	for i, a := range alerts {
		nodes[i] = a.Node
	}
	aliases, err := ask(r, func() map[string][]string { return r.source.Aliases(nodes...) })
	responder := r.source.Controls().Responder
	for _, a := range alerts {
		a.Silenced = responder.Silenced(append([]string{a.Node}, aliases[a.Node]...))
	}
	return err
}

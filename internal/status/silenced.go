package status

import "slices"

// silencedNodes returns them sorted. It asks about every node, so only while there is a silence.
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
func (s *summary) markSilenced() {
	for i := range s.Alerts {
		_, s.Alerts[i].Silenced = slices.BinarySearch(s.SilencedNodes, s.Alerts[i].Node)
	}
	for i := range s.Declining {
		_, s.Declining[i].Silenced = slices.BinarySearch(s.SilencedNodes, s.Declining[i].Node)
	}
}

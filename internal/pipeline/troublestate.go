package pipeline

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"forewarn/internal/base/varint"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/decline"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// appendTo appends nothing for a node without troubles.
func (t *troubles) appendTo(buf []byte, withAlert bool) []byte {
	if t == nil {
		return buf
	}
	buf = varint.EndText(t.Append(varint.BeginText(buf)), len(buf))
	if t.alert == nil || !withAlert {
		return buf
	}
	stored, _ := json.Marshal(t.alert) // cannot fail: the predictor lets only finite numbers through
	return append(binary.AppendVarint(buf, int64(t.alertFeed)), stored...)
}

func readTroubles(data []byte) (t *troubles, err error) {
	if len(data) == 0 {
		return nil, nil
	}
	t, in := new(troubles), varint.Reader{Rest: data}
	if t.State, err = decline.Read(in.Text()); err != nil || len(in.Rest) == 0 {
		return t, err
	}
	t.alertFeed, t.alert = parser.Format(in.Number()), new(alert.Alert)
	if err = json.Unmarshal(in.Rest, t.alert); err == nil && t.alert.Kind != alert.Declining {
		err = errors.New("a node's troubles hold an alert of another kind")
	}
	return t, err
}

func (p *Pipeline) resumeTroubles(node *Node, t *troubles) {
	if node.troubles = t; t != nil && t.alert != nil && t.alert.State == alert.Firing {
		p.watcher.track(node, t.alert)
	}
}

// forget drops what no line from a time on can reach, and returns nil if that is all.
func (t *troubles) forget(before stamp.Time) *troubles {
	if t == nil {
		return nil
	}
	if t.alert != nil && t.alert.State != alert.Firing && t.alert.Changed < before {
		t.alert = nil
	}
	if t.Forget(before) && t.alert == nil {
		return nil
	}
	return t
}

// ExportTroubles returns, for each node that has any, its troubles and its declining alert. They rest on
// days or weeks of lines, so a pipeline that takes a node over cannot cheaply count them again.
func (p *Pipeline) ExportTroubles() map[string][]byte {
	all := map[string][]byte{}
	for name, node := range p.nodes.byName {
		if node.troubles != nil && !p.superseded(node) {
			all[name] = node.troubles.appendTo(nil, true)
		}
	}
	return all
}

// ImportTroubles replaces every node's troubles and declining alert by what ExportTroubles gave.
// A node whose data is damaged is left with none.
func (p *Pipeline) ImportTroubles(all map[string][]byte) (failure error) {
	for _, node := range p.nodes.byName {
		if node.troubles != nil {
			node.troubles = nil
			p.nodes.touch(node)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if t, err := readTroubles(all[name]); err != nil {
			failure = err
		} else if node := p.nodes.find(name); node != nil {
			p.resumeTroubles(node, t)
			p.nodes.touch(node)
		}
	}
	return failure
}

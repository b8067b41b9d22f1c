package pipeline

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"forewarn/internal/base/varint"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// stateVersion is the first byte of stored node state. The crowds, the machine and the twins follow, then a count and that
// many nodes, each whole but for the part of its timeline that is stored already. Format 1 had only the crowds, and its nodes ended after their alert. Phrases go by their ids, so state outlives a change of model.
const stateVersion = 2

// AppendState appends the state of every node.
func (p *Pipeline) AppendState(buf []byte) []byte {
	p.nodes.takeChanged()
	return p.appendState(buf, slices.Collect(maps.Values(p.nodes.byName)), true)
}

// AppendChanges appends the state of the nodes that changed since the last call of this or AppendState.
func (p *Pipeline) AppendChanges(buf []byte) []byte {
	return p.appendState(buf, p.nodes.takeChanged(), false)
}

func (p *Pipeline) appendState(buf []byte, nodes []*Node, whole bool) []byte {
	buf = p.crowds().appendTo(append(buf, stateVersion), whole)
	buf = p.twins.appendTo(varint.AppendText(buf, p.nodes.machine.Append(nil, whole)), whole)
	// A nid that has turned out to be another node's name would overwrite that node at the restore.
	nodes = slices.DeleteFunc(nodes, func(node *Node) bool { return !node.component && !p.shown(node) })
	buf = binary.AppendVarint(buf, int64(len(nodes)))
	for _, node := range nodes {
		buf = appendNode(buf, node, whole)
	}
	return buf
}

func (r *roster) takeChanged() []*Node {
	changed := r.changed
	for _, node := range changed {
		node.changed = false
	}
	r.changed = r.changed[:0]
	return changed
}

func appendNode(buf []byte, node *Node, whole bool) []byte {
	buf = varint.AppendText(buf, node.Name)
	buf = binary.AppendVarint(buf, int64(node.NID))

	var scratch [512]byte
	buf = varint.AppendText(buf, node.life.Append(scratch[:0], whole))

	buf = binary.AppendVarint(buf, int64(len(node.history.Runs())))
	for _, run := range node.history.Runs() {
		for _, number := range [...]int64{int64(run.Phrase), int64(run.First), int64(run.Last - run.First), int64(run.Count), int64(run.Crowd)} {
			buf = binary.AppendVarint(buf, number)
		}
		buf = run.AppendRepeats(varint.AppendText(buf, run.Text))
	}

	buf = binary.AppendVarint(buf, int64(node.predicted))
	for _, number := range [...]float32{node.outlook.Risk, node.outlook.Lead, node.outlook.LeadLow, node.outlook.LeadHigh} {
		buf = binary.AppendVarint(buf, int64(math.Float32bits(number)))
	}
	buf = varint.AppendText(buf, node.outlook.Class)

	var stored []byte
	if node.alert != nil {
		stored, _ = json.Marshal(node.alert) // cannot fail: the predictor lets only finite numbers through
	}
	buf = binary.AppendVarint(varint.AppendText(buf, stored), int64(node.alertFeed))

	buf = binary.AppendVarint(buf, int64(len(node.earlier)))
	for _, episode := range node.earlier {
		buf = binary.AppendVarint(binary.AppendVarint(buf, int64(episode.From)), int64(episode.Until-episode.From))
	}
	buf = varint.AppendText(buf, node.troubles.appendTo(scratch[:0]))
	traits := int64(node.lines) << linesShift
	if node.runsJobs {
		traits |= runsJobsBit
	}
	if node.hearsay {
		traits |= hearsayBit
	}
	return binary.AppendVarint(buf, traits)
}

// A stored node ends with one number that holds these.
const runsJobsBit, hearsayBit, linesShift = 1, 2, 2

// Restore takes up what AppendState wrote, and then what each later AppendChanges wrote, in order.
func (p *Pipeline) Restore(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	version := data[0]
	if version < 1 || version > stateVersion {
		return fmt.Errorf("the node state has format %d and this release reads up to format %d; use the release that wrote it", version, stateVersion)
	}
	in := varint.Reader{Rest: data[1:]}
	whole := p.crowds().restore(in.Text()) && (version == 1 || p.nodes.machine.Restore(in.Text()) && p.twins.restore(in.Text()))
	nodes := in.Number()
	if in.Short || !whole {
		return errors.New("the node state is damaged: it ends before its nodes")
	}
	for range nodes {
		if err := p.restoreNode(&in, version); err != nil {
			return fmt.Errorf("the node state is damaged: %w", err)
		}
	}
	return nil
}

func (p *Pipeline) restoreNode(in *varint.Reader, version byte) error {
	var stored Node
	name, nid, storedLife := string(in.Text()), int(in.Number()), in.Text()
	var runs []history.Run
	for count := in.Number(); count > 0 && !in.Short; count-- {
		run := history.Run{Phrase: phrase.ID(in.Number()), First: stamp.Time(in.Number())}
		run.Last, run.Count, run.Crowd = run.First+stamp.Time(in.Number()), uint16(in.Number()), uint8(in.Number())
		if run.Text = string(in.Text()); version > 1 {
			run.ReadRepeats(in)
		}
		runs = append(runs, run)
	}
	stored.predicted = stamp.Time(in.Number())
	for _, number := range [...]*float32{&stored.outlook.Risk, &stored.outlook.Lead, &stored.outlook.LeadLow, &stored.outlook.LeadHigh} {
		*number = math.Float32frombits(uint32(in.Number()))
	}
	stored.outlook.Class = catalog.Class(in.Text())
	storedAlert := in.Text()
	stored.alertFeed = parser.Format(in.Number())
	var storedTroubles []byte
	if version > 1 {
		for count := in.Number(); count > 0 && !in.Short; count-- {
			from := stamp.Time(in.Number())
			stored.earlier = append(stored.earlier, alert.Episode{From: from, Until: from + stamp.Time(in.Number())})
		}
		storedTroubles = in.Text()
		traits := in.Number()
		stored.runsJobs, stored.hearsay, stored.lines = traits&runsJobsBit != 0, traits&hearsayBit != 0, uint8(traits>>linesShift)
	}
	if in.Short {
		return errors.New("it ends within a node")
	}
	timeline, err := life.ReadTimeline(storedLife)
	if err != nil {
		return err
	}
	if stored.troubles, err = readTroubles(storedTroubles); err != nil {
		return err
	}
	if len(storedAlert) > 0 {
		stored.alert = new(alert.Alert)
		if err := json.Unmarshal(storedAlert, stored.alert); err != nil {
			return err
		}
		stored.alert.Kind = alert.Imminent // format 1 knew no other
	}

	if nid >= 0 {
		p.nodes.learn(nid, name)
	}
	defer p.inherit()
	node := p.nodes.spelled(name, true)
	if node == nil {
		return nil
	}
	node.lines = stored.lines
	p.nodes.setHearsay(node, stored.hearsay)
	p.nodes.machine.Resume(node.Name, &node.life, timeline)
	node.history, node.predicted, node.outlook = history.Of(runs), stored.predicted, stored.outlook
	node.alert, node.alertFeed, node.earlier, node.runsJobs = stored.alert, stored.alertFeed, stored.earlier, stored.runsJobs
	if node.alert != nil && node.alert.State == alert.Firing {
		p.watcher.track(node, node.alert)
	}
	p.resumeTroubles(node, stored.troubles)
	return nil
}

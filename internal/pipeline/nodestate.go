package pipeline

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"

	"forewarn/internal/base/varint"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// parts are those of a node's state that are stored only when they have changed.
type parts uint8

const (
	lifePart parts = 1 << iota // stored with any other, since a timeline knows what is new in it
	historyPart
	outlookPart
	alertsPart // of both kinds; it comes only with troublesPart
	troublesPart
	allParts = 1<<iota - 1
)

// A stored node has its name, its nid, one number that holds these traits, and then the parts that they list.
// Format 1 had no traits, no earlier episodes and no troubles, and all else every time.
const runsJobsBit, hearsayBit, partsShift, linesShift = 1, 2, 2, 8

func (n *Node) appendTo(buf []byte, whole bool) []byte {
	stored := n.unsaved
	if n.unsaved = 0; whole {
		stored = allParts
	}
	traits := int64(n.lines)<<linesShift | int64(stored)<<partsShift
	if n.runsJobs {
		traits |= runsJobsBit
	}
	if n.hearsay {
		traits |= hearsayBit
	}
	buf = binary.AppendVarint(binary.AppendVarint(varint.AppendText(buf, n.Name), int64(n.NID)), traits)
	buf = varint.EndText(n.life.Append(varint.BeginText(buf), whole), len(buf))
	if stored&historyPart != 0 {
		buf = appendRuns(buf, n.history.Runs())
	}
	if stored&outlookPart != 0 {
		outlook := n.outlook()
		buf = binary.AppendVarint(buf, int64(n.predicted))
		for _, number := range [...]float32{outlook.Risk, outlook.Lead, outlook.LeadLow, outlook.LeadHigh} {
			buf = binary.AppendVarint(buf, int64(math.Float32bits(number)))
		}
		buf = varint.AppendText(buf, outlook.Class)
	}
	if stored&alertsPart != 0 {
		buf = appendAlerts(buf, n.risk)
	}
	if stored&troublesPart != 0 {
		buf = varint.EndText(n.troubles.appendTo(varint.BeginText(buf), stored&alertsPart != 0), len(buf))
	}
	return buf
}

func appendRuns(buf []byte, runs []history.Run) []byte {
	buf = binary.AppendVarint(buf, int64(len(runs)))
	for i := range runs {
		run := &runs[i]
		for _, number := range [...]int64{int64(run.Phrase), int64(run.First), int64(run.Last - run.First), int64(run.Count), int64(run.Crowd)} {
			buf = binary.AppendVarint(buf, number)
		}
		buf = run.AppendRepeats(varint.AppendText(buf, run.Text))
	}
	return buf
}

func readRuns(in *varint.Reader, version byte) (runs []history.Run) {
	for count := in.Number(); count > 0 && !in.Short; count-- {
		run := history.Run{Phrase: phrase.ID(in.Number()), First: stamp.Time(in.Number())}
		run.Last, run.Count, run.Crowd = run.First+stamp.Time(in.Number()), uint16(in.Number()), uint8(in.Number())
		if run.Text = string(in.Text()); version > 1 {
			run.ReadRepeats(in)
		}
		runs = append(runs, run)
	}
	return runs
}

// storedAlerts has the members of the latest imminent alert, if there is one, as its own.
type storedAlerts struct {
	*alert.Alert
	Outcomes []outcome `json:",omitempty"`
}

func appendAlerts(buf []byte, r *risk) []byte {
	if r == nil {
		r = &risk{}
	}
	var stored []byte
	if r.alert != nil || len(r.outcomes) > 0 {
		stored, _ = json.Marshal(storedAlerts{r.alert, r.outcomes}) // cannot fail: the predictor lets only finite numbers through
	}
	buf = binary.AppendVarint(varint.AppendText(buf, stored), int64(r.alertFeed))
	buf = binary.AppendVarint(buf, int64(len(r.earlier)))
	for _, episode := range r.earlier {
		buf = binary.AppendVarint(binary.AppendVarint(buf, int64(episode.From)), int64(episode.Until-episode.From))
	}
	return buf
}

func (r *risk) readAlerts(in *varint.Reader, version byte) error {
	stored := in.Text()
	if r.alertFeed = parser.Format(in.Number()); version > 1 {
		for count := in.Number(); count > 0 && !in.Short; count-- {
			from := stamp.Time(in.Number())
			r.earlier = append(r.earlier, alert.Episode{From: from, Until: from + stamp.Time(in.Number())})
		}
	}
	if len(stored) == 0 {
		return nil
	}
	var alerts storedAlerts
	err := json.Unmarshal(stored, &alerts)
	if r.alert, r.outcomes = alerts.Alert, alerts.Outcomes; r.alert != nil {
		r.alert.Kind = alert.Imminent // format 1 knew no other
	}
	return err
}

// storedNode is what one call of appendTo wrote.
type storedNode struct {
	name      string
	nid       int
	traits    int64
	timeline  life.Timeline
	runs      []history.Run
	predicted stamp.Time
	risk      risk
	troubles  *troubles
}

func (s *storedNode) has(part parts) bool { return parts(s.traits>>partsShift)&part != 0 }

func (s *storedNode) read(in *varint.Reader, version byte) error {
	s.name, s.nid, s.traits = string(in.Text()), int(in.Number()), (allParts&^int64(troublesPart))<<partsShift
	if version > 1 {
		s.traits = in.Number()
	}
	var errs [3]error
	s.timeline, errs[0] = life.ReadTimeline(in.Text())
	if s.has(historyPart) {
		s.runs = readRuns(in, version)
	}
	if outlook := &s.risk.outlook; s.has(outlookPart) {
		s.predicted = stamp.Time(in.Number())
		for _, number := range [...]*float32{&outlook.Risk, &outlook.Lead, &outlook.LeadLow, &outlook.LeadHigh} {
			*number = math.Float32frombits(uint32(in.Number()))
		}
		outlook.Class = catalog.Class(in.Text())
	}
	if s.has(alertsPart) {
		errs[1] = s.risk.readAlerts(in, version)
	}
	if s.has(troublesPart) {
		s.troubles, errs[2] = readTroubles(in.Text())
	}
	if in.Short {
		return errors.New("it ends within a node")
	}
	return cmp.Or(errs[:]...)
}

func (p *Pipeline) restoreNode(in *varint.Reader, version byte) error {
	var stored storedNode
	if err := stored.read(in, version); err != nil {
		return err
	}
	if stored.nid >= 0 {
		p.nodes.number(stored.nid, stored.name)
	}
	node := p.nodes.named(stored.name) // and not what that name now stands for, whose parts it would overwrite
	if node == nil {
		return nil
	}
	node.lines, node.runsJobs = uint8(stored.traits>>linesShift), stored.traits&runsJobsBit != 0
	p.nodes.setHearsay(node, stored.traits&hearsayBit != 0)
	p.nodes.machine.Resume(node.Name, &node.life, stored.timeline)
	if stored.has(historyPart) {
		node.history = history.Of(stored.runs)
	}
	if stored.has(outlookPart) {
		if node.predicted = stored.predicted; node.risk != nil || stored.risk.outlook.Risk > 0 {
			node.atRisk().outlook = stored.risk.outlook
		}
	}
	if r := stored.risk; stored.has(alertsPart) && (node.risk != nil || r.alert != nil || r.earlier != nil || r.outcomes != nil) {
		r.outlook = node.outlook()
		if *node.atRisk() = r; firing(r.alert) != nil {
			p.watcher.track(node, r.alert)
		}
	}
	switch {
	case !stored.has(troublesPart):
	case stored.has(alertsPart) || stored.troubles == nil:
		p.resumeTroubles(node, stored.troubles)
	default:
		node.troubled().State = stored.troubles.State
	}
	return nil
}

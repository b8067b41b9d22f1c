package postmortem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	unfolded   = 3                // like lines are shown one by one up to so many
	runPause   = 10 * time.Minute // ends a run
	longestRun = time.Hour        // so that a count says when its lines came
	longestRow = 1000             // bytes
	linesAfter = 10               // a dying node's trace and the next boot can run to thousands
)

type line struct {
	kind
	at        stamp.Time
	order     int
	app, text string
	label     catalog.Label
	running   bool // it shows the node at work
}

// kind is what the lines of a flood have in common.
type kind struct {
	from     string // empty for the node itself
	phrase   phrase.ID
	spelling uint64
}

func lineOf(r *parser.Record, event *pipeline.Event, from string) line {
	return line{kind: kind{from, r.Phrase.ID, r.Phrase.Spelling}, at: r.Time, app: r.App, text: r.Message, label: labelOf(r, event),
		running: from == "" && event.Verdict == life.Precursor}
}

// detached lets go of the buffer that the line was read into.
func (l line) detached() line {
	if len(l.text) > longestRow {
		l.text = l.text[:longestRow] + " [cut]"
	}
	l.app, l.text = strings.Clone(l.app), strings.Clone(l.text)
	return l
}

func (l line) String() string {
	text := l.text
	if l.app != "" {
		text = l.app + ": " + text
	}
	if l.from != "" {
		text = "[from " + l.from + "] " + text
	}
	return text
}

// run is like lines that came close together, whatever came between them.
type run struct {
	first  []line
	last   line
	count  int
	others []string // the nodes that logged the same phrase at that time
}

// logbook keeps lines with floods folded. The zero value is empty.
type logbook struct {
	runs  []*run
	open  map[kind]*run
	count int
}

func (b *logbook) add(l line) *run {
	b.count++
	l.order = b.count
	l = l.detached()
	r := b.open[l.kind]
	if r == nil || l.at.Sub(r.last.at).Abs() > runPause || l.at.Sub(r.first[0].at) > longestRun {
		if b.open == nil {
			b.open = map[kind]*run{}
		}
		r = new(run)
		b.open[l.kind], b.runs = r, append(b.runs, r)
	}
	if r.count++; r.count <= unfolded {
		r.first = append(r.first, l)
	}
	r.last = l
	return r
}

// cut keeps later lines out of the runs so far.
func (b *logbook) cut() { clear(b.open) }

func (b *logbook) between(from, to stamp.Time) (runs []*run) {
	for _, r := range b.runs {
		if r.last.at >= from && r.first[0].at <= to {
			runs = append(runs, r)
		}
	}
	return runs
}

// row is a line, with the flood that it began if there was one.
type row struct {
	line
	flood *run
}

func rowsOf(runs []*run) (rows []row) {
	for _, r := range runs {
		if r.count > unfolded {
			rows = append(rows, row{r.first[0], r})
			continue
		}
		for _, l := range r.first {
			rows = append(rows, row{line: l})
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order)) })
	return rows
}

// thin drops the oldest rows until most are left: first the routine ones, and errors last.
func thin(rows []row, most int) []row {
	excess := len(rows) - most
	for _, label := range []catalog.Label{catalog.Safe, catalog.Unknown, catalog.Error} {
		spared := most / 4 // the node's last words stay, whatever they are
		left := len(rows)
		rows = slices.DeleteFunc(rows, func(r row) bool {
			left--
			drop := excess > 0 && r.label == label && left >= spared
			if drop {
				excess--
			}
			return drop
		})
	}
	return rows
}

func (t *telling) rawLines() {
	rows := rowsOf(t.own.between(t.from, t.until))
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.flood == nil && (r.at < t.from || r.at > t.until) })
	split := len(rows)
	if i := slices.IndexFunc(rows, func(r row) bool { return r.at > t.moment }); i >= 0 {
		split = i
	}
	before, after := rows[:split:split], rows[split:]
	if t.Lines > 0 {
		before, after = thin(before, t.Lines), after[:min(len(after), linesAfter)]
	}
	t.section("Its lines since %s, with errors marked ! and floods folded:", t.time(t.from))
	if len(before) == 0 {
		t.line("  It logged nothing in that time. --back looks further.")
	}
	t.rows(before)
	if len(after) > 0 {
		t.line("  -- after %s --", t.time(t.moment))
		t.rows(after)
	}
	if hidden := len(rows) - len(before) - len(after); hidden > 0 {
		t.line("  Left out: %s, the routine ones first. --lines 0 shows all.", plural(hidden, "more line"))
	}
	if t.who.missed > 0 {
		t.line("  Left out: %s from before the logs showed that both names are one node. --node-map brings them in.", plural(t.who.missed, "line"))
	}
}

func (t *telling) rows(rows []row) {
	for _, r := range rows {
		mark := " "
		if r.label == catalog.Error {
			mark = "!"
		}
		t.line("%s %s  %s", mark, t.local(r.at).Format("01-02 15:04:05"), r.line)
		if f := r.flood; f != nil {
			last := ""
			if f.last.text != r.text {
				last = fmt.Sprintf("; the last: %s", f.last.text)
			}
			t.line("%18s... %d like this until %s%s", "", f.count, t.local(f.last.at).Format(time.TimeOnly), last)
		}
	}
}

// labelOf takes for an error a fault that the catalog knows, though it seldom comes before a failure.
func labelOf(r *parser.Record, event *pipeline.Event) catalog.Label {
	if r.Phrase.Rule.Class != "" {
		return catalog.Error
	}
	return event.Label
}

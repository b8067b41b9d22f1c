package operators

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"forewarn/internal/base/dates"
	"forewarn/internal/base/textfile"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// maxLedgerEntries bounds a ledger once its host lists are expanded.
const maxLedgerEntries = 1 << 20

// LoadLedger reads the operators' CSV files. Times that name no zone are in zone, or UTC if that is nil.
//
// A file of failures has the columns time and node, and may have class, end and part. A file of exclusions has
// start and end, or time for a reset, and may have node; without one a row covers the machine.
func LoadLedger(failureCSVs, excludeCSVs []string, zone *time.Location, nodes *nodename.Map) (*Ledger, error) {
	if nodes == nil {
		nodes = nodename.NewMap()
	}
	r := ledgerReader{
		ledger: &Ledger{nodes: nodes, excluded: byNode[period]{}, ticketsOf: byNode[*life.Failure]{}},
		zone:   cmp.Or(zone, time.UTC),
	}
	for _, path := range failureCSVs {
		table, err := textfile.ReadTable(path, "time", "node")
		if err == nil {
			r.ledger.tickets, r.ledger.repairs = slices.Grow(r.ledger.tickets, len(table.Rows)), slices.Grow(r.ledger.repairs, len(table.Rows))
			err = r.readRows(table, func(row textfile.Row) error { return r.addTicket(path, row) })
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use the list of failures: %w", err)
		}
	}
	for _, path := range excludeCSVs {
		if err := r.readExclusions(path); err != nil {
			return nil, fmt.Errorf("cannot use the list of exclusions: %w", err)
		}
	}
	l := r.ledger
	slices.SortStableFunc(l.tickets, func(a, b life.Failure) int { return cmp.Compare(a.Time, b.Time) })
	l.machine = l.machine.merged()
	for node, p := range l.excluded {
		l.excluded[node] = periods(p).merged()
	}
	for _, ticket := range l.Tickets() {
		l.ticketsOf.add(ticket.Node, &ticket)
	}
	return l, nil
}

type ledgerReader struct {
	ledger  *Ledger
	zone    *time.Location
	dates   dates.Reader // of the file being read
	entries int
}

func (r *ledgerReader) readExclusions(path string) error {
	table, err := textfile.ReadTable(path, "start", "end")
	add := r.addWindow
	if err != nil {
		resets, resetsErr := textfile.ReadTable(path, "time", "node")
		if resetsErr != nil {
			return err
		}
		table, add = resets, func(row textfile.Row) error { return r.excludeAround(row.Get("time"), row.Get("node")) }
	}
	// A column of nodes under another name must not turn into windows for the whole machine.
	for _, column := range table.Columns {
		if !table.Has("node") && (strings.Contains(column, "node") || strings.Contains(column, "host") || strings.HasSuffix(column, "name") || column == "nid") {
			return fmt.Errorf("%s: the column %q seems to hold nodes: name it \"node\"", path, column)
		}
	}
	return r.readRows(table, add)
}

func (r *ledgerReader) readRows(table *textfile.Table, add func(textfile.Row) error) error {
	r.dates = dates.NewReader(r.zone)
	for _, row := range table.Rows {
		for _, column := range []string{"time", "start", "end"} {
			r.dates.Notice(row.Get(column))
		}
	}
	for _, row := range table.Rows {
		if len(row.Cells) > len(table.Columns) && strings.Join(row.Cells[len(table.Columns):], "") != "" {
			return fmt.Errorf("%s:%d: the row has more cells than the header: put quotes round a cell that holds the separator", table.Path, row.Line)
		}
		if err := add(row); err != nil {
			return fmt.Errorf("%s:%d: %w", table.Path, row.Line, err)
		}
	}
	return nil
}

// hosts expands a cell that holds names or Slurm host lists.
func (r *ledgerReader) hosts(cell string) ([]string, error) {
	if cell == "" {
		return nil, errors.New("the node is missing: give a node's name, or remove the row")
	}
	var all []string
	for _, list := range strings.Fields(strings.ReplaceAll(cell, ";", " ")) {
		hosts, err := nodename.ExpandHostList(strings.Trim(nodename.Typed(list), ","))
		if err != nil {
			return nil, err
		}
		if r.entries += len(hosts); r.entries > maxLedgerEntries {
			return nil, fmt.Errorf("the lists name over %d nodes in all: leave the node empty in a window for the whole machine", maxLedgerEntries)
		}
		for _, host := range hosts {
			if err := nodename.Check(host); err != nil {
				return nil, err
			}
		}
		all = append(all, hosts...)
	}
	return all, nil
}

// moment reads a cell that must give the time of day.
func (r *ledgerReader) moment(cell string) (time.Time, error) {
	at, wholeDay, err := r.dates.Read(cell)
	if err == nil && wholeDay {
		err = fmt.Errorf("the time %q is a whole day: add the time of day, as in %s", cell, dates.Example)
	}
	return at, err
}

func (r *ledgerReader) addTicket(file string, row textfile.Row) error {
	at, timeErr := r.moment(row.Get("time"))
	hosts, hostErr := r.hosts(row.Get("node"))
	if err := cmp.Or(timeErr, hostErr); err != nil {
		return err
	}
	r.addRepair(file, row, hosts, stamp.Of(at))
	_, offset := at.Zone()
	for _, host := range hosts {
		r.ledger.tickets = append(r.ledger.tickets, life.Failure{
			Time: stamp.Of(at), LastSign: stamp.Of(at), Died: stamp.Of(at), Offset: int32(offset), Node: host, Class: classOf(row.Get("class")),
		})
	}
	return nil
}

// classOf makes a name of a ticket's category: "CPU / Memory" becomes cpu-memory.
func classOf(cell string) catalog.Class {
	words := strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && r != '_' })
	name := []rune(strings.Join(words, "-"))
	return cmp.Or(catalog.Class(name[:min(len(name), catalog.MaxClassLength)]), catalog.Unclassified)
}

func (r *ledgerReader) addWindow(row textfile.Row) error {
	if row.Get("end") == "" {
		return r.excludeAround(row.Get("start"), row.Get("node"))
	}
	start, _, startErr := r.dates.Read(row.Get("start"))
	end, endErr := r.end(row.Get("end"))
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	if end.Before(start) {
		return fmt.Errorf("the end %q is before the start %q: swap or correct them", row.Get("end"), row.Get("start"))
	}
	return r.exclude(period{stamp.Of(start), stamp.Of(end)}, row.Get("node"))
}

// excludeAround covers a reset, and the notices that it causes.
func (r *ledgerReader) excludeAround(timeCell, nodeCell string) error {
	at, err := r.moment(timeCell)
	if err != nil {
		return err
	}
	return r.exclude(period{stamp.Of(at.Add(-life.NoticeDelay)), stamp.Of(at.Add(life.NoticeDelay))}, nodeCell)
}

func (r *ledgerReader) exclude(p period, nodeCell string) error {
	l := r.ledger
	if nodeCell == "" || nodeCell == "*" || strings.EqualFold(nodeCell, "all") {
		l.machine = append(l.machine, p)
		return nil
	}
	hosts, err := r.hosts(nodeCell)
	for _, host := range hosts {
		l.excluded.add(l.nodes.Resolve(host), p)
	}
	return err
}

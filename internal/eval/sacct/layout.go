package sacct

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"forewarn/internal/base/textfile"
)

// layout is how the lines under one header divide into cells.
type layout struct {
	columns   []string // in lower case
	separator string   // empty in sacct's table
	places    [][]int  // of the table's columns
}

type row struct {
	*layout
	cells []string
}

func (l *layout) has(column string) bool { return slices.Contains(l.columns, column) }

func (r row) get(column string) string {
	if i := slices.Index(r.columns, column); i >= 0 {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

var dashes = regexp.MustCompile(`-+`)

// isFiller takes in the dashes under the table's header.
func isFiller(line string) bool {
	return strings.Trim(line, "-| "+textfile.Separators) == "" || textfile.IsComment(line)
}

// layoutOf returns nil unless line is a header.
func layoutOf(line, next string) *layout {
	if line = strings.ToLower(line); !strings.Contains(line, "jobid") {
		return nil
	}
	l := &layout{columns: strings.Fields(line)}
	if i := strings.IndexAny(line, "|"+textfile.Separators); i >= 0 {
		l.separator = line[i : i+1]
		l.columns = l.cut(line)
	} else if l.places = dashes.FindAllStringIndex(next, -1); !isFiller(next) || len(l.places) != len(l.columns) {
		return nil
	}
	for i, column := range l.columns {
		l.columns[i] = strings.TrimSpace(column)
	}
	if !l.has("jobid") && !l.has("jobidraw") {
		return nil
	}
	return l
}

// lacks names the needed columns that are not there.
func (l *layout) lacks() string {
	var absent []string
	for _, column := range []string{"Start", "End", "NodeList"} {
		if !l.has(strings.ToLower(column)) && (column != "End" || !l.has("elapsed")) {
			absent = append(absent, column)
		}
	}
	return strings.Join(absent, " or ")
}

// cut divides at the separator. sacct quotes nothing, but a spreadsheet does.
func (l *layout) cut(line string) []string {
	if l.separator != "|" && strings.Contains(line, `"`) {
		cells, _ := textfile.SplitLine(line)
		return cells
	}
	return strings.Split(line, l.separator)
}

func (l *layout) split(line string) (row, error) {
	if l.separator == "" {
		cells, shift := make([]string, len(l.places)), 0
		for i, place := range l.places { // sacct pads by bytes
			if l.columns[i] == "jobname" && len(line) != utf8.RuneCountInString(line) {
				// A name that was cut within a character, or saved in another encoding, has changed its length.
				shift = max(len(strings.TrimSuffix(line, " "))-l.places[len(l.places)-1][1], -place[1])
				continue
			}
			from, to := min(place[0]+shift, len(line)), min(place[1]+shift, len(line))
			for ; to < len(line) && line[to] != ' '; to++ {
				if shift++; l.columns[i] == "jobid" || l.columns[i] == "nodelist" { // only times outgrow their columns
					return row{}, fmt.Errorf("%.80q does not line up with the header", line)
				}
			}
			cells[i] = line[from:to]
		}
		return row{l, cells}, nil
	}
	cells := l.cut(line)
	// sacct does not escape a separator within a host list, or within a job's name.
	if extra := len(cells) - len(l.columns); extra > 0 {
		if i := slices.Index(l.columns, "jobname"); i >= 0 && l.separator != "," {
			cells = slices.Delete(cells, i, i+extra)
		} else if list := slices.Index(l.columns, "nodelist"); i < 0 && l.separator == "," {
			cells = slices.Replace(cells, list, list+extra+1, strings.Join(cells[list:list+extra+1], ","))
		}
	}
	if len(cells) != len(l.columns) {
		return row{}, fmt.Errorf("%.80q has %d cells, and the header %d", line, len(cells), len(l.columns))
	}
	return row{l, cells}, nil
}

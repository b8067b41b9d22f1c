package logfile

import (
	"cmp"
	"fmt"
	"strings"

	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// Summary describes the lines that were delivered.
type Summary struct {
	Files           int
	Lines, Unparsed int64
	FirstUnparsed   Example
	Nameless        int64 // lines that show a fault or a failure, but not on which node
	FirstNameless   Example
	Formats         map[parser.Format]int64 // parsed lines only
	First, Last     stamp.Time              // stray wild times aside

	firstTimeless Example
}

// UnparsedWarning tells of the lines in no known format.
func (s Summary) UnparsedWarning() string {
	warning := fmt.Sprintf("%d of %d lines are in no known format, the first being %s", s.Unparsed, s.Lines, s.FirstUnparsed)
	if form := parser.ExplainUnread(s.FirstUnparsed.Line); form != "" {
		warning += ": " + form
	}
	return warning
}

// NamelessWarning tells of the faults that count for no node.
func (s Summary) NamelessWarning() string {
	cause := "no part of its path looks like a host's name. Name the file or its folder after the node, as in gpu017/dmesg.txt, or say"
	if names := parser.NodesInPath(pathOf(workingFolder(), s.FirstNameless.File)); len(names) > 1 {
		cause = "its path could mean " + strings.Join(names, " or ") + ". Say"
	}
	return fmt.Sprintf("%d lines show a fault but name no node, and so count for none, the first being %s; "+
		"%s where the node is with host_in_path, as in --host-in-path 'logs/([^/]+)/'", s.Nameless, s.FirstNameless, cause)
}

// Example is a line and the file that holds it.
type Example struct{ File, Line string }

func newExample(file, line string) Example {
	const longest = 200
	return Example{File: file, Line: strings.Clone(line[:min(len(line), longest)])}
}

func (e Example) String() string { return fmt.Sprintf("%q in %s", e.Line, e.File) }

// summarizer builds a Summary line by line.
type summarizer struct {
	Summary
	formats [256]int64
	beyond  clock.Dissent // of lines that lie a clock.WildSilence after Last
}

// add counts a record that the merge placed at the given time.
func (s *summarizer) add(rec *parser.Record, at stamp.Time, in *input) {
	s.Lines++
	if rec.Format == parser.Unparsed {
		if s.Unparsed++; s.Unparsed == 1 {
			s.FirstUnparsed = newExample(in.name, rec.Message)
		}
		return
	}
	s.formats[uint8(rec.Format)]++
	if rec.Host == "" && rec.Phrase.Rule.Label == catalog.Error && !rec.Phrase.Rule.NamesOthers() {
		if s.Nameless++; s.Nameless == 1 {
			s.FirstNameless = newExample(in.name, rec.Message)
		}
	}
	if rec.Undated && rec.Format == parser.Slurm && s.firstTimeless.File == "" {
		s.firstTimeless = newExample(in.name, rec.Message)
	}
	if s.First == 0 {
		s.First, s.Last = at, at
	}
	if !s.beyond.Outvoted(at.Sub(s.Last) > clock.WildSilence) {
		s.First, s.Last = min(s.First, at), max(s.Last, at)
	}
}

func (s *summarizer) summary() Summary {
	s.Formats = map[parser.Format]int64{}
	for format, lines := range s.formats {
		if lines > 0 {
			s.Formats[parser.Format(format)] = lines
		}
	}
	return s.Summary
}

// explainNothing returns an error with cause and remedy when no usable line was delivered.
// It warns of lines that were delivered with no usable time.
func (r *reading) explainNothing(s Summary, paths []string, found []*input) error {
	if s.Lines > s.Unparsed {
		if s.firstTimeless.File != "" {
			r.Warn(fmt.Sprintf("Slurm's LogTimeFormat=clock shows no time of day, so lines such as %s get the time of their file or their arrival; "+
				"set LogTimeFormat=iso8601_ms", s.firstTimeless))
		}
		return nil
	}
	var start stamp.Time
	example, reason := s.FirstUnparsed, ""
	for _, in := range found {
		if in.first != 0 && in.parsed && (start == 0 || in.first < start) {
			start = in.first
		}
		if example.File == "" && in.unparsed.File != "" && !in.parsed {
			example = in.unparsed
		}
		if reason == "" && in.skip != nil {
			reason = fmt.Sprintf("%s: %v", in.name, in.skip)
		}
	}
	names := shortList(paths)
	switch {
	case start != 0 && (r.Since != 0 || r.Until != 0):
		return fmt.Errorf("no line of %s is in the period asked for; the logs begin at %s: change --since, --until or --timezone", names, start)
	case example.File != "":
		return fmt.Errorf("no line of %s is in a known log format, for example %s: %s", names, example,
			cmp.Or(parser.ExplainUnread(example.Line), "describe the format under `formats` in a file given with --config"))
	case reason != "":
		return fmt.Errorf("cannot read %s", reason)
	}
	return fmt.Errorf("found no log lines in %s: the input is empty; name the files or folders that hold the console and messages logs", names)
}

func shortList(names []string) string {
	const shown = 3
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	if len(names) == 1 && names[0] == "-" {
		return stdinName
	}
	return strings.Join(names, ", ")
}

package parser

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"forewarn/parser/nodename"
)

// CustomFormat is a site's own line format.
type CustomFormat struct {
	Name string `yaml:"name"`
	// Pattern is a regular expression with the named groups message and, as the lines allow,
	// time, host, app, pid and session. Groups that share a name are joined with a space.
	Pattern string `yaml:"pattern"`
	// TimeLayout is iso (the default), unix, unix_ms, or a layout of Go's time package.
	TimeLayout string `yaml:"time_layout"`
}

const (
	layoutISO        = "iso"
	layoutUnix       = "unix"
	layoutUnixMillis = "unix_ms"
)

type customFormat struct {
	pattern   *regexp.Regexp
	groups    map[string][]int
	layout    string
	precision precision // of a Go layout
}

func compileFormats(formats []CustomFormat) ([]customFormat, error) {
	compiled := make([]customFormat, len(formats))
	for i, format := range formats {
		if format.Name == "" {
			return nil, fmt.Errorf("format number %d has no name; give it one", i+1)
		}
		if err := compiled[i].compile(format); err != nil {
			return nil, fmt.Errorf("cannot use the format %q: %w", format.Name, err)
		}
	}
	return compiled, nil
}

func (f *customFormat) compile(format CustomFormat) (err error) {
	// A YAML block scalar ends in a newline, which no line holds.
	if f.pattern, err = regexp.Compile(strings.TrimRight(format.Pattern, "\n")); err != nil {
		return fmt.Errorf("%w; write the pattern in RE2 syntax, inside single quotes", err)
	}
	known := []string{"time", "host", "app", "pid", "session", "message"}
	f.groups = map[string][]int{}
	for i, name := range f.pattern.SubexpNames() {
		if name != "" && !slices.Contains(known, name) {
			return fmt.Errorf("its pattern has the unknown group %q; use %s, or (?:...) for text to skip", name, strings.Join(known, ", "))
		}
		f.groups[name] = append(f.groups[name], i)
	}
	if f.groups["message"] == nil {
		return errors.New("its pattern has no message group; add one such as (?P<message>.*)")
	}
	if f.groups["time"] == nil && format.TimeLayout != "" {
		return errors.New("it has a time_layout but no time group; add (?P<time>...) to its pattern")
	}
	switch f.layout = format.TimeLayout; f.layout {
	case "":
		f.layout = layoutISO
	case layoutISO, layoutUnix, layoutUnixMillis:
	default:
		f.precision, err = layoutPrecision(f.layout)
	}
	return err
}

// layoutPrecision finds what a Go layout keeps of a time, by writing one and reading it back.
func layoutPrecision(layout string) (precision, error) {
	want := time.Date(2019, time.November, 23, 17, 48, 0, 0, time.FixedZone("CET", 3600))
	got, err := time.ParseInLocation(layout, want.Format(layout), time.UTC)
	if err == nil && got.Hour() == want.Hour() && got.Minute() == want.Minute() {
		_, offset := got.Zone()
		switch hasDay := got.Month() == want.Month() && got.Day() == want.Day(); {
		case hasDay && got.Year() == want.Year() && (offset != 0 || strings.Contains(layout, "MST")):
			return exact, nil
		case hasDay && got.Year() == want.Year():
			return noZone, nil
		case hasDay:
			return noYear, nil
		case got.Year() == 0 && got.YearDay() == 1:
			return noDate, nil
		}
	}
	return noTime, fmt.Errorf("the time_layout %q does not describe a time; use iso, unix or unix_ms, or spell Go's reference time, 2006-01-02 15:04:05 -0700, as the log would", layout)
}

func (p *Parser) splitCustom(f *customFormat, line string, rec *Record, at *moment) bool {
	match := f.pattern.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	var found moment
	if text := f.group(match, "time"); text != "" && !p.scanCustomTime(f, text, &found) {
		return false
	}
	host := f.group(match, "host")
	if len(host) > nodename.MaxLength {
		return false
	}
	*at = found
	rec.Format, rec.Host, rec.Message = Custom, host, f.group(match, "message")
	rec.App, rec.PID, rec.Session = f.group(match, "app"), f.group(match, "pid"), f.group(match, "session")
	return true
}

func (f *customFormat) group(match []string, name string) string {
	text := ""
	for _, i := range f.groups[name] {
		if part := trimEnd(trimStart(match[i])); text == "" {
			text = part
		} else if part != "" {
			text += " " + part
		}
	}
	return text
}

func (p *Parser) scanCustomTime(f *customFormat, text string, at *moment) bool {
	switch f.layout {
	case layoutISO:
		rest, ok := p.dates.scanISO(text, at)
		return ok && rest == ""
	case layoutUnix:
		return p.scanUnix(text, 1, at)
	case layoutUnixMillis:
		return p.scanUnix(text, 1000, at)
	}
	t, err := time.ParseInLocation(f.layout, text, p.zone.location)
	if f.precision != exact {
		t, err = time.Parse(f.layout, text) // keeps the wall time as written
	}
	*at = momentOf(t, f.precision)
	return err == nil
}

// scanUnix reads a count of ticks since 1970, with any fraction. It is shown in the site's zone.
func (p *Parser) scanUnix(text string, ticksPerSecond int64, at *moment) bool {
	const maxDigits, year9999 = 15, 253_370_764_800
	digits := countDigits(text)
	ticks, ok := number(text[:digits])
	fraction, rest := scanFraction(text[digits:])
	if !ok || rest != "" || digits > maxDigits || int64(ticks)/ticksPerSecond >= year9999 {
		return false
	}
	micros := int64(ticks)*(1e6/ticksPerSecond) + int64(fraction)/ticksPerSecond
	*at = momentOf(time.UnixMicro(micros).In(p.zone.location), exact)
	return true
}

package logfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"forewarn/parser"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// A log is outlined from all the lines of its start, and from a few lines at each of many later places.
// To reach those, a compressed log must be unpacked. That is done in full, except for a logger's own
// rotated files, known by the date in their names.
const (
	headBudget    = 2 << 20  // shared by all inputs
	rotatedBudget = 64 << 20 // likewise
	probeStride   = 16 << 10 // at least
	probeSize     = 2 << 10
	maxProbes     = 512 // of a plain file
	linesPerProbe = 3
)

// seekMargin is how long before Options.Since reading starts, which lets the parser see the whole
// of an hour that the end of summer time repeats.
const seekMargin = 2*time.Hour + time.Minute

// outline is what a sample of a log's lines shows.
type outline struct {
	first, last stamp.Time // last is zero when the end was not seen
	disordered  bool
	parsed      bool // some line is in a known format
	unparsed    Example
	skip        error // why it cannot be read at all
	verbatim    bool  // it needs no decoding
	compression *compression
	start       int64               // the offset of a line before which everything precedes Options.Since
	runs        []*io.SectionReader // its lines, once sorted
}

// sampler builds an outline from lines given in file order. It judges each time by the median of
// three, so that one wild line counts for nothing.
type sampler struct {
	in       *input
	parser   *parser.Parser
	source   parser.Source
	head     [clock.Witnesses]stamp.Time // the first times
	recent   clock.Lines
	dated    int
	latest   stamp.Time // the highest median
	newer    stamp.Time // of the last two lines
	byUptime bool       // some line was dated by its uptime
}

// sample reads text until it has seen the given number of dated lines.
func (s *sampler) sample(text string, lines int) {
	var rec parser.Record
	for line, rest := cutLine(text); line != "" && lines > 0; line, rest = cutLine(rest) {
		s.parser.Skim(&s.source, line, s.in.near, &rec)
		if rec.Format == parser.Unparsed {
			if s.in.unparsed.File == "" {
				s.in.unparsed = newExample(s.in.name, line)
			}
			continue
		}
		s.in.parsed, s.byUptime = true, s.byUptime || s.source.CountsFromBoot()
		if !rec.Undated {
			s.add(rec.Time)
			lines--
		}
	}
}

func (s *sampler) add(t stamp.Time) {
	s.newer = max(s.recent.Latest, t)
	median := s.recent.Hear(t)
	if s.dated++; s.dated <= len(s.head) {
		s.head[s.dated-1] = t
		s.in.first = clock.Start(s.head[:s.dated]...)
		s.latest = s.in.first
	}
	if s.dated >= len(s.head) {
		s.in.disordered = s.in.disordered || median < s.latest-clock.Jitter
		s.latest = max(s.latest, median)
	}
}

func (s *sampler) sawEnd() { s.in.last = max(s.latest, s.newer) }

// survey outlines the input whose text is t.
func (r *reading) survey(ctx context.Context, p *parser.Parser, t text, stored *storedBytes, inputs int64) error {
	in := stored.in
	p.Survey(in.name, pathOf(r.folder, in.name), r.linesOf(ctx, in, t.head), min(in.near, stamp.Of(time.Now())))
	s := &sampler{in: in, parser: p, source: parser.NewSource(in.name)}
	err := r.sampleAll(ctx, s, t, stored, inputs)
	if s.byUptime { // a sample misses boots, and a line that is moved or skipped changes the times after it
		in.start, in.last, in.disordered = 0, 0, in.disordered && !s.source.CountsFromBoot()
	}
	return err
}

// workingFolder returns "" if it is unknown.
func workingFolder() string {
	folder, _ := os.Getwd()
	return folder
}

// pathOf adds the working folder to a file's name, since that may be what names the node. It does not outvote the file.
func pathOf(folder, name string) string {
	path := filepath.Join(folder, name)
	switch {
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	case folder == "" || name == stdinName:
		return name
	case filepath.Dir(name) == "." && len(parser.NodesInPath(path)) > 1:
		return "./" + name
	}
	return path
}

// linesOf opens the file again only when the lines of its head are not enough.
// It ends quietly at an error, which reading the file will meet again.
func (r *reading) linesOf(ctx context.Context, in *input, head []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		given, whole := 0, dropNULs(bytes.Clone(head[:bytes.LastIndexByte(head, '\n')+1]))
		for line, rest := cutLine(view(whole)); line != ""; line, rest = cutLine(rest) {
			if given++; !yield(line) {
				return
			}
		}
		stored := &storedBytes{reading: r, in: in}
		defer stored.close()
		t, err := decode(stored, sniffSize)
		lines := splitter{text: t}
		for size := probeSize; err == nil && ctx.Err() == nil; size = min(2*size, maxBlock) {
			var block string
			block, err = lines.next(size)
			for line, rest := cutLine(block); line != ""; line, rest = cutLine(rest) {
				if given--; given < 0 && !yield(line) {
					return
				}
			}
		}
	}
}

func (r *reading) sampleAll(ctx context.Context, s *sampler, t text, stored *storedBytes, inputs int64) (err error) {
	in := s.in
	lines := splitter{text: t}
	inHead := func(read int64) bool {
		return read < headBudget/inputs || s.dated < clock.Witnesses && read < maxProbes*probeSize
	}
	stride := probeStride
	if t.verbatim { // one byte more shows the end
		stride = int(min(probeStride, in.size+1))
	}
	var read, reported int64
	for err == nil && !in.disordered && ctx.Err() == nil {
		want := math.MaxInt
		switch {
		case inHead(read):
		case t.verbatim:
			return r.probe(s, stored, stored.offset)
		case r.series(in) != "" && read > rotatedBudget/inputs:
			return nil
		default:
			want = linesPerProbe
			if reported == 0 {
				r.total.Add(in.size)
			}
			r.advance(stored.offset - reported)
			reported = stored.offset
		}
		var block string
		block, err = lines.next(stride)
		read += int64(len(block))
		if err != nil {
			want = math.MaxInt // a short log appended to a long one shows only at the very end
		}
		s.sample(block, want)
	}
	if isFatal(err) || err != nil && read == 0 && !errors.Is(err, io.EOF) {
		return err
	}
	if err != nil {
		s.sawEnd()
	}
	return nil
}

// probe samples a plain file from offset to its end.
func (r *reading) probe(s *sampler, file io.ReaderAt, offset int64) error {
	in := s.in
	stride := max(probeStride, in.size/maxProbes)
	buf := make([]byte, probeSize)
	for ; offset < in.size && !in.disordered; offset += stride {
		want := linesPerProbe
		if tail := max(offset, in.size-probeSize); offset+stride+probeSize >= in.size {
			offset, want = tail, probeSize
		}
		n, err := file.ReadAt(buf, offset)
		if isFatal(err) {
			return err
		}
		text := string(buf[:n])
		start, end := strings.IndexByte(text, '\n')+1, strings.LastIndexByte(text, '\n')+1
		before := s.dated
		s.sample(text[start:end], want)
		if s.dated >= before+clock.Witnesses && s.latest < r.Since.Add(-seekMargin) {
			in.start = offset + int64(start)
		}
		if want == probeSize && s.dated > before {
			s.sawEnd()
		}
	}
	return nil
}

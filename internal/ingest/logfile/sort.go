package logfile

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

const (
	runSize     = 16 << 20 // the text sorted in memory at one time
	entryHeader = 12       // in a run each line follows its time (8 bytes) and its length (4)
)

type timedLine struct {
	time  stamp.Time
	index int
}

// sort reads in and stores its lines as sorted runs, which sortedText merges. A line without a time
// has that of the line before it, so the two stay together.
func (r *reading) sort(ctx context.Context, in *input) error {
	in.start = 0
	r.total.Add(in.size)
	s := r.startStream(ctx, in)
	defer s.close()
	runs, now := sorter{scratch: &r.scratch}, in.first
	for ended := false; !ended; {
		b, err := s.next(ctx)
		if err != nil {
			return err
		}
		line, rest := cutLine(b.text)
		for i := range b.records {
			if isDated(&b.records[i]) {
				now = b.records[i].Time
			}
			runs.add(now, line)
			line, rest = cutLine(rest)
		}
		ended = b.err != nil
		s.release(b)
		if runs.isFull() || ended {
			if err := runs.store(); err != nil {
				return err
			}
		}
	}
	runs.replace(in)
	in.unpacking = nil
	return nil
}

// sorter turns lines into sorted runs. Lines of one time keep their order.
type sorter struct {
	scratch *scratch
	lines   []string
	order   []timedLine
	held    int

	runs     []*io.SectionReader
	stored   int64
	earliest []stamp.Time
	last     stamp.Time
}

func (s *sorter) add(at stamp.Time, line string) {
	const overhead = 32
	s.order, s.lines, s.held = append(s.order, timedLine{at, len(s.lines)}), append(s.lines, line), s.held+len(line)+overhead
}

func (s *sorter) isFull() bool { return s.held >= runSize }

// reverse turns the lines that are held back to front.
func (s *sorter) reverse() {
	slices.Reverse(s.lines)
	slices.Reverse(s.order)
	for i := range s.order {
		s.order[i].index = i
	}
}

// store makes a run of the lines that are held.
func (s *sorter) store() error {
	order := s.order
	if len(order) == 0 {
		return nil
	}
	slices.SortFunc(order, func(a, b timedLine) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return a.index - b.index
	})
	run, err := s.scratch.store(func(w io.Writer) error { return writeRun(w, order, s.lines) })
	s.earliest = append(s.earliest, order[0].time, order[min(1, len(order)-1)].time)
	s.last = max(s.last, order[len(order)-1].time)
	s.runs, s.stored = append(s.runs, run), s.stored+run.Size()
	s.order, s.lines, s.held = order[:0], s.lines[:0], 0
	return err
}

// replace makes the runs stand for in.
func (s *sorter) replace(in *input) {
	if slices.Sort(s.earliest); len(s.earliest) > 0 {
		in.first = clock.Start(s.earliest[:2]...)
	}
	in.runs, in.size, in.last = s.runs, s.stored, s.last
}

func writeRun(w io.Writer, order []timedLine, lines []string) error {
	out := bufio.NewWriterSize(w, maxBlock) // keeps the first error for Flush
	for _, entry := range order {
		line := lines[entry.index]
		header := binary.LittleEndian.AppendUint64(out.AvailableBuffer(), uint64(entry.time))
		_, _ = out.Write(binary.LittleEndian.AppendUint32(header, uint32(len(line)+1)))
		_, _ = out.WriteString(line)
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}

// sortedText reads sorted runs as one text.
type sortedText struct {
	runs stamp.Queue[*run]
	read int64
}

type run struct {
	*bufio.Reader
	left int // of the current line
}

// nextLine moves to the run's next line and returns its time.
func (r *run) nextLine() (stamp.Time, error) {
	header, err := r.Peek(entryHeader)
	if err != nil {
		return 0, err
	}
	time := stamp.Time(binary.LittleEndian.Uint64(header))
	r.left = int(binary.LittleEndian.Uint32(header[8:]))
	_, err = r.Discard(entryHeader)
	return time, err
}

func newSortedText(sections []*io.SectionReader, bufferSize int) (*sortedText, error) {
	t := new(sortedText)
	for rank, section := range sections {
		r := &run{Reader: bufio.NewReaderSize(section, int(min(section.Size(), int64(blockBudget/len(sections)), int64(bufferSize))))}
		time, err := r.nextLine()
		if err != nil {
			return nil, err
		}
		t.runs.Push(time, rank, r)
	}
	return t, nil
}

func (t *sortedText) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(t.runs) == 0 {
			return n, io.EOF
		}
		r := t.runs[0].Item
		got, err := r.Read(p[n:min(len(p), n+r.left)])
		n, r.left, t.read = n+got, r.left-got, t.read+int64(got)
		if err != nil {
			return n, err
		}
		if r.left > 0 {
			continue
		}
		t.read += entryHeader
		switch time, err := r.nextLine(); {
		case err == nil:
			t.runs.Retime(time)
		case errors.Is(err, io.EOF):
			t.runs.Pop()
		default:
			return n, err
		}
	}
	return n, nil
}

// Package logfile reads logs from files, folders, standard input and indices as one stream of records in time order.
//
// The order depends on the logs alone, never on the number of workers or the order of the paths.
// A file in time order keeps its order, small backward steps and stray wild times included; any other
// file, like all JSON, is sorted through a temporary file. Memory does not grow with the length of the logs.
package logfile

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"forewarn/internal/ingest/fields"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// Options says how to read. The zero value reads everything on all cores.
type Options struct {
	Parser       parser.Options
	Since, Until stamp.Time // only lines in [Since, Until); zero leaves that end open
	Workers      int
	Fields       fields.Names            // a site's own, for JSON
	Indices      []Index                 // read besides the paths
	Stdin        io.Reader               // what the path "-" reads
	Progress     func(done, total int64) // in bytes; may be called from several goroutines at once
	Warn         func(string)
}

// reading is what the steps of one Read share.
type reading struct {
	Options
	parsers     chan *parser.Parser // holding one is the licence to use a core
	blocks      sync.Pool
	scratch     scratch
	pages       pages
	room        int64          // in pages, for what is unpacked only to save time
	pieceSize   int            // of the text that is unpacked at one time
	helpers     sync.WaitGroup // those that use pages, and never wait for a pipe
	names       fields.Table
	folder      string // the working one
	dateInName  *regexp.Regexp
	open        atomic.Int64 // streams being read
	overlap     int64        // the most that the plan expects to be open at once
	descriptors int64        // how many files may stay open between reads
	done, total atomic.Int64
}

// Read passes the records of all paths to each, merged by time. The slice is reused after each
// returns; its strings stay valid.
func Read(ctx context.Context, paths []string, opts Options, each func([]parser.Record) error) (Summary, error) {
	r, err := newReading(opts)
	if err != nil {
		return Summary{}, err
	}
	defer r.scratch.close()
	defer r.pages.close()
	defer r.helpers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	found, err := r.find(paths)
	if err != nil {
		return Summary{}, err
	}
	inputs, err := r.plan(ctx, found)
	if err != nil {
		return Summary{}, err
	}
	r.unpackAhead(ctx, inputs)
	m := merger{reading: r, each: each, seen: summarizer{Summary: Summary{Files: len(inputs)}}}
	if err := m.run(ctx, inputs); err != nil {
		return m.seen.summary(), err
	}
	for _, index := range r.Indices {
		paths = append(slices.Clip(paths), index.Name())
	}
	return m.seen.summary(), r.explainNothing(m.seen.Summary, paths, found)
}

func newReading(opts Options) (*reading, error) {
	if opts.Workers <= 0 {
		opts.Workers = runtime.GOMAXPROCS(0)
	}
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	if opts.Progress == nil {
		opts.Progress = func(_, _ int64) {}
	}
	r := &reading{Options: opts, names: fields.NewTable(opts.Fields), parsers: make(chan *parser.Parser, opts.Workers)}
	r.dateInName = regexp.MustCompile(`(19|20)\d\d-?[01]\d-?[0-3]\d`)
	r.folder = workingFolder()
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return nil, fmt.Errorf("cannot find the limit on open files: %w", err)
	}
	r.descriptors = int64(files.Cur / 2)
	r.blocks.New = func() any { return new(block) }
	for range opts.Workers {
		p, err := parser.New(opts.Parser)
		if err != nil {
			return nil, err
		}
		r.parsers <- p
	}
	return r, nil
}

// withParser runs work as one of the workers.
func (r *reading) withParser(work func(*parser.Parser)) {
	p := <-r.parsers
	work(p)
	r.parsers <- p
}

// crowd is how many streams must share the memory and the descriptors.
func (r *reading) crowd() int64 { return max(1, r.overlap, r.open.Load()) }

func (r *reading) advance(bytes int64) { r.Progress(r.done.Add(bytes), r.total.Load()) }

func (r *reading) inPeriod(t stamp.Time) bool {
	return (r.Since == 0 || t >= r.Since) && (r.Until == 0 || t < r.Until)
}

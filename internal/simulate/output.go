package simulate

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"forewarn/parser/stamp"
)

// The layout of an output folder.
const (
	LogsFolder   = "logs"
	FailuresFile = "failures.csv"
	markerFile   = ".simulated"
)

// output gathers lines for each log and writes them in large pieces. It holds no file open,
// so one file for each of many thousand nodes is no trouble.
type output struct {
	printer *printer
	stream  io.Writer // when there is no folder
	folder  string
	pending [][]byte // by log
	held    int
	limit   int
	last    stamp.Time
	date    string
	dayEnd  stamp.Time
}

func newOutput(p *printer, o Options) (*output, error) {
	out := &output{printer: p, stream: o.Stream, folder: o.Folder, pending: make([][]byte, 2), limit: 256 << 10}
	if p.file == "" {
		out.pending, out.limit = make([][]byte, o.Nodes), 32<<20
	}
	if o.Folder == "" {
		return out, nil
	}
	return out, prepareFolder(o.Folder)
}

// prepareFolder replaces an earlier simulation and nothing else.
func prepareFolder(folder string) error {
	logs, marker := filepath.Join(folder, LogsFolder), filepath.Join(folder, markerFile)
	_, err := os.Stat(marker)
	for _, path := range []string{logs, filepath.Join(folder, FailuresFile)} {
		if _, missing := os.Lstat(path); missing == nil && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("will not replace %q, which is not from an earlier simulation: choose another --out", path)
		}
	}
	if err := os.RemoveAll(logs); err != nil {
		return err
	}
	if err := os.MkdirAll(logs, 0o755); err != nil {
		return err
	}
	return os.WriteFile(marker, nil, 0o644)
}

// add returns the length of e's line.
func (o *output) add(e *event) (int, error) {
	if e.at >= o.dayEnd || o.held >= o.limit {
		if err := o.flush(); err != nil {
			return 0, err
		}
		now := o.printer.printed(e.at)
		o.date = now.Format("20060102")
		o.dayEnd = stamp.Of(time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location()))
	}
	log := 0
	if o.printer.file == "" {
		log = int(o.printer.speaker(e))
	} else if o.folder != "" && o.printer.isDaemon(e) {
		log = 1
	}
	before := len(o.pending[log])
	o.pending[log] = o.printer.appendLine(o.pending[log], e)
	size := len(o.pending[log]) - before
	o.held, o.last = o.held+size, e.at
	return size, nil
}

func (o *output) flush() error {
	for log, lines := range o.pending {
		if len(lines) == 0 {
			continue
		}
		if err := o.write(log, lines); err != nil {
			return err
		}
		o.pending[log] = lines[:0]
	}
	o.held = 0
	return nil
}

func (o *output) write(log int, lines []byte) error {
	if o.folder == "" {
		_, err := o.stream.Write(lines)
		return err
	}
	name := "console." + o.printer.names[log]
	if o.printer.file != "" {
		name = []string{o.printer.file, daemonsFile}[log] + "-" + o.date
	}
	path := filepath.Join(o.folder, LogsFolder, name)
	if err := appendFile(path, lines); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, o.last.UTC()) // it gives BSD syslog its year
}

func appendFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// startFailures and addFailure keep the list of true failures, if there is a folder.
func (o *output) startFailures() error {
	if o.folder == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(o.folder, FailuresFile), []byte("time,node,class\n"), 0o644)
}

func (o *output) addFailure(e *event, class string) error {
	if o.folder == "" {
		return nil
	}
	row := fmt.Appendf(nil, "%s,%s,%s\n", o.printer.printed(e.at).Format(stamp.Layout), o.printer.names[e.node], class)
	return appendFile(filepath.Join(o.folder, FailuresFile), row)
}

package listen

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"forewarn/internal/base/disk"
)

const (
	tallyFormat = 1
	tallyBytes  = 128
)

// amount measures input that its sender will not send again.
type amount struct {
	SyslogLines   int `json:"syslog_lines"`
	ForwardChunks int `json:"forward_chunks"`
}

// tally keeps on disk how much input is only in memory, so that the start after a kill can tell what was lost.
// Its file has a fixed size and is overwritten in place, which works on a full disk.
type tally struct {
	counts *counts

	mu      sync.Mutex
	file    *os.File
	waiting amount
}

// openTally counts what the last run left waiting. Its own troubles are only logged, since logs must flow.
func openTally(stateDir string, c *counts) *tally {
	record := disk.Record[amount]{Path: filepath.Join(stateDir, "waiting.json"), Format: tallyFormat}
	lost, err := record.Recover()
	if err != nil {
		c.log.Error("cannot tell whether logs were waiting in memory when the agent last ended", "error", err)
	}
	const why = "they waited in memory for room in the spool when the agent was killed"
	if lost.SyslogLines > 0 {
		c.warn(&c.stats.DroppedLines, lost.SyslogLines, "lost syslog messages before this start", "reason", why)
	}
	if lost.ForwardChunks > 0 {
		c.warn(&c.stats.Refused, lost.ForwardChunks, "lost Forward messages before this start; have their sender ask for acknowledgements", "reason", why)
	}
	t := &tally{counts: c}
	if t.file, err = os.OpenFile(record.Path, os.O_WRONLY|os.O_CREATE, disk.FileMode); err == nil {
		err = errors.Join(t.write(), t.file.Sync())
	}
	t.report(err)
	return t
}

func (t *tally) add(a amount)    { t.change(a.SyslogLines, a.ForwardChunks) }
func (t *tally) remove(a amount) { t.change(-a.SyslogLines, -a.ForwardChunks) }

func (t *tally) change(lines, chunks int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiting = amount{t.waiting.SyslogLines + lines, t.waiting.ForwardChunks + chunks}
	t.report(t.write())
}

// write does not sync: it outlives a kill, and after a power cut it lags.
func (t *tally) write() error {
	text := fmt.Sprintf(`{"format":%d,"state":{"syslog_lines":%d,"forward_chunks":%d}}`, tallyFormat, t.waiting.SyslogLines, t.waiting.ForwardChunks)
	_, err := t.file.WriteAt(fmt.Appendf(nil, "%-*s", tallyBytes, text), 0)
	return err
}

func (t *tally) report(err error) {
	if err != nil {
		t.counts.log.Error("cannot note how many logs wait in memory, so a kill would lose them uncounted", "error", err)
	}
}

func (t *tally) close() { _ = t.file.Close() } // each write has reported its own error

package deliver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/deliver/sink/file"
)

const (
	letterFormat = 1
	lockRetry    = 50 * time.Millisecond
)

// deadLetters is the file of rejected documents, one JSON object a line. A lock shares it with "forewarn resend".
type deadLetters struct {
	path             string
	maxSize, minFree disk.Size
}

func newDeadLetters(stateDir string, s Settings) *deadLetters {
	return &deadLetters{filepath.Join(stateDir, "dead-letters.jsonl"), s.DeadLetterSize, s.MinFree}
}

// SetAside keeps lines about input that could not be read, in a file of their own, which no sink waits for.
func (d *Delivery) SetAside(lines []byte) (path string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockRetry)
	defer cancel()
	return d.badInput.path, d.badInput.add(ctx, lines)
}

func rejectAll(batch *document.Batch, reason string) (rejections []sink.Rejection) {
	for _, entry := range batch.Entries {
		rejections = append(rejections, sink.Rejection{ID: entry.ID, Reason: reason})
	}
	return rejections
}

// lettersFor returns the lines that record a batch's rejections.
func lettersFor(sinkName string, batch *document.Batch, rejections []sink.Rejection) (lines []byte) {
	reasons := make(map[document.ID]string, len(rejections))
	for _, rejection := range rejections {
		reasons[rejection.ID] = rejection.Reason
	}
	for entry, line := range batch.All() {
		if reason, rejected := reasons[entry.ID]; rejected {
			lines = fmt.Appendf(lines, `{"format":%d,"sink":%s,"reason":%s,"id":"%x","unix_micros":%d,"document":%s}`+"\n",
				letterFormat, document.AppendString(nil, sinkName), document.AppendString(nil, reason),
				entry.ID[:], int64(entry.Time), bytes.TrimSpace(line))
		}
	}
	return lines
}

// damaged looks only at the end of the file, which is what a crash tears, since the whole may be long.
func (d *deadLetters) damaged() bool {
	info, err := os.Stat(d.path)
	if err != nil || info.Size() == 0 {
		return false
	}
	letters, err := os.Open(d.path)
	if err != nil {
		return true
	}
	defer letters.Close()
	end := make([]byte, min(info.Size(), 16))
	_, err = letters.ReadAt(end, info.Size()-int64(len(end)))
	return err != nil || !bytes.HasSuffix(bytes.TrimSpace(end), []byte("}"))
}

func (d *deadLetters) lock(ctx context.Context) (*flock.Flock, error) {
	// The folder itself is locked: a lock file could be left owned by whoever ran "forewarn resend".
	lock := flock.New(filepath.Dir(d.path), flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("cannot lock the dead letters: %w", err)
	}
	return lock, nil
}

// add syncs the lines to the file. At the cap it fails, and so holds up the sink: nothing is dropped.
func (d *deadLetters) add(ctx context.Context, lines []byte) error {
	lock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	to, err := file.New(file.Settings{Path: d.path, MaxSize: d.maxSize}, d.minFree)
	if err != nil {
		return err
	}
	if _, err = to.Events.Send(ctx, &document.Batch{JSON: lines}); errors.Is(err, file.ErrMaxSize) {
		err = fmt.Errorf(`%q has reached its dead_letter_size of %v: run "forewarn resend", or move the file away`, d.path, d.maxSize)
	}
	return errors.Join(err, to.Close())
}

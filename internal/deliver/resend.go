package deliver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/parser/stamp"
)

// Resent is the outcome of Resend.
type Resent struct {
	Path       string // the file or folder of the first letter that was kept, or else the dead-letter file
	Sent, Kept int
	Reason     error // why that one was kept
}

// resending is one call of Resend.
type resending struct {
	Resent
	place string           // the file or folder that is being sent
	down  map[string]error // by sink, so that a dead one is waited for only once
}

// Resend sends the dead letters to their sinks again, and keeps those that are still not delivered.
// It may run beside the plugin or agent that owns stateDir.
func Resend(ctx context.Context, stateDir string, s Settings, log *slog.Logger) (Resent, error) {
	letters, calendar := newDeadLetters(stateDir, s.withDefaults()), elasticsearch.NewCalendar(time.Now)
	r := resending{Resent: Resent{Path: letters.path}, place: letters.path, down: map[string]error{}}
	sinks := func() ([]sink.Destination, error) { return s.destinations(calendar, log) }
	if err := r.sendFile(ctx, letters, sinks); err != nil {
		return r.Resent, err
	}
	paths, err := removedLetters(stateDir)
	r.place = filepath.Join(stateDir, removedFolder)
	for i := 0; i < len(paths) && err == nil; i++ {
		err = r.sendFile(ctx, &deadLetters{path: paths[i]}, sinks)
	}
	return r.Resent, err
}

// sendFile opens the sinks anew, since send closes them.
func (r *resending) sendFile(ctx context.Context, letters *deadLetters, sinks func() ([]sink.Destination, error)) error {
	destinations, err := sinks()
	if err != nil {
		return err
	}
	lock, err := letters.lock(ctx)
	if err != nil {
		return fmt.Errorf("%w: give the state_dir of the plugin or agent, and run as its user", err)
	}
	defer lock.Close()
	content, err := os.ReadFile(letters.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	batches := map[string]*document.Batch{}
	for _, destination := range destinations {
		batches[destination.Name] = new(document.Batch)
		for _, name := range destination.OtherNames {
			batches[name] = cmp.Or(batches[name], batches[destination.Name])
		}
	}
	kept := r.sort(content, batches)
	for _, destination := range destinations {
		kept = append(kept, r.send(ctx, destination, batches[destination.Name])...)
	}
	if len(kept) == 0 {
		return os.Remove(letters.path)
	}
	if bytes.Equal(kept, content) {
		return nil
	}
	return disk.Replace(letters.path, kept)
}

// sort adds each letter to its sink's batch, and returns the lines that belong in none.
func (r *resending) sort(content []byte, batches map[string]*document.Batch) (kept []byte) {
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\uFEFF"))) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		if err := addLetter(line, batches); err != nil {
			r.keep(1, fmt.Errorf("line %d %w", number, err))
			kept = append(append(kept, line...), '\n')
		}
	}
	return kept
}

func addLetter(line []byte, batches map[string]*document.Batch) error {
	var letter struct {
		Format   int
		Sink, ID string
		Time     stamp.Time `json:"unix_micros"`
		Document json.RawMessage
	}
	err := json.Unmarshal(line, &letter)
	id, idErr := hex.DecodeString(letter.ID)
	if err != nil || idErr != nil || len(id) != len(document.ID{}) || letter.Format != letterFormat || letter.Document == nil {
		return fmt.Errorf("is not a dead letter of format %d, which is one JSON object a line in UTF-8", letterFormat)
	}
	if batches[letter.Sink] == nil {
		return fmt.Errorf(`is for %q, which is no configured sink: configure it, or edit "sink"`, letter.Sink)
	}
	batches[letter.Sink].Add(document.ID(id), letter.Time, append(letter.Document, '\n'))
	return nil
}

// send returns the letters that remain.
func (r *resending) send(ctx context.Context, destination sink.Destination, batch *document.Batch) []byte {
	defer destination.Close()
	if len(batch.Entries) == 0 {
		return nil
	}
	var rejections []sink.Rejection
	err := r.down[destination.Name]
	if err == nil {
		rejections, err = destination.Events.Send(ctx, batch)
	}
	for errors.Is(err, sink.ErrPartial) && ctx.Err() == nil {
		time.Sleep(firstWait)
		rejections, err = destination.Events.Send(ctx, batch)
	}
	if cached, ok := destination.Events.(interface{ Sync() error }); ok && err == nil {
		err = cached.Sync() // before the letters, which are the only other copy, are removed
	}
	if r.down[destination.Name] = err; err != nil {
		rejections = append(rejections, rejectAll(batch, err.Error())...)
	}
	kept := lettersFor(destination.Name, batch, rejections)
	count := bytes.Count(kept, []byte("\n"))
	if r.Sent += len(batch.Entries) - count; count > 0 {
		r.keep(count, errors.New(rejections[0].Reason))
	}
	return kept
}

func (r *resending) keep(count int, reason error) {
	if r.Kept == 0 {
		r.Path, r.Reason = r.place, reason
	}
	r.Kept += count
}

package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/internal/deliver/spool"
)

// Settings are the delivery's part of the configuration. A zero field has its default.
type Settings struct {
	Sinks          []Sink        `yaml:"sinks"`
	SpoolSize      disk.Size     `yaml:"spool_size"`
	DeadLetterSize disk.Size     `yaml:"dead_letter_size"`
	MinFree        disk.Size     `yaml:"min_free"`
	DrainTimeout   time.Duration `yaml:"drain_timeout"`
}

// DefaultDrainTimeout is how long a stop may take, unless drain_timeout is given.
const DefaultDrainTimeout = 30 * time.Second

// ErrNoSink is returned by Open. Validate allows it, since offline commands read the same configuration.
var ErrNoSink = errors.New("there is nowhere to deliver: list a file, elasticsearch, forward or kafka under sinks, or give the plugin a file or url")

func (s *Settings) withDefaults() Settings {
	return Settings{
		Sinks:          s.Sinks,
		SpoolSize:      cmp.Or(s.SpoolSize, 4*disk.GiB),
		DeadLetterSize: cmp.Or(s.DeadLetterSize, 256*disk.MiB),
		MinFree:        cmp.Or(s.MinFree, 512*disk.MiB),
		DrainTimeout:   cmp.Or(s.DrainTimeout, DefaultDrainTimeout),
	}
}

// Floor is the free space that whatever writes to disk must leave.
func (s *Settings) Floor() disk.Size { return s.withDefaults().MinFree }

// Validate checks the settings and reads the files that they name. It connects to nothing.
func (s *Settings) Validate() error {
	settings := s.withDefaults()
	if settings.SpoolSize < spool.MinSize {
		return fmt.Errorf("spool_size is %v: give at least %v, with a unit, as in 4GiB", s.SpoolSize, spool.MinSize)
	}
	if s.DrainTimeout < 0 {
		return fmt.Errorf("drain_timeout is %v: give a positive time, such as 30s", s.DrainTimeout)
	}
	_, err := s.destinations(nil, nil)
	return err
}

// Result is the outcome of trying one sink.
type Result struct {
	Sink string
	Err  error
}

// Check tries every sink at once, and stores nothing. Settings that cannot be used give a single Result.
func Check(ctx context.Context, s Settings) []Result {
	destinations, err := s.destinations(elasticsearch.NewCalendar(time.Now), slog.New(slog.DiscardHandler))
	if err != nil {
		return []Result{{"sinks", err}}
	}
	results := make([]Result, len(destinations))
	var checks sync.WaitGroup
	for i, destination := range destinations {
		checks.Go(func() {
			results[i] = Result{destination.Name, errors.Join(destination.Events.Check(ctx), destination.Close())}
		})
	}
	checks.Wait()
	return results
}

// Abandoned measures what waits in a state folder for sinks that are not among these, and that no new sink would take over.
func Abandoned(stateDir string, sinks []string) map[string]disk.Size {
	backlogs, _ := spool.Abandoned(filepath.Join(stateDir, "spool"), sinks) // there may be no spool yet, or none that this user may read
	return backlogs
}

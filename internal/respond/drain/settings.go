package drain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"forewarn/internal/pipeline/alert"
)

// Settings say what may be done through a scheduler. With none of them given, it is only read.
type Settings struct {
	Poll time.Duration `yaml:"poll"`

	Drain            bool     `yaml:"drain"`
	DrainDeclining   bool     `yaml:"drain_declining"`
	CheckpointSignal string   `yaml:"checkpoint_signal"`
	CheckpointUsers  []string `yaml:"checkpoint_users"`

	DryRun bool `yaml:"dry_run"`
	// Pointers, because a limit of 0 must not turn into the default.
	MaxPerHour *uint    `yaml:"max_per_hour"`
	MaxNodes   *uint    `yaml:"max_nodes"`
	MaxPercent *float64 `yaml:"max_percent"`
	Protected  []string `yaml:"protected"`
	StopFile   string   `yaml:"stop_file"`
}

func (s *Settings) validate() error {
	signals := []string{"USR1", "USR2", "URG", "HUP", "INT", "TERM"}
	switch {
	case s.Poll != 0 && s.Poll < time.Second:
		return fmt.Errorf("poll is %v: give at least 1s", s.Poll)
	case s.CheckpointSignal != "" && !slices.Contains(signals, s.signal()):
		return fmt.Errorf("checkpoint_signal is %q: use one of %s", s.CheckpointSignal, strings.Join(signals, ", "))
	case !(s.maxPercent() >= 0 && s.maxPercent() <= 100):
		return fmt.Errorf("max_percent is %v: give a number from 0 to 100", s.maxPercent())
	}
	return nil
}

// Cap returns how many nodes of a machine may stand drained by Forewarn at once.
func (s *Settings) Cap(machine int) int {
	return int(min(s.maxNodes(), s.percentCap(machine)))
}

func (s *Settings) percentCap(machine int) uint { return uint(float64(machine) * s.maxPercent() / 100) }

// Acts reports whether anything is to be done to the scheduler, if only in a dry run.
func (s *Settings) Acts() bool { return s.Drains() || s.CheckpointSignal != "" }

// Drains reports whether any kind of case is to be drained.
func (s *Settings) Drains() bool { return s.Drain || s.DrainDeclining }

// asked returns what the site wants done about a case. A signal may end a job, so only an imminent alert sends one:
// a job that used a broken part has lost its state, and days ahead there is time to finish.
func (s *Settings) asked(c Case) (drain, signal bool) {
	if c.Kind == alert.Declining {
		return s.DrainDeclining, false
	}
	return s.Drain, s.CheckpointSignal != "" && c.Failure == nil
}

func (s *Settings) signal() string {
	return strings.TrimPrefix(strings.ToUpper(s.CheckpointSignal), "SIG")
}
func (s *Settings) poll() time.Duration { return cmp.Or(s.Poll, 30*time.Second) }
func (s *Settings) hourly() int         { return int(min(given(s.MaxPerHour, 4), math.MaxInt)) }
func (s *Settings) maxNodes() uint      { return given(s.MaxNodes, 10) }
func (s *Settings) maxPercent() float64 { return given(s.MaxPercent, 2) }

func given[T uint | float64](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

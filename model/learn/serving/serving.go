// Package serving is a running service's part in learning: it keeps the history, and finds the model that is promoted.
// Training is another process's work. No trouble here stops a chunk, or the model that is serving.
package serving

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/guard"
	"forewarn/internal/base/throttle"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/model/learn/eventlog"
	"forewarn/model/learn/registry"
	"forewarn/parser"
)

// Options come from one configuration.
type Options struct {
	registry.Settings
	StateDir   string
	MinFree    disk.Size
	ModelDir   string
	Engine     string
	Configured *model.Model // nil when there is none
	Given      model.Given  // in force in the configured model, and put in force in each promoted one
	Now        func() time.Time
	Log        *slog.Logger
}

// Learning touches no file until it is used. Promoted may run beside Stage and Commit.
type Learning struct {
	options   Options
	Registry  registry.Registry
	history   *eventlog.Writer // nil while learning is off
	reminders *throttle.Log

	enrolled bool
	seen     registry.Version
}

// New returns the part that these options give a service.
func New(o Options) *Learning {
	return &Learning{options: o, Registry: registry.In(o.StateDir), reminders: throttle.New(o.Log, time.Minute, o.Now)}
}

func (l *Learning) base() registry.Base {
	return registry.Base{Dir: l.options.ModelDir, ID: l.options.Configured.ID}
}

// Enrol begins the history, and tells the learner of the configuration. The state folder must be locked.
// It reports whether files were missing, which unlike damaged ones leave nothing behind to count.
func (l *Learning) Enrol() (filesMissing bool) {
	o := &l.options
	if err := errors.Join(l.Registry.Recover(), eventlog.Recover(l.Registry.History())); err != nil {
		o.Log.Error("cannot use some of learning's files, so it goes on with what is left; see `forewarn model status`", "error", err)
		l.seen, filesMissing = registry.Version{}, errors.Is(err, fs.ErrNotExist)
	}
	if l.enrolled = true; o.Enabled {
		l.history = eventlog.NewWriter(l.Registry.History(), cmp.Or(o.HistorySize, registry.DefaultHistorySize), o.MinFree)
	}
	if o.Configured == nil {
		return filesMissing
	}
	changed, err := l.Registry.Enrol(registry.Enrolment{Base: l.base(), Enabled: o.Enabled, AutoPromote: o.AutoPromote, MinFree: o.MinFree, Given: o.Given})
	if err != nil {
		o.Log.Error("cannot set up learning; the configured model serves", "error", err)
	} else if changed {
		o.Log.Info("the configured model has changed, so it serves in place of any that was promoted", "model", o.Configured.ID)
	}
	return filesMissing
}

// Promoted returns the model that should serve in place of this one, or nil. Loading it may take seconds.
func (l *Learning) Promoted(serving *model.Model) (next *model.Model) {
	version := l.Registry.Version()
	if version == l.seen || l.options.Configured == nil {
		return nil
	}
	l.seen = version
	if err := guard.Func(func() (err error) { next, err = l.latestWhole(serving); return err })(); err != nil {
		l.options.Log.Error("cannot use the promoted model: see `forewarn model status`", "serving", cmp.Or(next, serving).ID, "error", err)
	}
	if next == serving {
		return nil
	}
	return next
}

// latestWhole falls back on earlier promotions, and then on the configured model.
func (l *Learning) latestWhole(serving *model.Model) (_ *model.Model, refused error) {
	state, err := l.Registry.State()
	switch {
	case errors.Is(err, registry.ErrNotEnrolled), err == nil && !l.enrolled && !l.base().Keeps(state.Base):
		return serving, nil
	case err != nil:
		return serving, err
	case !l.base().Keeps(state.Base):
		return serving, errors.New("it descends from another model than the configured one")
	}
	for _, id := range slices.Backward(state.Promoted) {
		if id == serving.ID {
			return serving, refused
		}
		m, err := l.Registry.Load(state, id, l.options.Engine)
		if err == nil {
			l.options.Given.Apply(m)
			return m, refused
		}
		refused = errors.Join(refused, err)
	}
	return l.options.Configured, refused
}

// Stage comes before the spool has the lines, and Commit after, so that a retry records nothing twice.
func (l *Learning) Stage(records []parser.Record, out *pipeline.Output) {
	if l.history != nil {
		l.history.Stage(records, out)
	}
}

// Commit keeps what was staged.
func (l *Learning) Commit() {
	if l.history == nil {
		return
	}
	if err := guard.Func(func() error { return l.history.Commit(l.options.Now()) })(); err != nil {
		l.reminders.Warn("cannot keep history, so learning leaves this time out; logs still flow", "error", err)
	}
}

// Close ends the history.
func (l *Learning) Close() error {
	if l.history == nil {
		return nil
	}
	return l.history.Close()
}

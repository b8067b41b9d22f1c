package logfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"forewarn/parser"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// series returns what the rotated files of one log have in common, or "" for any other file.
func (r *reading) series(in *input) string {
	folder, base := filepath.Split(in.name)
	if !r.dateInName.MatchString(base) {
		return ""
	}
	return folder + r.dateInName.ReplaceAllString(base, "*")
}

// written returns about when a log was last written, which gives a year to lines that have none.
// Copying a file renews its modification time, so a much older date in its name is believed instead.
func (r *reading) written(in *input) stamp.Time {
	const muchOlder = 300 * 24 * time.Hour
	day, err := time.Parse("20060102", strings.ReplaceAll(r.dateInName.FindString(filepath.Base(in.name)), "-", ""))
	if end := stamp.Of(day.AddDate(0, 0, 1)); err == nil && in.near.Sub(end) > muchOlder {
		return end
	}
	return in.near
}

// plan finds out when each input begins, sorts those that need it, and returns those worth reading,
// earliest first.
func (r *reading) plan(ctx context.Context, found []*input) ([]*input, error) {
	for _, in := range found {
		if in.pipe != nil {
			if err := r.spool(ctx, in); err != nil {
				return nil, err
			}
		}
		in.near = r.written(in)
		r.total.Add(in.size)
	}
	r.room, r.pieceSize = roomToUnpack(), max(sniffSize, min(blockBudget/max(1, len(found)), maxBlock))
	if err := r.surveyAll(ctx, found); err != nil {
		return nil, err
	}
	inputs := r.usable(found)
	for _, in := range inputs {
		if in.disordered {
			if err := r.sort(ctx, in); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(inputs, func(a, b *input) int { return cmp.Compare(a.first, b.first) })
	inputs = r.touchingPeriod(inputs)
	r.overlap = mostAtOnce(inputs)
	total := r.done.Load()
	for _, in := range inputs {
		total += in.size - in.start
	}
	r.total.Store(total)
	return inputs, nil
}

// surveyAll returns the error of the first input that has one. Its workers go from input to input, since a goroutine
// for each of thousands of small files would spend its time growing its stack.
func (r *reading) surveyAll(ctx context.Context, inputs []*input) error {
	var workers sync.WaitGroup
	var taken atomic.Int64
	errs := make([]error, len(inputs))
	for range r.Workers {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(inputs)); i = taken.Add(1) - 1 {
				errs[i] = r.surveyOne(ctx, inputs[i], int64(len(inputs)))
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}

func (r *reading) surveyOne(ctx context.Context, in *input, inputs int64) error {
	if in.pipe != nil {
		in.first = math.MinInt64 // unknown, so it is opened at once
		return nil
	}
	r.withParser(func(p *parser.Parser) { in.skip = r.examine(ctx, in, p, inputs) })
	if in.named && isFatal(in.skip) || in.index != nil && in.skip != nil || errors.Is(in.skip, errScratch) {
		return cannotRead(in.name, in.skip)
	}
	if in.first == 0 && in.last == 0 {
		in.first = in.near
	}
	return ctx.Err()
}

// examine sorts JSON and outlines any other log, which is one of so many inputs.
func (r *reading) examine(ctx context.Context, in *input, p *parser.Parser, inputs int64) error {
	if in.index != nil {
		return r.sortDocuments(ctx, in, p, text{}, nil)
	}
	stored := &storedBytes{reading: r, in: in}
	defer stored.close()
	t, err := decode(stored, sniffSize)
	if err != nil {
		return err
	}
	if isJSON(t, p) {
		return r.sortDocuments(ctx, in, p, t, stored)
	}
	if in.verbatim, in.compression = t.verbatim, t.compression; t.compression != nil {
		in.unpacking = r.newUnpacking(in)
	}
	if t.compression == nil || !t.compression.slow {
		return r.survey(ctx, p, t, stored, inputs)
	}
	k := &keeper{Reader: t.Reader, reading: r, kept: spill{pages: &r.pages}}
	t.Reader = k
	err = r.survey(ctx, p, t, stored, inputs)
	const worthKeeping = 8 // an eighth of the work
	wanted := in.disordered || r.Since == 0 && r.Until == 0 && stored.offset*worthKeeping >= in.size
	k.handOver(ctx, in.unpacking, err == nil && in.parsed && wanted)
	return err
}

// usable leaves out empty and unreadable files, and whatever else lies in a folder beside the logs.
// When nothing is left the error says why, so there is no warning.
func (r *reading) usable(found []*input) (inputs []*input) {
	var warnings, notLogs []string
	for _, in := range found {
		switch {
		case in.skip != nil:
			if isDamage(in.skip) {
				in.skip = damaged(in.skip)
			}
			warnings = append(warnings, fmt.Sprintf("skipped %s: %v", in.name, in.skip))
		case in.parsed || in.pipe != nil || in.named && in.unparsed.File != "":
			inputs, warnings = append(inputs, in), append(warnings, in.notes...)
		case in.unparsed.File != "":
			notLogs = append(notLogs, in.name)
		}
	}
	if len(notLogs) > 0 {
		warnings = append(warnings, "skipped "+shortList(notLogs)+": not in a known log format")
	}
	if !slices.ContainsFunc(inputs, func(in *input) bool { return in.parsed || in.pipe != nil }) {
		return nil
	}
	for _, warning := range warnings {
		r.Warn(warning)
	}
	return inputs
}

func isDamage(err error) bool {
	_, named := errors.AsType[formError](err)
	return !isFatal(err) && !named
}

func damaged(err error) error {
	return fmt.Errorf("the archive is cut short or damaged (%w); copy it again if you can", err)
}

// mostAtOnce counts the inputs that overlap in time. They must be sorted by start.
func mostAtOnce(inputs []*input) (most int64) {
	var ends stamp.Queue[struct{}]
	for _, in := range inputs {
		for len(ends) > 0 && ends[0].Time <= in.first {
			ends.Pop()
		}
		ends.Push(cmp.Or(in.last, math.MaxInt64), 0, struct{}{})
		most = max(most, int64(len(ends)))
	}
	return most
}

// touchingPeriod drops the inputs that lie wholly outside the period. They must be sorted by start.
func (r *reading) touchingPeriod(inputs []*input) []*input {
	previous := map[string]*input{}
	for _, in := range inputs {
		name := r.series(in)
		if before := previous[name]; before != nil && name != "" && before.last == 0 && before.first+clock.Jitter < in.first {
			before.last = in.first // a rotated file ends where the next begins
		}
		previous[name] = in
	}
	return slices.DeleteFunc(inputs, func(in *input) bool {
		return r.Until != 0 && in.first > r.Until+clock.Jitter || r.Since != 0 && in.last != 0 && in.last < r.Since-clock.Jitter
	})
}

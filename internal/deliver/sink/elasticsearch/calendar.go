package elasticsearch

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/parser/stamp"
)

const (
	dayLayout  = "2006.01.02"
	otherDates = "other-dates"

	nearDays = 7
	// A cluster allows 1,000 shards a node by default, and an index takes two.
	maxFarDays = 200
)

// Calendar decides which days get an index of their own, so that a feed with wild dates cannot exhaust a cluster.
// Days near today always do. So do the first 200 other days of this century, which lets old logs be loaded; they are
// remembered, because a document that is sent twice must go to the same index. The rest share one index.
//
// It also remembers which indices have stood in for one that took no documents.
type Calendar struct {
	file        disk.Record[[]string]
	standInFile disk.Record[map[string][]string]
	now         func() time.Time
	log         *slog.Logger

	mu       sync.Mutex
	farDays  []string
	standIns map[string][]string // by the index that they stood in for, oldest first
}

// NewCalendar returns a calendar that is kept only in memory.
func NewCalendar(now func() time.Time) *Calendar {
	return &Calendar{now: now, log: slog.New(slog.DiscardHandler)}
}

// Keep loads the calendar from a file and from one beside it, and saves it there from now on.
// A damaged file is logged and begun afresh.
func (c *Calendar) Keep(path string) error {
	c.file = disk.Record[[]string]{Path: path, Format: 1, Key: "days"}
	c.standInFile = disk.Record[map[string][]string]{Path: filepath.Join(filepath.Dir(path), "index-stand-ins.json"), Format: 1}
	return errors.Join(load(c.file, &c.farDays, c.log), load(c.standInFile, &c.standIns, c.log))
}

func load[T any](file disk.Record[T], into *T, log *slog.Logger) (err error) {
	if *into, err = file.Recover(); err == nil || errors.Is(err, fs.ErrPermission) {
		return err
	}
	log.Error("a record of which index takes which day is damaged, and is begun afresh; "+
		"nothing is lost, but an old line that is sent again may be stored in a second index", "error", errors.Join(err, file.Save(*into)))
	return nil
}

func (c *Calendar) today() string { return c.now().UTC().Format(dayLayout) }

func (c *Calendar) standInsFor(index string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.standIns[index])
}

// addStandIn must succeed before a document is sent to the stand-in.
func (c *Calendar) addStandIn(index, standIn string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.standIns[index], standIn) {
		return nil
	}
	all := map[string][]string{}
	maps.Copy(all, c.standIns)
	all[index] = append(slices.Clip(all[index]), standIn)
	if c.standInFile.Path != "" {
		if err := c.standInFile.Save(all); err != nil {
			return err
		}
	}
	c.standIns = all
	return nil
}

// suffix returns the end of the index name for a document's time.
func (c *Calendar) suffix(at stamp.Time) (string, error) {
	day := at.UTC().Truncate(24 * time.Hour)
	name := day.Format(dayLayout)
	if day.Sub(c.now().Truncate(24*time.Hour)).Abs() <= nearDays*24*time.Hour {
		return name, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.farDays, name) {
		return name, nil
	}
	if day.Year()/100 != 20 || len(c.farDays) >= maxFarDays {
		return otherDates, nil
	}
	days := append(slices.Clip(c.farDays), name)
	if c.file.Path != "" {
		if err := c.file.Save(days); err != nil {
			return "", err
		}
	}
	c.farDays = days
	return name, nil
}

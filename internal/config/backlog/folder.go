package backlog

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
	"forewarn/internal/config/fluentbit"
)

// owner is the output that last started with a folder.
type owner struct {
	Config string   `json:"fluent_bit"`
	Inputs []string `json:"inputs"`
	Alias  string   `json:"alias"`
	Match  string   `json:"match"`
	Alone  bool     `json:"alone"` // its Fluent Bit had no other forewarn output
	Left   bool     `json:"left"`  // its Fluent Bit has since started without the folder
}

func ownerOf(p fluentbit.Process, output fluentbit.Plugin) owner {
	return owner{
		Config: p.Config, Inputs: p.Inputs, Alone: len(p.Plugins) == 1,
		Alias: output.Key("alias"), Match: cmp.Or(output.Key("match_regex"), output.Key("match")),
	}
}

func ownerFile(folder string) disk.Record[*owner] {
	return disk.Record[*owner]{Path: filepath.Join(folder, "owner.json"), Format: 1}
}

// isIn also asks for an input in common, since variables can make several Fluent Bits of one file.
func (o *owner) isIn(p fluentbit.Process) bool {
	return o != nil && o.Config == p.Config && o.sharesInput(p)
}

// isElsewhere reports whether another Fluent Bit, which may be stopped just now, has yet to take the folder up.
func (o *owner) isElsewhere(p fluentbit.Process) bool {
	if o == nil || o.Left || o.Config == p.Config {
		return false
	}
	_, err := os.Stat(o.Config)
	return err == nil && !o.sharesInput(p)
}

func (o *owner) sharesInput(p fluentbit.Process) bool {
	return slices.ContainsFunc(o.Inputs, func(input string) bool { return slices.Contains(p.Inputs, input) })
}

// mayBe compares two outputs of one Fluent Bit.
func (o *owner) mayBe(now owner) bool {
	switch {
	case o.Alone && now.Alone:
		return true
	case o.Alias != "" && now.Alias != "":
		return o.Alias == now.Alias
	}
	return o.Match == now.Match
}

// startedTogether reports whether a folder was made just after one of a Fluent Bit's own files, and so at the same
// first start: inputs start before outputs. Nothing else tells whose a folder with no owner is.
func startedTogether(folder string, p fluentbit.Process) bool {
	const longestStart = time.Minute
	made, known := birth(folder)
	return known && slices.ContainsFunc(p.Files, func(file string) bool {
		before, known := birth(file)
		return known && !before.After(made) && made.Sub(before) < longestStart
	})
}

func birth(path string) (at time.Time, known bool) {
	var info unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &info)
	return time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)), err == nil && info.Mask&unix.STATX_BTIME != 0
}

// holdsBacklog relies on a spool that is drained at a stop keeping no segment.
func holdsBacklog(folder string) bool {
	entries, _ := os.ReadDir(filepath.Join(folder, "spool"))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) == ".segment" })
}

// whileUnused runs work under the spool's own lock.
func whileUnused(folder string, work func() error) error {
	lock := flock.New(filepath.Join(folder, "spool", "lock"), flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	if err != nil || !locked {
		return cmp.Or(err, errInUse)
	}
	return errors.Join(work(), lock.Close())
}

var errInUse = errors.New("another Forewarn is using it")

func inUse(folder string) bool {
	return errors.Is(whileUnused(folder, func() error { return nil }), errInUse)
}

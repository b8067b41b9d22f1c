package spool

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"forewarn/test/testenv"
)

// Whatever is written over any of a spool's files, no document is read that was not stored.
func FuzzDamagedSpool(f *testing.F) {
	f.Add(uint8(0), uint16(9), []byte{0xff, 0xff}, false)
	f.Add(uint8(1), uint16(blockSize), []byte{}, true)
	f.Fuzz(func(t *testing.T, file uint8, offset uint16, damage []byte, cut bool) {
		dir, quiet := t.TempDir(), options(t, "sink")
		quiet.Log = slog.New(slog.DiscardHandler)
		s, err := Open(dir, quiet)
		check(t, err)
		fill(t, s, 1, 2, 3)
		check(t, s.Close())

		paths, err := filepath.Glob(filepath.Join(dir, "*"))
		check(t, err)
		path := paths[int(file)%len(paths)]
		data, err := os.ReadFile(path)
		check(t, err)
		at := int(offset) % (len(data) + 1)
		if end := at + copy(data[at:], damage); cut {
			data = data[:end]
		}
		check(t, os.WriteFile(path, data, 0o600))

		testenv.InProportion(t, len(data), func() {
			if s, err = Open(dir, quiet); err == nil {
				unread(t, s.Cursors()[0], Events)
				check(t, s.Close())
			}
		})
	})
}

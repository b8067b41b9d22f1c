package spool

import (
	"errors"
	"log/slog"

	"forewarn/internal/base/disk"
)

// Abandoned measures, by name, the backlogs that opening the spool in dir with these consumers would leave to no consumer.
// It changes nothing and takes no lock, so it can look at a spool that is in use.
func Abandoned(dir string, consumers []string) (map[string]disk.Size, error) {
	s := &Spool{dir: dir, options: Options{Log: slog.New(slog.DiscardHandler)}, damaged: map[place]bool{}}
	found, err := s.readCursors(nil)
	if err != nil {
		return nil, err
	}
	change := s.planTakeover(found, consumers)
	end, known, endErr := s.readAcknowledged()
	sizes, sizeErr := s.fileSizes()
	for number, size := range sizes {
		if known && number == end.segment() { // the file is padded to whole blocks
			size = end.offset()
		}
		s.segments = append(s.segments, segment{Number: number, Size: size})
	}
	backlogs := map[string]disk.Size{}
	for path, record := range change.gone {
		if size := s.bytesFrom(record.Progress.oldest()); size > 0 && !change.hasHeir(path) {
			backlogs[record.name()] = disk.Size(size)
		}
	}
	return backlogs, errors.Join(endErr, sizeErr)
}

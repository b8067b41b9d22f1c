package spool

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func wantDamage(t *testing.T, s *Spool, want int) {
	t.Helper()
	if _, got := s.Usage(); got != want {
		t.Errorf("%d damaged places, want %d; the last is %q", got, want, s.LastDamage())
	}
}

func rewrite(change func([]byte) []byte) func(*testing.T, string) {
	return func(t *testing.T, path string) { edit(t, path, change) }
}

var harms = map[string]func(t *testing.T, path string){
	"missing": func(t *testing.T, path string) { check(t, os.Remove(path)) },
	"emptied": rewrite(func([]byte) []byte { return nil }),
	"halved":  rewrite(func(data []byte) []byte { return data[:len(data)/2] }),
	"garbled": rewrite(func(data []byte) []byte { return bytes.Repeat([]byte{0xa5}, len(data)+100) }),
	"flipped": rewrite(func(data []byte) []byte { return flip(len(data) * 2 / 5)(data) }),
}

func count(from, to int) (numbers []int) {
	for n := from; n <= to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func TestEveryLossFromASegmentIsCountedAndLogged(t *testing.T) {
	segmentHarms := map[string]func(*testing.T, string){
		"cut between commits": rewrite(func(data []byte) []byte { return data[:frame] }),
		"last commit flipped": rewrite(func(data []byte) []byte { return flip(bytes.LastIndex(data, []byte("  \n")) - blockSize)(data) }),
		"swapped": func(t *testing.T, path string) {
			other := filepath.Join(filepath.Dir(path), "0000000000"+segmentSuffix)
			if other == path {
				other = strings.Replace(path, "0.segment", "2.segment", 1)
			}
			for _, move := range [][2]string{{path, path + "~"}, {other, path}, {path + "~", other}} {
				check(t, os.Rename(move[0], move[1]))
			}
		},
	}
	maps.Copy(segmentHarms, harms)
	for name, harm := range segmentHarms {
		for _, when := range []string{"stopped", "killed", "running"} {
			for number := range uint32(3) {
				t.Run(fmt.Sprint(name, " ", when, " ", number), func(t *testing.T) {
					t.Parallel()
					var log strings.Builder
					o := options(t, "sink")
					o.Log = slog.New(slog.NewTextHandler(&log, nil))
					s, err := Open(t.TempDir(), o)
					check(t, err)
					fill(t, s, count(1, 30)...)
					dir := s.dir
					if when == "killed" {
						dir = crashed(t, s)
					}
					if when != "running" {
						check(t, s.Close())
					}
					if harm(t, filepath.Join(dir, filepath.Base(s.segmentPath(number)))); when != "running" {
						s, err = Open(dir, o)
						check(t, err)
					}
					fill(t, s, 31, 32)
					got, _ := unread(t, s.Cursors()[0], Events)
					_, damaged := s.Usage()
					if check(t, s.Close()); len(got) == 32 || !slices.IsSorted(got) || !slices.Equal(got[len(got)-2:], []int{31, 32}) {
						t.Errorf("read %v", got)
					}
					if damaged == 0 || damaged > 2 || strings.Count(log.String(), "level=ERROR") != damaged {
						t.Errorf("%d damaged places, and the log is\n%s", damaged, &log)
					}
				})
			}
		}
	}
}

func TestADamagedSideFileIsCountedOnceAndLosesNoDocument(t *testing.T) {
	for name, harm := range harms {
		for _, file := range []string{"format", "inventory", "acknowledged", "checkpoint", "cursor"} {
			t.Run(name+" "+file, func(t *testing.T) {
				t.Parallel()
				s := mustOpen(t, t.TempDir(), "quick", "slow")
				fill(t, s, count(1, 15)...)
				catchUp(t, s.Cursors()[1])
				fill(t, s, 16)
				check(t, s.Checkpoint([]byte{100}))
				fill(t, s, 17)
				catchUp(t, s.Cursors()[0])
				dir, path := crashed(t, s), file
				if file == "cursor" {
					path = filepath.Base(s.cursorPath("slow"))
				}
				harm(t, filepath.Join(dir, path))
				for _, damage := range []int{1, 0} {
					s = mustOpen(t, dir, "quick", "slow")
					wantUnread(t, s.Cursors()[0], Events)
					wantUnread(t, s.Cursors()[1], Events, 16, 17)
					if wantDamage(t, s, damage); damage > 0 && file == "checkpoint" {
						wantState(t, s, 14, 15, 16, 17)
					}
					if s.CheckpointDue() {
						check(t, s.Checkpoint([]byte{101}))
					}
					check(t, s.Close())
				}
			})
		}
	}
}

func TestALostCursorIsToldFromANewSink(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "quick", "lost")
	fill(t, s, 1, 2)
	catchUp(t, s.Cursors()[0])
	check(t, s.Close())
	check(t, os.Remove(s.cursorPath("lost")))
	s = mustOpen(t, s.dir, "lost", "new", "quick")
	wantUnread(t, s.Cursors()[0], Events, 1, 2)
	wantUnread(t, s.Cursors()[1], Events)

	check(t, errors.Join(s.Close(), os.Remove(s.cursorPath("lost")), os.Remove(s.inventoryPath())))
	wantUnread(t, mustOpen(t, s.dir, "lost", "new", "quick").Cursors()[0], Events, 1, 2)
}

func TestSwappedCursorsSkipNothing(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "quick", "slow")
	fill(t, s, 1, 2)
	catchUp(t, s.Cursors()[0])
	check(t, errors.Join(s.Close(), os.Rename(s.cursorPath("quick"), s.cursorPath("slow"))))
	s = mustOpen(t, s.dir, "quick", "slow")
	wantUnread(t, s.Cursors()[0], Events)
	wantUnread(t, s.Cursors()[1], Events, 1, 2)
	wantDamage(t, s, 2)
}

func TestSegmentsThatWereSpentAreNotMissed(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "sink")
	fill(t, s, count(1, 30)...)
	lagging := contents(t, s.dir)["inventory"]
	check(t, s.Checkpoint(nil))
	catchUp(t, s.Cursors()[0])
	dir := crashed(t, s)
	edit(t, dir+"/inventory", func([]byte) []byte { return []byte(lagging) })
	wantDamage(t, mustOpen(t, dir, "sink"), 0)
}

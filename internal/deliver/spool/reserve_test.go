package spool

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"forewarn/internal/base/disk"
)

func alertOnly(n int) Commit {
	commit := numbered(n)
	commit.Events, commit.State = nil, append(commit.State, make([]byte, 2000)...)
	return commit
}

func fillUp(t *testing.T, s *Spool) (commits int) {
	t.Helper()
	for ; s.Room() == nil; commits++ {
		fill(t, s, 0)
	}
	return commits
}

func TestAlertsOutlastADeadSinkAndCostItNoEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := mustOpen(t, t.TempDir(), "healthy", "dead")
		healthy, dead := s.Cursors()[0], s.Cursors()[1]
		stored := fillUp(t, s)
		catchUp(t, healthy)
		const last = 200
		for n := 1; n <= last; n++ {
			time.Sleep(time.Hour)
			check(t, s.Append(alertOnly(n)))
			wantUnread(t, healthy, Alerts, n)
			if catchUp(t, healthy); s.CheckpointDue() {
				check(t, s.Checkpoint([]byte{byte(n)}))
			}
			if size, damaged := s.Usage(); size > disk.MiB || damaged > 0 {
				t.Fatalf("%v, and %d damaged places", size, damaged)
			}
		}
		if err := s.Append(numbered(0)); !errors.Is(err, ErrFull) {
			t.Errorf("events got into the reserve: %v", err)
		}
		events, _ := unread(t, dead, Events)
		alerts, _ := unread(t, dead, Alerts)
		dropped := int(s.DroppedAlerts())
		if kept := alerts[stored:]; len(events) != stored || dropped == 0 || len(kept) != last-dropped || kept[0] != dropped+1 || !slices.IsSorted(kept) {
			t.Errorf("%d of %d events, %d alerts dropped, and kept %v", len(events), stored, dropped, kept)
		}
	})
}

func TestABurstNeverPushesOutWhatAHealthySinkIsAboutToRead(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "sink")
	fillUp(t, s)
	var err error
	for err == nil {
		err = s.Append(alertOnly(1))
	}
	if !errors.Is(err, ErrFull) || s.DroppedAlerts() != 0 {
		t.Errorf("%d alerts were dropped: %v", s.DroppedAlerts(), err)
	}
}

func TestTheReserveIsOpenBelowTheFloor(t *testing.T) {
	o := options(t, "sink")
	o.MinFree = 1 << 20 * disk.TiB
	s, err := Open(t.TempDir(), o)
	check(t, err)
	if !errors.Is(s.Append(numbered(1)), ErrFull) {
		t.Error("events were taken")
	}
	check(t, s.Append(alertOnly(2)))
	check(t, s.Checkpoint([]byte{3}))
	wantUnread(t, s.Cursors()[0], Alerts, 2)
	wantState(t, s, 3)
	check(t, s.Close())
}

func TestNodeStateLeavesTheReserveAtACheckpoint(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "dead")
	stored := fillUp(t, s)
	for n := 1; n <= 10; n++ {
		commit := alertOnly(n)
		commit.State = make([]byte, 2*s.reserveSize)
		check(t, s.Append(commit))
		if !s.CheckpointDue() {
			t.Fatal("no checkpoint is due")
		}
		check(t, s.Checkpoint([]byte{byte(n)}))
	}
	s = mustOpen(t, crashed(t, s), "dead")
	if alerts, _ := unread(t, s.Cursors()[0], Alerts); !slices.Equal(alerts[stored:], count(1, 10)) {
		t.Errorf("read %v", alerts[stored:])
	}
	wantState(t, s, 10)
	wantDamage(t, s, 0)
	check(t, s.Append(alertOnly(11)))
}

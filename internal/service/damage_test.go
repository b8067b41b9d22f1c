package service

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestDamagedSideFilesAreSetAsideAndCountedOnce(t *testing.T) {
	names := []string{
		"failures.json", "feeds.json", "index-days.json", "notifications.json", "score.json",
		"learning/models.json", "learning/service.json", "learning/history/0000000007",
	}
	for _, damage := range []string{"", `{"form`} {
		s := newSite(t)
		s.setting.Learning.Enabled = true
		s.addHook()
		var want []string
		for _, name := range names {
			path := filepath.Join(s.setting.StateDir, name)
			must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			must(t, os.WriteFile(path, []byte(damage), 0o600))
			want = append(want, path)
		}
		s.open().Stats()
		if got := s.Stats(); got.StateErrors != int64(len(names)) || !slices.Equal(got.SetAside, want) {
			t.Errorf("with %q: %d errors, and set aside %q", damage, got.StateErrors, got.SetAside)
		}
		if _, err := s.enricher.learning.Registry.State(); err != nil {
			t.Error(err)
		}
		if s.restart(); s.Stats().StateErrors > 0 {
			t.Errorf("after a restart: %q", s.Stats().SetAside)
		}
	}
}

func TestAMissingFileOfHistoryIsCountedOnce(t *testing.T) {
	s := newSite(t)
	s.setting.Learning.Enabled = true
	folder := filepath.Join(s.setting.StateDir, "learning")
	must(t, os.MkdirAll(folder, 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "history.json"), []byte(`{"format":1,"state":[7]}`), 0o600))
	if got := s.open().Stats().StateErrors; got != 1 {
		t.Errorf("%d errors", got)
	}
	if s.restart(); s.Stats().StateErrors > 0 {
		t.Error("it was counted again")
	}
}

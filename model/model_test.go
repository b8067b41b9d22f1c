package model

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func starterFolder(t *testing.T) *Folder {
	t.Helper()
	starter, err := Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	return &starter.Folder
}

func written(t *testing.T, folder *Folder) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "model")
	if err := folder.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAFolderReplacesAModelWholeAndLeavesNoDraft(t *testing.T) {
	folder := starterFolder(t)
	dir := written(t, folder)
	folder.Starter, folder.Threshold = false, 0.75
	if err := folder.Write(dir + "/"); err != nil {
		t.Fatal(err)
	}
	m, err := Load(dir, Native)
	if err != nil {
		t.Fatal(err)
	}
	entries, _ := os.ReadDir(filepath.Dir(dir))
	if m.Threshold != 0.75 || !strings.HasPrefix(m.ID, "hazard-") || len(entries) != 1 {
		t.Errorf("threshold %v, id %s, and %d entries beside it", m.Threshold, m.ID, len(entries)-1)
	}
}

func TestAFolderOfOtherFilesIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "thesis.tex"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := starterFolder(t).Write(dir); err == nil || !strings.Contains(err.Error(), "thesis.tex") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedFolderIsRefusedWithItsCause(t *testing.T) {
	edit := func(name string, change func([]byte) []byte) func(string) error {
		return func(dir string) error {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			return os.WriteFile(filepath.Join(dir, name), change(data), 0o600)
		}
	}
	rewrite := func(change func(*Folder)) func(string) error {
		return func(dir string) error {
			folder := starterFolder(t)
			change(folder)
			return folder.Write(dir)
		}
	}
	damages := map[string]func(dir string) error{
		"no such file":                  os.RemoveAll,
		"saved_model.pb is missing":     func(dir string) error { return os.Remove(filepath.Join(dir, graphFile)) },
		"saved_model.pb does not match": edit(graphFile, func(b []byte) []byte { b[len(b)/2] ^= 1; return b }),
		"unexpected end of JSON":        edit(manifestFile, func(b []byte) []byte { return b[:100] }),
		"it has format 2":               edit(manifestFile, func(b []byte) []byte { return []byte(`{"format": 2}`) }),
		"a context of 0":                rewrite(func(f *Folder) { f.Context = 0 }),
		"does not fit the manifest":     rewrite(func(f *Folder) { f.Words[0].Token = 9999 }),
		"the outputs have the shapes":   rewrite(func(f *Folder) { f.Classes = f.Classes[:1] }),
	}
	for cause, damage := range damages {
		dir := written(t, starterFolder(t))
		if err := damage(dir); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir, ""); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "forewarn train") {
			t.Errorf("want %q and the remedy, got %v", cause, err)
		}
	}
}

func TestSurvivalLowersTheRiskByBayesRule(t *testing.T) {
	p := Prediction{Risk: 0.8, LeadLow: 50, Lead: 100, LeadHigh: 200}
	// Half of the doomed are dead by the median: 0.4 of them remain beside 0.2 survivors.
	later := p.After(100*time.Second, 30*time.Minute)
	if math.Abs(float64(later.Risk)-2.0/3) > 1e-6 || later.Lead != 62.5 {
		t.Errorf("got %+v", later)
	}
	if got := p.After(30*time.Minute, 30*time.Minute); got != (Prediction{}) {
		t.Errorf("at the horizon: %+v", got)
	}
}

func TestAnAlertWaitsWhenMoreIsComing(t *testing.T) {
	if !(Prediction{Risk: 0.6, Lead: 99}).Fires(0.5) || (Prediction{Risk: 0.6, Lead: 99, Wait: 1}).Fires(0.5) ||
		!(Prediction{Risk: 0.9, Lead: 99, Wait: 1}).Fires(0.5) || !(Prediction{Risk: 0.6, Lead: 9, Wait: 1}).Fires(0.5) {
		t.Error("0.6 must fire only when nothing more will come or there is no time, and 0.9 always")
	}
}

func TestLeadClassesIncludeTheirUpperEnd(t *testing.T) {
	classes := DefaultLeadClasses()
	if got := []int{classes.Of(0), classes.Of(60), classes.Of(60.1), classes.Of(901)}; !slices.Equal(got, []int{0, 0, 1, 5}) {
		t.Errorf("classes %v", got)
	}
	if got := strings.Join(classes.Names(), " "); got != "0-1m 1-3m 3-5m 5-10m 10-15m >15m" {
		t.Errorf("names %s", got)
	}
}

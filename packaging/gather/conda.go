package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// condaPackage is a record in a prefix's conda-meta.
type condaPackage struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Build   string   `json:"build"`
	Licence string   `json:"license"`
	Files   []string `json:"files"`
	// Folder holds the files as they were published. In the prefix, conda has written the prefix's path into some.
	Folder string `json:"extracted_package_dir"`
}

// readOwners returns the package of each file in a prefix.
func readOwners(prefix string) (map[string]*condaPackage, error) {
	folder := os.DirFS(prefix)
	records, err := fs.Glob(folder, "conda-meta/*.json")
	if err != nil {
		return nil, err
	}
	owners := map[string]*condaPackage{}
	for _, record := range records {
		text, err := fs.ReadFile(folder, record)
		if err != nil {
			return nil, err
		}
		owner := new(condaPackage)
		if err := json.Unmarshal(text, owner); err != nil {
			return nil, fmt.Errorf("%s: %w", record, err)
		}
		for _, file := range owner.Files {
			owners[file] = owner
		}
	}
	return owners, nil
}

// copyLicences writes a folder that says which package this is, and holds every licence text that came with it.
func (p *condaPackage) copyLicences(parent string) error {
	folder := filepath.Join(parent, p.Name)
	// SQLite, which is in the public domain, has none, and GCC's libraries keep theirs among their files.
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(p.Folder, "info/licenses"))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, file := range p.Files {
		if !strings.Contains(strings.ToLower(file), "license") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(p.Folder, file))
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, filepath.Base(file)), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	origin := fmt.Sprintf("%s %s, conda-forge's build %s\nLicence: %s\n", p.Name, p.Version, p.Build, p.Licence)
	return os.WriteFile(filepath.Join(folder, "ORIGIN"), []byte(origin), 0o644)
}

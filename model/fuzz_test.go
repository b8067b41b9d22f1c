package model

import (
	"encoding/json"
	"testing"

	"forewarn/test/testenv"
)

// The graph has fuzz targets of its own, in package native.
func FuzzManifest(f *testing.F) {
	starter, err := Load("", "")
	testenv.Must(f, err)
	short := starter.Manifest
	short.Words, short.Chains = short.Words[:4], nil
	for _, manifest := range []Manifest{starter.Manifest, short} {
		text, err := json.Marshal(manifest)
		testenv.Must(f, err)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		testenv.InProportion(t, len(text), func() {
			if folder := (&Folder{Graph: starter.Graph}); checkFormat(text) == nil && json.Unmarshal(text, &folder.Manifest) == nil {
				_, _ = Open(folder)
			}
		})
	})
}

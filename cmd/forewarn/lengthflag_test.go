package main

import (
	"testing"
	"time"
)

func TestALengthMayBeGivenInDays(t *testing.T) {
	for given, want := range map[string]string{"2d": "48h", "90m": "1h30m", "30m": "30m", "10s": "10s"} {
		flags := explainCommand().Flags()
		if err := flags.Set("back", given); err != nil {
			t.Fatal(err)
		}
		got := flags.Lookup("back").Value.(*lengthFlag)
		if length, _ := time.ParseDuration(want); time.Duration(*got) != length || got.String() != want {
			t.Errorf("--back %s is %v, want %s", given, got, want)
		}
	}
}

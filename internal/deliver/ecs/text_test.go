package ecs

import (
	"fmt"
	"testing"
)

func TestHexAgreesWithFmt(t *testing.T) {
	for _, n := range []uint32{0, 0x01234567, 0x89abcdef, 0xffffffff} {
		if got, want := string(appendHex(nil, n)), fmt.Sprintf("%08x", n); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARiskAlwaysHasAPoint(t *testing.T) {
	for risk, want := range map[float32]string{0: "0.0", 1e-6: "0.0", 0.93: "0.9300", 0.99999: "1.0000", 0.0125: "0.0125"} {
		if got := string(appendProbability(nil, risk)); got != want {
			t.Errorf("%v is written as %s, want %s", risk, got, want)
		}
	}
}

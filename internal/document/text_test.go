package document

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"forewarn/parser/stamp"
)

func TestStringsAgreeWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"plain text ", "a", `"`, `\`, "\n", "\x00", "\x1f", " ", "!", "#", "\x7f", "é", "\xff", "\xe2\x82", "😀"}
	for range 20_000 {
		text := ""
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		reference, _ := json.Marshal(text)
		var got, want string
		if err := json.Unmarshal(AppendString(nil, text), &got); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if _ = json.Unmarshal(reference, &want); got != want {
			t.Fatalf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestTimesAgreeWithTheTimePackage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c clock
	for range 20_000 {
		at := earliestTime + stamp.Time(random.Int64N(int64(latestTime-earliestTime)))
		for _, at := range []stamp.Time{at, min(at+3600e6, latestTime)} {
			if got, want := string(c.append(nil, at)), `"`+at.String()+`"`; got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func TestHexAgreesWithFmt(t *testing.T) {
	for _, n := range []uint32{0, 0x01234567, 0x89abcdef, 0xffffffff} {
		if got, want := string(appendHex(nil, n)), fmt.Sprintf("%08x", n); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARiskAlwaysHasAPoint(t *testing.T) {
	for risk, want := range map[float32]string{0: "0.0", 1e-6: "0.0", 0.93: "0.9300", 0.99999: "1.0000", 0.0125: "0.0125"} {
		if got := string(appendShare(nil, risk)); got != want {
			t.Errorf("%v is written as %s, want %s", risk, got, want)
		}
	}
}

package document

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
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

func TestStringsAreTheSameOnEveryPath(t *testing.T) {
	onEveryPath(func() {
		for size := range 140 {
			for at := range size + 1 {
				for _, odd := range []string{"", `"`, `\`, "\x1f", " ", "\x7f", "\x80", "é"} {
					text := strings.Repeat("a", at) + odd + strings.Repeat("b", size-at)
					want := appendEscaped([]byte("x"), text)
					room := bytes.Repeat([]byte("x"), len(want)+64)
					if got := AppendString(room[:1], text); !bytes.Equal(got, want) || len(bytes.Trim(room[len(want):], "x")) > 0 {
						t.Fatalf("%q became %s in %s", text, got, room)
					}
				}
			}
		}
	})
}

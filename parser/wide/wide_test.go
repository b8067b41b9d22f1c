package wide_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"forewarn/parser/catalog"
	"forewarn/parser/wide"
)

func agreesWithPlainCode(t *testing.T, text string) {
	t.Helper()
	if !wide.Supported {
		t.Skip("this CPU runs the plain code alone")
	}
	got, printable := catalog.AppendSkeleton([]byte("a"), text), wide.Printable(text)
	wide.Supported = false
	want := catalog.AppendSkeleton([]byte("a"), text)
	wide.Supported = true
	if string(got) != string(want) {
		t.Fatalf("the skeleton of %q is %q, and should be %q", text, got, want)
	}
	first := strings.IndexFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if first < 0 && printable != len(text) || first >= 0 && printable != first/wide.Block*wide.Block {
		t.Fatalf("%d bytes of %q are called printable, and the first that is not is at %d", printable, text, first)
	}
}

func TestRandomTextsAgreeWithPlainCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"af09gz :", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaF1g ", "/09:@AFGZ[`afgz{ ~", "abc 12\x00\x10\x19\x1f\x7f\x80\xb0\xc1\xe1\xff"} {
		for range 20_000 {
			text := make([]byte, random.IntN(4*wide.Block))
			for i := range text {
				text[i] = alphabet[random.IntN(len(alphabet))]
			}
			agreesWithPlainCode(t, string(text))
		}
	}
}

func FuzzAgreesWithPlainCode(f *testing.F) {
	f.Add("nid00012 at ffff88a0")
	f.Add(strings.Repeat("f", 2*wide.Block) + "1 x")
	f.Fuzz(agreesWithPlainCode)
}

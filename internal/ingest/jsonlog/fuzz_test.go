package jsonlog

import (
	"strings"
	"testing"

	"forewarn/test/testenv"
)

// The middle is repeated, which shows work that grows faster than the text.
func FuzzJSONLog(f *testing.F) {
	f.Add("", `{"log":"a","host":{"name":"n1"}}`+"\n", "", uint16(3))
	f.Add(`{"took":1,"hits":{"hits":[`, `{"_source":{"message":"""a"b"""}},`, "]}}", uint16(2))
	f.Add("[\n", "{\n  \"Events\": [{\"Message\": \"a\"}]\n},\n", "]", uint16(2))
	f.Fuzz(func(t *testing.T, start, middle, end string, times uint16) {
		text := start + strings.Repeat(middle, min(int(times), 1<<18/(len(middle)+1))) + end
		testenv.InProportion(t, len(text), func() {
			Begins([]byte(text[:min(len(text), readSize)]))
			r := NewReader(strings.NewReader(text))
			for documents := 0; documents <= len(text); documents++ {
				if _, err := r.Next(); err != nil {
					return
				}
			}
			t.Error("there are more documents than bytes")
		})
	})
}

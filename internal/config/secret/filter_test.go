package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"
)

func TestAFilterHidesEverySpelling(t *testing.T) {
	const password = `Zq7 "k/<é>+w\9&🔑xT`
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return strings.ReplaceAll(string(quoted[1:len(quoted)-1]), "/", `\/`)
	}
	filter := NewFilter(password)
	for _, spelling := range []string{
		password, password[:4], password[:9], password[5:],
		url.QueryEscape(password), url.PathEscape(password), url.QueryEscape(url.QueryEscape(password)),
		strings.ReplaceAll(fmt.Sprintf(" % x", password), " ", "%"),
		inJSON(password), inJSON(inJSON(password)), url.QueryEscape(inJSON(password)), html.EscapeString(password),
		`\u005aq7 \"k/\u003c\u00e9>+w\\9&\ud83d\udd11xT`,
		base64.RawStdEncoding.EncodeToString([]byte(password)),
		base64.RawStdEncoding.EncodeToString([]byte("u:" + password))[3:],
		base64.RawURLEncoding.EncodeToString([]byte("ops:" + password))[6:20],
	} {
		if got := filter.Hide("bad [" + spelling + "]."); got != "bad [[hidden]]." {
			t.Errorf("%s became %s", spelling, got)
		}
	}
	const innocent = `failed to parse field [a%20b] in \"x\"`
	if got := filter.Hide(innocent) + NewFilter("").Hide(innocent); got != innocent+innocent {
		t.Errorf("got %s", got)
	}
	if got := NewFilter("pw").Hide("u:pw@"); got != "u:[hidden]@" {
		t.Errorf("a short secret: %s", got)
	}
}

package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strings"
)

const (
	// A server may quote a secret cut short at either end, so any piece this long is hidden, and so is a shorter beginning.
	pieceBytes, beginningBytes = 6, 4
	// maxEscapes is how many times over a text may have been escaped, as by servers that quote one another.
	maxEscapes = 4
)

var escape = regexp.MustCompile(`%[[:xdigit:]]{2}|(\\+u[[:xdigit:]]{4})+|\\+`)

// Filter takes secrets out of what a server says. The zero Filter hides nothing.
type Filter struct {
	pieces *map[string]bool // a pointer, for the same reason as in Value
}

// NewFilter knows each secret as it is, escaped for a URL, JSON or HTML, and at any place within base64.
func NewFilter(secrets ...string) Filter {
	pieces := map[string]bool{}
	for _, text := range secrets {
		for _, spelling := range spellings(text) {
			spelling = folded(unescaped(spelling))
			for size := beginningBytes; size <= pieceBytes; size++ {
				pieces[spelling[:min(size, len(spelling))]] = true
			}
			for ; len(spelling) >= pieceBytes; spelling = spelling[1:] {
				pieces[spelling[:pieceBytes]] = true
			}
		}
	}
	if delete(pieces, ""); len(pieces) == 0 {
		return Filter{}
	}
	return Filter{&pieces}
}

func spellings(text string) []string {
	all := []string{text}
	// Base64 spells three bytes at a time, so the spelling depends on how many come before.
	for before := range 3 {
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded := alphabet.EncodeToString(append(make([]byte, before), text...))
			if own := encoded[(before*8+5)/6:]; len(own) >= beginningBytes {
				all = append(all, own)
			}
		}
	}
	return all
}

// Hide returns a text that holds no secret unchanged. In any other, escapes are undone as well.
func (f Filter) Hide(text string) string {
	if f.pieces == nil {
		return text
	}
	plain := unescaped(text)
	search := folded(plain)
	var clean strings.Builder
	hiddenUntil := -1
	for at := range len(plain) {
		for end := min(at+pieceBytes, len(plain)); end > max(at, hiddenUntil); end-- {
			if (*f.pieces)[search[at:end]] {
				if at > hiddenUntil {
					clean.WriteString(hidden)
				}
				hiddenUntil = end
			}
		}
		if at >= hiddenUntil {
			clean.WriteByte(plain[at])
		}
	}
	if hiddenUntil < 0 {
		return text
	}
	return clean.String()
}

// HideIn returns an error that wraps err, and whose text holds no secret.
func (f Filter) HideIn(err error) error { return filteredError{f.Hide(err.Error()), err} }

type filteredError struct {
	text  string
	cause error
}

func (e filteredError) Error() string { return e.text }
func (e filteredError) Unwrap() error { return e.cause }

func unescaped(text string) string {
	for range maxEscapes {
		before := text
		if text = html.UnescapeString(escape.ReplaceAllStringFunc(text, unescapeOne)); text == before {
			break
		}
	}
	return text
}

func unescapeOne(escaped string) (plain string) {
	if escaped[0] == '%' {
		plain, _ = url.PathUnescape(escaped)
	} else if units := strings.ReplaceAll(escaped, `\`, ""); units != "" {
		_ = json.Unmarshal([]byte(`"`+strings.ReplaceAll(units, "u", `\u`)+`"`), &plain) // the pattern has checked it
	}
	return plain
}

// folded makes one of a space and the plus that stands for it in a query.
func folded(text string) string { return strings.ReplaceAll(text, "+", " ") }

package phrase

import (
	"strings"

	"forewarn/parser/catalog"
)

const maxTemplate = 256

type masker struct{}

func (m *masker) template(skeleton string) string {
	words := strings.Fields(skeleton)
	for i, w := range words {
		if strings.ContainsAny(w, "0/") {
			words[i] = catalog.Variable
		}
	}
	return strings.Join(words, " ")
}

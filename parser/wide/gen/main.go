// Command gen writes the AVX-512 assembly that handles text, for package wide or package document.
// It is a module of its own, so that the product does not depend on avo.
//
// The packages declare the functions, and go vet checks the signatures here against theirs.
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
)

func main() {
	flag.Parse()
	switch name := flag.Arg(0); name {
	case "wide":
		printable()
		skeleton()
	case "document":
		includeConstants()
		copyIfPlain()
		takeSteps()
	default:
		log.Fatalf("no assembly for package %q: expected wide or document", name)
	}
	Generate()
}

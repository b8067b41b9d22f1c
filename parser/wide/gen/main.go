// Command gen writes the assembly of packages wide and document, which handles text with AVX-512, and that of package prefetch.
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
	case "prefetch":
		request()
	default:
		log.Fatalf("no assembly for package %q: expected wide, document or prefetch", name)
	}
	Generate()
}

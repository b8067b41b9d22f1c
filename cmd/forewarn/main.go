// Command forewarn predicts node failures from Cray logs.
package main

import (
	"os"

	"forewarn/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

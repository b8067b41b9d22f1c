// Command forewarn predicts node failures from logs. There is one file for each subcommand, holding its flags and its
// output, and a few for the flags and the printing that they share.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/spf13/cobra"
)

func main() {
	log.SetOutput(io.Discard) // net/http quotes there what a server sends unasked, which may echo a secret
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// execute runs the command line args and returns the exit status.
func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "forewarn",
		Version:       versionLine(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		failuresCommand(),
		surveyCommand(),
		trainCommand(),
		replayCommand(),
		explainCommand(),
		forecastCommand(),
		evaluateCommand(),
		watchlistCommand(),
		agentCommand(),
		statusCommand(),
		silenceCommand(),
		verdictCommand(),
		actingCommand(),
		learnCommand(),
		modelCommand(),
		checkCommand(),
		simulateCommand(),
		starterDeclinesCommand(),
		templateCommand(),
		resendCommand(),
		restoreWeightsCommand(),
	)
	guide(root)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		_, _ = fmt.Fprintln(stderr, "forewarn:", err)
		return 1
	}
	return 0
}

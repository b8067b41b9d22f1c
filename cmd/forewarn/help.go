package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"forewarn/internal/base/spelling"
)

const introduction = `Forewarn reads the logs of a Linux cluster, a GPU cluster or a Cray, and says which node will fail, and how soon.

To try it on old logs, run "forewarn survey LOGS", then "forewarn train LOGS --out MODEL".
LOGS are files or folders, plain or compressed, or - for standard input.`

// tasks orders the commands in the help.
var tasks = []struct {
	title    string
	commands []string
}{
	{"Try it on old logs:", []string{"survey", "failures", "train", "evaluate", "replay", "simulate"}},
	{"Set it up and run it:", []string{"check", "agent", "template"}},
	{"Watch and steer it while it runs:", []string{"status", "silence", "verdict", "acting"}},
	{"Look into nodes:", []string{"explain", "watchlist", "forecast"}},
	{"Keep it up to date, and repair:", []string{"learn", "model", "resend", "restore-weights"}},
}

func init() { cobra.EnableCommandSorting = false }

// guide groups the commands by task, and has mistakes on the command line told in plain words.
func guide(root *cobra.Command) {
	root.Long = introduction
	for _, task := range tasks {
		root.AddGroup(&cobra.Group{ID: task.title, Title: task.title})
		for _, name := range task.commands {
			if cmd, _, err := root.Find([]string{name}); err == nil {
				root.RemoveCommand(cmd)
				cmd.GroupID = task.title
				root.AddCommand(cmd)
			}
		}
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return seeHelp(cmd, flagMistake(cmd, err)) })
	checkUsage(root.Commands())
}

func seeHelp(cmd *cobra.Command, mistake string) error {
	return fmt.Errorf("%s; see `%s --help`", mistake, cmd.CommandPath())
}

func flagMistake(cmd *cobra.Command, err error) string {
	if unknown := new(*pflag.NotExistError); errors.As(err, unknown) {
		var known []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
		if remedy := spelling.Suggest("--"+(*unknown).GetSpecifiedName(), known); strings.HasPrefix(remedy, "write ") && (*unknown).GetSpecifiedShortnames() == "" {
			return fmt.Sprintf("%v: %s", err, remedy)
		}
	}
	if empty := new(*pflag.ValueRequiredError); errors.As(err, empty) {
		return fmt.Sprintf("--%s needs a value after it", (*empty).GetFlag().Name)
	}
	if invalid := new(*pflag.InvalidValueError); errors.As(err, invalid) {
		flag := (*invalid).GetFlag()
		if wanted := wantedValues[strings.TrimRight(flag.Value.Type(), "0123456789")]; wanted != "" {
			return fmt.Sprintf("cannot use --%s %q: give %s", flag.Name, (*invalid).GetValue(), wanted)
		}
	}
	return err.Error()
}

// wantedValues says what each type of flag takes.
var wantedValues = map[string]string{
	"bool":          "true or false, or no value",
	"int":           "a whole number",
	"uint":          "a whole number, 0 or more",
	"float":         "a number, such as 2 or 0.5",
	"duration":      "a length of time, such as 90s, 30m, 48h or 2d",
	"durationSlice": "lengths of time with commas between them, such as 1m,5m,15m",
}

// checkUsage rewords the library's complaints about arguments and flags that are missing or too many.
func checkUsage(commands []*cobra.Command) {
	for _, cmd := range commands {
		checkUsage(cmd.Commands())
		own := cmd.Args
		if own == nil {
			continue
		}
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := own(cmd, args); err != nil {
				return argumentMistake(cmd, args, err)
			}
			if flag := cmd.Flags().Lookup("config"); flag != nil && flag.Annotations[cobra.BashCompOneRequiredFlag] != nil && !flag.Changed {
				return seeHelp(cmd, "no configuration was named: add --config FILE")
			}
			if err := cmd.ValidateFlagGroups(); err != nil {
				if _, given, ok := strings.Cut(err.Error(), "none of the others can be; ["); ok {
					names, _, _ := strings.Cut(given, "]")
					return seeHelp(cmd, "--"+strings.ReplaceAll(names, " ", " and --")+" cannot be used together: keep one")
				}
			}
			return nil
		}
	}
}

func argumentMistake(cmd *cobra.Command, args []string, err error) error {
	unknown := strings.HasPrefix(err.Error(), "unknown command")
	switch {
	case unknown && cmd.HasSubCommands():
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(names, sub.Name())
		}
		return fmt.Errorf("`%s` has no command %q: use one of %s", cmd.CommandPath(), args[0], strings.Join(slices.Sorted(slices.Values(names)), ", "))
	case unknown, strings.HasPrefix(err.Error(), "invalid argument"):
		return fmt.Errorf("%q was not expected: run `%s`", args[0], cmd.UseLine())
	case strings.Contains(err.Error(), "arg(s)"):
		return fmt.Errorf("the number of arguments is wrong: run `%s`", cmd.UseLine())
	}
	return err
}

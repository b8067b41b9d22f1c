package main

import (
	"strings"
	"time"

	"github.com/spf13/pflag"

	"forewarn/internal/base/dates"
)

// lengthFlag is a length of time that may also be given in days.
type lengthFlag time.Duration

func lengthVar(flags *pflag.FlagSet, length *time.Duration, name string, value time.Duration, usage string) {
	*length = value
	flags.Var((*lengthFlag)(length), name, usage)
}

func (l *lengthFlag) Set(text string) error {
	length, err := dates.ParseLength(text)
	*l = lengthFlag(length)
	return err
}

func (l *lengthFlag) String() string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(*l).String())
}

func (*lengthFlag) Type() string { return "duration" }

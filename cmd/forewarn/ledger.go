package main

import (
	"github.com/spf13/cobra"

	"forewarn/internal/eval/operators"
)

// ledgerFlags name what the operators know about failures beyond the logs.
type ledgerFlags struct {
	failures, exclusions []string
}

func (f *ledgerFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.failures, "failures", nil, "also count the failures in this CSV `file` of time,node[,class]; may be repeated")
	cmd.Flags().StringArrayVar(&f.exclusions, "exclude", nil, "leave out the maintenance windows and resets in this CSV `file` of start,end[,node]; may be repeated")
}

// open returns an empty ledger when neither flag was given.
func (f *ledgerFlags) open(input *logs) (*operators.Ledger, error) {
	input.withLedger = len(f.failures)+len(f.exclusions) > 0
	return operators.LoadLedger(f.failures, f.exclusions, input.parser.Zone, input.nodes)
}

// historyFlags are the flags of the commands that read LOGS with no model.
type historyFlags struct {
	logs   logFlags
	ledger ledgerFlags
}

func (f *historyFlags) register(cmd *cobra.Command) {
	f.logs.register(cmd)
	f.ledger.register(cmd)
}

func (f *historyFlags) open(cmd *cobra.Command, paths []string) (*logs, *operators.Ledger, error) {
	input, err := f.logs.open(cmd, paths, nil)
	if err != nil {
		return nil, nil, err
	}
	ledger, err := f.ledger.open(input)
	return input, ledger, err
}

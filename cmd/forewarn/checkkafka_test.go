package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"forewarn/test/testenv"
)

func TestCheckWarnsOfAShareOfTheCapsThatRoundsToNothing(t *testing.T) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(10, "lines"))
	testenv.Must(t, err)
	defer cluster.Close()
	t.Chdir(t.TempDir())
	for keys, want := range map[string]string{
		"drain: true, nodes: ['n[1-500]']":                  "",
		"nodes: ['n[1-500]'], max_per_hour: 4":              "",
		"drain: true, nodes: ['n[1-500]'], max_per_hour: 4": "only 2 of the topic's 10 partitions can drain nothing, since its share of a cap rounds to 0: raise max_per_hour to 10",
		"drain: true, nodes: ['n[1-128]']":                  "only 4 of the topic's 10 partitions can drain nothing, since its share of a cap rounds to 0: raise max_percent to 7.9",
	} {
		testenv.Must(t, os.WriteFile("forewarn.yaml", fmt.Appendf(nil,
			"listen: {kafka: {brokers: ['%s'], topic: lines}}\nscheduler: {drain_command: ['true', '{node}'], %s}\n", cluster.ListenAddrs()[0], keys), 0o600))
		var output bytes.Buffer
		status := execute([]string{"check", "--config", "forewarn.yaml"}, nil, &output, &output)
		if got := output.String(); status != 0 || !strings.Contains(got, want) || strings.Contains(got, "drain nothing") != (want != "") {
			t.Errorf("with %s, got status %d, want %q:\n%s", keys, status, want, got)
		}
	}
}

package kafka

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"forewarn/agent/kafka/partitions"
	"forewarn/internal/config"
	"forewarn/internal/config/brokers"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/file"
	"forewarn/internal/ingest/message"
	"forewarn/internal/respond"
	"forewarn/internal/respond/scheduler/command"
	"forewarn/internal/service"
	"forewarn/test/testenv"
)

func TestAPanicIsReportedAndLosesNoMessage(t *testing.T) {
	cfg := &config.Config{StateDir: t.TempDir()}
	cfg.Delivery.MinFree, cfg.Delivery.Sinks = 1, []deliver.Sink{{File: &file.Settings{Path: os.DevNull}}}
	core, err := service.Open(cfg, slog.New(slog.DiscardHandler))
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, core.Close(context.Background())) })
	core.Start()
	var logged strings.Builder
	r := newReader(&brokers.Source{Layout: message.Layout{Format: message.Lines}}, core, slog.New(slog.NewTextHandler(&logged, nil)))
	r.gain(0, 1, partitions.Bookmark{})
	messages := []*message.Message{{Value: []byte("2024-03-01T00:00:00.000000+00:00 c0-0c0s1n0 hello")}}

	working := r.decoder
	r.decoder = nil
	for range 3 {
		if r.offer(messages) {
			t.Fatal("a message that met a panic passed for stored")
		}
	}
	if problems := core.Overview().Problems; strings.Count(logged.String(), "a fault in Forewarn") != 1 || len(problems) != 1 || !problems[0].Critical {
		t.Errorf("the problems are %+v, and the log has:\n%s", problems, &logged)
	}

	r.decoder = working
	if !r.offer(messages) || core.Stats().Lines != 1 || len(core.Overview().Problems) > 0 {
		t.Errorf("after the fault: %+v", core.Overview())
	}
}

func TestAnAgentWithNoPartitionHasNoShareOfTheCaps(t *testing.T) {
	cfg := &config.Config{StateDir: t.TempDir()}
	cfg.Delivery.MinFree, cfg.Delivery.Sinks = 1, []deliver.Sink{{File: &file.Settings{Path: os.DevNull}}}
	cfg.Response.Scheduler = &respond.CommandSettings{Commands: command.Settings{DrainCommand: []string{"true", "{node}"}, Nodes: []string{"n[1-500]"}}}
	cfg.Response.Scheduler.Poll, cfg.Response.Scheduler.Drain, cfg.Response.Scheduler.MaxPerHour = time.Second, true, new(uint(1))
	core, err := service.Open(cfg, slog.New(slog.DiscardHandler))
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, core.Close(context.Background())) })
	core.Start()
	wantCap := func(when string, want int) {
		testenv.Eventually(t, "the cap "+when, func() bool { return core.Stats().Response.Scheduler.Cap == want })
	}
	wantCap("of a lone agent", 10)
	r := newReader(&brokers.Source{Layout: message.Layout{Format: message.Lines}}, core, slog.New(slog.DiscardHandler))
	wantCap("before any partition", 0)
	r.gain(0, 2, partitions.Bookmark{})
	wantCap("with half of them", 5)
	if problems := core.Overview().Problems; len(problems) != 1 || !strings.Contains(problems[0].Detail, "raise max_per_hour to 2") {
		t.Errorf("with half of one drain an hour, the problems are %+v", problems)
	}
	r.lose([]int32{0})
	wantCap("after the last", 0)
}

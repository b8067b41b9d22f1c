package listen

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"forewarn/internal/config/endpoint"
	"forewarn/internal/service"
	"forewarn/test/testenv"
)

// fullStore predicts from what it cannot store, as the service does.
type fullStore struct {
	*store
	heard sync.Map
}

func (s *fullStore) Overhear(_, _ string, lines []string) {
	for _, line := range lines {
		s.heard.Store(line, true)
	}
}

func (s *fullStore) IngestLines(source, sender string, lines []string) error {
	if s.Overhear(source, sender, lines); s.store.IngestLines(source, sender, lines) != nil {
		return service.ErrForeseen
	}
	return nil
}

func TestSyslogIsHeardWhileItCannotBeStored(t *testing.T) {
	const room, sent = 3, 6
	// A connection is heard until the room is full, and loses nothing. Datagrams are always heard.
	for network, want := range map[string]struct{ heard, stored int }{"tcp": {room + 1, sent}, "udp": {sent, room}} {
		t.Run(network, func(t *testing.T) {
			full := new(fullStore)
			f := startAgent(t, endpoint.Settings{Syslog: []endpoint.SyslogListener{{Address: "127.0.0.1:0", Transport: network}}}, func(a *Listeners) {
				full.store = a.ingester.(*store)
				a.ingester, a.maxQueueBytes = full, room*(len("line 0")+lineOverhead+inputOverhead)
			})
			f.busy.Store(true)
			conn := dial(t, network, f.listeners[0].socket.address().String())
			var lines []string
			for i := range sent {
				lines = append(lines, fmt.Sprint("line ", i))
				if send(t, conn, lines[i]+"\n"); i < want.heard {
					testenv.Eventually(t, lines[i], func() bool { _, heard := full.heard.Load(lines[i]); return heard })
				}
			}
			f.busy.Store(false)
			must(t, f.stop(patience))
			if got := f.stored(); !slices.Equal(got, lines[:want.stored]) || f.Stats().DroppedLines != int64(sent-want.stored) {
				t.Errorf("stored %q, with %+v", got, f.Stats())
			}
		})
	}
}

func TestTheStartAfterAKillCountsWhatWaitedInMemory(t *testing.T) {
	const room = 2
	settings, full := syslogOn(freeAddress(t)), new(fullStore)
	settings.Forward = []endpoint.ForwardListener{{Address: freeAddress(t)}}
	f := startAgent(t, settings, func(a *Listeners) {
		full.store = a.ingester.(*store)
		a.ingester, a.maxQueueBytes = full, room*(len("line 0")+lineOverhead+inputOverhead)
	})
	f.busy.Store(true)
	conn := dial(t, "tcp", settings.Syslog[0].Address)
	for i := range room + 1 { // the last holds its sender back
		line := fmt.Sprint("line ", i)
		send(t, conn, line+"\n")
		eventually(t, line, func() bool { _, heard := full.heard.Load(line); return heard })
	}
	send(t, dial(t, "tcp", settings.Forward[0].Address), record("console", "with no ack", ""))
	eventually(t, "the room and both senders to wait", func() bool { return f.Stats().HeldBack == 3 })

	killed := t.TempDir()
	must(t, os.CopyFS(killed, os.DirFS(f.stateDir)))
	next := startAgentIn(t, killed, syslogOn("127.0.0.1:0"))
	if got := next.Stats(); got.DroppedLines != room+1 || got.Refused != 1 || next.logged.count("was killed") != 2 || len(next.Problems(time.Now())) != 2 {
		t.Errorf("after a kill, got %+v", got)
	}
	f.busy.Store(false)
	for after, earlier := range map[string]fixture{"a stop that stored them": f, "they were counted": next} {
		must(t, earlier.stop(patience))
		if got := startAgentIn(t, earlier.stateDir, syslogOn("127.0.0.1:0")).Stats(); got != (Stats{}) {
			t.Errorf("after %s, got %+v", after, got)
		}
	}
}

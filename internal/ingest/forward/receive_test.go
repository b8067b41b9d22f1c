package forward

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/ingest/bounded"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/ingest/limits"
)

// script is a connection that plays back a sender, and keeps the replies.
type script struct {
	net.Conn
	sender  io.Reader
	replies bytes.Buffer
}

func (s *script) Read(p []byte) (int, error)       { return s.sender.Read(p) }
func (s *script) Write(p []byte) (int, error)      { return s.replies.Write(p) }
func (s *script) SetReadDeadline(time.Time) error  { return nil }
func (s *script) SetWriteDeadline(time.Time) error { return nil }

// recorder is a Handler that keeps the entries of each tag.
type recorder struct {
	entries  map[string][]byte
	chunkIDs []string
	refused  []error
	ignored  int
}

func (r *recorder) Store(tag string, entries []byte, chunkID string, _ bool) error {
	r.entries[tag], r.chunkIDs = append(r.entries[tag], entries...), append(r.chunkIDs, chunkID)
	return nil
}
func (r *recorder) Refuse(err error) { r.refused = append(r.refused, err) }
func (r *recorder) Ignore(string)    { r.ignored++ }

func newRecorder() *recorder { return &recorder{entries: map[string][]byte{}} }

func serve(conn net.Conn, handler Handler) error {
	timeouts := bounded.Timeouts{Message: time.Minute, Idle: time.Minute}
	stream := bounded.NewStream(context.Background(), conn, bounded.NewBudget(1<<20), timeouts)
	defer stream.Close()
	return Receive(stream, handler)
}

func receive(sender io.Reader) (got *recorder, replies []byte, err error) {
	conn, got := &script{sender: sender}, newRecorder()
	err = serve(conn, got)
	return got, conn.replies.Bytes(), err
}

type options = map[string]any

func array(items ...any) msgp.Raw {
	data, err := msgp.AppendIntf(nil, items)
	if err != nil {
		panic(err)
	}
	return data
}

func ack(chunkID string) []byte { return appendStrings([]byte{0x81}, "ack", chunkID) }

func gzipped(members ...[]byte) []byte {
	var packed bytes.Buffer
	for _, member := range members {
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(member)
		_ = writer.Close()
	}
	return packed.Bytes()
}

// conversation makes random messages of every mode and entry form, with what each should lead to.
func conversation(random *rand.Rand) (wire []byte, want map[string][]byte, acks []byte) {
	want = map[string][]byte{}
	for i := range 1 + random.IntN(30) {
		tag := []string{"console", "messages", ""}[random.IntN(3)]
		at := []any{i, 1700000000, 1.5, msgp.Raw("\xd7\x00eS\xf1\x00\x00\x00\x00\x01"), msgp.Raw("\xc7\x08\x00eS\xf1\x00\x00\x00\x00\x01")}[random.IntN(5)]
		record := options{"log": strings.Repeat("x", random.IntN(1<<random.IntN(17)))}
		classic, withMetadata := array(at, record), array(array(at, options{}), record)
		entries, extra := slices.Concat(classic, withMetadata), options{"size": 2}
		if random.IntN(2) == 0 {
			extra["chunk"] = fmt.Sprint("id", i)
			acks = append(acks, ack(fmt.Sprint("id", i))...)
		}
		var message []any
		switch random.IntN(6) {
		case 0, 1:
			message, entries = []any{tag, at, record}, classic
		case 2:
			message = []any{tag, array(classic, withMetadata)}
		case 3:
			message, extra["compressed"] = []any{tag, string(entries)}, "text"
		case 4:
			message = []any{[]byte(tag), []byte(entries)}
		case 5:
			message, extra["compressed"] = []any{tag, gzipped(classic, withMetadata)}, "gzip"
		}
		if len(extra) > 1 {
			message = append(message, extra)
		} else if random.IntN(2) == 0 {
			message = append(message, nil)
		}
		wire, want[tag] = append(wire, array(message...)...), append(want[tag], entries...)
		if random.IntN(5) == 0 {
			wire = msgp.AppendNil(wire)
		}
	}
	return wire, want, acks
}

func inPieces(data []byte, random *rand.Rand) io.Reader {
	var pieces []io.Reader
	for len(data) > 0 {
		size := min(len(data), 1+random.IntN(1<<random.IntN(16)))
		pieces, data = append(pieces, bytes.NewReader(data[:size])), data[size:]
	}
	return io.MultiReader(pieces...)
}

func sameEntries(a, b map[string][]byte) bool { return maps.EqualFunc(a, b, bytes.Equal) }

func TestEveryModeArrivesWholeHoweverReadsFall(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		wire, want, acks := conversation(random)
		got, replies, err := receive(inPieces(wire, random))
		if err != nil || len(got.refused) > 0 || !sameEntries(got.entries, want) || !bytes.Equal(replies, acks) {
			t.Fatalf("seed %d: got %v, refusals %v, acks %q for %q", seed, err, got.refused, replies, acks)
		}

		got, replies, _ = receive(bytes.NewReader(wire[:random.IntN(len(wire))]))
		for tag, entries := range got.entries {
			if !bytes.HasPrefix(want[tag], entries) || !bytes.HasPrefix(acks, replies) {
				t.Fatalf("seed %d: a cut connection gave something that was not sent", seed)
			}
		}
	}
}

func TestBadMessageCostsASenderWithoutAcksNothingElse(t *testing.T) {
	good := array("console", 1, options{"log": "good"})
	packed := gzipped(good)
	for complaint, bad := range map[string][]any{
		"not [tag":        {7, array()},
		"gzip is damaged": {"t", packed[:len(packed)-4], options{"compressed": "gzip"}},
		"use gzip":        {"t", packed, options{"compressed": "lz4"}},
		"zstd is damaged": {"t", packed, options{"compressed": "zstd"}},
		"a tag may have":  {strings.Repeat("t", 5000), array()},
		"unpacks to":      {"t", bytes.Repeat(gzipped(make([]byte, 1<<20)), 1000), options{"compressed": "gzip"}},
	} {
		got, _, err := receive(bytes.NewReader(slices.Concat(good, array(bad...), good)))
		if err != nil || len(got.chunkIDs) != 2 || !strings.Contains(fmt.Sprint(got.refused), complaint) {
			t.Errorf("%s: got %v, %d chunks, refusals %v", complaint, err, len(got.chunkIDs), got.refused)
		}
	}
}

func TestBadMessageIsNotAcknowledged(t *testing.T) {
	_, replies, err := receive(bytes.NewReader(array("t", []byte("not gzip"), options{"compressed": "gzip", "chunk": "id"})))
	if err == nil || len(replies) > 0 {
		t.Errorf("got %v and the reply %q", err, replies)
	}
}

func TestOtherSignalsAreAcknowledgedAndNotStored(t *testing.T) {
	got, replies, err := receive(bytes.NewReader(array("t", []byte("\x80"), options{"fluent_signal": 2, "chunk": "id"})))
	if err != nil || got.ignored != 1 || len(got.entries) > 0 || !bytes.Equal(replies, ack("id")) {
		t.Errorf("got %v, %+v, %q", err, got, replies)
	}
}

func TestClaimedLengthsAllocateNothing(t *testing.T) {
	for _, claim := range []string{"\x92\xdb", "\x92\xa1t\xc6", "\x92\xa1t\xdb", "\x92\xa1t\xdd", "\xdd", "\x93\xa1t\x01\xdf", "\x93\xa1t\x01\x81\xdb"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := receive(strings.NewReader(claim + "\xff\xff\xff\xff"))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 100<<10 {
			t.Errorf("%q: got %v after allocating %d bytes", claim, err, used)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := append(bytes.Repeat([]byte{0x91}, limits.Nesting), 0)
	for want, message := range map[error][]byte{
		chunk.ErrTooDeep:    array("t", 1, msgp.Raw(nested)),
		bounded.ErrTooLarge: array("t", 1, options{"log": make([]byte, limits.MessageBytes)}),
	} {
		if _, _, err := receive(bytes.NewReader(message)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func FuzzReceive(f *testing.F) {
	entry := array(1, options{"log": "x"})
	f.Add([]byte(slices.Concat(array("a", 1, options{}), array("b", array(entry), options{"chunk": "id"}))))
	f.Add([]byte(array("a", gzipped(entry, entry), options{"compressed": "gzip", "fluent_signal": 0})))
	f.Add([]byte(array("PING", "host", "salt", "digest", "", "")))
	f.Fuzz(func(t *testing.T, wire []byte) {
		want, wantReplies, _ := receive(bytes.NewReader(wire))
		got, replies, _ := receive(iotest.OneByteReader(bytes.NewReader(wire)))
		if !sameEntries(got.entries, want.entries) || !bytes.Equal(replies, wantReplies) {
			t.Errorf("a byte at a time gave %+v, and one read %+v", got, want)
		}
		if Challenge(&script{sender: bytes.NewReader(wire)}, "key") == nil || answerChallenge(&script{sender: bytes.NewReader(wire)}, "key") == nil {
			t.Error("passed the handshake without the key")
		}
	})
}

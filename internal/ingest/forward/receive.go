package forward

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/tinylib/msgp/msgp"
	"github.com/zeebo/xxh3"

	"forewarn/internal/ingest/bounded"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/ingest/limits"
)

// Handler takes what one connection sends.
type Handler interface {
	// Store keeps concatenated entries, which are valid until it returns. It holds the sender back by not returning.
	// The chunk id is "" for a chunk to which the sender gave none. A large chunk comes in pieces, each with an id of
	// its own, which is the same when the chunk is sent again. Unless acked, the sender has let go of the entries.
	Store(tag string, entries []byte, chunkID string, acked bool) error
	// Refuse is told of a message that was not stored, when the connection goes on.
	Refuse(err error)
	// Ignore is told of a message of metrics or traces.
	Ignore(tag string)
}

// Receive reads messages until the stream ends. It returns nil if that was between two messages.
// A message that cannot be stored ends the connection only if its sender waits for an ack: any other sender would
// not notice, and would lose the good messages behind it.
func Receive(stream *bounded.Stream, handler Handler) error {
	r := receiver{stream: stream, handler: handler, groupOf: map[string]int{}}
	for {
		err := stream.Fill(r.gather)
		if errors.Is(err, io.EOF) {
			if len(stream.Bytes()) == 0 {
				return nil
			}
			return errors.New("the connection ended in the middle of a message")
		}
		if err == nil {
			err = r.takeAll()
			r.storeGroups()
		}
		if err != nil {
			return err
		}
	}
}

type receiver struct {
	stream  *bounded.Stream
	handler Handler
	meter   chunk.Meter
	gather  bool // the last message was a single record that nobody waits on
	groups  []group
	groupOf map[string]int
}

// group holds the single records of one tag that were read together.
type group struct {
	tag     string
	entries []byte
}

// takeAll handles each whole message in the stream's buffer.
func (r *receiver) takeAll() error {
	data := r.stream.Bytes()
	for len(data) > 0 {
		if kind := msgp.NextType(data); kind != msgp.ArrayType && kind != msgp.NilType {
			return fmt.Errorf("%q is not the Forward protocol: check the sender's port, and that both ends agree on TLS", data[:min(len(data), 8)])
		}
		size, err := r.meter.Measure(data)
		short := errors.Is(err, chunk.ErrShort)
		if short || size > limits.MessageBytes {
			if limit, claimsMore := sizeLimit(data); size > limit || short && (len(data) >= limit || claimsMore) {
				return fmt.Errorf("%w: the limit is %d MiB; send smaller chunks", bounded.ErrTooLarge, limit>>20)
			}
		}
		if short {
			break
		}
		if err == nil && !msgp.IsNil(data) { // nil is a heartbeat
			err = r.take(data[:size])
		}
		if err != nil {
			return err
		}
		data = data[size:]
	}
	r.storeGroups() // while their bytes still count against the budget
	r.stream.Discard(len(r.stream.Bytes()) - len(data))
	return nil
}

func (r *receiver) take(data []byte) error {
	m, err := parseMessage(data)
	if r.gather = err == nil && m.single && m.chunkID == "" && m.signal == 0; r.gather {
		r.addToGroup(&m)
		return nil
	}
	r.storeGroups()
	if err == nil {
		err = r.store(&m)
	}
	if m.chunkID == "" {
		if err != nil {
			r.handler.Refuse(err)
		}
		return nil
	}
	if err != nil {
		return err
	}
	return r.stream.Reply(appendStrings(msgp.AppendMapHeader(nil, 1), "ack", m.chunkID))
}

func (r *receiver) store(m *message) error {
	if m.signal != 0 {
		r.handler.Ignore(string(m.tag)) // and acknowledged, or it would come again for ever
		return nil
	}
	defer r.stream.Release()
	var failure error
	name, number := m.chunkID, 0
	err := m.pieces(r.stream, func(piece []byte, last bool) {
		id := name
		if number > 0 || !last {
			if name == "" { // equal pieces of one message are no repeats of each other
				name = fmt.Sprintf("%x", xxh3.Hash128(m.entries).Bytes())
			}
			id = fmt.Sprintf("%s/%d", name, number)
		}
		// One entry that is too large is no reason to lose the pieces after it.
		failure, number = cmp.Or(failure, r.handler.Store(string(m.tag), piece, id, m.chunkID != "")), number+1
	})
	return cmp.Or(err, failure)
}

func (r *receiver) addToGroup(m *message) {
	i, found := r.groupOf[string(m.tag)]
	if !found {
		i = len(r.groups)
		r.groups = append(r.groups, group{tag: string(m.tag)})
		r.groupOf[r.groups[i].tag] = i
	}
	r.groups[i].entries = m.appendEntry(r.groups[i].entries)
}

func (r *receiver) storeGroups() {
	for _, g := range r.groups {
		// No sender can replay a group, so one that equals another is a real repeat, and needs an id of its own.
		if err := r.handler.Store(g.tag, g.entries, rand.Text(), false); err != nil {
			r.handler.Refuse(err)
		}
	}
	r.groups = nil
	clear(r.groupOf)
}

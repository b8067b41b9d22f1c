package forward

import (
	"cmp"
	"crypto/rand"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/config/secret"
	"forewarn/internal/ingest/chunk"
)

const (
	// The two ends must differ in name, or a PING's digest could be sent back as the PONG's.
	serverName = "forewarn-agent"
	clientName = "forewarn"

	controlBytes = 4096 // bounds a HELO, PING, PONG or ack
)

// Challenge makes a client prove that it holds the shared key, and proves the same to it.
func Challenge(conn io.ReadWriter, key string) error {
	nonce := rand.Text()
	helo := msgp.AppendString(msgp.AppendArrayHeader(nil, 2), "HELO")
	helo = appendStrings(msgp.AppendMapHeader(helo, 3), "nonce", nonce, "auth", "", "keepalive")
	if _, err := conn.Write(msgp.AppendBool(helo, true)); err != nil {
		return err
	}
	ping, err := readStep(conn, "PING")
	name, salt, proof := ping.text(), ping.text(), ping.text()
	if err = cmp.Or(err, ping.err); err != nil {
		return fmt.Errorf("the sender did not answer the key challenge (%w): set its Shared_Key", err)
	}
	if name == serverName || !proves(proof, salt, name, nonce, key) {
		_, _ = conn.Write(pong(false, "shared_key mismatch", "")) // a courtesy: the connection ends either way
		return errors.New("the sender has another shared key: give both ends the same one")
	}
	_, err = conn.Write(pong(true, "", digest(salt, serverName, nonce, key)))
	return err
}

func pong(accepted bool, reason, proof string) []byte {
	message := msgp.AppendString(msgp.AppendArrayHeader(nil, 5), "PONG")
	return appendStrings(msgp.AppendBool(message, accepted), reason, serverName, proof)
}

// answerChallenge is the client's half of Challenge.
func answerChallenge(conn io.ReadWriter, key string) error {
	helo, err := readStep(conn, "HELO")
	nonce := helo.member("nonce")
	if err = cmp.Or(err, helo.err); err != nil {
		return fmt.Errorf("the server sent no key challenge (%w): give it the shared key, or remove shared_key here", err)
	}
	salt := rand.Text()
	ping := appendStrings(msgp.AppendArrayHeader(nil, 6), "PING", clientName, salt, digest(salt, clientName, nonce, key), "", "")
	if _, err := conn.Write(ping); err != nil {
		return err
	}
	reply, err := readStep(conn, "PONG")
	if accepted, reason := reply.boolean(), reply.text(); cmp.Or(err, reply.err) == nil && !accepted {
		return fmt.Errorf("the server refused the shared key (%.100q): give both ends the same one", secret.NewFilter(key).Hide(reason))
	}
	name, proof := reply.text(), reply.text()
	if err = cmp.Or(err, reply.err); err != nil {
		return fmt.Errorf("the server did not accept the shared key (%w): give both ends the same one", err)
	}
	if name == clientName {
		return fmt.Errorf("the server calls itself %q, as we do: change its Self_Hostname", name)
	}
	if !proves(proof, salt, name, nonce, key) {
		return errors.New("the server does not hold the shared key: check the address")
	}
	return nil
}

func digest(salt, name, nonce, key string) string {
	sum := sha512.Sum512([]byte(salt + name + nonce + key))
	return hex.EncodeToString(sum[:])
}

func proves(proof, salt, name, nonce, key string) bool {
	return subtle.ConstantTimeCompare([]byte(proof), []byte(digest(salt, name, nonce, key))) == 1
}

// readStep reads the handshake message of the given name and stops after that name.
func readStep(conn io.Reader, name string) (cursor, error) {
	step, err := readControl(conn)
	if err != nil {
		return step, err
	}
	step.array()
	if string(step.bytes()) != name {
		return step, fmt.Errorf("got something other than %s", name)
	}
	return step, nil
}

// readControl reads one short value, a byte at a time so as to take nothing that follows it.
func readControl(conn io.Reader) (cursor, error) {
	var meter chunk.Meter
	data := make([]byte, controlBytes)
	for size := 1; size <= len(data); size++ {
		if _, err := io.ReadFull(conn, data[size-1:size]); err != nil {
			return cursor{}, err
		}
		if _, err := meter.Measure(data[:size]); !errors.Is(err, chunk.ErrShort) {
			return cursor{rest: data[:size]}, err
		}
	}
	return cursor{}, fmt.Errorf("got a message of more than %d bytes", controlBytes)
}

func appendStrings(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = msgp.AppendString(dst, text)
	}
	return dst
}

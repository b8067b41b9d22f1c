package brokers

import (
	"encoding/base64"
	"strconv"
	"strings"
)

// redacted keeps the cause for errors.Is, and never prints it.
type redacted struct {
	text  string
	cause error
}

func (r redacted) Error() string { return r.text }
func (r redacted) Unwrap() error { return r.cause }

// Redact takes the password out of an error of the client's. A broker that refuses a login adds words of its own,
// which may quote what it was sent, and any request can meet that, since it may need a new connection.
func (c *Connection) Redact(err error) error {
	if err == nil || c.SASL == nil || !c.SASL.Password.IsSet() {
		return err
	}
	text, password := err.Error(), c.SASL.Password.Reveal()
	for _, form := range []string{
		base64.RawStdEncoding.EncodeToString([]byte("\x00" + c.SASL.Username + "\x00" + password)),
		base64.RawStdEncoding.EncodeToString([]byte(password)), strings.Trim(strconv.Quote(password), `"`), password,
	} {
		text = strings.ReplaceAll(text, form, "[hidden]")
	}
	return redacted{text, err}
}

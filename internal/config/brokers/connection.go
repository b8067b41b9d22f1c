// Package brokers holds the settings for Kafka, which its sink and its source share, and connects by them.
package brokers

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"forewarn/internal/config/secret"
	"forewarn/internal/config/tlsconf"
)

// RequestTimeout bounds a question to the brokers. The client would otherwise retry for much longer.
const RequestTimeout = 5 * time.Second

// Connection names a topic, and says how to reach it.
type Connection struct {
	Brokers []string        `yaml:"brokers"`
	Topic   string          `yaml:"topic"`
	TLS     *tlsconf.Client `yaml:"tls"`
	SASL    *SASL           `yaml:"sasl"`
}

// SASL is an account on the brokers.
type SASL struct {
	Mechanism string       `yaml:"mechanism"`
	Username  string       `yaml:"username"`
	Password  secret.Value `yaml:"password"`
}

// Name holds no secret.
func (c *Connection) Name() string { return "kafka " + strings.Join(c.Brokers, ",") + " " + c.Topic }

// Validate checks the settings and reads the files that they name.
func (c *Connection) Validate() error {
	_, err := c.options()
	return err
}

func (c *Connection) options() ([]kgo.Opt, error) {
	if len(c.Brokers) == 0 {
		return nil, errors.New("kafka needs brokers, as in brokers: [kafka1:9092, kafka2:9092]")
	}
	for _, broker := range c.Brokers {
		if _, _, err := net.SplitHostPort(broker); err != nil || strings.ContainsAny(broker, ", /") {
			return nil, fmt.Errorf("cannot use the broker %q: write HOST:PORT, and several as a list in brackets", broker)
		}
	}
	if !isTopicName(c.Topic) {
		return nil, fmt.Errorf("cannot use the topic %q: name one topic, in letters, digits, '.', '_' and '-'", c.Topic)
	}
	options := []kgo.Opt{kgo.SeedBrokers(c.Brokers...), kgo.ClientID("forewarn"), kgo.DisableClientMetrics()}
	if c.TLS != nil {
		config, err := c.TLS.Config()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if c.SASL != nil {
		mechanism, err := c.SASL.mechanism()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, kgo.ValidateOpts(options...)
}

func isTopicName(name string) bool {
	const longest, allowed = 249, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return name != "" && len(name) <= longest && strings.Trim(name, allowed) == ""
}

func (s *SASL) mechanism() (sasl.Mechanism, error) {
	if s.Username == "" || !s.Password.IsSet() {
		return nil, errors.New("sasl needs both username and password")
	}
	salted := scram.Auth{User: s.Username, Pass: s.Password.Reveal()}
	switch strings.ToUpper(s.Mechanism) {
	case "PLAIN":
		return plain.Auth{User: s.Username, Pass: s.Password.Reveal()}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return salted.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return salted.AsSha512Mechanism(), nil
	}
	return nil, fmt.Errorf("unknown SASL mechanism %q: write PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512", s.Mechanism)
}

func (c *Connection) Connect(more ...kgo.Opt) (*kgo.Client, error) {
	options, err := c.options()
	if err != nil {
		return nil, err
	}
	return kgo.NewClient(append(options, more...)...)
}

// Redact takes the password out of an error of the client's. A broker that refuses a login adds words of its own,
// which may quote what it was sent, and any request can meet that, since it may need a new connection.
func (c *Connection) Redact(err error) error {
	if err == nil || c.SASL == nil {
		return err
	}
	return secret.NewFilter(c.SASL.Password.Reveal()).HideIn(err)
}

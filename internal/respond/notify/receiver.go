package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"forewarn/internal/config/secret"
	"forewarn/internal/config/tlsconf"
)

const requestTimeout = 10 * time.Second

// Settings chooses one receiver.
type Settings struct {
	Alertmanager *Endpoint `yaml:"alertmanager"`
	Webhook      *Endpoint `yaml:"webhook"`
}

// Endpoint is where a receiver listens.
type Endpoint struct {
	URL          string         `yaml:"url"`
	Secret       secret.Value   `yaml:"secret"`
	SecretHeader string         `yaml:"secret_header"` // without it, the secret is a bearer token
	TLS          tlsconf.Client `yaml:"tls"`
}

// ReceiverStats describes one receiver.
type ReceiverStats struct {
	Name     string
	Sent     int64 // messages, reminders apart
	Dropped  int64 // notifications that grew too old before it took them
	Failures int64 // attempts
	Waiting  int   // notifications with news for it
	Err      error // why it is failing now, or nil
}

type receiver struct {
	key         string // names its receipts
	url         string
	header      http.Header
	client      *http.Client
	encode      func(Message, time.Time) ([]byte, error)
	remindEvery time.Duration

	log   *slog.Logger
	wake  chan struct{}
	stats ReceiverStats // guarded by the notifier's lock
}

func newReceivers(list []Settings, log *slog.Logger) ([]*receiver, error) {
	var receivers []*receiver
	for _, s := range list {
		r, err := s.receiver()
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(receivers, func(other *receiver) bool { return other.key == r.key }) {
			return nil, fmt.Errorf("the %s is given twice: remove one", r.stats.Name)
		}
		if slices.ContainsFunc(receivers, func(other *receiver) bool { return other.stats.Name == r.stats.Name }) {
			r.stats.Name += fmt.Sprintf(" (item %d)", len(receivers)+1)
		}
		r.log = log.With("receiver", r.stats.Name)
		receivers = append(receivers, r)
	}
	return receivers, nil
}

func (s Settings) receiver() (*receiver, error) {
	if (s.Alertmanager == nil) == (s.Webhook == nil) {
		return nil, errors.New(`each item of notify needs exactly one of alertmanager and webhook, as in "- alertmanager: {url: http://HOST:9093}"`)
	}
	if s.Webhook != nil {
		r := &receiver{encode: encodeWebhook}
		return r, r.connect("webhook", *s.Webhook)
	}
	endpoint := *s.Alertmanager
	endpoint.URL = strings.TrimSuffix(strings.TrimRight(endpoint.URL, "/"), alertsPath) + alertsPath
	r := &receiver{encode: encodeAlertmanager, remindEvery: reminderInterval}
	return r, r.connect("alertmanager", endpoint)
}

// connect quotes no more of the URL than its host, since a webhook's path is often its password.
func (r *receiver) connect(kind string, e Endpoint) error {
	address, err := url.Parse(e.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return fmt.Errorf("the %s's url must look like https://HOST:PORT/PATH", kind)
	}
	tlsConfig, err := e.TLS.Config()
	switch {
	case err != nil:
		return err
	case address.Scheme == "http" && e.TLS != (tlsconf.Client{}):
		return fmt.Errorf("tls is set, but the %s's url is not encrypted: begin it with https://", kind)
	case e.SecretHeader != "" && !e.Secret.IsSet():
		return errors.New("secret_header needs a secret to put in it: give secret too")
	case strings.ContainsFunc(e.SecretHeader, func(c rune) bool { return c <= ' ' || c == ':' || c > '~' }):
		return fmt.Errorf("secret_header is %q: give the header's name alone, such as X-Token", e.SecretHeader)
	}
	r.header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"forewarn"}}
	if e.SecretHeader != "" {
		r.header.Set(e.SecretHeader, e.Secret.Reveal())
	} else if e.Secret.IsSet() {
		r.header.Set("Authorization", "Bearer "+e.Secret.Reveal())
	}
	r.client = &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // the secret stays here
		Transport:     &http.Transport{TLSClientConfig: tlsConfig, DisableKeepAlives: true},
	}
	r.url, r.key, r.wake = e.URL, fmt.Sprintf("%016x", xxh3.HashString(e.URL)), make(chan struct{}, 1)
	r.stats.Name = kind + " " + address.Host
	return nil
}

func (r *receiver) post(ctx context.Context, m Message, now time.Time) error {
	body, err := r.encode(m, now)
	if err != nil {
		return err
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = r.header.Clone()
	response, err := r.client.Do(request)
	if err != nil {
		return fmt.Errorf("%w: check the url, its tls settings, and that the receiver is up", quotable(err, connected.Load()))
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<16) // never quoted: an error page may echo the secret
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s: check the url and the secret; redirects are not followed",
			response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// quotable leaves out the URL, and whatever came from a receiver that has seen it and the secret:
// the HTTP library's errors quote a malformed status line, header or redirect.
func quotable(err error, connected bool) error {
	failed, _ := errors.AsType[*url.Error](err)
	network, ofNetwork := errors.AsType[*net.OpError](err)
	switch {
	case failed != nil && !connected:
		return failed.Err
	case failed != nil && failed.Timeout():
		return fmt.Errorf("no answer within %v", requestTimeout)
	case ofNetwork:
		return network
	}
	return errors.New("it gave no valid HTTP answer")
}

func (r *receiver) dropped(n *notification) {
	r.stats.Dropped++
	r.log.Error("dropped a notification that grew too old before the receiver took it", "id", n.ID, "kind", n.Kind, "place", n.Place)
}

func encodeWebhook(m Message, _ time.Time) ([]byte, error) { return json.Marshal(m) }

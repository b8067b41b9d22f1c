package elasticsearch

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"

	"forewarn/internal/base/throttle"
	"forewarn/internal/config/secret"
)

const (
	connectTimeout = 10 * time.Second
	// Longer than the minute for which a bulk request waits for its shard.
	requestTimeout = 90 * time.Second
	nodePatience   = 3 * time.Second
	maxReplyBytes  = 32 << 20
)

// client speaks to one cluster, and keeps its credentials out of every error.
type client struct {
	bases         []string     // without credentials
	current       atomic.Int64 // the base that is used until it fails
	patience      time.Duration
	authorization secret.Value
	filter        secret.Filter
	http          *http.Client
	log           *throttle.Log
}

func newClient(settings Settings, log *slog.Logger) (*client, error) {
	bases, user, err := settings.nodes()
	if err != nil {
		return nil, err
	}
	scheme, token, err := settings.credentials(user)
	if err != nil {
		return nil, err
	}
	tlsConfig, err := settings.TLS.Config()
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(bases[0], "http:") && (tlsConfig.RootCAs != nil || tlsConfig.Certificates != nil) {
		return nil, fmt.Errorf("tls is set, but %q is not encrypted: begin the url with https://", bases[0])
	}
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: parallelRequests,
		DisableCompression:  true, // replies are small
	}
	secrets := secretsOf(token)
	if settings.UseProxy {
		secrets = append(secrets, useProxy(transport, bases)...)
	}
	return &client{
		bases: bases, authorization: secret.New(strings.TrimSpace(scheme + " " + token)), filter: secret.NewFilter(secrets...),
		patience: nodePatience, log: throttle.New(log, time.Minute, time.Now),
		http: &http.Client{
			Timeout: requestTimeout, Transport: transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// useProxy makes the transport obey the proxy variables, and returns the secrets that it will send to proxies.
func useProxy(transport *http.Transport, bases []string) (secrets []string) {
	proxyFor := httpproxy.FromEnvironment().ProxyFunc()
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) }
	for _, base := range bases {
		address, _ := url.Parse(base) // it has been parsed before
		if proxy, _ := proxyFor(address); proxy != nil && proxy.User != nil {
			secrets = append(secrets, secretsOf(basicToken(proxy.User))...)
		}
	}
	return secrets
}

// do tries each URL in turn until one serves. Every request that we make may be repeated.
func (c *client) do(ctx context.Context, method, path string, body []byte) (answer reply, err error) {
	first, count := c.current.Load(), int64(len(c.bases))
	for tried := range count {
		at := (first + tried) % count
		attempt, end := context.WithCancelCause(ctx)
		if tried < count-1 {
			go c.endIfHung(attempt, end, c.bases[at])
		}
		answer, err = c.doAt(attempt, c.bases[at], method, path, body)
		answer.retried = tried > 0
		end(nil)
		if count == 1 || err == nil && answer.status < http.StatusBadGateway {
			break
		}
		next, why := (at+1)%count, err
		if c.current.CompareAndSwap(at, next); ctx.Err() != nil {
			break
		}
		if why == nil {
			why = answer.account()
		}
		c.log.Warn("a url of the cluster failed, so the next is tried", "error", why, "next", c.bases[next])
	}
	return answer, err
}

// endIfHung tells a hung node from a slow request, so that an alert does not wait out requestTimeout while another node is well.
func (c *client) endIfHung(attempt context.Context, end context.CancelCauseFunc, base string) {
	for {
		select {
		case <-attempt.Done():
			return
		case <-time.After(c.patience):
		}
		ping, cancel := context.WithTimeout(attempt, c.patience)
		_, err := c.doAt(ping, base, http.MethodGet, "/", nil)
		if cancel(); err != nil {
			end(errors.New("the node does not answer"))
		}
	}
}

func (c *client) doAt(ctx context.Context, base, method, path string, body []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	path, _, _ = strings.Cut(path, "?")
	request.Header.Set("Content-Type", "application/json")
	if path == "/_bulk" {
		request.Header.Set("Content-Type", "application/x-ndjson")
	}
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http try again on a connection that had gone stale
	if c.authorization.IsSet() {
		request.Header.Set("Authorization", c.authorization.Reveal())
	}
	result := reply{request: method + " " + base + path, filter: c.filter}
	response, err := c.http.Do(request)
	if err != nil { // net/http quotes a reply that is malformed, and a proxy's refusal
		return result, fmt.Errorf("%s: %w%s", result.request, c.filter.HideIn(errors.Unwrap(err)), connectionRemedy(err))
	}
	defer response.Body.Close()
	result.status = response.StatusCode
	if result.body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)); err != nil {
		return result, fmt.Errorf("%s: %w", result.request, c.filter.HideIn(err))
	}
	return result, nil
}

// ask fails unless the request is granted or denied.
func (c *client) ask(ctx context.Context, method, path string, body []byte) (reply, error) {
	answer, err := c.do(ctx, method, path, body)
	if err != nil {
		return reply{}, err
	} else if answer.status != http.StatusOK && !answer.denied() {
		return answer, answer.failure()
	}
	return answer, nil
}

func connectionRemedy(err error) string {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return "; set tls.ca_file to the authority that signed the server's certificate, and use a name that it lists"
	}
	if errors.Is(err, context.Canceled) {
		return ""
	}
	return "; check the url, with its http or https, and that the server is up"
}

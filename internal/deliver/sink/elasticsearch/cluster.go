package elasticsearch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
)

// Cluster lends the sink's authentication and TLS to those who read from it.
type Cluster struct{ client *client }

// Connect checks the settings. Nothing is opened until it is used.
func Connect(settings Settings) (Cluster, error) {
	client, err := newClient(settings, slog.New(slog.DiscardHandler))
	return Cluster{client}, err
}

// URL is the first, and has no credentials.
func (c Cluster) URL() string { return c.client.bases[0] }

// Close lets go of the connections.
func (c Cluster) Close() { c.client.http.CloseIdleConnections() }

// ErrTooLong means that a reply is over the limit.
var ErrTooLong = fmt.Errorf("the reply is over %d MiB", maxReplyBytes>>20)

// RequestError is a request that failed.
type RequestError struct {
	Status  int  // zero if no reply came
	Passing bool // the same request may succeed later
	error
}

// Do returns the body of a reply of 200. Its error is ErrTooLong or a *RequestError.
func (c Cluster) Do(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	reply, err := c.client.do(ctx, method, path, body)
	hide := c.client.filter.HideIn // a path may hold names from an earlier reply
	switch status := reply.status; {
	case err != nil:
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return nil, &RequestError{Passing: !untrusted && ctx.Err() == nil, error: hide(err)}
	case status != http.StatusOK:
		return nil, &RequestError{status, reply.passing(), hide(reply.account())}
	case len(reply.body) == maxReplyBytes:
		return nil, ErrTooLong
	}
	return reply.body, nil
}

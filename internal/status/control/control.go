// Package control is the part of the API through which administrators give orders: silences, verdicts and the kill switch.
package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"forewarn/internal/eval/watchlist"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline"
	"forewarn/internal/service"
	"forewarn/internal/status/monitor"
)

// The API's paths.
const (
	SteeringPath = "/api/v1/steering"
	SilencesPath = "/api/v1/silences"
	VerdictsPath = "/api/v1/verdicts"
	ActingPath   = "/api/v1/acting"
)

const (
	maxBodyBytes   = 16 << 10
	maxReasonBytes = 500
)

// Source is the running service.
type Source interface {
	Controls() *service.Controls
	Overview() *service.Overview
	Node(name string) *pipeline.NodeDetail
	Aliases(nodes ...string) map[string][]string
	FoundFailures() []watchlist.Spell
}

// Receipt is the answer to an order.
type Receipt struct {
	Done    string `json:"done"`
	ID      string `json:"id,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// Why is the part of every order's body that gives the reason.
type Why struct {
	Reason string `json:"reason,omitempty"`
}

func (w Why) reason() string { return w.Reason }

var errRequest = errors.New("cannot take the order")

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %w", errRequest, fmt.Errorf(format, args...))
}

// Register adds the paths to a monitor's handler. The monitor keeps all but administrators, and other sites' pages, from giving orders.
func Register(mux *http.ServeMux, source Source) {
	mux.HandleFunc("GET "+SteeringPath, func(w http.ResponseWriter, q *http.Request) {
		reply(w, steeringOf(source.Controls(), monitor.AskerOf(q)), nil)
	})
	mux.HandleFunc("GET "+VerdictsPath+"/failures", func(w http.ResponseWriter, _ *http.Request) { reply(w, failureRows(source), nil) })
	mux.HandleFunc("GET "+VerdictsPath+"/exclude", func(w http.ResponseWriter, _ *http.Request) { reply(w, exclusionRows(source), nil) })
	mux.Handle("POST "+SilencesPath, take(source, order.silence))
	mux.Handle("POST "+VerdictsPath, take(source, order.judge))
	mux.Handle("POST "+ActingPath, take(source, order.setActing))
	mux.Handle("DELETE "+SilencesPath+"/{id}", take(source, func(o order, _ Why) (Receipt, error) {
		done, err := o.Orders.EndSilence(o.id, o.signed)
		return Receipt{Done: done}, err
	}))
	mux.Handle("DELETE "+VerdictsPath+"/{id}", take(source, func(o order, _ Why) (Receipt, error) {
		done, err := o.Orders.Withdraw(o.id, o.signed)
		return Receipt{Done: done}, err
	}))
}

// order is one request of an administrator.
type order struct {
	*service.Controls
	source Source
	signed orders.Signature
	id     string // in its path
}

func take[Body interface{ reason() string }](source Source, carryOut func(order, Body) (Receipt, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, q *http.Request) {
		var body Body
		var receipt Receipt
		decoder := json.NewDecoder(http.MaxBytesReader(w, q.Body, maxBodyBytes))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&body)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			err = refuse("it must be a JSON object of at most %d bytes: %w", maxBodyBytes, err)
		case len(body.reason()) > maxReasonBytes:
			err = refuse("the reason is longer than %d bytes", maxReasonBytes)
		default:
			controls := source.Controls()
			signed := orders.Signature{By: monitor.AskerOf(q).Name, At: controls.Now().UTC().Truncate(time.Millisecond), Reason: body.reason()}
			receipt, err = carryOut(order{controls, source, signed, q.PathValue("id")}, body)
		}
		reply(w, receipt, err)
	}
}

func reply[T any](w http.ResponseWriter, answer T, err error) {
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer) // fails only when the client has gone
	case errors.Is(err, errRequest):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case errors.Is(err, orders.ErrUnknown):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, orders.ErrFull):
		http.Error(w, err.Error(), http.StatusConflict)
	default:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// ActingOrder stops or resumes acting.
type ActingOrder struct {
	Stopped *bool `json:"stopped"`
	Why
}

func (o order) setActing(body ActingOrder) (r Receipt, err error) {
	switch {
	case body.Stopped == nil:
		return r, refuse(`give "stopped" as true or false`)
	case *body.Stopped:
		r.Done, err = o.Orders.StopActing(o.Responder.StopFile(), o.signed)
	default:
		r.Done, err = o.Orders.ResumeActing(o.Responder.StopFile(), o.signed)
	}
	if !o.Responder.Acting().Configured {
		r.Warning = "nothing is configured to drain, signal or set weights; to hold back pages, give a silence"
	}
	return r, err
}

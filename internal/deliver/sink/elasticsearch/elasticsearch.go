// Package elasticsearch is the sink for Elasticsearch and OpenSearch, with an index for each day.
package elasticsearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"forewarn/internal/base/guard"
	"forewarn/internal/base/throttle"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/parser/stamp"
)

const (
	maxRequestBytes = 1 << 20
	// A shard indexes each request on one thread, so several are sent at once.
	parallelRequests = 4
)

type elastic struct {
	client       *client
	template     *Template
	calendar     *Calendar
	log          *throttle.Log
	diversions   *sink.Diversions
	requestBytes atomic.Int64 // lowered when the server answers 413
	spareBodies  chan []byte  // has room for those of all requests
	items        []item       // of the batch in hand

	ready map[string]bool // indices that were found fit since the last failure
	// What earlier attempts at this batch achieved.
	settled    map[document.ID]bool
	rejections []sink.Rejection
}

// New prepares the destination, and gives alerts connections of their own. Nothing is opened until it is used.
func New(settings Settings, calendar *Calendar, log *slog.Logger) (sink.Destination, error) {
	template, err := NewTemplate(settings.Index, settings.ILMPolicy)
	if err != nil {
		return sink.Destination{}, err
	}
	if calendar != nil {
		calendar.log = log
	}
	var lanes [2]*elastic
	diversions, warnings := new(sink.Diversions), throttle.New(log, time.Minute, time.Now)
	for i := range lanes {
		client, err := newClient(settings, log)
		if err != nil {
			return sink.Destination{}, err
		}
		lanes[i] = &elastic{
			client: client, template: template, calendar: calendar, log: warnings, diversions: diversions,
			ready: map[string]bool{}, settled: map[document.ID]bool{}, spareBodies: make(chan []byte, parallelRequests),
		}
		lanes[i].requestBytes.Store(maxRequestBytes)
	}
	var names []string
	for _, base := range lanes[0].client.bases {
		names = append(names, "elasticsearch "+base+" "+template.prefix)
	}
	return sink.Destination{Name: names[0], OtherNames: names[1:], Alerts: lanes[0], Events: lanes[1], Diversions: diversions}, nil
}

func (e *elastic) Send(ctx context.Context, batch *document.Batch) ([]sink.Rejection, error) {
	items, err := e.unsettled(batch)
	if err != nil {
		return nil, err
	}
	err = e.store(ctx, items)
	settledBefore := len(e.settled)
	for _, item := range items {
		if item.rejection != "" {
			e.rejections = append(e.rejections, sink.Rejection{ID: item.id, Reason: item.rejection})
		}
		if item.settled && err != nil {
			e.settled[item.id] = true
		}
	}
	if err != nil {
		return nil, markPartial(err, len(e.settled) > settledBefore)
	}
	rejections := e.rejections
	e.rejections = nil
	clear(e.settled)
	return rejections, nil
}

func markPartial(err error, progressed bool) error {
	if progressed {
		return fmt.Errorf("%w: %w", sink.ErrPartial, err)
	}
	return err
}

func (e *elastic) indexFor(suffix string) string { return e.template.prefix + "-" + suffix }

// unsettled lists the documents still to be sent, each for the index of its day.
func (e *elastic) unsettled(batch *document.Batch) ([]*item, error) {
	e.items = slices.Grow(e.items[:0], len(batch.Entries))
	items := make([]*item, 0, len(batch.Entries))
	var day stamp.Time
	var index string
	for entry, line := range batch.All() {
		if e.settled[entry.ID] {
			continue
		}
		if index == "" || entry.Time < day || entry.Time.Sub(day) >= 24*time.Hour {
			suffix, err := e.calendar.suffix(entry.Time)
			if err != nil {
				return nil, err
			}
			day, index = stamp.Of(entry.Time.UTC().Truncate(24*time.Hour)), e.indexFor(suffix)
		}
		e.items = append(e.items, item{id: entry.ID, index: index, line: line})
		items = append(items, &e.items[len(e.items)-1])
	}
	return items, nil
}

// store returns nil when all the items are settled.
func (e *elastic) store(ctx context.Context, items []*item) (err error) {
	groups := byIndex(items)
	for _, group := range groups {
		if err := e.settleStored(ctx, group, e.calendar.standInsFor(group[0].index)...); err != nil {
			return err
		}
	}
	if err := e.offer(ctx, groups...); err != nil {
		return err
	}
	for _, group := range groups {
		err = cmp.Or(err, e.divert(ctx, waiting(group)))
	}
	return err
}

// byIndex keeps the order of the items within an index, and that of the indices.
func byIndex(items []*item) (groups [][]*item) {
	place := -1
	for _, next := range items {
		if place < 0 || groups[place][0].index != next.index {
			if place = slices.IndexFunc(groups, func(group []*item) bool { return group[0].index == next.index }); place < 0 {
				place, groups = len(groups), append(groups, nil)
			}
		}
		groups[place] = append(groups[place], next)
	}
	return groups
}

func isSettled(i *item) bool { return i.settled }

// waiting reuses the memory of items.
func waiting(items []*item) []*item { return slices.DeleteFunc(items, isSettled) }

// offer makes each group's index ready and sends the group. It returns nil when every item is settled or barred.
func (e *elastic) offer(ctx context.Context, groups ...[]*item) error {
	var items []*item
	readyBefore := len(e.ready)
	for _, group := range groups {
		switch err := e.prepare(ctx, group[0].index); {
		case err == nil:
			items = append(items, group...)
		case errors.Is(err, errWrongMapping):
			for _, item := range group {
				item.barred = err
			}
		default:
			return markPartial(err, len(e.ready) > readyBefore && ctx.Err() != nil)
		}
	}
	items = waiting(items)
	err := e.postAll(ctx, items)
	if err != nil && !slices.ContainsFunc(items, isSettled) {
		clear(e.ready) // the cluster that comes back may have lost our template
	}
	return err
}

// postAll sends the items in requests of bounded size.
func (e *elastic) postAll(ctx context.Context, items []*item) error {
	var requests errgroup.Group
	var down atomic.Bool
	requests.SetLimit(parallelRequests)
	for len(items) > 0 && !down.Load() {
		part := items[:fitting(items, e.requestBytes.Load())]
		items = items[len(part):]
		requests.Go(guard.Func(func() error {
			err := e.post(ctx, part)
			if err != nil && !errors.Is(err, errItemRefused) {
				down.Store(true)
			}
			return err
		}))
	}
	return requests.Wait()
}

// Ping takes any reply as a sign of life, and may run beside Send.
func (e *elastic) Ping(ctx context.Context) error {
	_, err := e.client.do(ctx, http.MethodGet, "/", nil)
	return err
}

func (e *elastic) Close() error {
	e.client.http.CloseIdleConnections()
	return nil
}

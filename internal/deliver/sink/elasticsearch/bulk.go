package elasticsearch

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"forewarn/internal/deliver/document"
)

const (
	bulkPath = "/_bulk?filter_path=error,items.*.status,items.*.error.type,items.*.error.reason,items.*.error.caused_by.reason"

	actionStart  = `{"create":{"_index":"`
	actionMiddle = `","_id":"`
	actionEnd    = "\"}}\n"
)

var errItemRefused = errors.New("documents were refused for now")

// item is a document on its way to an index.
type item struct {
	id    document.ID
	index string
	line  []byte

	settled   bool // stored, or rejected for good
	rejection string
	barred    error // why this index will not take it, though another might
}

func (i *item) size() int {
	return len(actionStart+actionMiddle+actionEnd) + len(i.index) + 2*len(i.id) + len(i.line)
}

// fitting returns how many items fit in a request of the given size, but at least one.
func fitting(items []*item, limit int64) int {
	for count := range items {
		if limit -= int64(items[count].size()); limit < 0 {
			return max(count, 1)
		}
	}
	return len(items)
}

func appendBulk(body []byte, items []*item) []byte {
	for i := range items {
		body = append(append(append(body, actionStart...), items[i].index...), actionMiddle...)
		body = append(append(hex.AppendEncode(body, items[i].id[:]), actionEnd...), items[i].line...)
	}
	return body
}

// post sends one bulk request, and returns nil when each of its items is settled or barred.
func (e *elastic) post(ctx context.Context, items []*item) error {
	var body []byte
	select {
	case body = <-e.spareBodies:
	default:
	}
	body = appendBulk(body[:0], items)
	reply, err := e.client.do(ctx, http.MethodPost, bulkPath, body)
	switch {
	case err != nil:
		return err
	case reply.status == http.StatusOK:
		if !reply.retried && len(body) <= maxRequestBytes { // net/http may still be reading one that a node did not take
			e.spareBodies <- body
		}
		return judge(items, reply)
	case reply.status != http.StatusRequestEntityTooLarge:
		return reply.failure()
	case len(items) == 1:
		items[0].settled, items[0].rejection = true, "413: the document alone is larger than the server takes in one request"
		return nil
	}
	e.requestBytes.Store(min(e.requestBytes.Load(), int64(len(body)/2)))
	if err := e.post(ctx, items[:len(items)/2]); err != nil {
		return err
	}
	return e.post(ctx, items[len(items)/2:])
}

// judge settles or bars the items that a reply allows, and describes the first of the others.
func judge(items []*item, reply reply) error {
	if bytes.Count(reply.body, []byte(`{"create":{"status":201}}`)) == len(items) {
		for i := range items {
			items[i].settled = true
		}
		return nil
	}
	var bulk struct {
		Items []struct {
			Create struct {
				Status int
				Error  cause
			}
		}
	}
	if !reply.decode(&bulk) || len(bulk.Items) != len(items) {
		return reply.unexpected()
	}
	var refusal error
	bars := map[string]error{}
	for i, result := range bulk.Items {
		item, status, why := items[i], result.Create.Status, result.Create.Error
		refused := func() error {
			return fmt.Errorf("%w by %s: %d %s%s", errItemRefused, item.index, status, reply.describe(why), remedy(status, why))
		}
		switch {
		case status/100 == 2 || status == http.StatusConflict:
			item.settled = true
		case why.blamesIndex(status):
			if bars[item.index] == nil {
				bars[item.index] = refused()
			}
			item.barred = bars[item.index]
		case status == http.StatusBadRequest && !why.blamesCluster():
			item.settled, item.rejection = true, reply.describe(why)
		case refusal == nil:
			refusal = refused()
		}
	}
	return refusal
}

// wideBlock matches the ids of the blocks on a whole cluster, and 12, which a full disk sets and lifts.
// Older versions answer 403 for that too.
var wideBlock = regexp.MustCompile(`/(1|2|6|10|12|13)/`)

// blamesIndex picks out the answers that any document would get from this index, and need not get from another.
func (c cause) blamesIndex(status int) bool {
	switch c.Type {
	case "cluster_block_exception":
		return status != http.StatusTooManyRequests && !wideBlock.MatchString(c.Reason)
	case "index_closed_exception", "index_not_found_exception", "invalid_index_name_exception", "unavailable_shards_exception":
		return true
	case "illegal_argument_exception":
		return strings.HasPrefix(c.Reason, "pipeline with id") || strings.HasPrefix(c.Reason, "no write index")
	}
	return status == http.StatusForbidden
}

// blamesCluster picks out the other answers of 400 that an operator can cure, such as that there is no room for more shards.
func (c cause) blamesCluster() bool {
	return c.Type == "cluster_block_exception" || c.Type == "validation_exception" ||
		c.Type == "illegal_argument_exception" && strings.HasPrefix(c.Reason, "Validation Failed")
}

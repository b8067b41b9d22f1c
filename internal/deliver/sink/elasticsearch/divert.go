package elasticsearch

import (
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
)

// divert stores what one index has barred in a stand-in, so that an old index that is read-only, closed or forbidden
// holds up nothing. The stand-in is today's index, and stays the same for as long as it takes documents, so that it knows
// one that is sent twice. When today's index bars them too, they wait.
func (e *elastic) divert(ctx context.Context, items []*item) error {
	if len(items) == 0 {
		return nil
	}
	home, why, today := items[0].index, items[0].barred, e.indexFor(e.calendar.today())
	if home == today {
		delete(e.ready, today)
		return why
	}
	if err := e.settleStored(ctx, items, home); err != nil {
		return err
	}
	earlier := e.calendar.standInsFor(home)
	for _, standIn := range slices.Compact(append(earlier[max(len(earlier)-1, 0):], today)) {
		if items = waiting(items); len(items) == 0 {
			return nil
		}
		if err := e.calendar.addStandIn(home, standIn); err != nil {
			return err
		}
		for _, item := range items {
			item.index, item.barred = standIn, nil
		}
		err := e.offer(ctx, items)
		e.noteDiverted(items, fmt.Errorf("%s stands in for %s: %w", standIn, home, why))
		if err != nil {
			return err
		}
	}
	if items = waiting(items); len(items) > 0 {
		delete(e.ready, today)
		return items[0].barred
	}
	return nil
}

func (e *elastic) noteDiverted(items []*item, why error) {
	stored := 0
	for _, item := range items {
		if item.settled && item.rejection == "" {
			stored++
		}
	}
	if stored > 0 {
		e.diversions.Add(stored, why)
		e.log.Warn("an index takes no documents, so they are stored in another", "documents", e.diversions.Total().Documents, "error", why)
	}
}

// settleStored settles the items that the indices already hold, since an id is unique only within one index.
// An index that cannot be read is taken to hold none: a second copy is better than none.
func (e *elastic) settleStored(ctx context.Context, items []*item, indices ...string) error {
	for _, index := range indices {
		ids := make([]string, len(items))
		for i, item := range items {
			ids[i] = hex.EncodeToString(item.id[:])
		}
		reply, err := e.client.do(ctx, http.MethodPost, "/"+index+"/_mget?_source=false&filter_path=error,docs.found",
			marshal(map[string][]string{"ids": ids}))
		if err != nil {
			return err
		} else if reply.passing() {
			return reply.failure()
		}
		var answer struct{ Docs []struct{ Found *bool } }
		reply.decode(&answer)
		answered := 0
		for i, doc := range answer.Docs {
			if doc.Found != nil && len(answer.Docs) == len(items) {
				items[i].settled, answered = items[i].settled || *doc.Found, answered+1
			}
		}
		if answered < len(items) {
			e.log.Warn("an index cannot be asked what it holds, so a line that is sent a second time may be stored in two indices: "+
				"unless it is closed or deleted, let the account read it", "index", index)
		}
	}
	return nil
}

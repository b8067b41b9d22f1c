package elasticsearch

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// Check tries each step of delivery with a request that the cluster must authorise and validate, and cannot carry out.
func (e *elastic) Check(ctx context.Context) error {
	if err := e.checkNodes(ctx); err != nil {
		return err
	}
	installed, wanted, err := e.findTemplate(ctx)
	if wanted {
		_, err = e.fitReplicas(ctx, http.MethodPost, "/_index_template/_simulate/"+e.template.prefix, e.template.JSON)
	}
	if err != nil {
		return err
	}
	today := e.indexFor(e.calendar.today())
	exists, err := e.checkMapping(ctx, today)
	if err != nil {
		return err
	}
	return cmp.Or(e.checkBulk(ctx, today, exists), e.checkCreation(ctx, installed))
}

// checkNodes asks every URL, since a wrong one would otherwise show only when it is needed.
func (e *elastic) checkNodes(ctx context.Context) error {
	bases := e.client.bases
	clusters, errs := make([]string, len(bases)), make([]error, len(bases))
	var checks sync.WaitGroup
	for i, base := range bases {
		checks.Go(func() { clusters[i], errs[i] = e.identify(ctx, base) })
	}
	checks.Wait()
	for i, cluster := range clusters {
		if cluster != "" && clusters[0] != "" && cluster != clusters[0] {
			errs[i] = fmt.Errorf("%s and %s are different clusters: give each a sink of its own", bases[0], bases[i])
		}
	}
	return cmp.Or(errs...)
}

// identify needs no privilege: a 403 shows that the credentials were accepted.
func (e *elastic) identify(ctx context.Context, base string) (cluster string, err error) {
	reply, err := e.client.doAt(ctx, base, http.MethodGet, "/", nil)
	var about struct {
		Cluster string `json:"cluster_uuid"`
		Version struct{ Number string }
	}
	switch {
	case err != nil || reply.status == http.StatusForbidden:
		return "", err
	case reply.status != http.StatusOK:
		return "", reply.failure()
	case !reply.decode(&about) || about.Version.Number == "":
		return "", reply.unexpected()
	}
	return about.Cluster, nil
}

// checkCreation asks for an index with a type of field that does not exist. That is the last thing that a cluster looks at.
func (e *elastic) checkCreation(ctx context.Context, installed bool) error {
	const noSuchType = "forewarn_check"
	today := e.calendar.today()
	index := e.indexFor(today[:len(today)-2] + "00") // the template covers it, and no day has it
	reply, err := e.putIndex(ctx, index, installed, &mapping{Properties: map[string]*mapping{noSuchType: {Type: noSuchType}}})
	switch {
	case reply.status == http.StatusBadRequest && strings.Contains(string(reply.body), noSuchType):
		return nil
	case reply.status == http.StatusForbidden:
		return reply.failure()
	}
	return err
}

// checkBulk sends an empty document, which no index stores. Since that would still create a missing index, it then
// demands an alias, and so tries only the permission for the request as a whole.
func (e *elastic) checkBulk(ctx context.Context, index string, exists bool) error {
	path, probe := bulkPath, &item{index: index, line: []byte("\n")}
	if !exists {
		path += "&require_alias=true"
	}
	reply, err := e.client.do(ctx, http.MethodPost, path, appendBulk(nil, []*item{probe}))
	switch {
	case err != nil:
		return err
	case reply.status != http.StatusOK:
		return reply.failure()
	case !exists && strings.Contains(string(reply.body), "require_alias"):
		return nil
	}
	return cmp.Or(judge([]*item{probe}, reply), probe.barred)
}

package elasticsearch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"forewarn/internal/config/secret"
)

// reply is what a server answered. Its words reach an error only through quote.
type reply struct {
	request string
	status  int
	body    []byte
	retried bool // another URL was tried first
	filter  secret.Filter
}

// cause is how both products describe an error.
type cause struct {
	Type, Reason string
	CausedBy     *cause `json:"caused_by"`
}

func (r reply) decode(into any) bool { return json.Unmarshal(r.body, into) == nil }

func (r reply) cause() (why cause) {
	r.decode(&struct{ Error *cause }{&why})
	return why
}

// denied covers a lack of privilege, a gateway that lets only some requests through, and Elastic Serverless,
// which answers 410 for an API that it lacks.
func (r reply) denied() bool {
	return r.status == http.StatusForbidden || r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed || r.status == http.StatusGone
}

// passing reports a failure that the same request may not meet later.
func (r reply) passing() bool { return r.status == http.StatusTooManyRequests || r.status/100 == 5 }

func (r reply) quote(words string) string {
	return fmt.Sprintf("%.500s", r.filter.Hide(fmt.Sprintf("%.2000s", words)))
}

func (r reply) describe(why cause) string {
	text := r.quote(cmp.Or(why.Type, "error")) + ": " + r.quote(why.Reason)
	if why.CausedBy != nil {
		text += ": " + r.quote(why.CausedBy.Reason)
	}
	return text
}

func (r reply) failure() error { return fmt.Errorf("%w%s", r.account(), remedy(r.status, r.cause())) }

// account quotes only the cluster's own words. A proxy's error page may echo our request.
func (r reply) account() error {
	text := http.StatusText(r.status)
	if why := r.cause(); why.Type != "" {
		text = r.describe(why)
	}
	return fmt.Errorf("%s: %d %s", r.request, r.status, text)
}

func (r reply) unexpected() error {
	return fmt.Errorf("%s: the reply is not that of Elasticsearch or OpenSearch: check the url", r.request)
}

func remedy(status int, why cause) string {
	switch {
	case status/100 == 3:
		return "; redirects are not followed, so set url to the final address"
	case status == http.StatusUnauthorized:
		return "; check username and password, or api_key"
	case status == http.StatusProxyAuthRequired:
		return "; check the credentials in HTTPS_PROXY or HTTP_PROXY"
	case why.Type == "cluster_block_exception":
		return "; lift the block, and if a full disk set it, free some space first"
	case status == http.StatusForbidden:
		return "; " + permissionRemedy(why.Reason)
	case status == http.StatusNotFound:
		return "; check the url, and that the cluster lets the index be created"
	case strings.Contains(why.Reason, lifecycleSetting):
		return "; remove ilm_policy, which OpenSearch and Elastic Serverless do not have"
	}
	return ""
}

// OpenSearch's security plugin lists the actions that it refused. That for a bulk request as a whole has no [s] after it.
const lacksBulk = "no permissions for [indices:data/write/bulk]"

func permissionRemedy(reason string) string {
	switch {
	case strings.Contains(reason, lacksBulk):
		return "add indices:data/write/bulk to the cluster permissions of the account's role: an index permission does not grant it"
	case strings.Contains(reason, "no permissions for ["):
		return "give the account's role the index permissions create_index and index on these indices"
	case strings.Contains(reason, "is unauthorized for"):
		return "give the account's role the index privileges create_index and create_doc on these indices"
	}
	return "the account needs create_index and create_doc on these indices, or in OpenSearch create_index, index " +
		"and the cluster permission indices:data/write/bulk"
}

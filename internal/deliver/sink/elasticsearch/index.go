package elasticsearch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var errWrongMapping = errors.New("searches on it would be wrong: reindex or delete it, or set index to another name")

// prepare sees to it that an index has our mappings before a document creates it with guessed ones.
func (e *elastic) prepare(ctx context.Context, index string) error {
	if e.ready[index] {
		return nil
	}
	installed, err := e.installTemplate(ctx)
	if err != nil {
		return err
	}
	exists, err := e.checkMapping(ctx, index)
	if err == nil && !exists {
		err = e.create(ctx, index, installed)
	}
	if err == nil {
		e.ready[index] = true
	}
	return err
}

// create does not leave it to the first document, since the cluster may have come to refuse the template's replicas.
func (e *elastic) create(ctx context.Context, index string, installed bool) error {
	reply, err := e.putIndex(ctx, index, installed, nil)
	switch kind := reply.cause().Type; {
	case kind == "resource_already_exists_exception", kind == "invalid_index_name_exception": // an alias has the name
		return nil
	case reply.denied() && !installed && kind != "cluster_block_exception":
		e.log.Warn(`this account may neither install the index template nor create an index with its mappings: `+
			`unless it is done already, have an administrator install the output of "forewarn template"`, "index", index)
	}
	return err
}

// putIndex leaves all that it can to a template that is installed, so that an administrator's additions hold.
// Mappings, unless nil, replace ours.
func (e *elastic) putIndex(ctx context.Context, index string, installed bool, mappings *mapping) (reply, error) {
	return e.fitReplicas(ctx, http.MethodPut, "/"+index, func(replicas string) []byte {
		definition := e.template.index(replicas)
		if installed {
			definition = indexDefinition{}
			if replicas != DefaultReplicas && replicas != "" {
				definition.Settings = map[string]string{replicasSetting: replicas}
			}
		}
		if mappings != nil {
			definition.Mappings = mappings
		}
		return marshal(definition)
	})
}

var zonesWanted = regexp.MustCompile(`multiple of total awareness attributes \[(\d{1,3})\]`)

// fitReplicas asks with our replicas, and then with those that the refusal calls for. OpenSearch that balances zones
// wants a copy for each, and refuses its own default too. Elastic Serverless allows no setting.
func (e *elastic) fitReplicas(ctx context.Context, method, path string, body func(replicas string) []byte) (reply, error) {
	answer, err := e.client.ask(ctx, method, path, body(DefaultReplicas))
	if answer.status != http.StatusBadRequest {
		return answer, err
	}
	if match := zonesWanted.FindSubmatch(answer.body); match != nil {
		zones, _ := strconv.Atoi(string(match[1]))
		return e.client.ask(ctx, method, path, body(fmt.Sprint("0-", zones-1)))
	}
	if strings.Contains(string(answer.body), "auto_expand_replicas") {
		return e.client.ask(ctx, method, path, body(""))
	}
	return answer, err
}

// findTemplate reports whether the template of our revision is there, and if not, whether its name is ours to use.
func (e *elastic) findTemplate(ctx context.Context) (installed, wanted bool, err error) {
	reply, err := e.client.ask(ctx, http.MethodGet, "/_index_template/"+e.template.prefix, nil)
	if err != nil {
		return false, false, err
	}
	var found struct {
		Templates []struct {
			Template struct {
				Meta templateMeta `json:"_meta"`
			} `json:"index_template"`
		} `json:"index_templates"`
	}
	if !reply.decode(&found) || len(found.Templates) != 1 {
		return false, true, nil
	}
	revision := found.Templates[0].Template.Meta.Revision // empty in somebody else's, under the same name
	return revision == e.template.revision, revision != e.template.revision && revision != "", nil
}

// installTemplate leaves a template of our revision alone, so that an administrator's additions to it last.
func (e *elastic) installTemplate(ctx context.Context) (installed bool, err error) {
	installed, wanted, err := e.findTemplate(ctx)
	if !wanted {
		return installed, err
	}
	reply, err := e.fitReplicas(ctx, http.MethodPut, "/_index_template/"+e.template.prefix, e.template.JSON)
	if reply.status == http.StatusBadRequest {
		e.log.Warn("the cluster refuses the index template, so each index is created with its mappings", "error", err)
		return false, nil
	}
	return reply.status == http.StatusOK, err
}

// checkMapping fails for an index in which a search on the risk would silently find nothing.
// It asks for the whole mapping, since Elastic Serverless does not give that of one field.
func (e *elastic) checkMapping(ctx context.Context, index string) (exists bool, err error) {
	reply, err := e.client.ask(ctx, http.MethodGet, "/"+index+"/_mapping", nil)
	if reply.cause().Type == "index_closed_exception" {
		return true, nil
	} else if err != nil || reply.denied() {
		return false, err
	}
	type field struct {
		Type       string
		Properties map[string]field
	}
	var indices map[string]struct{ Mappings field }
	reply.decode(&indices)
	for name, found := range indices {
		kind := found.Mappings.Properties["forewarn"].Properties["risk"].Type
		if !slices.Contains([]string{"", "float", "double", "half_float", "scaled_float"}, kind) {
			return true, fmt.Errorf("the index %q maps forewarn.risk as %s, so %w", reply.quote(name), reply.quote(kind), errWrongMapping)
		}
	}
	return len(indices) > 0, nil
}

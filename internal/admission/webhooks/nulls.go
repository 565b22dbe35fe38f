package webhooks

import (
	"context"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	crdschema "github.com/tenantry-io/tenantry/internal/admission/schema"
)

// dropNulls takes a field with no value as omitted. The API server does that for every other kind of write, but leaves
// in a server-side apply the null of a blank line, and makes one of a map that the apply has emptied.
func dropNulls(_ context.Context, req admission.Request) admission.Response {
	kind := crdschema.Kinds()[req.Kind.Kind]
	var object map[string]any
	if err := json.Unmarshal(req.Object.Raw, &object); err != nil || kind == nil {
		return admission.Errored(http.StatusBadRequest, fmt.Errorf("decoding a %s: %w", req.Kind.Kind, err))
	}
	kind.DropNulls(object)
	pruned, err := json.Marshal(object)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(req.Object.Raw, pruned)
}

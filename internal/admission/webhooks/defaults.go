package webhooks

import (
	"context"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	crdschema "github.com/tenantry-io/tenantry/internal/admission/schema"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// setDefaults takes a field with no value as omitted. The API server does that for every other kind of write, but leaves
// in a server-side apply the null of a blank line, and makes one of a map that the apply has emptied.
//
// It also gives a new TenantCluster its finalizer, which saves the controller a write.
func (d Deps) setDefaults(_ context.Context, req admission.Request) admission.Response {
	kind := crdschema.Kinds()[req.Kind.Kind]
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(req.Object.Raw, &object.Object); err != nil || kind == nil {
		return admission.Errored(http.StatusBadRequest, fmt.Errorf("decoding a %s: %w", req.Kind.Kind, err))
	}
	kind.DropNulls(object.Object)
	if req.Operation == admissionv1.Create && req.Resource.Resource == "tenantclusters" && d.willFinalize(object) {
		controllerutil.AddFinalizer(object, v1.Finalizer)
	}
	defaulted, err := json.Marshal(object.Object)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(req.Object.Raw, defaulted)
}

// willFinalize is false of another manager's TenantCluster: there may be none to take the finalizer off again.
func (d Deps) willFinalize(tenant *unstructured.Unstructured) bool {
	return d.Reconciles(tenant) && !snapshot.IsMoving(tenant)
}

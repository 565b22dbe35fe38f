package webhooks

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"gomodules.xyz/jsonpatch/v2"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/access"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

// accessRequest checks who asks for a login, which only admission can know, and leaves the proof of that on the request.
func (d Deps) accessRequest(ctx context.Context, req admission.Request) admission.Response {
	request := &v1.TenantAccessRequest{}
	if err := json.Unmarshal(req.Object.Raw, request); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if len(request.Finalizers) > 0 {
		return refusal(ctx, req, field.ErrorList{field.Forbidden(field.NewPath("metadata", "finalizers"), "a request is deleted after a minute: remove them")})
	}
	request.Namespace = req.Namespace
	refused, err := d.checkAccessRequest(ctx, req, request.Spec)
	if err != nil {
		return failure(ctx, err)
	}
	if refused != nil {
		return refusal(ctx, req, field.ErrorList{refused})
	}

	key, err := d.ProofKey.Key(ctx)
	if err != nil {
		return failure(ctx, err)
	}
	metav1.SetMetaDataAnnotation(&request.ObjectMeta, v1.AdmittedAnnotation, access.Proof(key, request, d.Clock.Now()))
	return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/annotations", request.Annotations))
}

// checkAccessRequest runs before the API server has checked the schema.
func (d Deps) checkAccessRequest(ctx context.Context, req admission.Request, spec v1.TenantAccessRequestSpec) (*field.Error, error) {
	path := field.NewPath("spec")
	grant, isKnown := access.Grants[spec.Role]
	if !isKnown {
		return field.NotSupported(path.Child("role"), spec.Role, slices.Sorted(maps.Keys(access.Grants))), nil
	}
	if spec.Cluster == "" {
		return field.Required(path.Child("cluster"), "name a TenantCluster of this namespace"), nil
	}
	if isGranted, err := d.hasAnyVerb(ctx, req, grant.Verbs, spec.Cluster); !isGranted {
		const format = "logging in as %s needs the verb %s on TenantCluster %s/%s: ask for a RoleBinding that gives it"
		return field.Forbidden(path.Child("role"), fmt.Sprintf(format, spec.Role, grant.Verbs[0], req.Namespace, spec.Cluster)).WithOrigin(admit.ReasonVerb), err
	}
	if err := access.CheckRequest(spec.CertificateRequest, req.UserInfo.Username, spec.Role); err != nil {
		return field.Invalid(path.Child("certificateRequest"), field.OmitValueType{}, err.Error()), nil
	}

	stored := &metav1.PartialObjectMetadataList{}
	stored.SetGroupVersionKind(v1.GroupVersion.WithKind("TenantAccessRequestList"))
	if err := d.Live.List(ctx, stored, client.InNamespace(req.Namespace), client.Limit(access.MaxRequests)); err != nil {
		return nil, fmt.Errorf("listing TenantAccessRequests: %w", err)
	}
	if len(stored.Items) >= access.MaxRequests {
		message := fmt.Sprintf("the namespace has %d requests, and may have no more: try again in a minute", access.MaxRequests)
		return field.Forbidden(field.NewPath("metadata", "namespace"), message).WithOrigin(admit.ReasonLimit), nil
	}
	return nil, nil
}

func (d Deps) hasAnyVerb(ctx context.Context, req admission.Request, verbs []string, cluster string) (bool, error) {
	for _, verb := range verbs {
		attributes := authorizationv1.ResourceAttributes{Namespace: req.Namespace, Verb: verb, Group: v1.GroupVersion.Group, Resource: "tenantclusters", Name: cluster}
		if isGranted, err := authorize(ctx, d.Live, req, attributes); isGranted || err != nil {
			return isGranted, err
		}
	}
	return false, nil
}

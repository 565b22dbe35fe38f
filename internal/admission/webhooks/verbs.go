package webhooks

import (
	"context"
	"errors"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

// isAuthorized asks whether the request's user has a verb on one of Tenantry's resources, in the request's namespace.
// It names no object, and neither do the match conditions, so both give the same answer.
func isAuthorized(ctx context.Context, c client.Client, req admission.Request, verb, resource string) (bool, error) {
	return authorize(ctx, c, req, authorizationv1.ResourceAttributes{Namespace: req.Namespace, Verb: verb, Group: v1.GroupVersion.Group, Resource: resource})
}

func authorize(ctx context.Context, c client.Client, req admission.Request, access authorizationv1.ResourceAttributes) (bool, error) {
	user := req.UserInfo
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &access,
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := c.Create(ctx, review); err != nil {
		return false, fmt.Errorf("asking who has the verb %s: %w", access.Verb, err)
	}
	return review.Status.Allowed, nil
}

// verbs answers for the user of one request, on the resource of that request. After an error, no verdict stands.
type verbs struct {
	client  client.Client
	request admission.Request
	err     error
}

func (v *verbs) user(ctx context.Context) admit.User {
	return func(verb string) bool {
		authorized, err := isAuthorized(ctx, v.client, v.request, verb, v.request.Resource.Resource)
		v.err = errors.Join(v.err, err)
		return authorized
	}
}

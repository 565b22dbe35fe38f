package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// checkResources keeps a profile's writer from doing, through the manager, what the writer may not do.
func (r Reviewer) checkResources(ctx context.Context, profile, old *v1.TenantProfile) (field.ErrorList, error) {
	var errs field.ErrorList
	for i, resource := range profile.Spec.Resources {
		if old != nil && slices.ContainsFunc(old.Spec.Resources, func(was v1.ProfileResource) bool { return equality.Semantic.DeepEqual(was, resource) }) {
			continue
		}
		path := field.NewPath("spec", "resources").Index(i)
		access, isNamespaced, err := r.accessFor(resource)
		if err != nil {
			return nil, err
		}
		if !isNamespaced {
			errs = append(errs, field.Forbidden(path.Child("object", "kind"), "a resource is built in each cluster's namespace, and this kind has none"))
			continue
		}
		if r.Authorize == nil {
			continue
		}
		if allowed, err := r.Authorize(ctx, access); err != nil {
			return nil, err
		} else if !allowed {
			errs = append(errs, field.Forbidden(path, "adding or changing it needs the right to "+describeAccess(access)+
				", as the role tenantry-resource-writer gives: ask someone who has it").WithOrigin(admit.ReasonVerb))
		}
	}
	return errs, nil
}

func (r Reviewer) accessFor(resource v1.ProfileResource) (access authorizationv1.ResourceAttributes, isNamespaced bool, err error) {
	if resource.CopyOf != nil {
		return accessToSecret(resource.CopyOf.Secret), true, nil
	}
	kind := blueprint.ResourceKind(resource)
	access = authorizationv1.ResourceAttributes{Verb: "create", Group: kind.Group, Resource: "*"}
	mapper := r.Live.RESTMapper()
	if mapper == nil {
		return access, true, nil
	}
	mapping, err := mapper.RESTMapping(kind.GroupKind())
	if meta.IsNoMatchError(err) {
		return access, true, nil // Until the kind is installed, it could turn out to be any resource of its group.
	} else if err != nil {
		return access, false, fmt.Errorf("looking up the kind %s: %w", kind.Kind, err)
	}
	access.Resource = mapping.Resource.Resource
	return access, mapping.Scope.Name() == meta.RESTScopeNameNamespace, nil
}

func accessToSecret(source v1.ObjectRef) authorizationv1.ResourceAttributes {
	// A placeholder can stand for any name.
	literal := func(text string) string {
		if strings.Contains(text, "$(") {
			return ""
		}
		return text
	}
	return authorizationv1.ResourceAttributes{Verb: "get", Resource: "secrets", Namespace: literal(source.Namespace), Name: literal(source.Name)}
}

func describeAccess(access authorizationv1.ResourceAttributes) string {
	what := strings.TrimSpace(schema.GroupResource{Group: access.Group, Resource: access.Resource}.String() + " " + access.Name)
	if access.Namespace == "" {
		return fmt.Sprintf("%s %s in every namespace", access.Verb, what)
	}
	return fmt.Sprintf("%s %s in namespace %s", access.Verb, what, access.Namespace)
}

package review

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

// checkAddonSecrets keeps a profile's writer from reading a Secret by having it delivered to a cluster. old may be nil.
func (r Reviewer) checkAddonSecrets(ctx context.Context, profile, old *v1.TenantProfile) (field.ErrorList, error) {
	if r.Authorize == nil {
		return nil, nil
	}
	var errs field.ErrorList
	for i, addon := range profile.Spec.Addons {
		for j, source := range addon.Manifests {
			if source.Secret == nil || (old != nil && deliversSecret(old, *source.Secret)) {
				continue
			}
			access := accessToSecret(*source.Secret)
			allowed, err := r.Authorize(ctx, access)
			if err != nil {
				return nil, err
			}
			if !allowed {
				path := field.NewPath("spec", "addons").Index(i).Child("manifests").Index(j).Child("secret")
				errs = append(errs, field.Forbidden(path, "adding it needs the right to "+describeAccess(access)+
					", as the role tenantry-resource-writer gives: ask someone who has it").WithOrigin(admit.ReasonVerb))
			}
		}
	}
	return errs, nil
}

func deliversSecret(profile *v1.TenantProfile, secret v1.ObjectRef) bool {
	return slices.ContainsFunc(profile.Spec.Addons, func(addon v1.Addon) bool {
		return slices.ContainsFunc(addon.Manifests, func(source v1.ManifestSource) bool { return source.Secret != nil && *source.Secret == secret })
	})
}

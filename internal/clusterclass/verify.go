package clusterclass

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	crdschema "github.com/tenantry-io/tenantry/internal/admission/schema"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// verifyProfile reports why admission would refuse a profile.
func (r *Report) verifyProfile(ctx context.Context, profile *v1.TenantProfile) {
	errs := crdschema.Kinds()[profile.Kind].Admit(ctx, as[map[string]any](profile))
	r.refused(profile.Kind, append(errs, blueprint.ValidateProfile(profile)...))
}

// verifyTenant reports why admission would refuse a TenantCluster. With a profile, it returns the Cluster that would be built.
func (r *Report) verifyTenant(ctx context.Context, tenant *v1.TenantCluster, profile *v1.TenantProfile) *clusterv1.Cluster {
	tenant = tenant.DeepCopy()
	tenant.Namespace = cmp.Or(tenant.Namespace, metav1.NamespaceDefault)
	errs := crdschema.Kinds()[tenant.Kind].Admit(ctx, as[map[string]any](tenant))
	r.refused(tenant.Kind, errs)
	if len(errs) > 0 || profile == nil {
		return nil
	}
	if errs := blueprint.ValidateProfile(profile); len(errs) > 0 {
		r.differ(specPath.Child("profile"), "the TenantCluster cannot be checked, since its profile is not valid: %v", errs[0])
		return nil
	}
	errs, _ = admit.Cluster(admit.ClusterRequest{Inputs: turns.Inputs{Tenant: tenant, Profile: profile}})
	r.refused(tenant.Kind, errs)
	bp, errs := blueprint.Resolve(blueprint.Inputs{Tenant: tenant, Profile: &profile.Spec})
	if len(errs) > 0 {
		return nil // It is refused, or waits for a param that the platform team sets.
	}
	cluster, err := bp.Cluster()
	if err != nil {
		r.differ(field.NewPath("the profile would not build the Cluster"), "%v", err)
	}
	return cluster
}

func (r *Report) refused(kind string, errs field.ErrorList) {
	for _, err := range errs {
		r.Differences = append(r.Differences, fmt.Sprintf("the %s would be refused: %v", kind, err))
	}
}

package admit

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// hostedLimits refuses what a request raises above both the bounds of a hosted control plane and what that was.
func (c *clusterValidator) hostedLimits(was v1.ControlPlane) {
	errs := impact.AboveHostedLimits(c.Profile, c.withLiveReplicas(c.Tenant.Spec.ControlPlane), was).WithOrigin(ReasonLimit)
	if len(errs) > 0 && c.isAdopting() && !c.User.isForbidden(v1.VerbManageMachines) {
		c.tolerate(errs...) // Whoever may adopt says what runs already.
	} else {
		c.errs = append(c.errs, errs...)
	}
}

// withLiveReplicas fills in the replicas that a hosted control plane keeps if its TenantCluster leaves them out.
func (c *clusterValidator) withLiveReplicas(controlPlane v1.ControlPlane) v1.ControlPlane {
	if live := c.Groups.ControlPlane; live != nil && live.Hosted && controlPlane.Replicas == nil {
		controlPlane.Replicas = new(int32(live.Replicas))
	}
	return controlPlane
}

// HostedGrowth validates a write that raises the replicas of a TenantCluster's hosted control plane. The profile is nil
// if it does not exist.
func HostedGrowth(tenant *v1.TenantCluster, profile *v1.TenantProfile, replicas int32) field.ErrorList {
	var v verdict
	path := specPath.Child("replicas")
	// Nothing checks the spec of a TenantCluster that is being deleted, and a pause can keep it so.
	if tenant.DeletionTimestamp != nil {
		v.refuse(ReasonLimit, path, "cluster %s is being deleted, so it cannot grow", tenant.Name)
		return v.errs
	}
	if replicas <= ptr.Deref(tenant.Spec.ControlPlane.Replicas, 0) {
		return nil // That number was admitted with the TenantCluster, and Tenantry must be able to put it back.
	}
	if profile == nil {
		v.refuse(ReasonLimit, path, "the limit of TenantCluster %s is not known, because there is no TenantProfile %s: create it first", tenant.Name, tenant.Spec.Profile)
	} else if replicas > limits.OfHosted(&profile.Spec).Replicas {
		v.refuse(ReasonLimit, path, "%s", impact.TooManyReplicas(profile, replicas))
	}
	return v.errs
}

// validateHostedLimits checks a profile's own bounds.
func validateHostedLimits(profile *v1.TenantProfile) field.ErrorList {
	path := specPath.Child("limits")
	errs := overrides.CheckQuantities(path.Child("maxControlPlaneResources"), profile.Spec.Limits.MaxControlPlaneResources)
	bound := limits.OfHosted(&profile.Spec).Replicas
	if initial := ptr.Deref(profile.Spec.ControlPlane.InitialReplicas, 0); initial > bound && !controlplane.OnMachines(profile.Spec.ControlPlane) {
		errs = append(errs, field.Invalid(path.Child("maxControlPlaneReplicas"), bound, fmt.Sprintf("must be at least controlPlane.initialReplicas, which is %d", initial)))
	}
	return errs
}

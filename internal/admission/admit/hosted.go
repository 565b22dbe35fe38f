package admit

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// hostedLimits refuses what a request raises above the bounds of a hosted control plane.
func (c *clusterValidator) hostedLimits() {
	errs := AboveHostedLimits(c.Profile, c.Tenant.Spec.ControlPlane, c.oldSpec().ControlPlane)
	if len(errs) > 0 && c.isAdopting() && !c.User.isForbidden(v1.VerbManageMachines) {
		c.tolerate(errs...) // Whoever may adopt says what runs already.
	} else {
		c.errs = append(c.errs, errs...)
	}
}

// AboveHostedLimits returns an error for each number of a hosted control plane that is above the profile's bound, and
// above what it was. For a new cluster, was is zero.
func AboveHostedLimits(profile *v1.TenantProfile, now, was v1.ControlPlane) field.ErrorList {
	if controlplane.OnMachines(profile.Spec.ControlPlane) {
		return nil
	}
	path := specPath.Child("controlPlane")
	bounds := limits.OfHosted(&profile.Spec)
	var v verdict
	if replicas := ptr.Deref(now.Replicas, 0); replicas > max(bounds.Replicas, ptr.Deref(was.Replicas, 0)) {
		v.refuse(ReasonLimit, path.Child("replicas"), "%s", tooManyReplicas(profile, replicas))
	}
	checkList := func(path *field.Path, now, was corev1.ResourceList) {
		for _, name := range slices.Sorted(maps.Keys(now)) {
			asked := now[name]
			bound, isBounded := bounds.Resources[name]
			if isBounded && quantities.Exceeds(asked, bound) && quantities.Exceeds(asked, was[name]) {
				v.refuse(ReasonLimit, path.Key(string(name)),
					"%s is above the %s that TenantProfile %s allows one component of a control plane: lower it, or ask for a higher limits.maxControlPlaneResources",
					asked.String(), bound.String(), profile.Name)
			}
		}
	}
	checkComponent := func(name string, now, was v1.Resources) {
		checkList(path.Child(name, "resources", "requests"), now.Requests, was.Requests)
		checkList(path.Child(name, "resources", "limits"), now.Limits, was.Limits)
	}
	checkComponent("apiServer", now.APIServer.Resources, was.APIServer.Resources)
	checkComponent("controllerManager", now.ControllerManager.Resources, was.ControllerManager.Resources)
	checkComponent("scheduler", now.Scheduler.Resources, was.Scheduler.Resources)
	return v.errs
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
		v.refuse(ReasonLimit, path, "%s", tooManyReplicas(profile, replicas))
	}
	return v.errs
}

func tooManyReplicas(profile *v1.TenantProfile, replicas int32) string {
	return fmt.Sprintf("the control plane would have %d replicas, but TenantProfile %s allows %d: use %[3]d or fewer, or ask for a higher limits.maxControlPlaneReplicas",
		replicas, profile.Name, limits.OfHosted(&profile.Spec).Replicas)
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

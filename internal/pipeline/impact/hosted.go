package impact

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
)

// AboveHostedLimits returns an error for each number of a hosted control plane that is above the profile's bound, and
// above what it was. For a new cluster, was is zero.
func AboveHostedLimits(profile *v1.TenantProfile, now, was v1.ControlPlane) field.ErrorList {
	if controlplane.OnMachines(profile.Spec.ControlPlane) {
		return nil
	}
	path := specPath.Child("controlPlane")
	bounds := limits.OfHosted(&profile.Spec)
	var errs field.ErrorList
	if replicas := ptr.Deref(now.Replicas, 0); replicas > max(bounds.Replicas, ptr.Deref(was.Replicas, 0)) {
		errs = append(errs, field.Forbidden(path.Child("replicas"), TooManyReplicas(profile, replicas)))
	}
	checkList := func(path *field.Path, now, was corev1.ResourceList) {
		for _, name := range slices.Sorted(maps.Keys(now)) {
			asked := now[name]
			bound, isBounded := bounds.Resources[name]
			if isBounded && quantities.Exceeds(asked, bound) && quantities.Exceeds(asked, was[name]) {
				errs = append(errs, field.Forbidden(path.Key(string(name)), fmt.Sprintf(
					"%s is above the %s that TenantProfile %s allows one component of a control plane: lower it, or ask for a higher limits.maxControlPlaneResources",
					asked.String(), bound.String(), profile.Name)))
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
	return errs
}

// TooManyReplicas is the refusal of that many replicas of a hosted control plane.
func TooManyReplicas(profile *v1.TenantProfile, replicas int32) string {
	return fmt.Sprintf("the control plane would have %d replicas, but TenantProfile %s allows %d: use %[3]d or fewer, or ask for a higher limits.maxControlPlaneReplicas",
		replicas, profile.Name, limits.OfHosted(&profile.Spec).Replicas)
}

package status

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

func (in Input) addonsApplied() verdict {
	if in.Stall != nil {
		return in.unknown()
	}
	var blocked, waiting []string
	for _, addon := range in.Desired.Addons {
		switch {
		case addon.Blocked != "":
			blocked = append(blocked, fmt.Sprintf("add-on %s: %s", addon.Name, addon.Blocked))
		case addon.Waiting != "":
			waiting = append(waiting, fmt.Sprintf("add-on %s: %s", addon.Name, addon.Waiting))
		case !in.delivered(addon):
			// The ClusterResourceSet's own message may quote what came from a Secret.
			waiting = append(waiting, fmt.Sprintf("add-on %s: waiting for ClusterResourceSet %s to apply it", addon.Name, render.AddonSetName(in.Tenant.Name, addon.Name)))
		}
	}
	switch {
	case len(blocked) > 0:
		return fails(v1.ReasonAddonBlocked, stall.FirstFew(blocked, "; "))
	case len(waiting) > 0:
		return fails(v1.ReasonWaitingForAddons, stall.FirstFew(waiting, "; "))
	}
	return holds(v1.ReasonApplied)
}

// delivered reports whether the binding records every chunk as applied, at its present content.
func (in Input) delivered(addon addons.Result) bool {
	var resources []addonsv1.ResourceBinding
	if binding := in.Observed.Binding; binding != nil {
		for _, set := range binding.Spec.Bindings {
			if set.ClusterResourceSetName == render.AddonSetName(in.Tenant.Name, addon.Name) {
				resources = set.Resources
			}
		}
	}
	for i, chunk := range addon.Chunks {
		name := render.AddonSecretName(in.Tenant.Name, addon.Name, i)
		if !slices.ContainsFunc(resources, func(r addonsv1.ResourceBinding) bool {
			return r.Name == name && r.Hash == chunk.Hash && ptr.Deref(r.Applied, false)
		}) {
			return false
		}
	}
	return true
}

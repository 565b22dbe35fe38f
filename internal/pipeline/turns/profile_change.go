package turns

import (
	"fmt"
	"strings"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// ChangesProfile reports whether the Cluster is still built from another profile than the TenantCluster names.
func (in Inputs) ChangesProfile() bool {
	if in.Recorded == nil {
		return false
	}
	profile, known := in.Recorded.Labels[v1.ProfileLabel]
	return known && profile != in.Tenant.Spec.Profile
}

// changeProfile takes no turn: like any edit of the TenantCluster, it is the tenant's own.
func (in Inputs) changeProfile() (Choice, error) {
	if in.Revision == "" {
		return Choice{}, NotStored(in.Profile)
	}
	if why := Incompatible(in.Current(), in.Latest()); why != "" {
		return Choice{}, stall.New(v1.ReasonInvalidSpec, "spec.profile: %s", why)
	}
	if snapshot.IsRestored(in.Cluster) {
		// Until Tenantry owns its fields again, it could not remove those that the new profile lacks.
		return in.stayBehind(v1.RolloutPassedOver, "its objects are being taken over after a restore", false)
	}
	return choose(in.Latest())
}

// Incompatible says why a running cluster cannot go from one profile to another, or is empty.
func Incompatible(from, to blueprint.Inputs) string {
	was, now := from.Profile, to.Profile
	pairs := [][2]v1.Template{
		{was.Infrastructure.Template, now.Infrastructure.Template}, {was.ControlPlane.Template, now.ControlPlane.Template}, {was.Bootstrap.Template, now.Bootstrap.Template},
	}
	if old, is := blueprint.ControlPlaneMachineType(was, from.Tenant), blueprint.ControlPlaneMachineType(now, to.Tenant); old != nil && is != nil {
		pairs = append(pairs, [2]v1.Template{old.Template, is.Template})
	}
	for _, pair := range pairs {
		if old, is := pair[0].GroupVersionKind().GroupKind(), pair[1].GroupVersionKind().GroupKind(); old != is {
			return fmt.Sprintf("the cluster has a %s, and this profile builds a %s: use a profile with the same provider kinds", old, is)
		}
	}
	if controlplane.OnMachines(was.ControlPlane) != controlplane.OnMachines(now.ControlPlane) {
		return "a control plane cannot move to or from machines: use another profile"
	}
	if changed := blueprint.ChangedImmutables(from, to); len(changed) > 0 {
		return "this profile would change the immutable param " + strings.Join(changed, ", ") + ": use one that keeps it"
	}
	return ""
}

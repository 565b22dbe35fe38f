package pipeline

import (
	"cmp"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/placement"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// checkNewCluster applies admission's rules to a cluster that is new to its profile. Admission may have seen another
// profile, or none, and cannot see a cluster that is created at the same time.
func (f *Forecast) checkNewCluster() error {
	if f.placement == nil {
		return nil
	}
	tenant := f.Inputs.Tenant
	profile := f.Inputs.Profile
	if err := placement.CheckNamespace(f.placement.Namespace, profile); err != nil {
		return stall.New(v1.ReasonNamespaceNotAllowed, "%s: %s", err.Field, err.Detail)
	}
	if err := cmp.Or(placement.CheckNameIsFree(f.placement, tenant, profile), placement.CheckIDIsFree(f.placement, tenant, profile)); err != nil {
		return stall.New(v1.ReasonNameConflict, "%s: %s", err.Field, err.Detail)
	}
	if f.Inputs.ChangesProfile() {
		return nil // The choice of the revision has compared the two profiles.
	}

	bp := f.Choice.Blueprint
	refusals := impact.Refuse(nil, bp)
	errs := append(blueprint.ValidateChange(bp.Inputs, nil), refusals.Values...)
	// These describe what runs already in a cluster that is being adopted.
	if f.Observed.Cluster == nil {
		errs = append(errs, refusals.Patches.Blank...)
		errs = append(errs, impact.AboveHostedLimits(profile, tenant.Spec.ControlPlane, v1.ControlPlane{})...)
		if err := placement.CheckName(tenant, profile); err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) > 0 {
		return stall.New(v1.ReasonInvalidSpec, "%s", blueprint.Describe(errs))
	}
	return nil
}

package admit

import (
	"maps"
	"slices"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

var hibernationPath = specPath.Child("hibernation")

func (c *clusterValidator) oldSpec() *v1.TenantClusterSpec {
	if c.Old == nil {
		return &v1.TenantClusterSpec{}
	}
	return &c.Old.Spec
}

// hibernationWindows validates the windows that an edit sets, and says what they will do.
func (c *clusterValidator) hibernationWindows() {
	spec := &c.Tenant.Spec
	old := c.oldSpec()
	path := hibernationPath.Child("windows")
	isEdited := !slices.Equal(spec.Hibernation.Windows, old.Hibernation.Windows)
	if errs := schedule.ValidateHibernation(path, spec.Hibernation.Windows); isEdited && len(errs) > 0 {
		c.errs = append(c.errs, errs...)
		return
	}
	if at, isFound := schedule.NextChange(spec.Hibernation, c.Now); isEdited && isFound && !c.Asleep() && len(c.Groups.Workers) > 0 {
		c.warn(path, "this removes the machines of every pool at %s, until the window ends", at.UTC().Format(time.RFC3339))
	}
	isEdited = isEdited || !slices.Equal(spec.MaintenanceWindows, old.MaintenanceWindows)
	if isEdited && c.Profile != nil && !c.OpensWhileAwake() {
		c.warn(path, "the platform's changes could never start, since they wait for a maintenance window in which the cluster is awake: set spec.maintenanceWindows outside these")
	}
}

// asksForHibernation is true of an edit that enables hibernation, or sets other windows.
func (c *clusterValidator) asksForHibernation() bool {
	now, was := c.Tenant.Spec.Hibernation, c.oldSpec().Hibernation
	return (now.Enabled && !was.Enabled) || (len(now.Windows) > 0 && !slices.Equal(now.Windows, was.Windows))
}

// hibernation refuses an edit after which a pool would sleep and could not come back. before may be nil.
func (c *clusterValidator) hibernation(before, after *pace.Decision) {
	if !c.Tenant.Spec.Hibernation.IsSet() {
		return
	}
	asksAnew := c.asksForHibernation()
	earlier := obstaclesToWaking(before)
	obstacles := obstaclesToWaking(after)
	for _, pool := range slices.Sorted(maps.Keys(obstacles)) {
		const format = "pool %s could not get its machines back after hibernation, since %s"
		if asksAnew || (before != nil && earlier[pool] == "") {
			c.refuse(ReasonInvalid, hibernationPath, format+", or do without hibernation", pool, obstacles[pool])
		} else {
			c.warn(hibernationPath, format, pool, obstacles[pool])
		}
	}
	if !asksAnew {
		return
	}
	// A pool that is still waiting for room may take another's on waking.
	needs := max(limits.Desired(c.Groups.Scalables), awakeNodes(c.Tenant, &c.Profile.Spec))
	if limit := after.Blueprint.Limit; !limit.Allows(needs) {
		c.warn(hibernationPath, wakesWithinLimit, needs, limit)
	}
}

func obstaclesToWaking(step *pace.Decision) map[string]string {
	obstacles := map[string]string{}
	for i := 0; step != nil && i < len(step.Targets); i++ {
		if t := &step.Targets[i]; t.CannotWake != "" {
			obstacles[t.ID.Pool] = t.CannotWake
		}
	}
	return obstacles
}

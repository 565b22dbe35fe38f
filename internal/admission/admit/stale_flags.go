package admit

import (
	"fmt"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

const staleFlagsWayOut = "remove the old arg in one edit, wait for the pods to restart, and then add the new one"

// staleFlags says which removed flags the API server would go on running with. It is empty if there are none, or if
// either blueprint is nil.
func staleFlags(before, after *blueprint.Blueprint) string {
	if before == nil || after == nil || !controlplane.CanKeepStaleFlags(after.Profile.ControlPlane) {
		return ""
	}
	was, errBefore := before.ControlPlaneInput()
	now, errAfter := after.ControlPlaneInput()
	if errBefore != nil || errAfter != nil {
		return ""
	}
	flags := controlplane.StaleFlags(was, now)
	if len(flags) == 0 {
		return ""
	}
	return fmt.Sprintf("a %s drops a flag only when the number of args changes, so the API server would keep %s", now.Profile.Template.Kind, firstFew(flags))
}

func (c *clusterValidator) swappedArgs(before, after *blueprint.Blueprint) {
	if fact := staleFlags(before, after); fact != "" {
		c.refuse(ReasonInvalid, specPath.Child("controlPlane", "apiServer", "args"), "%s: %s", fact, staleFlagsWayOut)
	}
}

// swappedArgs objects to the same in one cluster of an edited profile. resolved is the cluster after the edit, or nil.
func (o objections) swappedArgs(before blueprint.Inputs, resolved *blueprint.Blueprint) {
	if !controlplane.CanKeepStaleFlags(before.Profile.ControlPlane) {
		return
	}
	was, _ := blueprint.Resolve(before)
	if fact := staleFlags(was, resolved); fact != "" {
		o.add(before.Tenant, specPath.Child("controlPlane", "template", "spec", "apiServer", "extraArgs"), fact, staleFlagsWayOut)
	}
}

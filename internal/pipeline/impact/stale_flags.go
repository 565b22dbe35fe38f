package impact

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// StaleFlagsWayOut says how to swap one flag for another.
const StaleFlagsWayOut = "remove the old arg in one edit, wait for the pods to restart, and then add the new one"

// StaleFlags are removed flags that a control plane of some kind would keep.
type StaleFlags struct {
	Kind  string
	Flags []string
}

// FindStaleFlags returns nil if there are none, or if before is nil.
func FindStaleFlags(before, after *blueprint.Blueprint) *StaleFlags {
	if before == nil || !controlplane.CanKeepStaleFlags(after.Profile.ControlPlane) {
		return nil
	}
	was, errBefore := before.ControlPlaneInput()
	now, errAfter := after.ControlPlaneInput()
	if errBefore != nil || errAfter != nil {
		return nil
	}
	flags := controlplane.StaleFlags(was, now)
	if len(flags) == 0 {
		return nil
	}
	return &StaleFlags{Kind: now.Profile.Template.Kind, Flags: sets.List(sets.New(flags...))}
}

func (s *StaleFlags) String() string {
	return fmt.Sprintf("a %s drops a flag only when the number of args changes, so the API server would keep %s", s.Kind, stall.FirstFew(s.Flags, ", "))
}

// FieldError is the refusal, at the TenantCluster's field.
func (s *StaleFlags) FieldError() *field.Error {
	return field.Forbidden(specPath.Child("controlPlane", "apiServer", "args"), s.String()+": "+StaleFlagsWayOut)
}

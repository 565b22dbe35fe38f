package admit

import (
	"slices"

	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// halfOIDCSet refuses an edit that leaves the API server with half a set of oidc-* flags, unless a patch or each cluster
// could add the rest. A create may be a move or a restore, so it gets a warning, and its new clusters are refused.
func (req ProfileRequest) halfOIDCSet(v *verdict) {
	path := specPath.Child("controlPlane", "template")
	for _, incomplete := range controlplane.CheckProfileOIDC(req.Profile.Spec.ControlPlane) {
		isNew := req.Old != nil && !slices.Contains(controlplane.CheckProfileOIDC(req.Old.Spec.ControlPlane), incomplete)
		mayBeCompleted := incomplete.TenantMaySet || len(req.Profile.Spec.Patches) > 0
		if isNew && !mayBeCompleted {
			v.refuse(ReasonInvalid, path, "%s: set it, or remove the others", incomplete.Message)
		} else {
			v.warn(path, "%s: every cluster must get it from a patch or from its own args", incomplete.Message)
		}
	}
}

package admit

import (
	"maps"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
)

// Revision validates a create, where old is nil, or an update of a TenantProfileRevision.
func Revision(revision, old *v1.TenantProfileRevision) field.ErrorList {
	var v verdict
	profile := revision.Labels[v1.ProfileLabel]
	switch name := revisions.NameOf(profile, revision); {
	case old != nil:
		if !revisions.SameSpec(&revision.Spec, &old.Spec) || !maps.Equal(revision.Sources, old.Sources) {
			v.refuse(ReasonInvalid, specPath, "a revision is immutable: edit the TenantProfile")
		}
	case profile == "":
		return field.ErrorList{field.Required(field.NewPath("metadata", "labels").Key(v1.ProfileLabel), "name the profile that this is a copy of")}
	case name != revision.Name:
		return field.ErrorList{field.Invalid(namePath, revision.Name, "a revision is named by the hash of its spec, so this one must be "+name)}
	}
	return v.errs
}

package admit

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// newPatchNotes are the notes that a cluster has after an edit, and did not have before. Either blueprint may be nil.
func newPatchNotes(before, after *blueprint.Blueprint) blueprint.PatchNotes {
	if after == nil {
		return blueprint.PatchNotes{}
	}
	if before == nil {
		return after.PatchNotes
	}
	without := func(notes, known field.ErrorList) field.ErrorList {
		return slices.DeleteFunc(slices.Clone(notes), func(note *field.Error) bool {
			return slices.ContainsFunc(known, func(old *field.Error) bool { return old.Detail == note.Detail })
		})
	}
	return blueprint.PatchNotes{
		Blank:    without(after.PatchNotes.Blank, before.PatchNotes.Blank),
		Exponent: without(after.PatchNotes.Exponent, before.PatchNotes.Exponent),
	}
}

// patchNotes refuses an edit of a TenantCluster after which a patch prints nothing, and warns of a number that it misprints.
func (c *clusterValidator) patchNotes(before, after *blueprint.Blueprint) {
	notes := newPatchNotes(before, after)
	c.tolerate(notes.Exponent...)
	if runsAlready := c.isAdopting() || (c.Old == nil && c.Cluster != nil); runsAlready {
		c.tolerate(notes.Blank...)
	} else {
		c.errs = append(c.errs, notes.Blank...)
	}
}

// objectToPatchNotes does the same for one cluster of an edited profile. resolved is the cluster after the edit, or nil.
func objectToPatchNotes(before blueprint.Inputs, resolved *blueprint.Blueprint, refused, warned objections) {
	if resolved == nil || len(resolved.PatchNotes.Blank)+len(resolved.PatchNotes.Exponent) == 0 {
		return
	}
	was, _ := blueprint.Resolve(before)
	notes := newPatchNotes(was, resolved)
	for _, note := range notes.Blank {
		refused.add(before.Tenant, specPath.Child("patches"), "a patch would print nothing for some clusters", note.Detail)
	}
	for _, note := range notes.Exponent {
		warned.add(before.Tenant, specPath.Child("patches"), "a patch would misprint a number for some clusters", note.Detail)
	}
}

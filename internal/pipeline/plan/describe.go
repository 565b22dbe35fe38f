package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

// describe says what an update changes, what that does to machines, and whether it is a repair.
func (p *planner) describe(step *Step, differences []difference) {
	for _, d := range differences {
		if hasPrefix(d.path, "metadata", "annotations", v1.AppliedHashAnnotation) && !d.drift {
			continue
		}
		step.Fields = append(step.Fields, spell(d.path))
		step.paths = append(step.paths, d.path)
		step.ChangesSpec = step.ChangesSpec || hasPrefix(d.path, "spec")
		if step.Group != nil {
			step.Effect = max(step.Effect, impact.EffectOfField(*step.Group, names(d.path)))
		}
		// A pause stops the autoscaler under another of Tenantry's field managers.
		resumes := step.Role == render.RoleAutoscaler && hasPrefix(d.path, "spec", "replicas") && len(d.managers) == 0
		if d.drift && !step.ResetManagedFields && !resumes {
			if step.Repair == nil {
				step.Repair = &Repair{}
			}
			step.Repair.Fields = append(step.Repair.Fields, spell(d.path))
			step.Repair.Managers = slices.Compact(slices.Sorted(slices.Values(append(step.Repair.Managers, d.managers...))))
		}
	}
	step.Effect = max(step.Effect, p.effectOnPool(*step))
}

// effectOnPool is that of a health check, or of a provider's pool object that changes in more than its size.
func (p *planner) effectOnPool(step Step) impact.Effect {
	changesPoolSpec := step.Repair != nil || slices.Contains(step.Fields, "metadata.annotations."+v1.PoolSpecAnnotation)
	mayReplace := step.Role == render.RoleHealthCheck || (step.Role == render.RoleProviderPool && changesPoolSpec)
	if !mayReplace || !step.ChangesSpec {
		return impact.InPlace
	}
	pool := step.Object.GetLabels()[v1.PoolLabel]
	if slices.ContainsFunc(p.Step.Targets, func(t pace.Target) bool { return t.ID.Pool == pool && t.Live != nil && !t.Live.IsEmpty() }) {
		return impact.MayReplace
	}
	return impact.InPlace
}

// existed tells an object that someone deleted from one that is new.
func (p *planner) existed(object render.Object) bool {
	tenant := p.Blueprint.Tenant
	inSync := meta.FindStatusCondition(tenant.Status.Conditions, v1.InSyncCondition)
	switch {
	case inSync == nil || (inSync.Status != metav1.ConditionTrue && inSync.Reason != v1.ReasonForeignFields):
		return false
	case object.Role == render.RoleTemplate, object.Role == render.RoleAddonSecret:
		return p.referenced().Has(object.Key()) && tenant.Status.Revision != ""
	case object.Role == render.RoleAddonSet && !meta.IsStatusConditionTrue(tenant.Status.Conditions, v1.AddonsAppliedCondition):
		return false
	case object.Role == render.RoleAutoscaler && !meta.IsStatusConditionTrue(tenant.Status.Conditions, v1.AutoscalerReadyCondition):
		return false
	}
	return tenant.Status.ObservedGeneration == tenant.Generation && tenant.Status.Revision == p.Blueprint.Revision
}

package admit

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// maxRolloutStep is the largest maxSurge or maxUnavailable. Cluster API adds it to the replicas in 32 bits.
const maxRolloutStep = 100_000

// newValues applies the rules that only a value being set or changed must pass. Clusters may have stored others before
// the rule was there, and those go on being built.
func (c *clusterValidator) newValues(before, after *blueprint.Blueprint) {
	if after == nil {
		return
	}
	isRestored := c.Old == nil && c.Cluster != nil
	if !isRestored {
		c.errs = append(c.errs, blueprint.ValidateChange(after.Inputs, c.Old)...)
	}
	errs, stored := strictErrors(after), sets.New[string]()
	if len(errs) > 0 {
		for _, err := range strictErrors(before) {
			stored.Insert(valueIdentity(c.Old, err))
		}
	}
	for _, err := range errs {
		if isRestored || stored.Has(valueIdentity(c.Tenant, err)) {
			c.tolerate(err)
		} else {
			c.errs = append(c.errs, err)
		}
	}
}

func strictErrors(bp *blueprint.Blueprint) field.ErrorList {
	if bp == nil {
		return nil
	}
	var errs field.ErrorList
	for i, pool := range bp.Tenant.Spec.Workers {
		path := workersPath.Index(i).Child("rollout")
		errs = slices.Concat(errs, validateRolloutStep(path.Child("maxSurge"), pool.Rollout.MaxSurge), validateRolloutStep(path.Child("maxUnavailable"), pool.Rollout.MaxUnavailable))
	}
	if input, err := bp.ControlPlaneInput(); err == nil {
		errs = append(errs, controlplane.ValidateNew(input)...)
	}
	if desired, err := render.NewCluster(bp); err == nil {
		errs = append(errs, unsafeText(withoutEnumParams(bp.Tenant, bp.Profile), desired.Unstructured())...)
		errs = append(errs, quantitiesOutOfRange(bp.Tenant, desired.Unstructured())...)
	}
	return errs
}

func validateRolloutStep(path *field.Path, step *intstr.IntOrString) field.ErrorList {
	if step != nil && step.IntVal > maxRolloutStep {
		return field.ErrorList{field.Invalid(path, step.IntVal, fmt.Sprintf("must be at most %d: for all machines at once, use 100%%", maxRolloutStep))}
	}
	return nil
}

// valueIdentity leaves out an error's detail, which may name a place that another edit changes.
func valueIdentity(tenant *v1.TenantCluster, err *field.Error) string {
	return identity(tenant, &field.Error{Type: field.ErrorTypeInvalid, Field: err.Field, BadValue: err.BadValue})
}

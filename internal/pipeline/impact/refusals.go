package impact

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

var (
	specPath    = field.NewPath("spec")
	workersPath = specPath.Child("workers")
)

const (
	// maxRolloutStep is the largest maxSurge or maxUnavailable. Cluster API adds it to the replicas in 32 bits.
	maxRolloutStep = 100_000
	// maxMinReadySeconds bounds how long the surge of a rollout, which no limit counts, can be made to stay.
	maxMinReadySeconds = 3600
)

// Refusals are what a change must not bring. Each rule applies only to a value that is being set or changed: clusters
// may have stored others before the rule was there, and those go on being built.
type Refusals struct {
	// Values are those that the change sets, or puts to a new use. Stored are those that break a rule, and did before.
	Values, Stored field.ErrorList
	// Patches are the templates that newly print nothing, which is refused, or an integer as a float.
	Patches blueprint.PatchNotes
	// StaleFlags is set if the API server would go on running with a flag that the change removes.
	StaleFlags *StaleFlags
}

// Refuse applies those rules to going from one blueprint to another. before is nil if nothing has been built.
func Refuse(before, after *blueprint.Blueprint) Refusals {
	r := Refusals{Patches: NewPatchNotes(before, after), StaleFlags: FindStaleFlags(before, after)}
	errs := checkValues(after)
	stored := sets.New[string]()
	if len(errs) > 0 && before != nil {
		for _, err := range checkValues(before) {
			stored.Insert(valueIdentity(before.Tenant, err))
		}
	}
	for _, err := range errs {
		if stored.Has(valueIdentity(after.Tenant, err)) {
			r.Stored = append(r.Stored, err)
		} else {
			r.Values = append(r.Values, err)
		}
	}
	return r
}

// Errors are all that is refused.
func (r Refusals) Errors() field.ErrorList {
	errs := slices.Concat(r.Values, r.Patches.Blank)
	if r.StaleFlags != nil {
		errs = append(errs, r.StaleFlags.FieldError())
	}
	return errs
}

func checkValues(bp *blueprint.Blueprint) field.ErrorList {
	errs := slices.Clone(bp.PatchNotes.Misread)
	for i, pool := range bp.Tenant.Spec.Workers {
		path := workersPath.Index(i)
		errs = append(errs, checkRolloutStep(path.Child("rollout", "maxSurge"), pool.Rollout.MaxSurge)...)
		errs = append(errs, checkRolloutStep(path.Child("rollout", "maxUnavailable"), pool.Rollout.MaxUnavailable)...)
		errs = append(errs, CheckMinReadySeconds(path, pool.MinReadySeconds)...)
	}
	if input, err := bp.ControlPlaneInput(); err == nil {
		errs = append(errs, controlplane.ValidateNew(input)...)
	}
	if desired, err := render.NewCluster(bp, render.Dependencies{}); err == nil {
		errs = append(errs, unsafeText(withoutEnumParams(bp.Tenant, bp.Profile), desired.Unstructured())...)
		errs = append(errs, quantitiesOutOfRange(bp.Tenant, desired.Unstructured())...)
	}
	return errs
}

func checkRolloutStep(path *field.Path, step *intstr.IntOrString) field.ErrorList {
	if step != nil && step.IntVal > maxRolloutStep {
		return field.ErrorList{field.Invalid(path, step.IntVal, fmt.Sprintf("must be at most %d: for all machines at once, use 100%%", maxRolloutStep))}
	}
	return nil
}

// CheckMinReadySeconds checks that field of a pool, or of a profile's defaults for pools.
func CheckMinReadySeconds(parent *field.Path, seconds *int32) field.ErrorList {
	if seconds != nil && *seconds > maxMinReadySeconds {
		return field.ErrorList{field.Invalid(parent.Child("minReadySeconds"), *seconds, fmt.Sprintf("must be at most %d", maxMinReadySeconds))}
	}
	return nil
}

// Identity is an error's text with a pool's name in place of its index, which another edit of the list may shift.
func Identity(tenant *v1.TenantCluster, err *field.Error) string {
	for i, pool := range tenant.Spec.Workers {
		if rest, found := strings.CutPrefix(err.Error(), workersPath.Index(i).String()); found {
			return fmt.Sprint("pool ", pool.Name, rest)
		}
	}
	return err.Error()
}

// valueIdentity leaves out an error's detail, which may name a place that another edit changes.
func valueIdentity(tenant *v1.TenantCluster, err *field.Error) string {
	return Identity(tenant, &field.Error{Type: field.ErrorTypeInvalid, Field: err.Field, BadValue: err.BadValue})
}

// NewPatchNotes are the notes that a cluster has after a change, and did not have before. before may be nil.
func NewPatchNotes(before, after *blueprint.Blueprint) blueprint.PatchNotes {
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

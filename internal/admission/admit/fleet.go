package admit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

var nodeLimitPath = specPath.Child("limits", "maxNodesTotal")

// lowering collects the clusters that do not fit a new or lower node limit.
type lowering struct {
	profile *v1.TenantProfileSpec
	now     time.Time

	tooLarge, over, asleep []string
}

// add reads the desired nodes from the status: it is only for a warning, and a fleet's objects take too long to count.
func (l *lowering) add(tenant *v1.TenantCluster, before, after limits.Limit) {
	if !after.Below(before) {
		return
	}
	if need := blueprint.MinimumNodes(l.profile, &tenant.Spec); !after.Allows(need) {
		l.tooLarge = append(l.tooLarge, fmt.Sprintf("%s needs %d", nameOf(tenant), need))
	} else if nodes := tenant.Status.Nodes; nodes != nil && !after.Allows(nodes.Desired) {
		l.over = append(l.over, fmt.Sprintf("%s has %d", nameOf(tenant), nodes.Desired))
	}
	if hasYetToWake(tenant, l.now) && !after.Allows(awakeNodes(tenant, l.profile)) {
		l.asleep = append(l.asleep, nameOf(tenant))
	}
}

func (l *lowering) report(v *verdict) {
	if len(l.tooLarge) > 0 {
		v.refuse(ReasonLimit, nodeLimitPath, "some clusters need more nodes than this allows (%s): lower their counts first, or choose a higher limit", firstFew(l.tooLarge))
	}
	if len(l.over) > 0 {
		v.warn(nodeLimitPath, "some clusters have more nodes than this allows (%s): nothing is deleted, and they can shrink but not grow", firstFew(l.over))
	}
	if len(l.asleep) > 0 && len(l.tooLarge) == 0 {
		v.warn(nodeLimitPath, "some hibernated clusters had more nodes than this allows (%s): each wakes with only what fits", firstFew(l.asleep))
	}
}

// objections are the reasons to refuse or warn of an edit of a profile, each with the clusters that it applies to.
type objections map[objection][]string

// objection reads as: field: fact (clusters): way out.
type objection struct{ field, fact, wayOut string }

func (o objections) add(tenant *v1.TenantCluster, path *field.Path, fact, wayOut string) {
	key := objection{path.String(), fact, wayOut}
	o[key] = append(o[key], nameOf(tenant))
}

func (o objections) errors() field.ErrorList {
	var errs field.ErrorList
	for key, names := range o {
		errs = append(errs, field.Forbidden(field.NewPath(key.field), fmt.Sprintf("%s (%s): %s", key.fact, firstFew(names), key.wayOut)).WithOrigin(ReasonInUse))
	}
	slices.SortFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errs
}

// immutables objects to each immutable param whose value differs between the two.
func (o objections) immutables(before, after blueprint.Inputs) {
	for _, name := range blueprint.ChangedImmutables(before, after) {
		o.add(after.Tenant, paramsPath.Key(name), "the param is immutable, and this would change its value in clusters that exist", "keep the value")
	}
}

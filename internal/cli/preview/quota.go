package preview

import (
	"context"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// plannedUse is, by namespace, how much more of each resource the clusters that have been planned so far would use.
type plannedUse map[string]limits.Amounts

// addTo has a cluster find only the room that those before it have left.
func (p plannedUse) addTo(allowance *limits.Allowance, namespace string) {
	for name, amount := range p[namespace] {
		allowance.Others[name] += amount
	}
}

// since returns a function that records a forecast of the cluster, in place of any earlier one.
func (p plannedUse) since(state pipeline.Forecast) func(*pipeline.Forecast) {
	groups := state.Inputs.Groups
	namespace := state.Inputs.Tenant.Namespace
	quota := groups.Quota.Quota
	counted := quota.Use(groups.Scalables)
	if groups.Adoption.IsPending() {
		counted = nil
	}
	before := maps.Clone(p[namespace])
	return func(f *pipeline.Forecast) {
		if f == nil || f.Stall != nil {
			return
		}
		p[namespace] = quota.Use(f.Step.Scalables(groups))
		for name := range p[namespace] {
			p[namespace][name] += before[name] - counted[name]
		}
	}
}

// usages are the quotas of the namespaces that the files bear on, with the use that the plan ends in.
func (p *Preview) usages(ctx context.Context, tenants []*v1.TenantCluster) ([]limits.Usage, error) {
	var namespaces []string
	for _, tenant := range tenants {
		namespaces = append(namespaces, tenant.Namespace)
	}
	for _, d := range p.files {
		if quota, ok := d.object.(*v1.TenantQuota); ok {
			namespaces = append(namespaces, quota.Namespace)
		}
	}
	var out []limits.Usage
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		all, err := observe.ReadAllowance(ctx, p.world, client.ObjectKey{Namespace: namespace}, time.Now())
		if err != nil {
			return nil, err
		}
		p.world.planned.addTo(&all, namespace)
		out = append(out, all.Quota.Usages(all.Others)...)
	}
	return out, nil
}

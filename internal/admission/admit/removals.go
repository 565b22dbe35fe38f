package admit

import (
	"maps"
	"slices"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// removals counts, by name, the clusters from which an edit takes a resource or an add-on.
type removals struct {
	resources, addons map[string]int64
}

func newRemovals() removals {
	return removals{resources: map[string]int64{}, addons: map[string]int64{}}
}

// add counts nothing for a cluster that does not fit, since nothing is pruned from it.
func (r removals) add(before, after blueprint.Inputs) {
	had, err := before.OptionalParts()
	if err != nil || len(had.Addons)+len(had.Resources) == 0 {
		return
	}
	has, err := after.OptionalParts()
	if err != nil {
		return
	}
	for object, resource := range had.Resources {
		if _, stays := has.Resources[object]; !stays {
			r.resources["the "+object.Kind.Kind+" of resource "+resource]++
		}
	}
	for addon := range had.Addons.Difference(has.Addons) {
		r.addons[addon]++
	}
}

func (r removals) report(v *verdict) {
	for _, resource := range slices.Sorted(maps.Keys(r.resources)) {
		v.warn(specPath, "this deletes %s in %s", resource, plural(r.resources[resource], "cluster"))
	}
	for _, addon := range slices.Sorted(maps.Keys(r.addons)) {
		v.warn(specPath, "this removes add-on %s from %s: what it installed stays there, and is no longer updated", addon, plural(r.addons[addon], "cluster"))
	}
}

// removals warns of the resources and add-ons that an edit of a TenantCluster takes from its cluster.
func (c *clusterValidator) removals(before, after *blueprint.Blueprint) {
	if c.Cluster == nil || before == nil || after == nil {
		return
	}
	removed := newRemovals()
	removed.add(before.Inputs, after.Inputs)
	removed.report(&c.verdict)
}

package admit

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// FleetGroups are the live groups of a sample of a profile's clusters.
type FleetGroups map[types.NamespacedName]snapshot.Groups

// Revisions are, by name, those that a profile's clusters are built from. One that is left out is taken for the newest.
type Revisions map[string]*v1.TenantProfileRevision

// fleetImpact adds up what an edit of a profile or a namespaced profile does to its clusters.
type fleetImpact struct {
	groups    FleetGroups
	revisions Revisions

	// comesLater is true of an expiry. A plan shows only what is due now.
	comesLater bool

	// sampled has what came of the clusters that were read. The others are unread.
	sampled sampledEffects
	unread  []*v1.TenantCluster

	// replaced and atRisk count machines, and replacedIn and atRiskIn their clusters.
	replaced, replacedIn int64
	atRisk, atRiskIn     int64
	// refused are the clusters that would not take the edit, by the field that keeps them from it.
	refused objections
}

func newFleetImpact(groups FleetGroups, revisions Revisions) *fleetImpact {
	return &fleetImpact{groups: groups, revisions: revisions, sampled: sampledEffects{}, refused: objections{}}
}

func (f *fleetImpact) add(before, after blueprint.Inputs) {
	tenant := after.Tenant
	groups, isRead := f.groups[types.NamespacedName{Namespace: tenant.Namespace, Name: tenant.Name}]
	if !isRead {
		f.unread = append(f.unread, tenant)
		return
	}
	from, _ := blueprint.Resolve(before)
	to, _ := blueprint.Resolve(after)
	if to == nil {
		return // The cluster is passed over.
	}
	if errs := impact.Refuse(from, to).Values; len(errs) > 0 {
		f.refused.add(tenant, specPath, "some clusters will be passed over, since this would have their "+errs[0].Field+" refused", "they stay on their revision until they change it")
		return
	}
	assessment, err := impact.Assess(from, to, groups)
	if err != nil {
		return
	}

	// A cluster that is behind may never have got what this edit takes back.
	if built := f.builtFrom(before); built != nil {
		if sinceBuilt, err := impact.Assess(built, to, groups); err == nil {
			for pool, cost := range assessment.Costs {
				cost.Replaced = min(cost.Replaced, sinceBuilt.Costs[pool].Replaced)
				cost.AtRisk = min(cost.AtRisk, sinceBuilt.Costs[pool].AtRisk)
				assessment.Costs[pool] = cost
			}
		}
	}
	f.sampled.add(tenant, assessment.Costs)
	f.count(assessment.Total())
}

func (f *fleetImpact) count(cost impact.Cost) {
	f.replaced += cost.Replaced
	f.replacedIn += min(1, cost.Replaced)
	f.atRisk += cost.AtRisk
	f.atRiskIn += min(1, cost.AtRisk)
}

// builtFrom is the blueprint of a cluster that is behind, or nil.
func (f *fleetImpact) builtFrom(latest blueprint.Inputs) *blueprint.Blueprint {
	status := &latest.Tenant.Status
	revision := f.revisions[status.Revision]
	isBehind := status.Rollout.State == v1.RolloutWaiting || status.Rollout.State == v1.RolloutPassedOver
	if revision == nil || !isBehind {
		return nil
	}
	built := latest
	built.Profile = &revision.Spec
	built.NamespaceParams = status.NamespaceParams
	bp, _ := blueprint.Resolve(built)
	return bp
}

func (f *fleetImpact) report(v *verdict, path *field.Path, subject string) {
	v.tolerate(f.refused.errors()...)
	var estimated, uncounted int64
	for _, tenant := range f.unread {
		if cost, isKnown := f.sampled.estimate(tenant); isKnown {
			f.count(cost)
			estimated++
		} else {
			uncounted++
		}
	}

	var caveat string
	if estimated > 0 {
		caveat = ", by an estimate from " + plural(int64(len(f.groups)), "cluster")
	}
	if uncounted > 0 {
		caveat += ", not counting " + plural(uncounted, "more cluster")
	}
	if caveat != "" && !f.comesLater {
		caveat += ": tenantry plan counts all"
	}
	if f.replaced > 0 {
		v.warn(path, "%s replaces %s of %s, in turns%s", subject, machineCount(f.replaced), plural(f.replacedIn, "cluster"), caveat)
	} else if caveat != "" && len(f.groups) > 0 {
		v.warn(path, "%s replaces no machine of %s%s", subject, plural(int64(len(f.groups))+estimated, "cluster"), caveat)
	}
	if f.atRisk > 0 {
		v.warn(path, "%s may replace any of %s of %s, as by a health check or in a MachinePool, so it takes turns%s", subject, machineCount(f.atRisk), plural(f.atRiskIn, "cluster"), caveat)
	}
}

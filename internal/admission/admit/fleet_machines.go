package admit

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// FleetGroups are the live groups of some of a profile's clusters. Those that are left out are not counted.
type FleetGroups map[types.NamespacedName]snapshot.Groups

// fleetCost is what an edit of a profile or a namespaced profile does to its clusters' machines.
type fleetCost struct {
	groups                       FleetGroups
	replaced, atRisk             int64
	replacedIn, atRiskIn, unread int64
}

func (f *fleetCost) add(before, after blueprint.Inputs) {
	groups, isRead := f.groups[types.NamespacedName{Namespace: after.Tenant.Namespace, Name: after.Tenant.Name}]
	if !isRead {
		f.unread++
		return
	}
	end := endOf(after, groups)
	if end == nil {
		return // The cluster is passed over.
	}
	var replaced, atRisk int64
	for _, change := range pace.Changes(endOf(before, groups), end) {
		switch t := change.To; {
		case t.Live == nil:
		case change.Effect == pace.Replaces && (t.ID.IsControlPlane() || t.Live.Spec != t.Spec):
			replaced += t.Replaced().Count
		case change.Effect == pace.MayReplace:
			atRisk += pace.MachinesOf(t.Live).Count
		}
	}
	f.replaced, f.replacedIn = f.replaced+replaced, f.replacedIn+min(1, replaced)
	f.atRisk, f.atRiskIn = f.atRisk+atRisk, f.atRiskIn+min(1, atRisk)
}

func endOf(in blueprint.Inputs, groups snapshot.Groups) *pace.Step {
	bp, errs := blueprint.Resolve(in)
	if len(errs) > 0 {
		return nil
	}
	end, _ := pace.End(bp, groups)
	return end
}

func (f *fleetCost) report(v *verdict, path *field.Path, subject string) {
	var rest string
	if f.unread > 0 {
		rest = fmt.Sprintf(", not counting %s: tenantry plan counts all", plural(f.unread, "more cluster"))
	}
	if f.replaced > 0 {
		v.warn(path, "%s replaces %s of %s, in turns%s", subject, machineCount(f.replaced), plural(f.replacedIn, "cluster"), rest)
	} else if f.unread > 0 && len(f.groups) > 0 {
		v.warn(path, "%s replaces no machine of %s%s", subject, plural(int64(len(f.groups)), "cluster"), rest)
	}
	if f.atRisk > 0 {
		v.warn(path, "a new health check or certificate renewal may replace any of %s of %s, so this takes turns%s", machineCount(f.atRisk), plural(f.atRiskIn, "cluster"), rest)
	}
}

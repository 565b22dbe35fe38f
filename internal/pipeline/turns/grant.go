package turns

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// Fleet is where all of a profile's clusters stand.
type Fleet struct {
	Turns  []v1.Turn
	Counts v1.ClusterCounts
	// PassedOver and Silent are clusters as namespace/name. A silent one has not reported on the present revision.
	PassedOver, Silent []string
}

// Grant hands out the turns. The result is written to the profile's status under its resourceVersion, so the number
// of turns holds among any number of managers. params are the namespaced params, by namespace.
func Grant(profile *v1.TenantProfile, revision string, tenants []*v1.TenantCluster, params map[string]v1.Params) Fleet {
	tenants = slices.SortedFunc(slices.Values(tenants), func(a, b *v1.TenantCluster) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	fleet := Fleet{Counts: v1.ClusterCounts{Total: int32(len(tenants))}}
	targets := map[string]string{}
	var queue []v1.Turn
	var queueEnds, holdersUnknown bool

	for _, tenant := range tenants {
		if tenant.DeletionTimestamp != nil {
			continue
		}
		if targets[tenant.Namespace] == "" {
			targets[tenant.Namespace] = Record{Revision: revision, Params: params[tenant.Namespace]}.Target()
		}
		turn := v1.Turn{Namespace: tenant.Namespace, Name: tenant.Name, Target: targets[tenant.Namespace]}
		report := tenant.Status.Rollout
		given := slices.IndexFunc(profile.Status.Turns, func(t v1.Turn) bool { return t.Namespace == turn.Namespace && t.Name == turn.Name })

		switch {
		case report.State == v1.RolloutRolling:
			fleet.Turns = append(fleet.Turns, turn)
		case given >= 0 && (report.Target != turn.Target || profile.Status.Turns[given] == turn && report.State == v1.RolloutWaiting):
			// It may be taking the turn at this moment.
			fleet.Turns = append(fleet.Turns, profile.Status.Turns[given])
		case report.Target != turn.Target:
			// Those after it wait for its report, to keep the order. One that has lost its status to a move or a
			// restore may even hold a turn. One that was never built has no machines.
			fleet.Silent = append(fleet.Silent, nameOf(turn))
			queueEnds = queueEnds || report.State != ""
			holdersUnknown = holdersUnknown || report.State == "" && snapshot.WasInitialized(tenant)
		case report.State == v1.RolloutWaiting:
			fleet.Counts.Waiting++
			if !queueEnds {
				queue = append(queue, turn)
			}
		case report.State == v1.RolloutPassedOver:
			fleet.PassedOver = append(fleet.PassedOver, nameOf(turn))
		default:
			fleet.Counts.UpToDate++
		}
	}
	if !holdersUnknown {
		free := max(0, int(concurrency(profile))-len(fleet.Turns))
		queue = queue[:min(free, len(queue))]
		fleet.Turns = append(fleet.Turns, queue...)
		fleet.Counts.Waiting -= int32(len(queue))
	}
	slices.SortFunc(fleet.Turns, func(a, b v1.Turn) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	fleet.Counts.Rolling, fleet.Counts.PassedOver = int32(len(fleet.Turns)), int32(len(fleet.PassedOver))
	return fleet
}

func concurrency(profile *v1.TenantProfile) int32 {
	return ptr.Deref(profile.Spec.Rollout.MaxConcurrentClusters, 1)
}

// OnHold reports whether the profile gives no new turns.
func OnHold(profile *v1.TenantProfile) bool { return concurrency(profile) == 0 }

// Holders names the first few clusters that hold these turns.
func Holders(turns []v1.Turn) string {
	names := make([]string, len(turns))
	for i, turn := range turns {
		names[i] = nameOf(turn)
	}
	return stall.FirstFew(names, ", ")
}

func waitingFor(profile *v1.TenantProfile) string {
	switch {
	case OnHold(profile):
		return fmt.Sprintf("TenantProfile %s holds its rollout: spec.rollout.maxConcurrentClusters is 0", profile.Name)
	case len(profile.Status.Turns) == 0:
		return fmt.Sprintf("waiting for TenantProfile %s to hand out the next turn", profile.Name)
	}
	return "waiting for " + Holders(profile.Status.Turns) + " to be Ready on the newer revision"
}

func nameOf(turn v1.Turn) string { return turn.Namespace + "/" + turn.Name }

package turns

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// Fleet is where all of a profile's clusters stand.
type Fleet struct {
	Turns  []v1.Turn
	Counts v1.ClusterCounts
	// These are clusters as namespace/name. A Silent one has not reported on the present revision yet. An Unresponsive
	// one has been silent for too long, and is passed over.
	PassedOver, Silent, Unresponsive []string
	// Recheck is when the next silent cluster becomes unresponsive. It is zero if there is none.
	Recheck time.Time
}

// GrantInput is a profile and its clusters.
type GrantInput struct {
	Profile  *v1.TenantProfile
	Revision string
	Tenants  []*v1.TenantCluster
	// Params are the namespaced params, by namespace.
	Params map[string]v1.Params
	// Silence is updated by Grant.
	Silence *Silence
	Now     time.Time
}

// member is one cluster of a fleet.
type member struct {
	// turn is the one that it would be given now, and given is the one that it has, if any.
	turn   v1.Turn
	given  *v1.Turn
	report v1.ClusterRolloutStatus
	hasRun bool
}

// mayBeTakingTurn is true from when a turn is given until the cluster reports that it has taken or declined it.
func (m member) mayBeTakingTurn() bool {
	return m.given != nil && (m.report.Target != m.turn.Target || (*m.given == m.turn && m.report.State == v1.RolloutWaiting))
}

func (m member) owesReport() bool { return m.report.Target != m.turn.Target || m.mayBeTakingTurn() }

// Grant hands out the turns. The result is written to the profile's status under its resourceVersion, so the number
// of turns is kept among any number of managers.
func Grant(in GrantInput) Fleet {
	members := in.members()
	fleet := Fleet{Counts: v1.ClusterCounts{Total: int32(len(in.Tenants))}, Recheck: in.Silence.update(members, in.Now)}
	var queue []v1.Turn
	var queueEnds, turnsUnknown bool
	for _, m := range members {
		switch {
		case in.Silence.debts[m.turn].overdue:
			fleet.Unresponsive = append(fleet.Unresponsive, nameOf(m.turn))
		case m.report.State == v1.RolloutRolling:
			fleet.Turns = append(fleet.Turns, m.turn)
		case m.mayBeTakingTurn():
			fleet.Turns = append(fleet.Turns, *m.given)
		case m.report.Target != m.turn.Target:
			// Those after it wait for its report, to keep the order. One that has lost its status to a move or a
			// restore may even have a turn. One that was never built has no machines.
			fleet.Silent = append(fleet.Silent, nameOf(m.turn))
			queueEnds = queueEnds || m.report.State != ""
			turnsUnknown = turnsUnknown || (m.report.State == "" && m.hasRun)
		case m.report.State == v1.RolloutWaiting:
			fleet.Counts.Waiting++
			if !queueEnds {
				queue = append(queue, m.turn)
			}
		case m.report.State == v1.RolloutPassedOver:
			fleet.PassedOver = append(fleet.PassedOver, nameOf(m.turn))
		default:
			fleet.Counts.UpToDate++
		}
	}
	if !turnsUnknown {
		free := max(0, int(concurrency(in.Profile))-len(fleet.Turns))
		queue = queue[:min(free, len(queue))]
		fleet.Turns = append(fleet.Turns, queue...)
		fleet.Counts.Waiting -= int32(len(queue))
	}
	slices.SortFunc(fleet.Turns, compareTurns)
	fleet.Counts.Rolling, fleet.Counts.PassedOver = int32(len(fleet.Turns)), int32(len(fleet.PassedOver)+len(fleet.Unresponsive))
	return fleet
}

// members are the clusters that are not being deleted, in the order in which turns are given.
func (in GrantInput) members() []member {
	given := map[types.NamespacedName]*v1.Turn{}
	for i, turn := range in.Profile.Status.Turns {
		given[types.NamespacedName{Namespace: turn.Namespace, Name: turn.Name}] = &in.Profile.Status.Turns[i]
	}
	targets := map[string]string{}
	var members []member
	for _, tenant := range in.Tenants {
		if tenant.DeletionTimestamp != nil {
			continue
		}
		if targets[tenant.Namespace] == "" {
			targets[tenant.Namespace] = Record{Revision: in.Revision, Params: in.Params[tenant.Namespace]}.Target()
		}
		members = append(members, member{
			turn:  v1.Turn{Namespace: tenant.Namespace, Name: tenant.Name, Target: targets[tenant.Namespace]},
			given: given[types.NamespacedName{Namespace: tenant.Namespace, Name: tenant.Name}], report: tenant.Status.Rollout, hasRun: snapshot.WasInitialized(tenant),
		})
	}
	slices.SortFunc(members, func(a, b member) int { return compareTurns(a.turn, b.turn) })
	return members
}

func compareTurns(a, b v1.Turn) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func concurrency(profile *v1.TenantProfile) int32 {
	return ptr.Deref(profile.Spec.Rollout.MaxConcurrentClusters, 1)
}

// IsPaused reports whether the profile gives no new turns.
func IsPaused(profile *v1.TenantProfile) bool { return concurrency(profile) == 0 }

// Names names the first few clusters that have these turns.
func Names(turns []v1.Turn) string {
	names := make([]string, len(turns))
	for i, turn := range turns {
		names[i] = nameOf(turn)
	}
	return stall.FirstFew(names, ", ")
}

func waitingFor(profile *v1.TenantProfile) string {
	switch {
	case IsPaused(profile):
		return fmt.Sprintf("the rollout of TenantProfile %s is paused: spec.rollout.maxConcurrentClusters is 0", profile.Name)
	case len(profile.Status.Turns) == 0:
		return fmt.Sprintf("waiting for TenantProfile %s to hand out the next turn", profile.Name)
	}
	return "waiting for " + Names(profile.Status.Turns) + " to be Ready on the newer revision"
}

func nameOf(turn v1.Turn) string { return turn.Namespace + "/" + turn.Name }

// Package quorum keeps a KubeadmControlPlane from losing its etcd quorum to a Machine that has no Node.
//
// KubeadmControlPlane removes a Machine's etcd member before the machine is destroyed, but finds the member only by the
// Machine's Node. A machine whose API server does not start has a voting member and no Node. Once that machine is destroyed,
// a control plane of one has one of two members left, and can never remove the other.
//
// The package is pure, and imports snapshot and stall.
//
// # Protocol
//
// The guard is on the Machine and not on the edit, since a health check or a person can delete a Machine too. It runs before a
// reconcile's other writes, also for a stalled or paused TenantCluster, and stops only while the Cluster is paused. It never
// connects to etcd: it reads the members from the condition EtcdClusterHealthy, whose wording an end-to-end spec pins.
//
//  1. While a Machine has no Node, and etcd could not do without its member, the Machine has a pre-terminate hook. Beside two or
//     more healthy members it needs none. The hook stays while the manager is down.
//  2. When that Machine is deleted, Tenantry writes the member's name into status.nodeRef, and removes the hook.
//     KubeadmControlPlane then removes the member before the machine, with its own safety checks.
//  3. A running machine with no member may be about to join. Its deletion waits until it has joined, its provider reports a
//     failure, or it is 10 minutes old.
//
// KubeadmControlPlane takes no further step while a Machine lacks a Node, so a corrected spec would never roll out. Tenantry
// therefore deletes such a Machine if it is of an earlier spec, or is left from a scale-up that was taken back, after the same
// wait. A cluster's first machine is deleted only if its provider reports a failure.
package quorum

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

const (
	// bootTimeout is how long after its creation a machine is expected to join etcd. A health check's default is the same.
	bootTimeout = 10 * time.Minute
	// nodeTimeout is how long after joining etcd a machine has to register its Node. kubeadm gives up then.
	nodeTimeout = 5 * time.Minute
	// removalTimeout is how long KubeadmControlPlane has to report the members, or to remove one.
	removalTimeout = 3 * time.Minute
)

// Input is one cluster.
type Input struct {
	Tenant   *v1.TenantCluster
	Observed *snapshot.Observed
	// NotStarted names those of the Machines from WithoutProviderID whose infrastructure has neither an ID nor an address.
	NotStarted sets.Set[string]
	Now        time.Time
}

// Member is a Machine and the name of its etcd member.
type Member struct {
	Machine *clusterv1.Machine
	Name    string
}

// Decision is what to write to the control plane's Machines, and what to report.
type Decision struct {
	// Hold are to get the pre-terminate hook, and Release to lose it.
	Hold, Release []*clusterv1.Machine
	// Identify is a held Machine whose member KubeadmControlPlane is to be told. It is nil if there is none.
	Identify *Member
	// Delete is a failed Machine that is no longer asked for, or nil. KubeadmControlPlane would wait for its Node for ever.
	Delete *clusterv1.Machine
	// Failed says, by Machine, why one that has joined etcd will get no Node.
	Failed map[string]string
	// Obstacle says why a Machine's deletion is held, or is nil.
	Obstacle *stall.Error
	// Recheck is when time alone changes the decision. It is zero if it does not.
	Recheck time.Time
}

// Decide returns the zero Decision for a control plane of another kind, and while Cluster API leaves the Cluster alone.
func Decide(in Input) Decision {
	cluster := in.Observed.Cluster
	machines := ControlPlaneMachines(in.Observed.Machines)
	if cluster == nil || !snapshot.IsManaged(cluster, in.Tenant.Name) || snapshot.ClusterPaused(cluster) || snapshot.IsMoving(in.Tenant) {
		return Decision{}
	}
	controlPlane := in.Observed.ControlPlane
	if cluster.DeletionTimestamp != nil || controlPlane == nil || controlPlane.Object.GetDeletionTimestamp() != nil {
		return Decision{Release: slices.DeleteFunc(machines, lacksHook)}
	}
	if !isKubeadm(snapshot.KeyOf(controlPlane.Object)) || !slices.ContainsFunc(machines, needsDecision) {
		return Decision{}
	}

	d := &decider{Input: in, machines: machines, etcd: readEtcd(controlPlane.Object, machines)}
	for _, m := range machines {
		if m.DeletionTimestamp == nil {
			d.decideRunning(m)
		} else {
			d.decideDeleting(m)
		}
	}
	return d.Decision
}

// ReleaseOnDeletion returns the Machines that lose the hook once their TenantCluster is being deleted. A deletion that is held
// stays so for as long as the Cluster lives on: releasing it could destroy an orphaned cluster.
func ReleaseOnDeletion(cluster *clusterv1.Cluster, all []clusterv1.Machine) []*clusterv1.Machine {
	clusterStays := cluster != nil && cluster.DeletionTimestamp == nil
	return slices.DeleteFunc(ControlPlaneMachines(all), func(m *clusterv1.Machine) bool {
		return lacksHook(m) || (clusterStays && m.DeletionTimestamp != nil)
	})
}

// WithoutProviderID returns the held Machines that do not show whether their infrastructure has started.
func WithoutProviderID(all []clusterv1.Machine) []*clusterv1.Machine {
	return slices.DeleteFunc(ControlPlaneMachines(all), func(m *clusterv1.Machine) bool {
		return lacksHook(m) || m.DeletionTimestamp == nil || m.Spec.ProviderID != ""
	})
}

type decider struct {
	Input
	Decision
	machines []*clusterv1.Machine
	etcd     etcdReport
}

// decideRunning keeps the hook on a Machine for as long as deleting it could cost the quorum.
func (d *decider) decideRunning(m *clusterv1.Machine) {
	// The first machine has no cluster to join. A restore drops every nodeRef, and neither adds a hook nor removes one.
	isJoining := !snapshot.HasNode(m) && slices.ContainsFunc(d.machines, hasNodeRef)
	needsHook := (isJoining || !lacksHook(m)) && d.endangersQuorum(m)
	if needsHook && lacksHook(m) {
		d.Hold = append(d.Hold, m)
	}
	if !needsHook && !lacksHook(m) {
		d.Release = append(d.Release, m)
	}
	if IsReplaceable(m, d.Tenant, d.Observed.Cluster, d.Observed.Machines) {
		d.decideNodeless(m)
	}
}

// decideDeleting lets a held Machine go once it is known to have no member, or KubeadmControlPlane knows the member.
func (d *decider) decideDeleting(m *clusterv1.Machine) {
	if lacksHook(m) {
		if member := m.Annotations[v1.EtcdMemberAnnotation]; member != "" && awaitsKubeadm(m) {
			d.waitForRemoval(m, "KubeadmControlPlane has not removed its etcd member "+member)
		}
		return
	}
	if !d.endangersQuorum(m) {
		d.Release = append(d.Release, m)
		return
	}
	if member := d.memberOf(m); member != "" && awaitsKubeadm(m) {
		d.Identify = &Member{Machine: m, Name: member}
		return
	}
	switch {
	case len(d.etcd.unmatched) > 0:
		d.waitForRemoval(m, "no Machine is known to run the etcd member "+stall.FirstFew(d.etcd.unmatched, ", "))
	case !d.etcd.isCompleteSinceDeletionOf(m):
		d.waitForRemoval(m, "KubeadmControlPlane has not reported the members of etcd")
	case d.mayStillJoin(m):
		d.Obstacle = stall.Wait(v1.ReasonWaitingForControlPlane, "Machine %s has no Node and may still be joining etcd, so its deletion waits until %s at the latest",
			m.Name, bootDeadline(m).UTC().Format(time.RFC3339))
	default:
		d.Release = append(d.Release, m)
	}
}

// endangersQuorum is true if KubeadmControlPlane could not find the Machine's member, and etcd could not do without it.
func (d *decider) endangersQuorum(m *clusterv1.Machine) bool {
	if hasNodeRef(m) || d.etcd.isExternal || len(d.machines) == 1 {
		return false
	}
	var withNode, healthy int
	for _, other := range d.machines {
		if hasNodeRef(other) {
			withNode++
		}
		if hasHealthyMember(other) {
			healthy++
		}
	}
	// Each Machine may have a voting member, and there may be members of no Machine.
	members := max(len(d.machines), withNode+len(d.etcd.unmatched))
	return healthy <= members/2
}

// memberOf names the Machine's member, if only one member and only one Machine are unmatched.
func (d *decider) memberOf(m *clusterv1.Machine) string {
	hasOtherCandidate := slices.ContainsFunc(d.machines, func(other *clusterv1.Machine) bool { return other != m && !hasNodeRef(other) })
	if hasOtherCandidate || len(d.etcd.unmatched) != 1 || !isNodeName(d.etcd.unmatched[0]) {
		return ""
	}
	return d.etcd.unmatched[0]
}

// mayStillJoin is true while a member could appear between the Machine's release and the end of its infrastructure.
func (d *decider) mayStillJoin(m *clusterv1.Machine) bool {
	return !d.NotStarted.Has(m.Name) && snapshot.FailureOf(m) == "" && !d.hasPassed(bootDeadline(m))
}

// waitForRemoval reports a deletion that is held, and stalls once that has lasted too long to end by itself.
func (d *decider) waitForRemoval(m *clusterv1.Machine, why string) {
	since := slices.MaxFunc([]time.Time{m.DeletionTimestamp.Time, bootDeadline(m)}, time.Time.Compare)
	if !d.hasPassed(since.Add(removalTimeout)) {
		d.Obstacle = stall.Wait(v1.ReasonWaitingForControlPlane, "the deletion of Machine %s waits, since etcd could lose its quorum: %s", m.Name, why)
		return
	}
	d.Obstacle = stall.New(v1.ReasonEtcdQuorumAtRisk, "the deletion of Machine %s waits, since etcd could lose its quorum: %s. "+
		"Leave the machine running, and remove its member with etcdctl member remove: see EtcdQuorumAtRisk in the troubleshooting guide", m.Name, why)
}

// hasPassed also asks for a recheck at a time that is yet to come.
func (d *decider) hasPassed(deadline time.Time) bool {
	if !d.Now.Before(deadline) {
		return true
	}
	if d.Recheck.IsZero() || deadline.Before(d.Recheck) {
		d.Recheck = deadline
	}
	return false
}

func bootDeadline(m *clusterv1.Machine) time.Time { return m.CreationTimestamp.Add(bootTimeout) }

func hasNodeRef(m *clusterv1.Machine) bool { return m.Status.NodeRef.IsDefined() }

func lacksHook(m *clusterv1.Machine) bool {
	_, has := m.Annotations[v1.EtcdQuorumHookAnnotation]
	return !has
}

func needsDecision(m *clusterv1.Machine) bool {
	return !hasNodeRef(m) || !lacksHook(m) || m.Annotations[v1.EtcdMemberAnnotation] != ""
}

// awaitsKubeadm is true until KubeadmControlPlane has run its own hook, which it does after every other.
func awaitsKubeadm(m *clusterv1.Machine) bool {
	_, has := m.Annotations[controlplanev1.PreTerminateHookCleanupAnnotation]
	return has
}

// hasHealthyMember needs both conditions: a member that has stopped is still listed, and so still "healthy".
func hasHealthyMember(m *clusterv1.Machine) bool {
	return hasNodeRef(m) && m.DeletionTimestamp == nil &&
		conditions.IsTrue(m, controlplanev1.KubeadmControlPlaneMachineEtcdMemberHealthyCondition) &&
		conditions.IsTrue(m, controlplanev1.KubeadmControlPlaneMachineEtcdPodHealthyCondition)
}

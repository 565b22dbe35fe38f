package model

import (
	"bytes"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// longestIdleTurn is the deadline of an hour, with time to spare.
const longestIdleTurn = 90 * time.Minute

// checkAtRest checks what need only hold once no controller has anything left to do.
func (w *world) checkAtRest() {
	for _, cluster := range w.byKind[clusterKind] {
		if !w.isManaged(cluster.cluster) {
			w.noteSettled(cluster.cluster)
			continue
		}
		tenant := w.tenant(cluster.cluster)
		w.checkStall(tenant)
		w.checkRevert(tenant)
		w.checkDelay(tenant)
		w.checkWaking(tenant)
		w.checkStatus(tenant)
		isDone := isTrue(tenant, v1.ReadyCondition) && isTrue(tenant, v1.ProfileUpToDateCondition)
		if isDone && !w.isPaused(tenant.Name) && !w.isAsleep(tenant) {
			w.checkAsAsked(tenant)
			w.clusters[tenant.Name].lastReady = tenant.Status.Revision
			w.noteSettled(tenant.Name)
			w.clusters[tenant.Name].warned.Clear()
			w.clusters[tenant.Name].shrunk.Clear()
			w.clusters[tenant.Name].failedInTurn = false
		}
	}
}

func isTrue(tenant *v1.TenantCluster, conditionType string) bool {
	return meta.IsStatusConditionTrue(tenant.Status.Conditions, conditionType)
}

func conditionOf(tenant *v1.TenantCluster, conditionType string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(tenant.Status.Conditions, conditionType), metav1.Condition{})
}

func isCapped(tenant *v1.TenantCluster) bool {
	reason := conditionOf(tenant, v1.WithinLimitsCondition).Reason
	return reason == v1.ReasonLimitReached || reason == v1.ReasonQuotaReached
}

func (w *world) noteSettled(cluster string) {
	for _, m := range w.machines(cluster, isReady) {
		w.clusters[cluster].settled.Insert(m.Name)
	}
}

// checkStall blames the platform for every stall: admission has let each edit of the tenant's through.
func (w *world) checkStall(tenant *v1.TenantCluster) {
	stall := w.manager.stalls[tenant.Name]
	if stall == nil {
		return
	}
	controlPlane := w.controlPlane(tenant.Name)
	if controlPlane == nil {
		w.report(stalls, "%s, which has no control plane: %s", tenant.Name, stall.Message)
		return
	}
	profile, running := w.profile(tenant.Spec.Profile), controlPlane.text("spec", "version")
	offersNextMinor := slices.ContainsFunc(profile.Spec.Versions, func(offer v1.ProfileVersion) bool {
		return version.Minor(string(offer.Version)) == version.Minor(running)+1
	})
	kind := stalls
	if w.hasExpired(profile, running) && !offersNextMinor {
		kind = stallsOnExpiry
	}
	w.report(kind, "%s: %s", tenant.Name, stall.Message)
}

func (w *world) checkRevert(tenant *v1.TenantCluster) {
	isReverted := !hasBrokenImage(&w.profile(tenant.Spec.Profile).Spec)
	hasImage := slices.ContainsFunc(w.workers(tenant.Name), w.wantsBrokenMachines)
	failed := w.machines(tenant.Name, func(m *clusterv1.Machine) bool {
		return w.isKnownToHaveFailed(m) && m.Annotations[madeFromAnnotation] == brokenImage
	})
	if !isReverted || !hasImage || len(failed) == 0 || w.isPaused(tenant.Name) || w.clusters[tenant.Name].wasOverruled {
		return
	}
	// A pool of a cluster that has the newest revision may be waiting for its part in an upgrade, or for room.
	if !hasBrokenImage(&w.revisionOf(tenant.Name).Spec) {
		return
	}
	// What the cluster has never run is no revert, and may need approval.
	profile := w.profile(tenant.Spec.Profile)
	if turns.AwaitsApproval(profile, tenant.Status.Rollout.Stage, profile.Status.Revision) && w.clusters[tenant.Name].lastReady != profile.Status.Revision {
		return
	}
	// Invariant 6 comes first.
	hasUnsafeText := usesText(&profile.Spec) && bytes.Contains(tenant.Spec.Params["motd"].Raw, []byte("'"))
	hasWithdrawnOverride := len(profile.Spec.ControlPlane.AllowedOverrides) == 0 && len(tenant.Spec.ControlPlane.APIServer.Args) > 0
	if hasUnsafeText || hasWithdrawnOverride {
		return
	}
	// kubeadm adds no machine to a pool on an older minor, whatever its image.
	pinned := tenant.Spec.Workers[0].Version
	if pinned != "" && version.Minor(string(pinned)) < version.Minor(w.controlPlane(tenant.Name).text("spec", "version")) {
		return
	}
	why := conditionOf(tenant, v1.ProfileUpToDateCondition).Message
	switch tenant.Status.Rollout.State {
	case v1.RolloutWaiting: // The revert reaches it in its turn.
	case v1.RolloutPassedOver:
		w.report(revertPassesOver, "%s: %s", tenant.Name, why)
	default:
		w.report(revertMissesTurn, "%s: %s", tenant.Name, why)
	}
}

func (w *world) checkDelay(tenant *v1.TenantCluster) {
	facts := w.clusters[tenant.Name]
	hasTurn := turns.Given(w.profile(tenant.Spec.Profile), tenant) != ""
	// The failure stands for as long as the cluster is built from the image, whatever its tenant has done since.
	small := typeNamed(&w.revisionOf(tenant.Name).Spec, "small").Template.Spec.Raw
	keepsImage := bytes.Contains(small, []byte(brokenImage)) || bytes.Contains(small, []byte(notReadyImage))
	hasFailure := len(w.machines(tenant.Name, hasFailed)) > 0 || (facts.failedInTurn && keepsImage)
	for _, freeze := range w.profile(tenant.Spec.Profile).Spec.Rollout.Freezes {
		hasTurn = hasTurn && w.Since(freeze.To.Time) > longestIdleTurn // A freeze counts toward no deadline.
	}
	if !hasTurn || hasFailure || w.Since(facts.lastProgress) <= longestIdleTurn {
		return
	}
	i := slices.IndexFunc(w.byKind[tenantKind], func(e *entry) bool {
		other := typed[v1.TenantCluster](e)
		return other.Spec.Profile == tenant.Spec.Profile && conditionOf(other, v1.ProfileUpToDateCondition).Reason == v1.ReasonWaitingForTurn && other.Name != tenant.Name
	})
	if i < 0 {
		return
	}
	kind := turnIsKept
	switch {
	case w.isPaused(tenant.Name):
		kind = turnIsKeptByPause
	case len(w.machines(tenant.Name, w.isDraining)) > 0:
		kind = turnIsKeptByDrain
	case isCapped(tenant):
		kind = turnIsKeptByBound
	}
	w.report(kind, "%s waits for %s: %s", w.byKind[tenantKind][i].cluster, tenant.Name, conditionOf(tenant, v1.ReadyCondition).Message)
}

func (w *world) checkWaking(tenant *v1.TenantCluster) {
	if w.isAsleep(tenant) || w.isPaused(tenant.Name) {
		return
	}
	facts := w.clusters[tenant.Name]
	for _, deployment := range w.workers(tenant.Name) {
		if had := facts.owed[deployment.key.Name]; deployment.replicas() < had {
			kind := wakesSmaller
			if isCapped(tenant) {
				kind = wakesWithoutRoom
			}
			w.report(kind, "%s has %d of %d", deployment.key.Name, deployment.replicas(), had)
		}
	}
	clear(facts.owed)
}

func (w *world) checkStatus(tenant *v1.TenantCluster) {
	status := &tenant.Status
	if built := w.cluster(tenant.Name).annotation(v1.RevisionAnnotation); status.Revision != built {
		kind := wrongStatus
		if w.isPaused(tenant.Name) {
			kind = pausedStatusIsAhead
		}
		w.report(kind, "%s says %s, and is built from %s", tenant.Name, status.Revision, built)
	}
	if running := joinedVersions(w.machines(tenant.Name, isControlPlane)); len(running) > 0 && status.Version != running[0] {
		w.report(wrongStatus, "%s says %s, and runs %s", tenant.Name, status.Version, running[0])
	}
	if nodes := w.nodes(tenant.Name); int(status.Nodes.Desired) != nodes {
		w.report(wrongStatus, "%s says %d desired nodes, and has %d", tenant.Name, status.Nodes.Desired, nodes)
	}
	// Nothing counts the machines of a Cluster that is paused.
	if ready := len(w.machines(tenant.Name, isReady)); int(status.Nodes.Ready) != ready && !w.isPaused(tenant.Name) && !w.isRemovingPool(tenant.Name) {
		w.report(wrongStatus, "%s says %d ready nodes, and has %d", tenant.Name, status.Nodes.Ready, ready)
	}
}

func (w *world) isRemovingPool(cluster string) bool {
	return slices.ContainsFunc(w.workers(cluster), func(e *entry) bool { return e.GetDeletionTimestamp() != nil })
}

// checkAsAsked is for a cluster that is awake, Ready and up to date.
func (w *world) checkAsAsked(tenant *v1.TenantCluster) {
	// An adoption leaves alone a MachineDeployment that no pool names.
	deployments := slices.DeleteFunc(w.workers(tenant.Name), func(e *entry) bool { return poolOf(e) == "" })
	if len(deployments) != len(tenant.Spec.Workers) {
		w.report(readyButNotAsAskedTo, "%s has %d of %d pools", tenant.Name, len(deployments), len(tenant.Spec.Workers))
		return
	}
	for _, deployment := range deployments {
		pool, machines := poolNamed(tenant, poolOf(deployment)), w.machinesOf(deployment)
		wanted := int(ptr.Deref(pool.Replicas, int32(deployment.replicas())))
		if len(machines) != wanted || count(machines, isReady) != wanted || w.templateField(deployment, "size") != pool.MachineType {
			w.report(readyButNotAsAskedTo, "%s has %d ready machines of type %s", deployment.key.Name, count(machines, isReady), w.templateField(deployment, "size"))
		}
	}
}

package turns

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Choice is what a cluster is built from now, and where that leaves it in its profile's rollout.
type Choice struct {
	Blueprint *blueprint.Blueprint
	Rollout   v1.ClusterRolloutStatus
	// Why says what a waiting cluster waits for, or why one is passed over.
	Why string
}

// Choose picks the revision for one cluster and resolves it. Its error is a *stall.Error.
func Choose(in Inputs) (Choice, error) {
	switch {
	case in.Cluster != nil && !snapshot.Built(in.Cluster, in.Tenant.Name):
		return Choice{}, plan.Conflict(clusterKey(in.Tenant))
	case in.Profile == nil:
		return Choice{}, stall.Wait(v1.ReasonProfileNotFound, "spec.profile: there is no TenantProfile %s: create it, or wait for it to arrive", in.Tenant.Spec.Profile)
	case in.Cluster == nil && snapshot.WasInitialized(in.Tenant):
		return Choice{}, plan.RebuildRefused(clusterKey(in.Tenant))
	case in.Cluster == nil && in.Revision == "":
		return Choice{}, NotStored(in.Profile)
	case in.Cluster == nil:
		return in.take(in.Latest(), false)
	case in.Recorded == nil:
		return Choice{}, stall.New(v1.ReasonRevisionNotFound, "Cluster %s is built from TenantProfileRevision %q, which is missing, and the live profile "+
			"might replace its machines: restore the revision, or see RevisionNotFound in the troubleshooting guide", in.Cluster.Name, Recorded(in.Tenant, in.Cluster).Revision)
	}

	holdsTurn := in.holdsTurn()
	if in.Revision == "" || !in.Behind() {
		return in.take(in.Current(), holdsTurn && (in.Revision == "" || !in.readyOn(in.Current())))
	}
	return in.catchUp(holdsTurn)
}

// catchUp decides for a cluster that is behind.
func (in Inputs) catchUp(holdsTurn bool) (Choice, error) {
	current, currentErrs := blueprint.Resolve(in.Current())
	latest, latestErrs := blueprint.Resolve(in.Latest())
	changed := blueprint.ChangedImmutables(in.Current(), in.Latest())
	pause := snapshot.Pause(in.Tenant, in.Cluster)
	switch {
	case latestErrs != nil && currentErrs != nil:
		return Choice{}, invalid(latestErrs)
	case pause != "" && currentErrs == nil:
		// Nothing is written to it, so not even an edit that replaces no machine can reach it.
		return in.stay(holdsTurn, v1.RolloutPassedOver, pause)
	case latestErrs != nil:
		return in.stay(holdsTurn, v1.RolloutPassedOver, "it does not fit the newer revision: "+blueprint.Describe(latestErrs))
	case len(changed) > 0:
		return in.stay(holdsTurn, v1.RolloutPassedOver, "the newer revision would change the immutable param "+strings.Join(changed, ", "))
	case holdsTurn || in.takesGrant(current):
		return in.take(in.Latest(), true)
	case currentErrs != nil, in.neverRan(), !replacesMachines(current, latest, in.MachineDeployments):
		return in.take(in.Latest(), false)
	}
	if why := in.cannotRoll(current); why != "" {
		return in.stay(false, v1.RolloutPassedOver, why)
	}
	return in.stay(false, v1.RolloutWaiting, waitingFor(in.Profile))
}

func (in Inputs) take(from blueprint.Inputs, holdsTurn bool) (Choice, error) {
	choice := Choice{Rollout: v1.ClusterRolloutStatus{Target: targetOf(from), State: v1.RolloutUpToDate}}
	if holdsTurn {
		from.Turn, choice.Rollout.State = targetOf(from), v1.RolloutRolling
	}
	var errs field.ErrorList
	if choice.Blueprint, errs = blueprint.Resolve(from); errs != nil {
		return Choice{}, invalid(errs)
	}
	return choice, nil
}

func (in Inputs) stay(holdsTurn bool, state v1.RolloutState, why string) (Choice, error) {
	choice, err := in.take(in.Current(), holdsTurn && !in.readyOn(in.Current()))
	choice.Rollout.Target, choice.Why = targetOf(in.Latest()), why
	if choice.Rollout.State != v1.RolloutRolling {
		choice.Rollout.State = state
	}
	return choice, err
}

// Stuck is the place of a cluster for which nothing could be decided, so that the fleet does not wait for its report.
func Stuck(in Inputs) v1.ClusterRolloutStatus {
	if in.Profile == nil || in.Revision == "" {
		return in.Tenant.Status.Rollout
	}
	rollout := v1.ClusterRolloutStatus{Target: targetOf(in.Latest()), State: v1.RolloutPassedOver}
	// One that stalls on the revision that it was given a turn for keeps the turn. Otherwise it would go back to its
	// old revision, be Ready, and be given the turn again, without end.
	if in.holdsTurn() || in.Behind() && in.takesGrant(nil) {
		rollout.State = v1.RolloutRolling
	} else if in.Recorded != nil && !in.Behind() {
		rollout.State = v1.RolloutUpToDate
	}
	return rollout
}

func (in Inputs) holdsTurn() bool {
	if in.Cluster == nil || !snapshot.Built(in.Cluster, in.Tenant.Name) {
		return false
	}
	// The mark of a turn that ended during a pause is still there.
	turn := in.Cluster.Annotations[v1.TurnAnnotation]
	ended := in.Recorded != nil && turn == targetOf(in.Current()) && in.readyOn(in.Current()) && in.Tenant.Status.Rollout.State != v1.RolloutRolling
	return turn != "" && !ended
}

// takesGrant reports whether the cluster has been given a turn, and can use it. current is nil if it does not resolve.
func (in Inputs) takesGrant(current *blueprint.Blueprint) bool {
	if !slices.Contains(in.Profile.Status.Turns, v1.Turn{Namespace: in.Tenant.Namespace, Name: in.Tenant.Name, Target: targetOf(in.Latest())}) {
		return false
	}
	switch in.Tenant.Status.Rollout.State {
	case v1.RolloutRolling:
		return true // It has taken the turn, and the Cluster was read from before that.
	case v1.RolloutPassedOver:
		return false // The turn may be on its way to the next cluster.
	}
	return current == nil || in.cannotRoll(current) == ""
}

// neverRan is true of a cluster that has nothing to lose, and that may need the newer revision to come up at all.
// The Machines tell after a restore, which drops the status, when the TenantCluster came from Git without its marks.
func (in Inputs) neverRan() bool {
	return !snapshot.WasInitialized(in.Tenant) && !(&snapshot.Observed{Cluster: in.Cluster}).Initialized() &&
		!slices.ContainsFunc(in.Machines, func(m clusterv1.Machine) bool { return m.Spec.ProviderID != "" })
}

func (in Inputs) readyOn(built blueprint.Inputs) bool {
	status := &in.Tenant.Status
	ready := meta.FindStatusCondition(status.Conditions, v1.ReadyCondition)
	return ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == in.Tenant.Generation &&
		Record{Revision: status.Revision, Params: status.NamespaceParams}.Target() == targetOf(built)
}

func (in Inputs) cannotRoll(current *blueprint.Blueprint) string {
	if bootstrap.IsKubeadm(current.Profile.Bootstrap.Template.GroupVersionKind().GroupKind()) {
		for _, pool := range current.Pools {
			if version.Minor(string(pool.Version)) < version.Minor(current.Version) {
				return fmt.Sprintf("pool %s is held back a minor, and kubeadm cannot add machines to it", pool.Name)
			}
		}
	}
	if !in.readyOn(current.Inputs) {
		return fmt.Sprintf("it is not Ready, so a rollout could not be judged: mend it, or annotate its Cluster with %s=now to roll it as it is", v1.TurnAnnotation)
	}
	return ""
}

// NotStored is the error of a cluster that needs the revision of the profile's present spec before that is there.
func NotStored(profile *v1.TenantProfile) *stall.Error {
	return stall.Wait(v1.ReasonWaitingForProfile, "waiting for the revision of TenantProfile %s to be stored", profile.Name)
}

func invalid(errs field.ErrorList) *stall.Error {
	if blueprint.WaitsForPlatform(errs) {
		return stall.Wait(v1.ReasonWaitingForParam, "%s", blueprint.Describe(errs))
	}
	return stall.New(v1.ReasonInvalidSpec, "%s", blueprint.Describe(errs))
}

func clusterKey(tenant *v1.TenantCluster) snapshot.Key {
	return snapshot.Key{GroupKind: clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind).GroupKind(), Name: tenant.Name}
}

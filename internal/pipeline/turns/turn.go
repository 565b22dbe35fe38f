package turns

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// turnState is where a cluster stands toward a turn. Only Inputs.turn reads the places in which that is stored.
type turnState int

const (
	noTurn turnState = iota
	// turnOffered is a turn that the profile's status gives, and that the cluster has not taken yet.
	turnOffered
	// turnRequested is the annotation that someone has put on the Cluster or the TenantCluster by hand.
	turnRequested
	// turnTaken lasts from the write of the new revision until the cluster is Ready on it and has passed its checks,
	// or has lost the turn at its deadline.
	turnTaken
)

func (in Inputs) turn() turnState {
	if in.Cluster == nil || !snapshot.IsManaged(in.Cluster, in.Tenant.Name) || in.isSkipped() {
		return noTurn
	}
	record := in.record()
	reportedRolling := in.Tenant.Status.Rollout.State == v1.RolloutRolling
	isOurs := record.Turn == record.Target()
	// A paused Cluster keeps the annotation of a turn that has ended.
	isDone := isOurs && in.Recorded != nil && in.isReady() && !reportedRolling
	isLost := isOurs && in.hasLostTurn()
	if record.Turn != "" && !isDone && !isLost && (isOurs || reportedRolling) {
		return turnTaken
	}
	if (record.Turn != "" && !isOurs) || in.Tenant.Annotations[v1.TurnAnnotation] == v1.TurnNow {
		return turnRequested
	}

	given := Given(in.Profile, in.Tenant)
	isOffered := given != "" && given == in.target() && in.Behind()
	// A turn that was declined or lost may be on its way to the next cluster.
	isPassedOn := in.Tenant.Status.Rollout.State == v1.RolloutPassedOver || (isLost && reportedRolling)
	switch {
	case !isOffered || isPassedOn:
		return noTurn
	case reportedRolling:
		return turnTaken // The Cluster was read from before that, or could not be written.
	}
	return turnOffered
}

const skipped = "it has the annotation " + v1.TurnAnnotation + "=" + v1.TurnSkip + ": remove that to let it take turns again"

func isSkipped(object metav1.Object) bool {
	return object.GetAnnotations()[v1.TurnAnnotation] == v1.TurnSkip
}

func (in Inputs) isSkipped() bool {
	return isSkipped(in.Tenant) || (in.Cluster != nil && isSkipped(in.Cluster))
}

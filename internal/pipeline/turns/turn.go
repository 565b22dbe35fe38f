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
	// turnTaken lasts from the write of the new revision until the cluster is Ready on it and has passed its checks.
	turnTaken
)

func (in Inputs) turn() turnState {
	if in.Cluster == nil || !snapshot.IsManaged(in.Cluster, in.Tenant.Name) || in.isSkipped() {
		return noTurn
	}
	annotation, reported := in.Cluster.Annotations[v1.TurnAnnotation], in.Tenant.Status.Rollout.State
	isOurs := annotation == Recorded(in.Tenant, in.Cluster).Target()
	given := Given(in.Profile, in.Tenant)
	offered := given != "" && given == in.target()
	// The annotation of a turn that ended during a pause is still there.
	endedUnseen := isOurs && in.Recorded != nil && in.isReady() && reported != v1.RolloutRolling
	switch {
	case annotation != "" && !endedUnseen && (isOurs || reported == v1.RolloutRolling):
		return turnTaken
	case annotation != "" && !isOurs, in.Tenant.Annotations[v1.TurnAnnotation] == v1.TurnNow:
		return turnRequested
	case !offered || !in.Behind() || reported == v1.RolloutPassedOver:
		return noTurn // A turn that was declined may be on its way to the next cluster.
	case reported == v1.RolloutRolling:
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

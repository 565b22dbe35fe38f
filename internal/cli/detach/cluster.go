package detach

import (
	"context"
	"errors"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/tracking"
)

var (
	errUnpaused = errors.New("someone has unpaused the Cluster")
	errChanged  = errors.New("the cluster has changed since it was checked, so it stays under its class")
)

func (j *Job) pause(ctx context.Context, checked *snapshot.Observed) error {
	return j.editCluster(ctx, func(cluster *clusterv1.Cluster) error {
		if cluster.UID != checked.Cluster.UID || cluster.Generation != checked.Cluster.Generation {
			return errChanged
		}
		cluster.Spec.Paused = new(true)
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.DetachingAnnotation, "true")
		return nil
	})
}

func (j *Job) removeTopology(ctx context.Context, webhook *Webhook, checked *snapshot.Observed) error {
	paused, err := j.awaitPause(ctx)
	if err != nil {
		return err
	}
	// An edit of the class may have begun a rollout since.
	if !maps.Equal(machineSpecs(checked), machineSpecs(paused)) || generationOf(checked.ControlPlane) != generationOf(paused.ControlPlane) {
		return errors.Join(errChanged, j.editCluster(ctx, func(cluster *clusterv1.Cluster) error {
			cluster.Spec.Paused = nil
			delete(cluster.Annotations, v1.DetachingAnnotation)
			return nil
		}))
	}

	return webhook.without(ctx, paused.Cluster, j.Timeout, func() error {
		return j.editCluster(ctx, func(cluster *clusterv1.Cluster) error {
			if !cluster.Spec.Topology.IsDefined() {
				return nil
			}
			if !isPaused(cluster) {
				return errUnpaused
			}
			record := clusterclass.RecordTopology(paused)
			cluster.Spec.Topology = clusterv1.Topology{}
			tracking.Release(cluster)
			maps.DeleteFunc(cluster.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, "topology.internal.cluster.x-k8s.io/") })
			metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.TopologyAnnotation, record.String())
			return nil
		})
	})
}

// awaitPause waits for the topology controller itself, since a reconcile of its that is under way could put labels back.
func (j *Job) awaitPause(ctx context.Context) (*snapshot.Observed, error) {
	if err := j.poll(ctx, func() (string, error) {
		cluster := j.emptyCluster()
		if err := j.Client.Get(ctx, j.Key, cluster); err != nil {
			return "", err
		}
		if !isPaused(cluster) {
			return "", errUnpaused
		}
		seen := conditions.Get(cluster, clusterv1.ClusterTopologyReconciledCondition)
		if seen == nil || seen.ObservedGeneration != cluster.Generation || seen.Reason != clusterv1.ClusterTopologyReconcilePausedReason {
			return "Cluster API to see that the Cluster is paused", nil
		}
		return "", nil
	}); err != nil {
		return nil, err
	}
	return j.read(ctx)
}

func machineSpecs(observed *snapshot.Observed) map[snapshot.Key]snapshot.MachineSpec {
	specs := map[snapshot.Key]snapshot.MachineSpec{}
	for _, workers := range observed.Workers() {
		specs[workers.Key] = workers.Spec()
	}
	return specs
}

func generationOf(controlPlane *snapshot.ControlPlane) int64 {
	if controlPlane == nil {
		return 0
	}
	return controlPlane.Object.GetGeneration()
}

func (j *Job) unpause(ctx context.Context) error {
	return j.editCluster(ctx, func(cluster *clusterv1.Cluster) error {
		cluster.Spec.Paused = nil
		return nil
	})
}

// removeTopologyCondition takes away what no controller updates any more. The condition Available would quote it for good.
func (j *Job) removeTopologyCondition(ctx context.Context) error {
	return retry.RetryOnConflict(onConflict, func() error {
		cluster := j.emptyCluster()
		if err := j.Client.Get(ctx, j.Key, cluster); err != nil || !conditions.Has(cluster, clusterv1.ClusterTopologyReconciledCondition) {
			return err
		}
		before := cluster.DeepCopy()
		conditions.Delete(cluster, clusterv1.ClusterTopologyReconciledCondition)
		return j.Client.Status().Patch(ctx, cluster, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
}

// Package detach takes a Cluster out of its ClusterClass, and keeps its machines. Cluster API lets no one remove
// spec.topology, so the Cluster is deleted without its dependents and created again. Each step finds from the live
// objects whether it is done, so a second run finishes what a killed one began. It imports observe and snapshot.
package detach

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Job is the detaching of one Cluster.
type Job struct {
	Client client.Client
	Key    client.ObjectKey
	// BackupDir is the folder that gets the Cluster's copy.
	BackupDir string
	// Timeout is how long to wait for a controller, each time.
	Timeout time.Duration
}

// Step is one part of the job.
type Step struct {
	Description string
	Run         func(context.Context) error
}

// Steps only reads. It returns what is left to do, which is nothing for a Cluster that has no class.
func (j *Job) Steps(ctx context.Context) ([]Step, error) {
	observed, err := observe.ReadMachines(ctx, j.Client, j.Key.Namespace, j.Key.Name)
	if err != nil {
		return nil, err
	}
	backup, err := j.readBackup(ctx)
	if err != nil {
		return nil, err
	}
	cluster := observed.Cluster
	steps := []Step{
		{"Pause the Cluster", func(ctx context.Context) error { return j.pause(ctx, cluster) }},
		{fmt.Sprintf("Copy it to the ConfigMap %s, and to a file in %s", j.backupKey().Name, j.BackupDir), j.backUp},
		{"Delete it, and keep everything that it owns", j.deleteCluster},
		{"Create it again, with no spec.topology", j.createCluster},
		{"Unpause it", j.unpause},
		{"Take the class's labels and finalizers off its objects", j.releaseObjects},
		{"Delete the ConfigMap", j.finish},
	}
	switch {
	case cluster == nil && backup == nil:
		return nil, fmt.Errorf("namespace %s has no Cluster %s: check the name, or pass -n", j.Key.Namespace, j.Key.Name)
	case cluster == nil:
		return steps[3:], nil
	case cluster.Spec.Topology.IsDefined() && isDetaching(cluster) && isPaused(cluster):
		return steps[1:], nil
	case cluster.DeletionTimestamp != nil:
		return nil, fmt.Errorf("the Cluster %s is being deleted", j.Key)
	case cluster.Spec.Topology.IsDefined():
		return steps, check(observed)
	case isDetaching(cluster):
		return steps[4:], nil
	case backup != nil:
		return steps[6:], nil
	}
	return nil, nil
}

// check refuses a cluster for which the topology controller has work left.
func check(observed *snapshot.Observed) error {
	cluster, why := observed.Cluster, ""
	reconciled := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ClusterTopologyReconciledCondition)
	switch cp := observed.ControlPlane; {
	case len(cluster.Spec.Topology.Workers.MachinePools) > 0:
		return errors.New("nothing is changed: the Cluster's topology has MachinePools, which cannot be detached")
	case snapshot.ClusterPaused(cluster):
		why = "the Cluster is paused"
	case cp == nil || !conditions.IsTrue(cluster, clusterv1.AvailableCondition):
		why = "the Cluster is not Available"
	case cp.Version != cluster.Spec.Topology.Version:
		why = "the Cluster is being upgraded to " + cluster.Spec.Topology.Version
	case cp.Pending != "":
		why = "the control plane is not rolled out: " + cp.Pending
	case !conditions.IsTrue(cluster, clusterv1.ClusterTopologyReconciledCondition) || reconciled.ObservedGeneration != cluster.Generation:
		why = "the Cluster's condition TopologyReconciled is not True for its latest spec"
	}
	for i := range observed.MachineDeployments {
		md := &observed.MachineDeployments[i]
		if why == "" && (md.Status.ObservedGeneration < md.Generation || conditions.IsTrue(md, clusterv1.RollingOutCondition)) {
			why = "MachineDeployment " + md.Name + " is rolling out"
		}
	}
	if why != "" {
		return fmt.Errorf("nothing is changed, because %s: try again later", why)
	}
	return nil
}

func isDetaching(object client.Object) bool {
	_, marked := object.GetAnnotations()[v1.DetachingAnnotation]
	return marked
}

func isPaused(cluster *clusterv1.Cluster) bool {
	return ptr.Deref(cluster.Spec.Paused, false)
}

// edit reads an object, and patches it if the change makes a difference. The patch fails if another write came between.
func edit[T client.Object](ctx context.Context, c client.Client, object T, change func(T) error) error {
	return retry.RetryOnConflict(wait.Backoff{Steps: 20, Duration: 50 * time.Millisecond, Jitter: 1}, func() error {
		// Reading into a used object would keep the fields that have been removed since.
		live := reflect.New(reflect.TypeOf(object).Elem()).Interface().(T)
		live.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), live); err != nil {
			return err
		}
		before := live.DeepCopyObject().(T)
		if err := change(live); err != nil {
			return err
		}
		if data, err := client.MergeFrom(before).Data(live); err != nil || string(data) == "{}" {
			return err
		}
		return c.Patch(ctx, live, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
}

// await polls until the function has nothing left to wait for.
func (j *Job) await(ctx context.Context, waitsFor func(*snapshot.Observed) (string, error)) error {
	var last string
	err := wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, j.Timeout, true, func(context.Context) (bool, error) {
		observed, err := observe.ReadMachines(ctx, j.Client, j.Key.Namespace, j.Key.Name)
		if err == nil {
			last, err = waitsFor(observed)
		}
		return last == "", err
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("waiting for %s: %w", last, err)
	}
	return err
}

func (j *Job) emptyCluster() *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{}
	cluster.Namespace, cluster.Name = j.Key.Namespace, j.Key.Name
	return cluster
}

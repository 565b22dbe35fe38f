package detach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var errUnpaused = errors.New("someone has unpaused the Cluster, or replaced it")

func (j *Job) pause(ctx context.Context, checked *clusterv1.Cluster) error {
	// The user may have taken long to confirm.
	observed, err := observe.ReadMachines(ctx, j.Client, j.Key.Namespace, j.Key.Name)
	if err == nil && observed.Cluster != nil {
		err = check(observed)
	}
	if err != nil {
		return err
	}
	return edit(ctx, j.Client, j.emptyCluster(), func(cluster *clusterv1.Cluster) error {
		if cluster.UID != checked.UID || cluster.Generation != checked.Generation {
			return errors.New("the Cluster has changed since it was checked")
		}
		cluster.Spec.Paused = new(true)
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.DetachingAnnotation, "true")
		return nil
	})
}

func (j *Job) deleteCluster(ctx context.Context) error {
	// Cluster API would delete every machine of a Cluster that is deleted while it is not paused.
	if err := retry.RetryOnConflict(wait.Backoff{Steps: 20, Duration: 50 * time.Millisecond}, func() error {
		cluster := j.emptyCluster()
		if err := j.Client.Get(ctx, j.Key, cluster); err != nil || cluster.DeletionTimestamp != nil {
			return err
		}
		if !isPaused(cluster) || !isDetaching(cluster) {
			return errUnpaused
		}
		return j.Client.Delete(ctx, cluster, client.PropagationPolicy(metav1.DeletePropagationOrphan), client.Preconditions{UID: &cluster.UID, ResourceVersion: &cluster.ResourceVersion})
	}); err != nil {
		return err
	}
	return j.await(ctx, func(observed *snapshot.Observed) (string, error) {
		cluster := observed.Cluster
		if cluster == nil {
			return "", nil
		}
		if others := slices.DeleteFunc(slices.Clone(cluster.Finalizers), func(name string) bool { return name == clusterv1.ClusterFinalizer }); len(others) > 0 {
			return "the Cluster's finalizers " + strings.Join(others, ", "), nil
		}
		// The garbage collector would delete an object that still names the Cluster as its owner.
		if owned, err := j.stillOwned(ctx, observed); owned != "" || err != nil {
			return "the garbage collector to orphan " + owned, err
		}
		before := cluster.DeepCopy()
		cluster.Finalizers = nil
		err := j.Client.Patch(ctx, cluster, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		if apierrors.IsConflict(err) {
			err = nil
		}
		return "the old Cluster to be deleted", err
	})
}

// stillOwned names an object that the Cluster owns, and whose deletion would cost machines.
func (j *Job) stillOwned(ctx context.Context, observed *snapshot.Observed) (string, error) {
	infrastructure, err := j.referenced(ctx, observed.Cluster.Spec.InfrastructureRef)
	if err != nil {
		return "", err
	}
	objects := []metav1.Object{infrastructure}
	for _, object := range observed.Raw {
		objects = append(objects, object)
	}
	for i := range observed.MachineSets {
		objects = append(objects, &observed.MachineSets[i])
	}
	for i := range observed.MachinePools {
		objects = append(objects, &observed.MachinePools[i])
	}
	for i := range observed.Machines {
		objects = append(objects, &observed.Machines[i])
	}
	for _, object := range objects {
		if slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == observed.Cluster.UID }) {
			return object.GetName(), nil
		}
	}
	return "", nil
}

func (j *Job) referenced(ctx context.Context, ref clusterv1.ContractVersionedObjectReference) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	mapping, err := j.Client.RESTMapper().RESTMapping(ref.GroupKind())
	if err == nil {
		object.SetGroupVersionKind(mapping.GroupVersionKind)
		err = j.Client.Get(ctx, client.ObjectKey{Namespace: j.Key.Namespace, Name: ref.Name}, object)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s %s: %w", ref.Kind, ref.Name, err)
	}
	return object, nil
}

func (j *Job) createCluster(ctx context.Context) error {
	backup, err := j.readBackup(ctx)
	if backup == nil {
		return errors.Join(err, errors.New("the Cluster's copy cannot be read: create the Cluster from the file"))
	}
	cluster, typed := &unstructured.Unstructured{}, &clusterv1.Cluster{}
	text := []byte(backup.Data[backupDataKey])
	if err := errors.Join(yaml.Unmarshal(text, cluster), yaml.Unmarshal(text, typed)); err != nil {
		return fmt.Errorf("decoding ConfigMap %s: %w", backup.Name, err)
	}
	if client.ObjectKeyFromObject(typed) != j.Key || cluster.GetKind() != clusterv1.ClusterKind {
		return fmt.Errorf("the ConfigMap %s is not a copy of Cluster %s", backup.Name, j.Key)
	}
	// A copy that has outlived its whole cluster must not bring back an empty one.
	if _, err := j.referenced(ctx, typed.Spec.ControlPlaneRef); err != nil {
		return err
	}
	return j.Client.Create(ctx, cluster)
}

func (j *Job) unpause(ctx context.Context) error {
	return edit(ctx, j.Client, j.emptyCluster(), func(cluster *clusterv1.Cluster) error {
		if cluster.DeletionTimestamp != nil || cluster.Spec.Topology.IsDefined() {
			return errors.New("the Cluster is not the one that was created again")
		}
		cluster.Spec.Paused = nil
		return nil
	})
}

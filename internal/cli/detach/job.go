// Package detach takes a Cluster out of its ClusterClass, and puts it back, with the same machines. Each step finds from
// the live objects whether it is done, so a second run finishes what a killed one began. It imports importer, preview
// and what they import.
//
// To detach a Cluster, the package:
//
//  1. pauses the Cluster;
//  2. removes spec.topology, keeps it in an annotation, and tells Flux to neither revert nor prune the Cluster;
//  3. unpauses the Cluster;
//  4. takes the class's labels and finalizers off its objects and out of their selectors, and removes the condition
//     TopologyReconciled.
//
// Cluster API's webhook refuses step 2. So a match condition on that webhook exempts this one write to this one Cluster, and is
// removed afterwards, or by the next run.
package detach

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// pollInterval is how often a step looks whether Cluster API has caught up.
const pollInterval = time.Second

var onConflict = wait.Backoff{Steps: 20, Duration: 50 * time.Millisecond, Jitter: 1}

// Job is the detaching or attaching of one Cluster.
type Job struct {
	Client client.Client
	Key    client.ObjectKey
	// Timeout is how long to wait for a controller, each time.
	Timeout time.Duration
	// Force goes on though the comparison with what runs has failed.
	Force bool
}

// Step is one part of a job.
type Step struct {
	Description string
	Run         func(context.Context) error
}

// Plan is what is left to do for one Cluster. It has no steps if that is nothing.
type Plan struct {
	Steps    []Step
	Warnings []string
}

// Run takes the steps in order, and calls done after each.
func (p Plan) Run(ctx context.Context, done func(step int)) error {
	for i, step := range p.Steps {
		if err := step.Run(ctx); err != nil {
			return fmt.Errorf("step %d: %w. Run this command again to finish", i+1, err)
		}
		done(i + 1)
	}
	return nil
}

// read fails if there is no Cluster, or it is being deleted.
func (j *Job) read(ctx context.Context) (*snapshot.Observed, error) {
	observed, err := observe.ReadMachines(ctx, j.Client, j.Key.Namespace, j.Key.Name)
	switch {
	case err != nil:
		return nil, err
	case observed.Cluster == nil:
		return nil, fmt.Errorf("namespace %s has no Cluster %s: check the name, or pass -n", j.Key.Namespace, j.Key.Name)
	case observed.Cluster.DeletionTimestamp != nil:
		return nil, fmt.Errorf("the Cluster %s is being deleted", j.Key)
	}
	return observed, nil
}

// edit reads an object, and patches it if the change makes a difference. The patch fails if another write came between.
func edit[T client.Object](ctx context.Context, c client.Client, object T, change func(T) error) error {
	return retry.RetryOnConflict(onConflict, func() error {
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

func (j *Job) editCluster(ctx context.Context, change func(*clusterv1.Cluster) error) error {
	return edit(ctx, j.Client, j.emptyCluster(), change)
}

func (j *Job) emptyCluster() *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{}
	cluster.Namespace = j.Key.Namespace
	cluster.Name = j.Key.Name
	return cluster
}

// poll repeats the function until it has nothing left to wait for.
func (j *Job) poll(ctx context.Context, waitsFor func() (string, error)) error {
	var last string
	err := wait.PollUntilContextTimeout(ctx, pollInterval, j.Timeout, true, func(context.Context) (done bool, err error) {
		last, err = waitsFor()
		return last == "", err
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("waiting for %s: %w", last, err)
	}
	return err
}

// await is poll on the cluster's objects.
func (j *Job) await(ctx context.Context, waitsFor func(*snapshot.Observed) (string, error)) error {
	return j.poll(ctx, func() (string, error) {
		observed, err := j.read(ctx)
		if err != nil {
			return "", err
		}
		return waitsFor(observed)
	})
}

func (j *Job) referenced(ctx context.Context, key snapshot.Key) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	mapping, err := j.Client.RESTMapper().RESTMapping(key.GroupKind)
	if err == nil {
		object.SetGroupVersionKind(mapping.GroupVersionKind)
		err = j.Client.Get(ctx, client.ObjectKey{Namespace: j.Key.Namespace, Name: key.Name}, object)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	return object, nil
}

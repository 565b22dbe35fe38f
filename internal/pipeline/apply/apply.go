// Package apply makes a plan's writes. It imports the store and the pure packages.
package apply

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/store"
)

// Result is what became of a plan.
type Result struct {
	// Done are the steps that changed something.
	Done []plan.Step
	// Failures are in the order of their steps.
	Failures []*stall.Error
	// Stale is true if the plan was given up, because an object had changed since it was read.
	Stale bool
}

type run struct {
	client client.Client
	// cluster is nil until the Cluster exists.
	cluster metav1.Object
	// written are the API server's latest answers.
	written map[snapshot.Key]*unstructured.Unstructured
}

// Run takes the steps in order, and returns once the cache shows them. A failed step stops those that need it, and
// every delete.
func Run(ctx context.Context, c client.Client, cache *store.Store, observed *snapshot.Observed, steps []plan.Step) (Result, error) {
	r := &run{client: c, written: map[snapshot.Key]*unstructured.Unstructured{}}
	if observed.Cluster != nil {
		r.cluster = observed.Cluster
	}
	var result Result
	var failed []snapshot.Key
	var outdated []*unstructured.Unstructured
	for _, step := range steps {
		blocked := slices.ContainsFunc(failed, func(key snapshot.Key) bool { return key == step.Key() || slices.Contains(step.Needs, key) })
		if blocked || step.Action == plan.Delete && len(failed) > 0 || r.cluster == nil && !step.Role.IsRoot() {
			failed = append(failed, step.Key())
			continue
		}
		based := r.latest(step)
		err := r.take(ctx, step)
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			result.Stale, outdated = true, append(outdated, based)
			break
		}
		switch {
		case err != nil:
			failed, result.Failures = append(failed, step.Key()), append(result.Failures, explain(step, err))
		case step.Action == plan.Delete:
			result.Done, outdated = append(result.Done, step), append(outdated, based)
		case r.latest(step).GetResourceVersion() != based.GetResourceVersion():
			result.Done = append(result.Done, step)
		}
	}
	for _, step := range result.Done {
		log.FromContext(ctx).V(1).Info("Wrote an object", "action", step.Action, "object", step.Key().String(), "fields", step.Fields)
	}
	for _, object := range outdated {
		cache.AwaitChange(ctx, object)
	}
	for _, object := range r.written {
		if err := cache.Await(ctx, object); err != nil {
			return result, err
		}
	}
	return result, nil
}

// latest is the newest version known of the step's object. Before a Create it has no resourceVersion.
func (r *run) latest(step plan.Step) *unstructured.Unstructured {
	if written := r.written[step.Key()]; written != nil {
		return written
	}
	if step.Live != nil {
		return step.Live
	}
	return step.Object
}

func (r *run) take(ctx context.Context, step plan.Step) error {
	switch step.Action {
	case plan.Delete:
		return r.delete(ctx, step)
	case plan.HandOver:
		return r.handOver(ctx, step)
	}
	if step.IsRescale() {
		return r.rescale(ctx, step)
	}
	if step.Reclaim {
		if err := r.reclaim(ctx, step); err != nil {
			return err
		}
	}
	if len(step.Corrections) > 0 {
		if err := r.correct(ctx, step); err != nil {
			return err
		}
	}
	if err := r.declare(ctx, step); err != nil {
		return err
	}
	if step.Role == render.RoleCluster {
		r.cluster = r.latest(step)
	}
	if step.Tidy {
		return r.setManagers(ctx, step, slices.DeleteFunc(r.latest(step).GetManagedFields(), plan.IsCorrection))
	}
	return nil
}

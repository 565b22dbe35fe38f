// Package apply makes a plan's writes. It imports the pure packages.
//
// Objects are written by server-side apply, under the field manager "tenantry". Each write is guarded against a stale cache:
//
//   - A create has a resourceVersion that no object has, so it fails if the name has been taken.
//   - An update has the UID. For the Cluster and whatever has replicas, it has the resourceVersion too.
//   - A write to /scale has the UID and the replicas that were read. A resourceVersion would conflict with the status that
//     follows every scale.
//   - A delete has the UID. For the Cluster and a pool, it has the resourceVersion too.
//
// Pruning waits until every other step has succeeded. Once the Cluster exists, the rest of a plan is given up as soon as the
// cache shows the TenantCluster edited, paused or deleted.
package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

const (
	// MaxWrites is how many steps one run takes before it yields to other clusters.
	MaxWrites = 50
	// maxFailures is how many objects of one kind may fail in one run before the rest of that kind are left for later.
	maxFailures = 25
)

// Cache is the view that a plan was made from. The manager's is the store.
type Cache interface {
	client.Reader
	// Await returns once reads show a write.
	Await(ctx context.Context, written client.Object) error
	// AwaitChange reports whether reads come to show something other than this version of the object.
	AwaitChange(ctx context.Context, stale client.Object) bool
}

// Result is what became of a plan.
type Result struct {
	// Done are the steps that changed something.
	Done []plan.Step
	// Failures are in the order of their steps.
	Failures []*stall.Error
	// Stale is true if the plan was given up, because the TenantCluster or an object had changed since it was read.
	Stale bool
	// Yielded is true if steps are left for the next run.
	Yielded bool
	// Conflict and RecheckAfter are what Backoff.Conflict returns after the run. Run leaves them to its caller.
	Conflict     string
	RecheckAfter time.Duration
}

type run struct {
	client client.Client
	// cluster is nil until the Cluster exists.
	cluster metav1.Object
	// written are the API server's latest answers.
	written map[snapshot.Key]*unstructured.Unstructured
	// failed are the objects that failed or were skipped, and failures counts the former by kind.
	failed   sets.Set[snapshot.Key]
	failures map[schema.GroupKind]int
}

// Run takes the steps in order, and returns once the cache shows them. A failed step stops those that need it.
// The TenantCluster is the one that was planned from. The Cluster is nil if it does not exist yet.
func Run(ctx context.Context, c client.Client, cache Cache, tenant *v1.TenantCluster, cluster *clusterv1.Cluster, steps []plan.Step) (Result, error) {
	r := &run{client: c, written: map[snapshot.Key]*unstructured.Unstructured{}, failed: sets.New[snapshot.Key](), failures: map[schema.GroupKind]int{}}
	if cluster != nil {
		r.cluster = cluster
	}
	var result Result
	var deleted []*unstructured.Unstructured
	for _, step := range steps {
		result.Yielded = len(result.Done) >= MaxWrites
		if result.Yielded {
			break
		}
		// A new cluster has no machine to lose, and is built whole.
		result.Stale = cluster != nil && isSuperseded(ctx, cache, tenant)
		if result.Stale {
			break
		}
		if r.isBlocked(step) {
			r.failed.Insert(step.Key())
			continue
		}
		based := r.latest(step)
		err := r.take(ctx, step)
		// A conflict that no change of the object explains, such as a webhook's, is a failure like any other.
		result.Stale = mayBeStale(step, err) && cache.AwaitChange(ctx, based)
		if result.Stale {
			break
		}
		switch {
		case err != nil:
			r.failed.Insert(step.Key())
			r.failures[step.Key().GroupKind]++
			result.Failures = append(result.Failures, explain(step, err))
		case step.Action == plan.Delete:
			result.Done = append(result.Done, step)
			deleted = append(deleted, based)
		case r.latest(step).GetResourceVersion() != based.GetResourceVersion():
			result.Done = append(result.Done, step)
		}
	}
	for _, step := range result.Done {
		logStep(ctx, step)
	}
	for _, object := range deleted {
		cache.AwaitChange(ctx, object)
	}
	for key, object := range r.written {
		if err := cache.Await(ctx, object); err != nil {
			return result, fmt.Errorf("waiting for the cache to show %s: %w", key, err)
		}
	}
	return result, nil
}

// isSuperseded reports whether the cache shows the TenantCluster edited, paused or deleted since the plan. That may have
// been seconds ago, if the plan had to wait for a watch to start or the writes are slow.
func isSuperseded(ctx context.Context, cache Cache, planned *v1.TenantCluster) bool {
	latest := &v1.TenantCluster{}
	return cache.Get(ctx, client.ObjectKeyFromObject(planned), latest, client.UnsafeDisableDeepCopy) != nil ||
		latest.UID != planned.UID || latest.Generation > planned.Generation ||
		snapshot.PauseReason(latest, nil) != snapshot.PauseReason(planned, nil)
}

// mayBeStale is true of the error that a step's guard gives. The API server calls a patch whose test fails invalid.
func mayBeStale(step plan.Step, err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || (step.IsRescale() && apierrors.IsInvalid(err))
}

func (r *run) isBlocked(step plan.Step) bool {
	lacksOwner := step.Owner == render.OwnedByCluster && r.cluster == nil
	return lacksOwner || r.failed.Has(step.Key()) || r.failed.HasAny(step.Needs...) || (step.NeedsAll && len(r.failed) > 0) ||
		r.failures[step.Key().GroupKind] >= maxFailures
}

// logStep names fields and never their values, which may be a Secret's.
func logStep(ctx context.Context, step plan.Step) {
	details := []any{"object", step.Key().String()}
	if len(step.Fields) > 0 {
		details = append(details, "fields", step.Fields)
	}
	switch {
	case step.Adopts:
		details = append(details, "reason", "adopted")
	case step.Repair != nil:
		details = append(details, "reason", "drift", "changedBy", step.Repair.Managers)
	case step.Action == plan.Delete:
		details = append(details, "reason", "no longer declared")
	case step.ResetManagedFields:
		details = append(details, "reason", "restored from a backup")
	default:
		details = append(details, "reason", "declared", "replacesMachines", step.Effect == impact.Replaces)
	}
	log.FromContext(ctx).Info(map[plan.Action]string{
		plan.Create: "Created an object", plan.Update: "Updated an object", plan.Delete: "Deleted an object", plan.HandOver: "Set replicas without owning them",
	}[step.Action], details...)
}

// latest is the newest version known of the step's object. Before a Create it has no resourceVersion.
func (r *run) latest(step plan.Step) *unstructured.Unstructured {
	return cmp.Or(r.written[step.Key()], step.Live, step.Object)
}

func (r *run) take(ctx context.Context, step plan.Step) error {
	switch {
	case step.Action == plan.Delete:
		return r.delete(ctx, step)
	case step.Action == plan.HandOver:
		return r.handOver(ctx, step)
	case step.IsRescale():
		return r.rescale(ctx, step)
	}
	if len(step.Patch) > 0 {
		if err := r.patch(ctx, step, slices.Clip(step.Patch)...); err != nil {
			return err
		}
	}
	if step.ResetManagedFields {
		if err := r.resetManagedFields(ctx, step); err != nil {
			return err
		}
	}
	if err := r.declare(ctx, step); err != nil {
		return err
	}
	if len(step.PatchAfter) > 0 {
		if err := r.patch(ctx, step, slices.Clip(step.PatchAfter)...); err != nil {
			return err
		}
	}
	if step.Role == render.RoleCluster {
		r.cluster = r.latest(step)
	}
	if entries := r.latest(step).GetManagedFields(); slices.ContainsFunc(entries, plan.IsPatchManager) {
		return r.setManagers(ctx, step, slices.DeleteFunc(entries, plan.IsPatchManager))
	}
	return nil
}

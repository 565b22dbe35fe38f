package controllers

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Setup adds the controller to a manager.
func (r *TenantProfile) Setup(mgr ctrl.Manager) error {
	r.unresponsive = map[string]*turns.UnresponsiveClusters{}
	r.copied = map[string]types.UID{}
	r.events = mgr.GetEventRecorder(v1.FieldManager)
	profileNamed := func(name string) ctrl.Request { return ctrl.Request{NamespacedName: client.ObjectKey{Name: name}} }
	return ctrl.NewControllerManagedBy(mgr).
		Named("tenantprofile").
		Watches(&v1.TenantProfile{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		// Answering its own status write at once would keep it writing for as long as any cluster reports.
		Watches(&v1.TenantProfile{}, onChange(func(_ context.Context, q queue, _, now client.Object) {
			q.AddAfter(profileNamed(now.GetName()), gather)
		})).
		Watches(&v1.TenantProfileRevision{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, revision client.Object) []ctrl.Request {
			return []ctrl.Request{profileNamed(revision.GetLabels()[v1.ProfileLabel])}
		})).
		Watches(&v1.NamespacedTenantProfile{}, onChange(func(_ context.Context, q queue, _, now client.Object) {
			q.AddAfter(profileNamed(now.GetName()), gather)
		})).
		Watches(&v1.TenantCluster{}, onChange(func(_ context.Context, q queue, before, after client.Object) {
			was, _ := before.(*v1.TenantCluster)
			now := after.(*v1.TenantCluster)
			if was != nil && was.Spec.Profile != now.Spec.Profile {
				q.AddAfter(profileNamed(was.Spec.Profile), gather)
				q.AddAfter(profileNamed(now.Spec.Profile), gather)
			}
			if was == nil || concernsProfile(was, now) {
				q.AddAfter(profileNamed(now.Spec.Profile), gather)
				q.AddAfter(profileNamed(snapshot.ReportedProfile(cmp.Or(was, now))), gather)
			}
		})).
		WatchesRawSource(source.Func(r.subscribe)).
		Complete(r)
}

// subscribe wakes the profiles whose revision a source is part of.
func (r *TenantProfile) subscribe(ctx context.Context, q queue) error {
	r.Sources.Subscribe(func(key addons.SourceKey) {
		profiles := &v1.TenantProfileList{}
		if err := r.Cache.List(ctx, profiles, client.UnsafeDisableDeepCopy); err != nil {
			log.FromContext(ctx).Error(err, "Cannot find the profiles that pin a source", "source", key.String())
		}
		for i := range profiles.Items {
			if profile := &profiles.Items[i]; revisions.PinsSources(profile) && slices.Contains(observe.SourceKeys(profile.Spec.Addons), key) {
				q.AddAfter(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(profile)}, gather)
			}
		}
	})
	return nil
}

// concernsProfile is true of a change of a cluster that its profile's turns or conditions follow.
func concernsProfile(was, now *v1.TenantCluster) bool {
	reportChanged := was.Status.Rollout != now.Status.Rollout || was.Status.Revision != now.Status.Revision ||
		was.Status.Provisioning != now.Status.Provisioning
	windowsChanged := !slices.Equal(was.Spec.MaintenanceWindows, now.Spec.MaintenanceWindows)
	deletionChanged := !equality.Semantic.DeepEqual(was.DeletionTimestamp, now.DeletionTimestamp)
	wasStalled := meta.IsStatusConditionTrue(was.Status.Conditions, v1.StalledCondition)
	isStalled := meta.IsStatusConditionTrue(now.Status.Conditions, v1.StalledCondition)
	hasTurn := now.Status.Rollout.State == v1.RolloutRolling
	return reportChanged || windowsChanged || deletionChanged || (hasTurn && wasStalled != isStalled)
}

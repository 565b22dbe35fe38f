package controllers

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// keepUnused is how long a revision outlives its last use. A move may bring it before its Cluster.
const keepUnused = 24 * time.Hour

func (r *TenantProfile) storeRevision(ctx context.Context, revision *v1.TenantProfileRevision) error {
	stored, err := observe.Get[v1.TenantProfileRevision](ctx, r.Cache, "", revision.Name)
	if stored != nil || err != nil {
		return err
	}
	if err := r.Client.Create(ctx, revision.DeepCopy()); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating TenantProfileRevision %s: %w", revision.Name, err)
	}
	log.FromContext(ctx).Info("Stored a revision", "revision", revision.Name)
	r.Cache.AwaitChange(ctx, revision)
	return nil
}

// keepSources copies what a revision pins. A stage may be given that revision after the source has changed, when no
// cluster has a copy of its own. Each copy goes with the last revision that owns it.
func (r *TenantProfile) keepSources(ctx context.Context, profile *v1.TenantProfile, name string) error {
	revision, err := observe.Get[v1.TenantProfileRevision](ctx, r.Cache, "", name)
	if revision == nil || len(profile.Spec.Rollout.Stages) == 0 || r.copied[profile.Name] == revision.UID {
		return err
	}
	sources, err := r.Sources.For(ctx, profile.Spec.Addons)
	if err != nil {
		return err
	}
	owner := metav1.OwnerReference{APIVersion: v1.GroupVersion.String(), Kind: "TenantProfileRevision", Name: name, UID: revision.UID}
	for key, source := range sources {
		if source == nil || revision.Sources[key.String()] != source.Digest {
			continue
		}
		at := r.Sources.SharedCopy(source.Digest)
		secret := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "data": source.Data}}
		secret.SetNamespace(at.Namespace)
		secret.SetName(at.Name)
		secret.SetOwnerReferences([]metav1.OwnerReference{owner})
		if err := r.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(secret), client.FieldOwner(revision.UID), client.ForceOwnership); err != nil {
			return fmt.Errorf("copying %s: %w", key, err)
		}
	}
	r.copied[profile.Name] = revision.UID
	return nil
}

// recordDeferredRevision must follow the write of the status. Without the annotation, a status that still named the
// unpinned revision would be taken for that of a profile that has just been upgraded.
func (r *TenantProfile) recordDeferredRevision(ctx context.Context, profile *v1.TenantProfile, name string) error {
	return r.editMetadata(ctx, profile, func() {
		if name == "" {
			delete(profile.Annotations, v1.DeferredRevisionAnnotation)
			return
		}
		metav1.SetMetaDataAnnotation(&profile.ObjectMeta, v1.DeferredRevisionAnnotation, name)
	})
}

// clearRevisions marks the revisions that nothing uses, and deletes those that have been marked for long enough.
// It returns when the next one expires.
func (r *TenantProfile) clearRevisions(ctx context.Context, profile string, named []string, tenants []*v1.TenantCluster) (time.Time, error) {
	revisions := &v1.TenantProfileRevisionList{}
	if err := r.Cache.List(ctx, revisions, client.MatchingLabels{v1.ProfileLabel: profile}); err != nil {
		return time.Time{}, err
	}
	used := sets.New(named...)
	for _, tenant := range tenants {
		used.Insert(tenant.Status.Revision)
	}
	var next time.Time
	for i := range revisions.Items {
		left, err := r.age(ctx, &revisions.Items[i], used.Has(revisions.Items[i].Name))
		if err != nil {
			return time.Time{}, err
		}
		if left > 0 {
			next = turns.Earliest(next, r.now().Add(left))
		}
	}
	return next, nil
}

// age returns how long an unused revision is still kept.
func (r *TenantProfile) age(ctx context.Context, revision *v1.TenantProfileRevision, used bool) (time.Duration, error) {
	if used {
		return 0, r.editMetadata(ctx, revision, func() { delete(revision.Annotations, v1.UnusedSinceAnnotation) })
	}
	if since, err := time.Parse(time.RFC3339, revision.Annotations[v1.UnusedSinceAnnotation]); err == nil {
		if left := since.Add(keepUnused).Sub(r.now()); left > 0 {
			return left, nil
		}
		// A status can be lost or lag. What a Cluster records decides.
		recorded, err := r.isRecorded(ctx, revision.Name)
		if err != nil {
			return 0, err
		}
		if !recorded {
			return 0, r.delete(ctx, revision, "no cluster has used it for a day")
		}
	}
	return keepUnused, r.editMetadata(ctx, revision, func() {
		metav1.SetMetaDataAnnotation(&revision.ObjectMeta, v1.UnusedSinceAnnotation, r.now().UTC().Format(time.RFC3339))
	})
}

func (r *TenantProfile) isRecorded(ctx context.Context, revision string) (bool, error) {
	clusters := &metav1.PartialObjectMetadataList{}
	clusters.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind))
	err := r.Client.List(ctx, clusters)
	return slices.ContainsFunc(clusters.Items, func(cluster metav1.PartialObjectMetadata) bool {
		_, orphaned := cluster.Annotations[v1.OrphanedAnnotation]
		return !orphaned && cluster.Annotations[v1.RevisionAnnotation] == revision
	}), err
}

package controllers

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
)

// finalize deletes the Cluster, or lets go of it. Cluster API does the rest, in its own order.
func (r *TenantCluster) finalize(ctx context.Context, tenant *v1.TenantCluster) error {
	if controllerutil.ContainsFinalizer(tenant, v1.Finalizer) && !snapshot.Moving(tenant) {
		// Nothing can be mended once the finalizer has gone, so the cache alone may not say that all is done.
		for _, reader := range []client.Reader{r.Cache, r.Client} {
			waitsFor, err := r.dismantle(ctx, reader, tenant)
			if err != nil {
				return err
			}
			if waitsFor != "" {
				return setStatus(ctx, r.Clients, tenant, &tenant.Status, status.Deleting(tenant, waitsFor, time.Now()))
			}
		}
	}
	if err := r.Book.Forget(ctx, client.ObjectKeyFromObject(tenant)); err != nil {
		return err
	}
	return r.editMetadata(ctx, tenant, func() { controllerutil.RemoveFinalizer(tenant, v1.Finalizer) })
}

// dismantle takes the next step, and returns what the deletion still waits for.
func (r *TenantCluster) dismantle(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster) (string, error) {
	cluster, err := observe.Get[clusterv1.Cluster](ctx, reader, tenant.Namespace, tenant.Name)
	orphan := tenant.Spec.DeletionPolicy == v1.DeletionPolicyOrphan
	switch {
	case err != nil, cluster == nil && orphan, cluster != nil && !snapshot.Built(cluster, tenant.Name):
		return "", err
	case cluster == nil:
		return r.deleteLeftovers(ctx, reader, tenant)
	case snapshot.Pause(tenant, cluster) != "":
		return "the deletion waits because " + snapshot.Pause(tenant, cluster), nil
	case cluster.DeletionTimestamp != nil:
		return status.Going(cluster), r.releaseStranded(ctx, cluster)
	case orphan:
		return "", r.editMetadata(ctx, cluster, func() { metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.OrphanedAnnotation, "true") })
	}
	return status.Going(cluster), r.delete(ctx, cluster)
}

// deleteLeftovers deletes what was built before a Cluster that never came, or that Cluster API never gave it.
func (r *TenantCluster) deleteLeftovers(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster) (string, error) {
	profile, err := observe.Get[v1.TenantProfile](ctx, r.Cache, "", tenant.Spec.Profile)
	if profile == nil {
		return "", err
	}
	for _, template := range []v1.Template{profile.Spec.ControlPlane.Template, profile.Spec.Infrastructure.Template} {
		object, err := observe.Object(ctx, reader, template.GroupVersionKind(), tenant.Namespace, tenant.Name)
		if observe.IgnoreNotInstalled(err) != nil {
			return "", err
		}
		if object == nil || !snapshot.Built(object, tenant.Name) {
			continue
		}
		if pause := snapshot.Pause(tenant, nil); pause != "" {
			return "the deletion waits because " + pause, nil
		}
		if object.GetDeletionTimestamp() == nil {
			err = r.delete(ctx, object)
		}
		return fmt.Sprintf("waiting for %s to be deleted", snapshot.KeyOf(object)), err
	}
	return "", nil
}

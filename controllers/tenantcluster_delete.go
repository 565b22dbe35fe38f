package controllers

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/provider/kubeadm"
)

// reconcileDelete deletes the Cluster, or orphans it. Cluster API does the rest, in its own order.
func (r *TenantCluster) reconcileDelete(ctx context.Context, tenant *v1.TenantCluster) error {
	if controllerutil.ContainsFinalizer(tenant, v1.Finalizer) && !snapshot.IsMoving(tenant) {
		// Nothing can be fixed once the finalizer is removed, so the cache alone may not say that all is done.
		for _, reader := range []observe.Reader{r.Cache, r.Client} {
			waitsFor, err := r.deleteCluster(ctx, reader, tenant)
			if errors.Is(err, errStale) {
				return err
			} else if err != nil {
				waitsFor = "the deletion is tried again: " + err.Error()
			}
			if waitsFor != "" {
				return errors.Join(err, setStatus(ctx, r.Clients, tenant, &tenant.Status, status.Deleting(tenant, waitsFor, r.now())))
			}
		}
	}
	if err := r.Reservations.Forget(ctx, client.ObjectKeyFromObject(tenant)); err != nil {
		return fmt.Errorf("deleting the cluster's reservations: %w", err)
	}
	return r.editMetadata(ctx, tenant, func() { controllerutil.RemoveFinalizer(tenant, v1.Finalizer) })
}

// deleteCluster takes the next step, and returns what the deletion still waits for.
func (r *TenantCluster) deleteCluster(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster) (string, error) {
	cluster, err := observe.Cluster(ctx, reader, tenant.Namespace, tenant.Name)
	if err != nil || (cluster != nil && !snapshot.IsManaged(cluster, tenant.Name)) {
		return "", err
	}
	// Machines can outlast their Cluster.
	if cluster == nil {
		if err := r.releaseMachinesOnDeletion(ctx, reader, tenant, nil); err != nil {
			return "", err
		}
	}
	terminating, err := r.isTerminating(ctx, tenant.Namespace)
	if err != nil || (terminating && cluster == nil) {
		return "", err
	}
	// Kubernetes deletes the Cluster of a terminating namespace, whatever the policy. The cluster's credentials are
	// kept for as long as the TenantCluster exists.
	if terminating || (cluster != nil && cluster.DeletionTimestamp != nil) {
		return r.awaitCluster(ctx, reader, tenant, cluster)
	}

	// Deleting a CRD deletes its objects past admission. Machines are at stake, so the cache may not decide this.
	crd, err := readCRD(ctx, r.Client, tenantClusterCRD)
	if err != nil {
		return "", err
	}
	uninstalling := goesWithCRD(tenant, crd)
	// A GitOps tool may put the policy back while tenantry attach deletes the TenantCluster.
	isAttaching := cluster != nil && metav1.HasAnnotation(cluster.ObjectMeta, v1.AttachingAnnotation)
	keep := uninstalling || isAttaching || tenant.Spec.DeletionPolicy == v1.DeletionPolicyOrphan || tenant.Spec.DeletionPolicy == v1.DeletionPolicyProtect
	switch {
	case cluster == nil && keep:
		return "", nil
	case cluster == nil:
		return r.deleteLeftovers(ctx, reader, tenant)
	case snapshot.PauseReason(tenant, cluster) != "" && !uninstalling:
		return r.awaitUnpause(ctx, reader, tenant, cluster)
	case !keep && len(snapshot.DeletionGates(tenant, cluster)) > 0:
		return snapshot.DescribeDeletionGates(tenant, cluster), nil
	}
	if err := r.stopManaging(ctx, reader, tenant, cluster); err != nil {
		return "", err
	}
	if keep {
		log.FromContext(ctx).Info("Orphaning the Cluster", "deletionPolicy", tenant.Spec.DeletionPolicy, "crdIsBeingDeleted", uninstalling)
		return "", r.editMetadata(ctx, cluster, func() { metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.OrphanedAnnotation, "true") })
	}
	if err := r.confirmSpec(ctx, tenant); err != nil {
		return "", err
	}
	return status.WaitingForDeletion(cluster), r.delete(ctx, cluster, "its TenantCluster is being deleted")
}

// confirmSpec returns errStale if the cache has missed an edit, which may have set a policy or a gate that keeps the cluster.
func (r *TenantCluster) confirmSpec(ctx context.Context, tenant *v1.TenantCluster) error {
	live, err := observe.Get[v1.TenantCluster](ctx, r.Client, tenant.Namespace, tenant.Name)
	if err != nil {
		return err
	}
	if live == nil || live.UID != tenant.UID || live.Generation != tenant.Generation || len(snapshot.DeletionGates(live, nil)) > 0 {
		r.Cache.AwaitChange(ctx, tenant)
		return errStale
	}
	return nil
}

// awaitCluster gives Cluster API what it needs to finish deleting the Cluster.
func (r *TenantCluster) awaitCluster(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) (string, error) {
	if snapshot.PauseReason(tenant, cluster) != "" {
		return r.awaitUnpause(ctx, reader, tenant, cluster)
	}
	if err := r.stopManaging(ctx, reader, tenant, cluster); err != nil || cluster.DeletionTimestamp == nil {
		return status.WaitingForDeletion(cluster), err
	}
	return status.WaitingForDeletion(cluster), errors.Join(r.releaseStranded(ctx, cluster), r.updateCopies(ctx, tenant, cluster))
}

// stopManaging removes what only a TenantCluster keeps working, whether the Cluster is then deleted or orphaned.
func (r *TenantCluster) stopManaging(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) error {
	if err := r.releaseMachinesOnDeletion(ctx, reader, tenant, cluster); err != nil {
		return err
	}
	return r.deleteAutoscaler(ctx, reader, cluster)
}

func (r *TenantCluster) awaitUnpause(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) (string, error) {
	deployment, err := observe.ReadAutoscaler(ctx, reader, cluster)
	return "the deletion waits because " + snapshot.PauseReason(tenant, cluster), errors.Join(err, r.haltAutoscaler(ctx, tenant, cluster, deployment))
}

func (r *TenantCluster) isTerminating(ctx context.Context, name string) (bool, error) {
	namespace, err := observe.Get[corev1.Namespace](ctx, r.Cache, "", name)
	return namespace != nil && namespace.DeletionTimestamp != nil, err
}

// deleteLeftovers deletes what was built before a Cluster that never came, or that Cluster API never gave it.
func (r *TenantCluster) deleteLeftovers(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster) (string, error) {
	profile, err := observe.Get[v1.TenantProfile](ctx, r.Cache, "", tenant.Spec.Profile)
	if profile == nil {
		return "", err
	}
	for _, template := range []v1.Template{profile.Spec.ControlPlane.Template, profile.Spec.Infrastructure.Template} {
		object, err := observe.Object(ctx, reader, kubeadm.BuiltKind(template.GroupVersionKind()), tenant.Namespace, tenant.Name)
		if observe.IgnoreNotInstalled(err) != nil {
			return "", err
		}
		if object == nil || !snapshot.IsManaged(object, tenant.Name) {
			continue
		}
		if pause := snapshot.PauseReason(tenant, nil); pause != "" {
			return "the deletion waits because " + pause, nil
		}
		if object.GetDeletionTimestamp() == nil {
			err = r.delete(ctx, object, "its TenantCluster is being deleted, and has no Cluster")
		}
		return fmt.Sprintf("waiting for %s to be deleted", snapshot.KeyOf(object)), err
	}
	return "", r.deleteResources(ctx, reader, tenant, profile)
}

// deleteResources comes last, since the provider needs its credentials until then. The garbage collector deletes those
// that the Cluster owned. Nothing waits for them: a finalizer of theirs may need the cluster that is no more.
func (r *TenantCluster) deleteResources(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster, profile *v1.TenantProfile) error {
	if snapshot.PauseReason(tenant, nil) != "" {
		return nil
	}
	resources, err := observe.ReadResources(ctx, reader, tenant, profile)
	for i := 0; i < len(resources) && err == nil; i++ {
		if resources[i].GetDeletionTimestamp() == nil {
			err = r.delete(ctx, &resources[i], "its cluster has been deleted")
		}
	}
	return err
}

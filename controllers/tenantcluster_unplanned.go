package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/quorum"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// writeOutsidePlan makes the writes that need no revision, and that a stall must not prevent.
func (r *TenantCluster) writeOutsidePlan(ctx context.Context, namespace *corev1.Namespace, f *pipeline.Forecast) (quorum.Decision, error) {
	tenant := f.Inputs.Tenant
	// Nothing is built or adopted before the webhooks fail closed. A cluster that runs does not wait for that.
	if !snapshot.WasInitialized(tenant) {
		if err := r.labelNamespace(ctx, namespace); err != nil {
			return quorum.Decision{}, writeError{err}
		}
	}
	if err := r.haltAutoscaler(ctx, tenant, f.Observed.Cluster, f.Observed.Autoscaler); err != nil {
		return quorum.Decision{}, writeError{err}
	}
	if err := r.markLifecycle(ctx, f); err != nil {
		return quorum.Decision{}, err
	}
	decision, err := r.guardQuorum(ctx, tenant, f.Observed)
	if err != nil {
		return decision, err
	}
	if err := r.updateCopies(ctx, tenant, f.Observed.Cluster); err != nil {
		return decision, err
	}
	return decision, r.replaceMachine(ctx, f.Inputs)
}

// markLifecycle records on the TenantCluster what must be there before anything is built.
func (r *TenantCluster) markLifecycle(ctx context.Context, f *pipeline.Forecast) error {
	tenant := f.Inputs.Tenant
	// clusterctl removes finalizers and annotations from an object that it is about to delete.
	if snapshot.IsMoving(tenant) {
		return nil
	}
	if err := r.editMetadata(ctx, tenant, func() { setLifecycleMetadata(tenant, f.Inputs.Profile, f.Observed) }); err != nil {
		return writeError{err}
	}
	return nil
}

// setLifecycleMetadata records what must outlast a move or a restore.
func setLifecycleMetadata(tenant *v1.TenantCluster, profile *v1.TenantProfile, observed *snapshot.Observed) {
	controllerutil.AddFinalizer(tenant, v1.Finalizer)
	blockMoveWhile(snapshot.AutoscalerRuns(observed.Autoscaler), tenant)
	cluster := observed.Cluster
	if cluster == nil && !snapshot.WasInitialized(tenant) && tenant.Status.Revision != "" {
		delete(tenant.Annotations, v1.BootstrappedAnnotation) // A rebuilt cluster starts with no pod network.
	}
	if cluster == nil || cluster.DeletionTimestamp != nil || !snapshot.IsManaged(cluster, tenant.Name) {
		return
	}
	// After a refusal to rebuild, someone may have removed the annotation to ask for it.
	if observed.Initialized() && observed.ControlPlane != nil && !isReason(tenant, v1.ReasonRebuildRefused) {
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, v1.InitializedAnnotation, "true")
	}
	if profile != nil && blueprint.InBootstrapMode(tenant) && addons.HaveMovablePorts(profile.Spec.Addons) {
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, v1.NamedPortsAnnotation, "true")
	}
	if observed.HasReadyNode() {
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, v1.BootstrappedAnnotation, "true")
	}
}

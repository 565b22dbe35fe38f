package controllers

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machines,verbs=delete

// replaceMachine deletes the Machine that the TenantCluster's annotation names, and then removes the annotation.
// A kill in between does no harm: the successor has another name.
func (r *TenantCluster) replaceMachine(ctx context.Context, in turns.Inputs) error {
	tenant := in.Tenant
	if _, isAsked := tenant.Annotations[v1.ReplaceMachineAnnotation]; !isAsked || snapshot.PauseReason(tenant, in.Cluster) != "" {
		return nil
	}
	if machine, whyNot := admit.MachineToReplace(in); whyNot != "" {
		log.FromContext(ctx).Info("Dropped a request to replace a Machine", "reason", whyNot)
		r.events.Eventf(tenant, nil, corev1.EventTypeWarning, "MachineNotReplaced", "Delete", "No Machine was deleted: %s", whyNot)
	} else if machine.DeletionTimestamp == nil {
		// A sick Machine's status keeps changing, so the guard is its UID alone.
		if err := r.Client.Delete(ctx, machine.DeepCopy(), client.Preconditions{UID: &machine.UID}); client.IgnoreNotFound(err) != nil {
			return writeError{fmt.Errorf("deleting Machine %s: %w", machine.Name, err)}
		}
		log.FromContext(ctx).Info("Deleted an object", "object", describe(machine), "reason", "the TenantCluster asks to have it replaced")
		r.events.Eventf(tenant, machine, corev1.EventTypeNormal, "MachineReplaced", "Delete", "Deleted Machine %s on request, and Cluster API replaces it", machine.Name)
	}
	if err := r.editMetadata(ctx, tenant, func() { delete(tenant.Annotations, v1.ReplaceMachineAnnotation) }); err != nil {
		return writeError{err}
	}
	return nil
}

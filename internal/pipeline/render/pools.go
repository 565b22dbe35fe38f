package render

import (
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
)

// workerFields are the parts of a MachineDeployment or a MachinePool that come and go with a pool's fields.
var workerFields = []Field{
	{Path: []string{"metadata", "annotations"}, Includes: func(key string) bool {
		return strings.Contains(key, "autoscaler") || key == clusterv1.ReplicasManagedByAnnotation || strings.HasPrefix(key, v1.GroupVersion.Group+"/")
	}},
	{Path: []string{"spec", "deletion"}},
	{Path: []string{"spec", "rollout", "strategy"}},
	{Path: []string{"spec", "template", "metadata", "labels"}},
	{Path: []string{"spec", "template", "spec", "deletion"}},
	{Path: []string{"spec", "template", "spec", "minReadySeconds"}},
}

func (r *renderer) pools() error {
	workers := r.step.Workers()
	for i := range workers {
		render := r.machineDeployment
		if workers[i].ID.IsMachinePool {
			render = r.machinePool
		}
		err := render(&workers[i])
		if isLastOfPool := i == len(workers)-1 || workers[i+1].Pool != workers[i].Pool; err == nil && isLastOfPool {
			err = r.healthCheck(&workers[i], blueprint.DerivedName(r.bp.Tenant.Name, workers[i].ID.Pool), map[string]string{v1.PoolLabel: workers[i].ID.Pool})
		}
		if err != nil {
			return fmt.Errorf("pool %s: %w", workers[i].ID.Pool, err)
		}
	}
	return r.removedProviderPools()
}

// workers builds what both kinds of groups have: their metadata, and the template of their Machines.
func (r *renderer) workers(t *pace.Target) (metav1.ObjectMeta, clusterv1.MachineTemplateSpec, error) {
	pool := t.Pool
	poolLabel := map[string]string{v1.PoolLabel: pool.Name}
	shape := map[string]string{v1.ShapeLabel: autoscaler.Shape(pool.MachineType, pool.Labels, pool.Taints)}
	metadata, err := r.bp.PoolMetadata(*pool, t.ID.FailureDomain)
	template := clusterv1.MachineTemplateSpec{
		ObjectMeta: clusterv1.ObjectMeta{
			Labels:      merged(metadata.Labels, bootstrap.InPlaceLabels(pool.Labels), shape, poolLabel, r.bp.MachineLabels()),
			Annotations: metadata.Annotations,
		},
		Spec: clusterv1.MachineSpec{
			ClusterName: r.bp.Tenant.Name, FailureDomain: t.ID.FailureDomain, Version: t.Spec.Version,
			InfrastructureRef: refTo(t.Spec.Machine), Bootstrap: clusterv1.Bootstrap{ConfigRef: refTo(t.Spec.Bootstrap)},
			MinReadySeconds: pool.MinReadySeconds,
			Deletion: clusterv1.MachineDeletionSpec{
				NodeDrainTimeoutSeconds:        pool.Deletion.NodeDrainTimeoutSeconds,
				NodeVolumeDetachTimeoutSeconds: pool.Deletion.NodeVolumeDetachTimeoutSeconds,
				NodeDeletionTimeoutSeconds:     pool.Deletion.NodeDeletionTimeoutSeconds,
			},
		},
	}
	if t.Asleep {
		timeouts := &template.Spec.Deletion
		timeouts.NodeDrainTimeoutSeconds = pace.HibernationTimeout(timeouts.NodeDrainTimeoutSeconds, t.Live != nil && t.Live.HasOwnDrainTimeout)
		timeouts.NodeVolumeDetachTimeoutSeconds = pace.HibernationTimeout(timeouts.NodeVolumeDetachTimeoutSeconds, t.Live != nil && t.Live.HasOwnDetachTimeout)
	}
	return metav1.ObjectMeta{Name: t.Name, Labels: merged(metadata.Labels, poolLabel), Annotations: metadata.Annotations}, template, err
}

func (r *renderer) machineDeployment(t *pace.Target) error {
	pool := t.Pool
	metadata, template, err := r.workers(t)
	if err != nil {
		return err
	}
	// The selector is atomic, and Cluster API's defaulter adds the cluster's name to it: declare all of it.
	selector := r.selector(t.Key())
	template.Labels = merged(template.Labels, selector)
	template.Spec.ReadinessGates = pool.Defaults.ReadinessGates
	template.Spec.Taints = pool.Defaults.MachineTaints
	md := &clusterv1.MachineDeployment{
		ObjectMeta: metadata,
		Spec: clusterv1.MachineDeploymentSpec{
			ClusterName: r.bp.Tenant.Name,
			Replicas:    replicasOf(t),
			Selector:    metav1.LabelSelector{MatchLabels: selector},
			Deletion:    clusterv1.MachineDeploymentDeletionSpec{Order: pool.Deletion.Order},
			Remediation: pool.Defaults.Remediation,
			Template:    template,
		},
	}
	md.Annotations = merged(metadata.Annotations, r.workerAnnotations(t, &template))
	md.Spec.Rollout.After = t.RolloutAfter
	if pool.Rollout.MaxSurge != nil || pool.Rollout.MaxUnavailable != nil {
		md.Spec.Rollout.Strategy = clusterv1.MachineDeploymentRolloutStrategy{
			Type:          clusterv1.RollingUpdateMachineDeploymentStrategyType,
			RollingUpdate: clusterv1.MachineDeploymentRolloutStrategyRollingUpdate{MaxSurge: pool.Rollout.MaxSurge, MaxUnavailable: pool.Rollout.MaxUnavailable},
		}
	}
	r.addTemplates(t.Templates)
	return r.addTyped(snapshot.MachineDeploymentKind, md, Object{
		Policy: WorkersPolicy, Needs: []snapshot.Key{t.Spec.Machine, t.Spec.Bootstrap}, Group: t, Exclusive: workerFields,
	})
}

func (r *renderer) workerAnnotations(t *pace.Target, machine *clusterv1.MachineTemplateSpec) map[string]string {
	annotations := capacityAnnotation(t)
	if t.HasAutoscaler() {
		maps.Copy(annotations, autoscaler.WithDeclared(r.fromZeroAnnotations(t, machine), machine.Annotations))
		annotations[clusterv1.AutoscalerMinSizeAnnotation] = fmt.Sprint(t.Bounds.Min)
		annotations[clusterv1.AutoscalerMaxSizeAnnotation] = fmt.Sprint(t.Bounds.Max)
	}
	if t.Hibernated != nil {
		annotations[v1.HibernatedAnnotation] = t.Hibernated.String()
	}
	if t.Predecessor != "" {
		annotations[v1.ReplacesPoolAnnotation] = t.Predecessor
	}
	if replicas := t.ToInherit(); replicas > 0 {
		annotations[v1.InheritedReplicasAnnotation] = fmt.Sprint(replicas)
	}
	return annotations
}

// healthCheck adds the target's health check, if it has one, for the Machines that have the labels.
func (r *renderer) healthCheck(t *pace.Target, name string, labels map[string]string) error {
	if t.HealthCheck == nil {
		return nil
	}
	clusterName := r.bp.Tenant.Name
	return r.addTyped(snapshot.HealthCheckKind, &clusterv1.MachineHealthCheck{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec: clusterv1.MachineHealthCheckSpec{
			ClusterName: clusterName,
			Selector:    metav1.LabelSelector{MatchLabels: merged(labels, map[string]string{clusterv1.ClusterNameLabel: clusterName})},
			Checks:      t.HealthCheck.Checks,
			Remediation: t.HealthCheck.Remediation,
		},
	}, Object{Policy: HealthCheckPolicy})
}

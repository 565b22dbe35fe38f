package render

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/machinepool"
)

// machinePool renders a MachinePool after its bootstrap config, and before the provider's object: the MachinePool is
// what admission holds to the limit and the quota.
func (r *renderer) machinePool(t *pace.Target) error {
	metadata, template, err := r.workers(t)
	if err != nil {
		return err
	}
	metadata.Annotations = merged(metadata.Annotations, r.workerAnnotations(t, &template), poolAnnotations(t))
	var needs []snapshot.Key
	if t.Spec.Bootstrap.Name == "" {
		template.Spec.Bootstrap.DataSecretName = new("")
	} else {
		needs = append(needs, t.Spec.Bootstrap)
	}

	// Cluster API deletes both objects with their MachinePool, and waits until they stay deleted.
	hasObjects := !t.Replicas.Withheld && (t.Live == nil || !t.Live.Deleting)
	if config := t.Templates.Bootstrap; config != nil && hasObjects {
		config = editable(config)
		config.SetLabels(merged(config.GetLabels(), map[string]string{v1.BootstrapConfigLabel: t.ID.Pool}))
		r.addTemplate(config)
	}
	pool := &clusterv1.MachinePool{
		ObjectMeta: metadata,
		Spec:       clusterv1.MachinePoolSpec{ClusterName: r.bp.Tenant.Name, Replicas: replicasOf(t), FailureDomains: t.Pool.FailureDomains, Template: template},
	}
	err = r.addTyped(snapshot.MachinePoolKind, pool, Object{Policy: WorkersPolicy, Needs: needs, Group: t, Exclusive: workerFields})
	if err != nil || !hasObjects {
		return err
	}
	return r.providerPool(t)
}

func poolAnnotations(t *pace.Target) map[string]string {
	annotations := map[string]string{v1.PoolSpecAnnotation: t.Spec.PoolSpec}
	if t.Rollout != nil {
		annotations[v1.PoolRolloutAnnotation] = t.Rollout.String()
	}
	if t.CloudMax() > 0 {
		annotations[v1.CloudMaxAnnotation] = fmt.Sprint(t.CloudMax())
	}
	if t.Replicas.GrantedMax > 0 {
		annotations[v1.CloudMinAnnotation] = fmt.Sprint(t.Bounds.Min)
	}
	if t.IsScaledByCloud() {
		annotations[clusterv1.ReplicasManagedByAnnotation] = machinepool.ReplicasManager(t.Spec.Machine.GroupKind)
	}
	return annotations
}

func (r *renderer) providerPool(t *pace.Target) error {
	if t.Templates.Machine == nil {
		return r.addProviderPool(keptTemplate(t.Live), t.PoolSize(), t.ID.Pool, t.Spec, t.Key())
	}
	template, err := r.bp.PoolTemplate(*t.Pool, t.Name, t.Spec.Version)
	if err != nil {
		return err
	}
	return r.addProviderPool(template, t.PoolSize(), t.ID.Pool, t.Spec, t.Key())
}

// removedProviderPools let the cloud shrink the removed pools that make room for others.
func (r *renderer) removedProviderPools() error {
	for _, removal := range r.step.Removals {
		g := removal.Group
		if !g.ID.IsMachinePool || removal.Delete || g.Deleting || g.Cloud.Max > 0 {
			continue
		}
		size := blueprint.PoolSize{Min: removal.Replicas, Max: max(1, g.Replicas)}
		if err := r.addProviderPool(keptTemplate(g), size, g.ID.Pool, g.Spec); err != nil {
			return err
		}
	}
	return nil
}

// addProviderPool adds nothing for an empty template.
func (r *renderer) addProviderPool(template blueprint.PoolTemplate, size blueprint.PoolSize, pool string, spec snapshot.MachineSpec, needs ...snapshot.Key) error {
	if template == "" {
		return nil
	}
	object, err := template.At(size)
	if err != nil {
		return fmt.Errorf("the annotation %s of %s: %w", v1.PoolTemplateAnnotation, spec.Machine, err)
	}
	annotations := map[string]string{v1.PoolSpecAnnotation: spec.PoolSpec, v1.PoolTemplateAnnotation: string(template)}
	if size.Autoscaled {
		annotations[v1.CloudMaxAnnotation] = fmt.Sprint(size.Max)
	}
	object.SetAnnotations(merged(object.GetAnnotations(), annotations))
	object.SetLabels(merged(object.GetLabels(), map[string]string{v1.PoolLabel: pool}))
	r.add(Object{Unstructured: object, Policy: ProviderPoolPolicy, Needs: needs, Exclusive: providerPoolFields})
	return nil
}

// keptTemplate is the one that a live group's provider object has, for a spec that the blueprint no longer gives. It is
// empty if that is not known.
func keptTemplate(g *snapshot.Group) blueprint.PoolTemplate {
	kept := blueprint.PoolTemplate(g.Progress.Template)
	// Whoever can edit the annotation must not get another object written by it.
	object, err := kept.AtAnySize()
	if err != nil || snapshot.KeyOf(object) != g.Spec.Machine || digest.Of(object.Object["spec"]) != g.Spec.PoolSpec {
		return ""
	}
	return kept
}

var providerPoolFields = []Field{{Path: []string{"metadata", "annotations"}, Includes: func(key string) bool { return key == v1.CloudMaxAnnotation }}}

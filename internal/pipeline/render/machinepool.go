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
	template, err := r.poolTemplate(t)
	if template == "" {
		return err
	}
	size := t.PoolSize()
	object, err := template.At(size)
	if err != nil {
		return fmt.Errorf("the annotation %s of %s: %w", v1.PoolTemplateAnnotation, t.Spec.Machine, err)
	}
	annotations := map[string]string{v1.PoolSpecAnnotation: t.Spec.PoolSpec, v1.PoolTemplateAnnotation: string(template)}
	if size.Autoscaled {
		annotations[v1.CloudMaxAnnotation] = fmt.Sprint(size.Max)
	}
	object.SetAnnotations(merged(object.GetAnnotations(), annotations))
	object.SetLabels(merged(object.GetLabels(), map[string]string{v1.PoolLabel: t.ID.Pool}))
	r.add(Object{Unstructured: object, Policy: ProviderPoolPolicy, Needs: []snapshot.Key{t.Key()}, Exclusive: providerPoolFields})
	return nil
}

// poolTemplate is the one that the provider's object has, if the pool keeps a spec that the blueprint no longer gives.
// It is empty if that is not known.
func (r *renderer) poolTemplate(t *pace.Target) (blueprint.PoolTemplate, error) {
	if t.Templates.Machine != nil {
		return r.bp.PoolTemplate(*t.Pool, t.Name, t.Spec.Version)
	}
	kept := blueprint.PoolTemplate(t.Live.Progress.Template)
	// Whoever can edit the annotation must not get another object written by it.
	object, err := kept.AtAnySize()
	if err == nil && snapshot.KeyOf(object) == t.Spec.Machine && digest.Of(object.Object["spec"]) == t.Spec.PoolSpec {
		return kept, nil
	}
	return "", nil
}

var providerPoolFields = []Field{{Path: []string{"metadata", "annotations"}, Includes: func(key string) bool { return key == v1.CloudMaxAnnotation }}}

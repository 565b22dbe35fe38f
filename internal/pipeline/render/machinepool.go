package render

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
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
	if err != nil || !hasObjects || t.Templates.Machine == nil {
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
	size := t.PoolSize()
	object, err := r.bp.ProviderPool(*t.Pool, t.Name, t.Spec.Version, size)
	if err != nil {
		return err
	}
	annotations := map[string]string{v1.PoolSpecAnnotation: t.Spec.PoolSpec}
	if size.Autoscaled {
		annotations[v1.CloudMaxAnnotation] = fmt.Sprint(size.Max)
	}
	object.SetAnnotations(merged(object.GetAnnotations(), annotations))
	object.SetLabels(merged(object.GetLabels(), map[string]string{v1.PoolLabel: t.ID.Pool}))
	r.add(Object{Unstructured: object, Policy: ProviderPoolPolicy, Needs: []snapshot.Key{t.Key()}, Exclusive: providerPoolFields})
	return nil
}

var providerPoolFields = []Field{{Path: []string{"metadata", "annotations"}, Includes: func(key string) bool { return key == v1.CloudMaxAnnotation }}}

package model

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// providerManager is the field manager of the provider, which acts as AWS's does for an auto scaling group.
const providerManager = "manager"

func isInstance(m *clusterv1.Machine) bool { return m.Labels[clusterv1.MachinePoolNameLabel] != "" }

// workers are a cluster's MachineDeployments and MachinePools.
func (w *world) workers(cluster string) []*entry { return w.of(cluster, deploymentKind, poolKind) }

// providerPool is nil for a MachineDeployment, and while the object is missing.
func (w *world) providerPool(group *entry) *entry {
	return w.find(providerPoolKind, group.GetNamespace(), group.text("spec", "template", "spec", "infrastructureRef", "name"))
}

func number(e *entry, field string) int {
	value, _ := e.field("spec", field).(int64)
	return int(value)
}

// cloudMax is the size to which the cloud may grow the provider's object, which may be nil.
func cloudMax(provider *entry) int {
	if provider == nil || provider.field("spec", "autoscaling") != true {
		return 0
	}
	return number(provider, "max")
}

func admittedMax(group *entry) int {
	n, _ := strconv.Atoi(group.annotation(v1.CloudMaxAnnotation))
	return n
}

// size is the most nodes that a group may have without anyone being asked.
func (w *world) size(group *entry) int {
	return max(group.replicas(), admittedMax(group), cloudMax(w.providerPool(group)))
}

func (w *world) reconcilePools(cluster string) {
	// A new cluster has no control plane for as long as its quota has no room for one.
	controlPlane := w.controlPlane(cluster)
	isInitialized := controlPlane != nil && controlPlane.text("status", "version") != ""
	for _, pool := range w.of(cluster, poolKind) {
		provider := w.providerPool(pool)
		switch {
		case pool.GetDeletionTimestamp() != nil:
			w.finalizePool(pool)
		case provider != nil && isInitialized:
			w.reconcilePool(pool, provider)
		}
	}
}

func (w *world) bootstrapConfig(pool *entry) *entry {
	return w.find(bootstrapConfigKind, pool.GetNamespace(), pool.text("spec", "template", "spec", "bootstrap", "configRef", "name"))
}

func (w *world) finalizePool(pool *entry) {
	instances := w.machinesOf(pool)
	for _, m := range instances {
		w.deleteMachine(m, scaledDown)
	}
	if len(instances) > 0 {
		return
	}
	for _, e := range []*entry{w.providerPool(pool), w.bootstrapConfig(pool), pool} {
		if e != nil {
			w.remove(e.Object)
		}
	}
}

// reconcilePool replaces one instance at a time, whether or not the last one has got its Node.
func (w *world) reconcilePool(pool, provider *entry) {
	if w.bootstrapConfig(pool) == nil {
		w.report(lacksTemplate, "MachinePool %s has no bootstrap config", pool.key.Name)
		return
	}
	desired := min(max(pool.replicas(), number(provider, "min")), number(provider, "max"))
	if desired != pool.replicas() {
		// The cloud refuses a size outside the bounds, unless it chooses the size itself.
		if cloudMax(provider) > 0 && pool.annotation(clusterv1.ReplicasManagedByAnnotation) != "" {
			utilruntime.Must(w.server().scale(pool, providerManager, int64(desired)))
		}
		return
	}

	var template clusterv1.MachineTemplateSpec
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(pool.field("spec", "template").(map[string]any), &template))
	template.Labels = labels.Merge(template.Labels, labels.Set{clusterv1.MachinePoolNameLabel: pool.key.Name})
	template.Spec.InfrastructureRef.Name = fmt.Sprint(provider.field("spec", "image"), provider.field("spec", "size"))
	instances := slices.DeleteFunc(w.machinesOf(pool), isDeleting)
	outdated := slices.IndexFunc(instances, func(m *clusterv1.Machine) bool {
		spec := &template.Spec
		return m.Spec.Version != spec.Version || m.Spec.InfrastructureRef != spec.InfrastructureRef || m.Spec.Bootstrap.ConfigRef != spec.Bootstrap.ConfigRef
	})
	switch {
	case len(instances) < desired && !w.cloudIsFull:
		w.createMachine(pool, template, provider.text("spec", "image"))
	case len(instances) > desired:
		w.deleteMachine(instances[0], scaledDown)
	case outdated >= 0 && len(instances) == desired:
		w.deleteMachine(instances[outdated], replaced)
		if !w.cloudIsFull {
			w.createMachine(pool, template, provider.text("spec", "image"))
		}
	}
	w.setStatus(pool, poolStatus(pool, w.machinesOf(pool)))
}

// leaveToCloud edits the manifests of a pool as someone would who has its cloud scale it.
func leaveToCloud(object *unstructured.Unstructured, lower, upper int64) {
	switch object.GetKind() {
	case poolKind:
		object.SetAnnotations(map[string]string{clusterv1.ReplicasManagedByAnnotation: "external-autoscaler"})
	case providerPoolKind:
		maps.Copy(object.Object["spec"].(map[string]any), map[string]any{"autoscaling": true, "min": lower, "max": upper})
	}
}

// poolStatus has the counters that Cluster API gives a pool without Machines: they say that all is well.
func poolStatus(pool *entry, instances []*clusterv1.Machine) map[string]any {
	var nodes, versions []any
	for _, m := range instances {
		if hasNode(m) {
			nodes = append(nodes, map[string]any{"name": m.Name})
			versions = append(versions, map[string]any{"version": m.Spec.Version, "replicas": int64(1)})
		}
	}
	status := map[string]any{
		"replicas": int64(len(instances)), "readyReplicas": int64(len(instances)), "upToDateReplicas": int64(pool.replicas()), "nodeRefs": nodes, "versions": versions,
		"initialization": map[string]any{"bootstrapDataSecretCreated": true, "infrastructureProvisioned": true},
	}
	utilruntime.Must(unstructured.SetNestedField(status, int64(count(instances, isReady)), "deprecated", "v1beta1", "readyReplicas"))
	return status
}

// checkCloudMax follows a write of a provider's pool object, and of its MachinePool once that is Tenantry's.
func (w *world) checkCloudMax(pool *entry) {
	if allowed := cloudMax(w.providerPool(pool)); allowed > admittedMax(pool) && pool.GetLabels()[v1.BuiltForLabel] != "" {
		w.report(cloudAboveAdmitted, "the cloud may grow %s to %d, and it counts as %d", pool.key.Name, allowed, admittedMax(pool))
	}
}

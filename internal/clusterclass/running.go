package clusterclass

import (
	"bytes"
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Running is a cluster that exists, with the objects that it refers to.
type Running struct {
	*snapshot.Observed
	Infrastructure *unstructured.Unstructured
	// Templates are what its groups refer to, and ControlPlaneTemplate, which may be nil, is that of its control plane.
	Templates             map[snapshot.Key]*unstructured.Unstructured
	ControlPlaneTemplate  *unstructured.Unstructured
	ControlPlaneCRDLabels map[string]string
}

// Declared returns a running Cluster without what controllers have filled in, and without what stays on it as it is.
func Declared(live *clusterv1.Cluster) *clusterv1.Cluster {
	cluster := live.DeepCopy()
	cluster.UID = ""
	cluster.Spec.ControlPlaneEndpoint = clusterv1.APIEndpoint{}
	cluster.Spec.Paused = nil
	metadata := writtenMetadata(live)
	cluster.Labels = metadata.Labels
	cluster.Annotations = metadata.Annotations
	for _, hook := range snapshot.UpgradeHooks(live) {
		delete(cluster.Annotations, hook)
	}
	return cluster
}

// Adopt has a TenantCluster that was converted from a running Cluster's topology take over its groups.
func Adopt(tenant *v1.TenantCluster, running Running) Report {
	var r Report
	record := RecordTopology(running.Observed)
	record.adopt(tenant)
	for _, workers := range running.Workers() {
		if !record.has(workers.Key) {
			r.warn(field.NewPath(workers.Key.String()), "it is not in the topology: it stays as it is, and counts toward the node limit")
		}
	}
	r.warnOfCloudScaling(running)
	return r
}

// Plain converts a running cluster that has no class. It writes the class and the topology that would build the cluster,
// and converts those, so the profile is for this cluster alone.
func Plain(ctx context.Context, running Running) (*v1.TenantProfile, *v1.TenantCluster, []Report) {
	var r Report
	class := Class{
		ClusterClass: &clusterv1.ClusterClass{}, ControlPlaneCRDLabels: running.ControlPlaneCRDLabels, ofLiveObjects: true,
		Templates: map[clusterv1.ClusterClassTemplateReference]*unstructured.Unstructured{},
	}
	cluster := Declared(running.Cluster)
	controlPlane := running.ControlPlane
	cluster.Spec.Topology = clusterv1.Topology{Version: controlPlane.Version, ControlPlane: clusterv1.ControlPlaneTopology{Replicas: controlPlane.Replicas}}
	class.Spec.Infrastructure.TemplateRef = class.addObject(running.Infrastructure)
	class.Spec.ControlPlane.TemplateRef = class.addObject(controlPlane.Object)
	if running.ControlPlaneTemplate != nil {
		class.Spec.ControlPlane.MachineInfrastructure.TemplateRef = class.addTemplate(running.ControlPlaneTemplate)
	}
	pools := r.livePools(running)
	for _, pool := range pools {
		workers := class.workersOf(pool, running)
		class.Spec.Workers.MachineDeployments = append(class.Spec.Workers.MachineDeployments, workers)
		cluster.Spec.Topology.Workers.MachineDeployments = append(cluster.Spec.Topology.Workers.MachineDeployments, pool.topology())
	}
	machinePools := r.addMachinePools(class, &cluster.Spec.Topology, running)

	profile, tenant, onClass, onCluster := ClusterWithProfile(ctx, cluster, class)
	tenant.Spec.Adopt = true
	for i, pool := range pools {
		pool.complete(&tenant.Spec.Workers[i], controlPlane.Version)
	}
	for i, live := range machinePools {
		pool := &tenant.Spec.Workers[len(pools)+i]
		pool.MachinePool = live.Name
		pinVersion(pool, live.Spec.Template.Spec.Version, controlPlane.Version)
	}
	return profile, tenant, []Report{r, onClass, onCluster}
}

// addObject adds the template that would build a provider's object.
func (c Class) addObject(object *unstructured.Unstructured) clusterv1.ClusterClassTemplateReference {
	metadata := as[map[string]any](writtenMetadata(object))
	object = object.DeepCopy()
	removeProviderFields(object)
	for _, path := range [][]string{{"replicas"}, {"controlPlaneEndpoint"}, {"providerID"}, {"providerIDList"}, {"rollout", "after"}, {"machineTemplate", "metadata", "labels", clusterv1.ClusterNameLabel}} {
		removeField(object.Object, append([]string{"spec"}, path...))
	}
	if controlplane.MachineTemplateRef(object)["apiGroup"] != nil {
		removeField(object.Object, []string{"spec", "machineTemplate", "spec", "infrastructureRef"})
	}
	object.Object["spec"] = map[string]any{"template": map[string]any{"metadata": metadata, "spec": object.Object["spec"]}}
	object.SetKind(object.GetKind() + clusterv1.TemplateSuffix)
	return c.addTemplate(object)
}

func (c Class) addTemplate(live *unstructured.Unstructured) clusterv1.ClusterClassTemplateReference {
	ref := clusterv1.ClusterClassTemplateReference{APIVersion: live.GetAPIVersion(), Kind: live.GetKind(), Name: live.GetName()}
	c.Templates[ref] = &unstructured.Unstructured{Object: map[string]any{"apiVersion": ref.APIVersion, "kind": ref.Kind, "spec": live.Object["spec"]}}
	return ref
}

// withTemplatePlaceholder has a live bootstrap config follow its machine template, where it names the Secret that Azure's
// provider writes for each. The name in any other place may be a coincidence, and stays.
func (c Class) withTemplatePlaceholder(template v1.Template, machines clusterv1.ClusterClassTemplateReference) v1.Template {
	if c.ofLiveObjects && machines.IsDefined() {
		const suffix = `-azure-json"`
		template.Spec.Raw = bytes.ReplaceAll(template.Spec.Raw, []byte(`"`+machines.Name+suffix), []byte(`"$(pool.machineTemplate)`+suffix))
	}
	return template
}

// removeField also removes the parents, below spec, that it leaves empty.
func removeField(object map[string]any, path []string) {
	if _, found, _ := unstructured.NestedFieldNoCopy(object, path...); !found {
		return
	}
	unstructured.RemoveNestedField(object, path...)
	if parent, _, _ := unstructured.NestedMap(object, path[:len(path)-1]...); len(parent) == 0 && len(path) > 2 {
		removeField(object, path[:len(path)-1])
	}
}

// removeProviderFields removes the spec fields that only the writers of the status have set. They stay on the object.
func removeProviderFields(object *unstructured.Unstructured) {
	for path := range controllersFields(object).All() {
		var names []string
		for _, element := range path {
			if element.FieldName != nil {
				names = append(names, *element.FieldName)
			}
		}
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, names...)
		if _, isMap := value.(map[string]any); len(names) == len(path) && len(names) > 1 && names[0] == "spec" && !isMap {
			removeField(object.Object, names)
		}
	}
}

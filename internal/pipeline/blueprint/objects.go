package blueprint

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Templates are what the machines of a group are created from.
type Templates struct {
	// Machine is nil for a hosted control plane.
	Machine *unstructured.Unstructured
	// Bootstrap is nil for a control plane, whose own spec has the bootstrap config.
	Bootstrap *unstructured.Unstructured
}

// Infrastructure builds the infrastructure cluster. Like every object built here, it belongs to the caller, and lacks
// the namespace and Tenantry's own labels.
func (bp *Blueprint) Infrastructure() (*unstructured.Unstructured, error) {
	template := bp.Profile.Infrastructure.Template
	spec, err := ExpandSpec(template, bp.Values)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", template.Kind, err)
	}
	return fromTemplate(template, bp.Tenant.Name, spec, bp.Values)
}

// ControlPlane builds the control plane, without replicas, and its machine template.
func (bp *Blueprint) ControlPlane() (*unstructured.Unstructured, Templates, error) {
	var templates Templates
	input, err := bp.ControlPlaneInput()
	if err != nil {
		return nil, templates, err
	}
	if machines := bp.ControlPlaneMachineType; machines != nil {
		template, err := machineTemplate(machines, ControlPlaneTemplatePrefix(bp.Tenant.Name), ForPool(bp.Values, ControlPlanePool, ""))
		if err != nil {
			return nil, templates, err
		}
		templates.Machine, input.MachineLabels = template, bp.MachineLabels()
		input.MachineTemplate = &corev1.ObjectReference{APIVersion: template.GetAPIVersion(), Kind: template.GetKind(), Name: template.GetName()}
	}
	spec, err := controlplane.Spec(input)
	if err != nil {
		return nil, templates, err
	}
	object, err := fromTemplate(bp.Profile.ControlPlane.Template, bp.Tenant.Name, spec, bp.Values)
	return object, templates, err
}

// ControlPlaneTemplatePrefix is the name of a control plane's machine template, without its hash.
func ControlPlaneTemplatePrefix(cluster string) string { return cluster + "-" + ControlPlanePool }

// PoolTemplates builds the templates of one of a pool's MachineDeployments, at a version.
func (bp *Blueprint) PoolTemplates(pool Pool, failureDomain, machineDeployment, version string) (Templates, error) {
	values := bp.Values
	if version != bp.Version {
		values, _ = bp.ValuesAt(version) // A param that is missing there fails below, if a template uses it.
	}
	values = ForPool(values, pool.Name, failureDomain)
	machines, err := machineTemplate(pool.Type, machineDeployment, values)
	if err != nil {
		return Templates{}, err
	}
	template := bp.Profile.Bootstrap.Template
	spec, err := ExpandSpec(template, values)
	if err == nil {
		spec, err = bootstrap.Spec(template.GroupVersionKind().GroupKind(), spec, pool.Labels, pool.Taints)
	}
	if err != nil {
		return Templates{}, fmt.Errorf("%s: %w", template.Kind, err)
	}
	config, err := hashedTemplate(template, machineDeployment, spec, values)
	return Templates{Machine: machines, Bootstrap: config}, err
}

// MachineLabels are on every built object and on the Machines too, for Cluster API's own --watch-filter.
func (bp *Blueprint) MachineLabels() map[string]string {
	labels := map[string]string{clusterv1.ClusterNameLabel: bp.Tenant.Name}
	if filter, set := bp.Tenant.Labels[clusterv1.WatchLabel]; set {
		labels[clusterv1.WatchLabel] = filter
	}
	return labels
}

// Cluster builds what the profile says of the Cluster: its metadata and its network.
func (bp *Blueprint) Cluster() (*clusterv1.Cluster, error) {
	labels, annotations, err := expandMetadata(bp.Profile.ClusterMetadata, bp.Values)
	if err != nil {
		return nil, fmt.Errorf("clusterMetadata: %w", err)
	}
	network, err := ExpandNetwork(bp.Profile.ClusterNetwork, bp.Values)
	if err != nil {
		return nil, fmt.Errorf("clusterNetwork: %w", err)
	}
	return &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Name: bp.Tenant.Name, Labels: labels, Annotations: annotations},
		Spec:       clusterv1.ClusterSpec{ClusterNetwork: network},
	}, nil
}

// fromTemplate returns a provider's object with the given spec and the template's metadata.
func fromTemplate(template v1.Template, name string, spec map[string]any, values placeholders.Values) (*unstructured.Unstructured, error) {
	labels, annotations, err := expandMetadata(template.Metadata, values)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", template.Kind, err)
	}
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(template.GroupVersionKind())
	object.SetName(name)
	object.SetLabels(labels)
	object.SetAnnotations(annotations)
	return object, nil
}

func machineTemplate(machines *v1.MachineType, prefix string, values placeholders.Values) (*unstructured.Unstructured, error) {
	spec, err := ExpandSpec(machines.Template, values)
	if err != nil {
		return nil, fmt.Errorf("machine type %s: %w", machines.Name, err)
	}
	return hashedTemplate(machines.Template, prefix, spec, values)
}

// hashedTemplate returns a machine or bootstrap template whose name changes when, and only when, machines must be replaced.
func hashedTemplate(template v1.Template, prefix string, spec map[string]any, values placeholders.Values) (*unstructured.Unstructured, error) {
	hashed := spec
	if inner, ok := spec["template"].(map[string]any); ok {
		hashed, inner = maps.Clone(spec), maps.Clone(inner)
		delete(inner, "metadata")
		hashed["template"] = inner
	}
	kind := template.GroupVersionKind()
	return fromTemplate(template, prefix+"-"+digest.Of(kind.Group, kind.Kind, hashed), spec, values)
}

func expandMetadata(metadata v1.Metadata, values placeholders.Values) (labels, annotations map[string]string, err error) {
	if labels, err = ExpandMetadata(metadata.Labels, values); err != nil {
		return nil, nil, err
	}
	annotations, err = ExpandMetadata(metadata.Annotations, values)
	return labels, annotations, err
}

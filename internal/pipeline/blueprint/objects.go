package blueprint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Templates are what the machines of a group are created from.
type Templates struct {
	// Machine is nil for a control plane that is hosted, or that names a template of its own. For a MachinePool it is the
	// provider's pool object, at no particular size, and PoolSpec is its hash.
	Machine  *unstructured.Unstructured
	PoolSpec string
	// Bootstrap is nil for a control plane, whose own spec has the bootstrap config. For a MachinePool it is the bootstrap
	// config itself, if there is one.
	Bootstrap *unstructured.Unstructured
	// BootstrapSpec is the spec of the bootstrap template, also for a MachinePool.
	BootstrapSpec map[string]any
}

// Infrastructure builds the infrastructure cluster. Like every object built here, it belongs to the caller, and lacks
// the namespace and Tenantry's own labels.
func (bp *Blueprint) Infrastructure() (*unstructured.Unstructured, error) {
	built, err := bp.build(bp.Profile.Infrastructure.Template, patches.Target{Kind: v1.PatchTargetInfrastructure}, bp.scopeAt(bp.Version, nil))
	if err != nil {
		return nil, err
	}
	object := built.named(bp.Tenant.Name)
	// A profile without patches says just what it wants applied, and has always had it applied.
	if spec, ok := object.Object["spec"].(map[string]any); ok && len(bp.Profile.Patches) > 0 {
		object.Object["spec"] = WithoutEmptyEndpoint(spec)
	}
	return object, nil
}

// ControlPlane builds the control plane, without replicas, and its machine template.
func (bp *Blueprint) ControlPlane() (*unstructured.Unstructured, Templates, error) {
	built, machine, err := bp.controlPlaneContent()
	if err != nil {
		return nil, Templates{}, err
	}
	input := bp.controlPlaneInput(built.spec)
	input.MachineLabels = bp.MachineLabels()
	if controlplane.NamesOwnTemplate(input) {
		machine = nil
	}
	if machine != nil {
		input.MachineTemplate = &corev1.ObjectReference{APIVersion: machine.GetAPIVersion(), Kind: machine.GetKind(), Name: machine.GetName()}
	}
	if built.spec, err = controlplane.Spec(input); err != nil {
		return nil, Templates{}, err
	}
	err = bp.setRolloutAfter(built.spec)
	return built.named(bp.Tenant.Name), Templates{Machine: machine}, err
}

// ControlPlaneInput is what the control plane is built from, but for its machines.
func (bp *Blueprint) ControlPlaneInput() (controlplane.Input, error) {
	built, _, err := bp.controlPlaneContent()
	return bp.controlPlaneInput(built.spec), err
}

func (bp *Blueprint) controlPlaneInput(spec map[string]any) controlplane.Input {
	return controlplane.Input{
		Profile:   bp.Profile.ControlPlane,
		Spec:      spec,
		Name:      bp.Tenant.Name,
		Namespace: bp.Tenant.Namespace,
		Version:   bp.Version,
		Tenant:    bp.Tenant.Spec.ControlPlane,
	}
}

// controlPlaneContent is the control plane before the tenant's overrides, and its machine template if it has one.
func (bp *Blueprint) controlPlaneContent() (content, *unstructured.Unstructured, error) {
	s := bp.scopeAt(bp.Version, bp.Tenant.Spec.ControlPlane.Params)
	s.variables.Builtins.ControlPlane = cmp.Or(bp.names.ControlPlane, bp.Tenant.Name)
	target := patches.Target{Kind: v1.PatchTargetControlPlane}

	var machine *unstructured.Unstructured
	if machineType := bp.ControlPlaneMachineType; machineType != nil {
		s = s.forMachines(ControlPlanePool, "", machineType.Name)
		target.MachineType = machineType.Name
		built, err := bp.build(machineType.Template, patches.Target{Kind: v1.PatchTargetControlPlaneMachine, MachineType: machineType.Name}, s)
		if err != nil {
			return content{}, nil, fmt.Errorf("machine type %s: %w", machineType.Name, err)
		}
		machine = built.hashed(ControlPlaneTemplatePrefix(bp.Tenant.Name))
		s = s.withMachineTemplate(bp.names.of(machine))
	}
	built, err := bp.build(bp.Profile.ControlPlane.Template, target, s)
	if _, hasReplicas := built.spec["replicas"]; hasReplicas && bp.patches.Selects(target) {
		err = errors.New("a patch sets the control plane's replicas, which each TenantCluster gives: use controlPlane.initialReplicas")
	}
	return built, machine, err
}

// ControlPlaneTemplatePrefix is the name of a control plane's machine template, without its hash.
func ControlPlaneTemplatePrefix(cluster string) string { return cluster + "-" + ControlPlanePool }

// PoolTemplates builds the templates of one of a pool's groups, which has that name, at a version.
func (bp *Blueprint) PoolTemplates(pool Pool, failureDomain, name, version string) (Templates, error) {
	if pool.IsMachinePool() {
		return bp.machinePoolTemplates(pool, name, version)
	}
	s := bp.scopeAt(version, pool.Params).forMachines(pool.Name, failureDomain, pool.Type.Name)
	builtins := &s.variables.Builtins
	builtins.Pool = pool.Name
	builtins.MachineDeployment = name
	builtins.MachineType = pool.Type.Name

	built, err := bp.build(pool.Type.Template, patches.Target{Kind: v1.PatchTargetMachine, MachineType: pool.Type.Name}, s)
	if err != nil {
		return Templates{}, fmt.Errorf("machine type %s: %w", pool.Type.Name, err)
	}
	machine := built.hashed(name)

	target := patches.Target{Kind: v1.PatchTargetBootstrap, MachineType: pool.Type.Name}
	if built, err = bp.build(BootstrapOf(bp.Profile, pool.Type), target, s.withMachineTemplate(bp.names.of(machine))); err != nil {
		return Templates{}, err
	}
	if built.spec, err = bootstrap.Spec(built.kind.GroupKind(), built.spec, pool.Labels, pool.Taints); err != nil {
		return Templates{}, fmt.Errorf("%s: %w", built.kind.Kind, err)
	}
	return Templates{Machine: machine, Bootstrap: built.hashed(name), BootstrapSpec: built.spec}, nil
}

// PoolMetadata builds the labels and annotations that the profile puts on a pool's group and its Machines.
func (bp *Blueprint) PoolMetadata(pool Pool, failureDomain string) (clusterv1.ObjectMeta, error) {
	metadata := pool.Defaults.Metadata
	if len(metadata.Labels)+len(metadata.Annotations) == 0 {
		return clusterv1.ObjectMeta{}, nil
	}
	s := bp.scopeAt(string(pool.Version), pool.Params).forMachines(pool.Name, failureDomain, pool.Type.Name)
	labels, annotations, err := expandMetadata(metadata, s.values)
	if err != nil {
		return clusterv1.ObjectMeta{}, fmt.Errorf("poolDefaults.metadata: %w", err)
	}
	return clusterv1.ObjectMeta{Labels: labels, Annotations: annotations}, nil
}

// MachineLabels are on every built object and on the Machines too, for Cluster API's own --watch-filter.
func (bp *Blueprint) MachineLabels() map[string]string {
	labels := map[string]string{clusterv1.ClusterNameLabel: bp.Tenant.Name}
	if filter, set := bp.Tenant.Labels[clusterv1.WatchLabel]; set {
		labels[clusterv1.WatchLabel] = filter
	}
	return labels
}

// Cluster builds what the profile and the tenant say of the Cluster: its metadata, its network and its availability gates.
func (bp *Blueprint) Cluster() (*clusterv1.Cluster, error) {
	labels, annotations, err := expandMetadata(bp.Profile.ClusterMetadata, bp.Values)
	if err != nil {
		return nil, fmt.Errorf("clusterMetadata: %w", err)
	}
	declared := bp.Tenant.Spec.ClusterMetadata
	labels = overlay(labels, texts(declared.Labels))
	annotations = overlay(annotations, texts(declared.Annotations))
	network, err := bp.network(bp.Values)
	if err != nil {
		return nil, fmt.Errorf("clusterNetwork: %w", err)
	}
	return &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Name: bp.Tenant.Name, Labels: labels, Annotations: annotations},
		Spec:       clusterv1.ClusterSpec{ClusterNetwork: network, AvailabilityGates: slices.Clone(bp.Profile.AvailabilityGates)},
	}, nil
}

// Package controlplane contains what differs by control-plane kind, one file each: where a tenant's overrides go,
// which of them the kind cannot honour, and how to read its status. It is pure, and of Tenantry it imports the API,
// excerpt, jsontree, overrides and version.
//
// A control plane is rolled out when it is initialised, its status is for its present generation, it reports the wanted version,
// and all its replicas are ready and up to date.
//
// Kamaji writes its whole spec back on every reconcile. So Tenantry sends quantities, containers, volumes and scheduling in the
// form that Kamaji writes, and accepts that Kamaji drops or defaults an empty value. On k0smotron, a tenant's patches follow the
// profile's, and k0sConfig always gets its apiVersion and kind.
//
// A tenant's args go to extraArgs, which k0smotron has in spec.k0sConfig. Steward and Kamaji take scheduling in spec.deployment.
// k0smotron has a field for topologySpreadConstraints, and takes other scheduling, labels and env through spec.patches.
//
// RKE2, k3s and Talos are known from their sources. The machine template goes in:
//
//   - machineTemplate.spec.infrastructureRef of an RKE2ControlPlane, read at c8a3286
//   - machineTemplate.infrastructureRef of a KThreesControlPlane, read at 7ed944f
//   - infrastructureTemplate of a TalosControlPlane at v1alpha3, read at 97b33e7
//
// # Args and env that a tenant may not set
//
// On Steward and Kamaji:
//
//   - The data store's flags, such as etcd-prefix and etcd-servers, which could reach another cluster's data.
//   - Certificates, keys, kubeconfigs, and the API server's address, port and service range. The provider ignores them, or the
//     control plane breaks.
//   - Kamaji's enable-admission-plugins and kubelet-preferred-address-types, and the scheduler's bind-address and leader-elect,
//     which the provider ignores.
//   - An empty value, except for Kamaji's API server. It becomes a bare flag, which takes the next flag for its value.
//
// On k0smotron: the data store's flags, variables named K0SMOTRON_*, and an arg whose value has that prefix, a backslash or a
// control character.
//
// # What has run
//
// Tenantry's first release ran with the real controllers of Steward d49041f (provider 78fc830), Kamaji ddbabd8 (provider b26279a)
// and k0smotron 3897bbe6.
package controlplane

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

const providerGroup = "controlplane.cluster.x-k8s.io"

const machineLabelsField = "spec.machineTemplate.metadata.labels"

// Input is what one cluster's control plane is built from.
type Input struct {
	// Profile is the profile's control plane. Its template's spec is not read: see Spec.
	Profile v1alpha1.ProfileControlPlane
	// Spec is the template's spec, with placeholders replaced.
	Spec map[string]any
	// Name, Namespace and Version are the cluster's.
	Name, Namespace, Version string
	// Tenant is what the TenantCluster asks for.
	Tenant v1alpha1.ControlPlane
	// MachineTemplate is the infrastructure machine template, or nil for a hosted control plane.
	MachineTemplate *corev1.ObjectReference
	// MachineLabels are Tenantry's own labels for the Machines.
	MachineLabels map[string]string
}

// kind is what Tenantry knows of a control-plane kind.
type kind struct {
	// hosted and onMachines are both false where only the profile can tell.
	hosted, onMachines bool
	// apiVersions are those that a profile may give, or empty if any will do.
	apiVersions []string
	// machineFields is zero where the template's own fields tell.
	machineFields machineFields
	// bareVersion is true of a kind that refuses a version with a v.
	bareVersion bool
	// readyCondition is the condition that the provider writes last in a reconcile.
	readyCondition string
	// acceptedCondition is false while the provider cannot write the object that runs the control plane. Most have none.
	acceptedCondition string
	// countsUpToDate is whether a missing count of up-to-date replicas means none.
	countsUpToDate bool
	// validate reports what the kind cannot honour.
	validate func(Input) field.ErrorList
	// override writes the tenant's overrides into spec.
	override func(spec map[string]any, in Input) error
	// overrideFields are the fields that override writes, as dotted paths from the object's root.
	overrideFields []string
	// apiServerArgs is the path to the API server's flags from the spec, or nil if that is not known.
	apiServerArgs []string
	// refuseNewArg says why a tenant may not set or change an arg, or returns "". It is nil if any arg will do.
	refuseNewArg func(c component, arg v1alpha1.Arg) string
	// countsFlags is true of a provider that drops a removed flag of the API server only when the number of flags changes.
	countsFlags bool
	// droppedIfFalse are the booleans that the provider removes from its spec when they are false, as dotted paths.
	droppedIfFalse []string
	// causes are the conditions that can explain a control plane that is not rolled out, the deepest first.
	causes []string
}

var kinds = map[schema.GroupKind]kind{
	{Group: providerGroup, Kind: "KubeadmControlPlane"}:   kubeadm,
	{Group: providerGroup, Kind: "StewardControlPlane"}:   steward,
	{Group: providerGroup, Kind: "KamajiControlPlane"}:    kamaji,
	{Group: providerGroup, Kind: "K0smotronControlPlane"}: k0smotron,
	{Group: providerGroup, Kind: "RKE2ControlPlane"}:      rke2,
	{Group: providerGroup, Kind: "KThreesControlPlane"}:   k3s,
	{Group: providerGroup, Kind: "TalosControlPlane"}:     talos,
	{Group: providerGroup, Kind: "ROSAControlPlane"}:      rosa,
}

func kindOf(gvk schema.GroupVersionKind) kind {
	k, isKnown := kinds[gvk.GroupKind()]
	if !isKnown {
		return generic
	}
	if gvk.Kind == "TalosControlPlane" && gvk.Version == "v1alpha3" {
		k.machineFields = talosFields
		k.overrideFields = nil
	}
	return k
}

// OverrideFields returns the fields that a tenant's overrides write, as paths from the object's root.
func OverrideFields(gvk schema.GroupVersionKind) [][]string {
	var paths [][]string
	for _, dotted := range kindOf(gvk).overrideFields {
		paths = append(paths, strings.Split(dotted, "."))
	}
	return paths
}

// KeepsDataInManagementCluster reports whether the kind's data store belongs to the management cluster, so that
// clusterctl move would leave the data behind.
func KeepsDataInManagementCluster(gvk schema.GroupVersionKind) bool {
	return kindOf(gvk).hosted
}

// DropsFalse reports whether the provider removes the field at a path from the object's root when it is false.
func DropsFalse(gvk schema.GroupVersionKind, path []string) bool {
	return slices.Contains(kindOf(gvk).droppedIfFalse, strings.Join(path, "."))
}

// component is one of the three programs that a tenant can tune.
type component struct {
	v1alpha1.ContainerOverrides
	// name is its field in a TenantCluster, and in the specs of kubeadm, Kamaji and Steward.
	name string
}

func components(tenant v1alpha1.ControlPlane) []component {
	return []component{
		{tenant.APIServer, "apiServer"},
		{tenant.ControllerManager, "controllerManager"},
		{tenant.Scheduler, "scheduler"},
	}
}

func (c component) path() *field.Path { return tenantPath.Child(c.name) }

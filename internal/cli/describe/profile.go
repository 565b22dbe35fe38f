package describe

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Profile is what a TenantProfile offers to one namespace.
type Profile struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// NamespaceSelector is empty if every namespace may use the profile.
	NamespaceSelector string        `json:"namespaceSelector,omitempty"`
	Infrastructure    string        `json:"infrastructure"`
	ControlPlane      ControlPlane  `json:"controlPlane"`
	Limits            ProfileLimits `json:"limits"`
	// Versions are empty if any will do.
	Versions     []Version     `json:"versions"`
	MachineTypes []MachineType `json:"machineTypes"`
	// Params have setBy: Platform if the namespace's value takes precedence over a tenant's.
	Params []v1.Param `json:"params"`
	Addons []Addon    `json:"addons"`
}

// ControlPlane is a profile's control plane.
type ControlPlane struct {
	Kind string `json:"kind"`
	// MachineType is empty for one that runs as pods.
	MachineType      string               `json:"machineType,omitempty"`
	InitialReplicas  *int32               `json:"initialReplicas,omitempty"`
	AllowedOverrides []v1.AllowedOverride `json:"allowedOverrides,omitempty"`
}

// ProfileLimits are those in force in the namespace.
type ProfileLimits struct {
	Nodes  *int32 `json:"nodes,omitempty"`
	Source string `json:"source,omitempty"`
	Surge  *int32 `json:"surge,omitempty"`
	// ControlPlane is nil for one that runs on machines.
	ControlPlane *limits.Hosted `json:"controlPlane,omitempty"`
	// NameLength and NamePattern bound the name of a new cluster.
	NameLength  *int32 `json:"nameLength,omitempty"`
	NamePattern string `json:"namePattern,omitempty"`
}

// Version is a Kubernetes version on offer.
type Version struct {
	Version    string `json:"version"`
	Deprecated bool   `json:"deprecated,omitempty"`
	// Params are the names of those to which the version gives a value.
	Params []string `json:"params,omitempty"`
}

// MachineType is one that the namespace may use.
type MachineType struct {
	Name string            `json:"name"`
	Use  v1.MachineTypeUse `json:"use,omitempty"`
	// Default is true for the type of a pool that names none.
	Default  bool                `json:"default,omitempty"`
	Capacity corev1.ResourceList `json:"capacity,omitempty"`
	Labels   v1.Labels           `json:"labels,omitempty"`
	Taints   []v1.Taint          `json:"taints,omitempty"`
}

// Addon is one of a profile's add-ons.
type Addon struct {
	Name             string               `json:"name"`
	EnabledIf        string               `json:"enabledIf,omitempty"`
	AllowedOverrides []v1.AllowedOverride `json:"allowedOverrides,omitempty"`
}

// Offer describes a profile as a namespace sees it. The NamespacedTenantProfile may be nil.
func Offer(profile *v1.TenantProfile, namespace string, namespaced *v1.NamespacedTenantProfile) Profile {
	spec := &profile.Spec
	limit := limits.InForce(profile, namespaced)
	var team v1.NamespacedTenantProfileSpec
	if namespaced != nil {
		team = namespaced.Spec
	}
	d := Profile{
		Name: profile.Name, Namespace: namespace, Infrastructure: spec.Infrastructure.Template.Kind,
		ControlPlane: controlPlaneOf(spec),
		Limits:       ProfileLimits{Nodes: limit.Nodes, Surge: limit.Surge, NameLength: spec.Limits.MaxClusterNameLength, NamePattern: spec.Limits.ClusterNamePattern},
		Versions:     []Version{}, Params: []v1.Param{}, Addons: []Addon{},
	}
	if d.ControlPlane.MachineType == "" {
		d.Limits.ControlPlane = new(limits.OfHosted(spec))
	}
	if limit.Nodes != nil {
		d.Limits.Source = limit.Source
	}
	if selector, err := metav1.LabelSelectorAsSelector(spec.NamespaceSelector); err == nil {
		d.NamespaceSelector = selector.String()
	}
	for _, offer := range spec.Versions {
		d.Versions = append(d.Versions, Version{version.Normalize(offer.Version), offer.Deprecated, slices.Sorted(maps.Keys(offer.Params))})
	}
	d.MachineTypes = machineTypes(spec, team.MachineTypes, d.ControlPlane.MachineType)
	for _, param := range spec.Params {
		if value, set := team.Params[param.Name]; set {
			param.SetBy = v1.SetByPlatform
			param.Default = &value
		}
		d.Params = append(d.Params, param)
	}
	for _, addon := range spec.Addons {
		d.Addons = append(d.Addons, Addon{addon.Name, addon.EnabledIf, addon.AllowedOverrides})
	}
	return d
}

func controlPlaneOf(spec *v1.TenantProfileSpec) ControlPlane {
	from := spec.ControlPlane
	d := ControlPlane{Kind: from.Template.Kind, MachineType: from.MachineType, InitialReplicas: from.InitialReplicas, AllowedOverrides: from.AllowedOverrides}
	if machineType := blueprint.ControlPlaneMachineType(spec, &v1.TenantCluster{}); machineType != nil {
		d.MachineType = machineType.Name
	}
	return d
}

// machineTypes lists the control plane's own type even if the namespace may not choose it for a pool.
func machineTypes(spec *v1.TenantProfileSpec, allowed []string, controlPlaneType string) []MachineType {
	out := []MachineType{}
	byDefault := blueprint.PoolMachineType(spec, &v1.Pool{})
	for i, t := range spec.MachineTypes {
		d := MachineType{Name: t.Name, Use: t.Use, Default: &spec.MachineTypes[i] == byDefault, Capacity: t.Capacity, Labels: t.Labels, Taints: t.Taints}
		if len(allowed) > 0 && !slices.Contains(allowed, t.Name) {
			if t.Name != controlPlaneType {
				continue
			}
			d.Use = v1.MachineTypeUseControlPlane
			d.Default = false
		}
		out = append(out, d)
	}
	return out
}

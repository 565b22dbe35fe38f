package model

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

const (
	// platformProfile is the one that the platform edits. roomyProfile stays as it is, with a higher limit.
	platformProfile = "std"
	roomyProfile    = "roomy"
	quotaName       = "team"
	firstImage      = "os-1"
	firstPool       = "web"

	gpu corev1.ResourceName = "nvidia.com/gpu"
)

// sizes are what the cloud gives for each machine type, whatever a profile says of it.
var sizes = map[string]struct{ cpus, gpus int }{"control": {2, 0}, "small": {2, 0}, "large": {4, 0}, "gpu": {8, 1}}

var firstProfiles = []*v1.TenantProfile{newProfile(platformProfile, 6), newProfile(roomyProfile, 12)}

func newProfile(name string, limit int32) *v1.TenantProfile {
	spec := blueprinttest.Parse[v1.TenantProfileSpec](`
versions: [{version: v1.34.0}, {version: v1.35.0}, {version: v1.36.0}]
allowedClusterMetadata: [cni]
params: [{name: motd, type: string, default: hello, pattern: '^.*$'}]
infrastructure:
  template: {apiVersion: infrastructure.example.com/v1, kind: CloudCluster, spec: {region: eu}}
controlPlane:
  machineType: control
  allowedOverrides: [args]
  template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane}
bootstrap:
  template: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate}
`)
	spec.Limits.MaxNodesTotal = &limit
	spec.MachineTypes = []v1.MachineType{newMachineType("small"), newMachineType("large"), newMachineType("gpu"), newMachineType("control")}
	setCommand(&spec, "echo hello")
	return &v1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: name, Generation: 1}, Spec: spec}
}

func newMachineType(name string) v1.MachineType {
	machineType := v1.MachineType{
		Name: name, Template: v1.Template{APIVersion: cloudVersion.String(), Kind: machineTemplateKind},
		Capacity: corev1.ResourceList{corev1.ResourceCPU: quantity(sizes[name].cpus), corev1.ResourceMemory: resource.MustParse("8Gi")},
	}
	if sizes[name].gpus > 0 {
		machineType.Capacity[gpu] = quantity(sizes[name].gpus)
	}
	setImage(&machineType, firstImage)
	return machineType
}

func quantity(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

func typeNamed(profile *v1.TenantProfileSpec, name string) *v1.MachineType {
	if i := slices.IndexFunc(profile.MachineTypes, func(t v1.MachineType) bool { return t.Name == name }); i >= 0 {
		return &profile.MachineTypes[i]
	}
	return nil
}

func setImage(machineType *v1.MachineType, image string) {
	if machineType.MachinePool != nil {
		const size = `"min":"$(pool.min)","max":"$(pool.max)","autoscaling":"$(pool.autoscaling.enabled)"`
		machineType.Template.Spec.Raw = fmt.Appendf(nil, `{"image":%q,"size":%q,%s}`, image, machineType.Name, size)
		return
	}
	machineType.Template.Spec.Raw = fmt.Appendf(nil, `{"template":{"spec":{"image":%q,"size":%q}}}`, image, machineType.Name)
}

func hasBrokenImage(profile *v1.TenantProfileSpec) bool {
	return strings.Contains(string(typeNamed(profile, "small").Template.Spec.Raw), brokenImage)
}

func setCommand(profile *v1.TenantProfileSpec, command string) {
	profile.Bootstrap.Template.Spec.Raw = fmt.Appendf(nil, `{"template":{"spec":{"preKubeadmCommands":[%q]}}}`, command)
}

func usesText(profile *v1.TenantProfileSpec) bool {
	return strings.Contains(string(profile.Bootstrap.Template.Spec.Raw), "params.motd")
}

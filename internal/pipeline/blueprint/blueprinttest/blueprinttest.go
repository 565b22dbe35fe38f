// Package blueprinttest builds, from short YAML, the inputs that the unit tests of the pure packages share.
// It panics on text that does not parse. Only tests import it.
package blueprinttest

import (
	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

const profile = `
versions:
- {version: v1.34.0, params: {image: os-1.34}}
- {version: v1.35.0, params: {image: os-1.35}}
- {version: v1.36.0, params: {image: os-1.36}}
infrastructure:
  template: {apiVersion: infrastructure.example.com/v1, kind: CloudCluster, spec: {region: eu}}
controlPlane:
  allowedOverrides: [labels, env, args]
  template: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane}
bootstrap:
  template: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, spec: {template: {spec: {format: cloud-config}}}}
machineTypes:
- name: small
  template: {apiVersion: infrastructure.example.com/v1, kind: CloudMachineTemplate, spec: {template: {spec: {cpus: 2, image: $(params.image)}}}}
- name: large
  template: {apiVersion: infrastructure.example.com/v1, kind: CloudMachineTemplate, spec: {template: {spec: {cpus: 8, image: $(params.image)}}}}
`

// Parse reads YAML, and refuses a field that T does not have.
func Parse[T any](text string) (value T) {
	utilruntime.Must(utilyaml.UnmarshalStrict([]byte(text), &value))
	return value
}

// Patched reads YAML with merge patches over it. An empty patch changes nothing.
func Patched[T any](base string, patches ...string) T {
	merged := must(yaml.YAMLToJSON([]byte(base)))
	for _, patch := range patches {
		if patch != "" {
			merged = must(jsonpatch.MergePatch(merged, must(yaml.YAMLToJSON([]byte(patch)))))
		}
	}
	return Parse[T](string(merged))
}

// Profile is the profile dev, with merge patches over its spec. It has a kubeadm control plane, the machine types
// small and large, and the versions v1.34.0 to v1.36.0, each with an image of its own.
func Profile(patches ...string) *v1.TenantProfile {
	return &v1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "dev"}, Spec: Patched[v1.TenantProfileSpec](profile, patches...)}
}

// Tenant is the TenantCluster team/shop, at v1.35.0 and with no pool, with merge patches over its spec.
func Tenant(patches ...string) *v1.TenantCluster {
	return &v1.TenantCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "shop", Generation: 1},
		Spec:       Patched[v1.TenantClusterSpec](`{profile: dev, version: v1.35.0}`, patches...),
	}
}

// Inputs are those of a cluster with no namespaced profile.
func Inputs(profile *v1.TenantProfile, tenant *v1.TenantCluster) blueprint.Inputs {
	return blueprint.Inputs{Tenant: tenant, Profile: &profile.Spec, Revision: "dev-1", Limit: limits.InForce(profile, nil)}
}

// Resolve is for inputs that are valid.
func Resolve(profile *v1.TenantProfile, tenant *v1.TenantCluster) *blueprint.Blueprint {
	bp, errs := blueprint.Resolve(Inputs(profile, tenant))
	return must(bp, errs.ToAggregate())
}

func must[T any](value T, err error) T {
	utilruntime.Must(err)
	return value
}

// MachinePools is a patch for Profile. Beside small, it offers a group whose machines join by kubeadm, and a managed pool.
const MachinePools = `
machineTypes:
- name: small
  template: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, spec: {template: {spec: {}}}}
- name: group
  capacity: {cpu: "2", memory: 8Gi}
  machinePool: {}
  template: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachinePool, spec: {minSize: $(pool.min), maxSize: $(pool.max)}}
- name: managed
  machinePool: {cloudAutoscaling: true, noBootstrap: true, minReplicas: 2}
  template:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: AzureASOManagedMachinePool
    spec: {enableAutoScaling: $(pool.autoscaling.enabled), maxCount: $(pool.autoscaling.max), nodeTaints: $(pool.taints)}
`

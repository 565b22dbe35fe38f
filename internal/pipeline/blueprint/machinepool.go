package blueprint

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/machinepool"
)

// PoolSize is what a provider's pool object is told of its size. The replicas themselves are the MachinePool's.
type PoolSize struct {
	Min, Max int64
	// Autoscaled is true if the cloud is to choose the size between the two.
	Autoscaled bool
}

// anySize stands for the size where an object is hashed, so that scaling is no change of it.
var anySize = PoolSize{Min: 1, Max: 1}

// IsMachinePool reports whether the pool is one MachinePool.
func (p Pool) IsMachinePool() bool { return p.Type.MachinePool != nil }

// HasCloudAutoscaling reports whether the pool's autoscaling is the cloud's job.
func (p Pool) HasCloudAutoscaling() bool {
	return p.Autoscaling != nil && p.IsMachinePool() && p.Type.MachinePool.CloudAutoscaling
}

// MinReplicas is the smallest size that the pool's provider accepts.
func (p Pool) MinReplicas() int64 {
	if !p.IsMachinePool() {
		return 0
	}
	return int64(p.Type.MachinePool.MinReplicas)
}

// ProviderPool builds the provider's object of a MachinePool, at a version and a size.
func (bp *Blueprint) ProviderPool(pool Pool, machinePool, version string, size PoolSize) (*unstructured.Unstructured, error) {
	s := bp.machinePoolScope(pool, machinePool, version).withPool(bp.Tenant.Name, pool.Pool, pool.Type, size)
	built, err := bp.build(pool.Type.Template, patches.Target{Kind: v1.PatchTargetMachine, MachineType: pool.Type.Name}, s)
	if err != nil {
		return nil, fmt.Errorf("machine type %s: %w", pool.Type.Name, err)
	}
	return built.named(s.variables.Builtins.MachineTemplate), nil
}

func (bp *Blueprint) machinePoolScope(pool Pool, machinePool, version string) scope {
	s := bp.scopeAt(version, pool.Params).forMachines(pool.Name, "", pool.Type.Name)
	builtins := &s.variables.Builtins
	builtins.Pool = pool.Name
	builtins.MachinePool = machinePool
	builtins.MachineType = pool.Type.Name
	return s.withMachineTemplate(cmp.Or(bp.names.ProviderPools[machinePool], machinePool))
}

// withPool adds the placeholders that only a provider's pool object has.
func (s scope) withPool(cluster string, pool v1.Pool, machineType *v1.MachineType, size PoolSize) scope {
	labels := map[string]any{}
	for key, value := range pool.Labels {
		labels[key] = string(value)
	}
	var domains []any
	for _, domain := range slices.Sorted(slices.Values(pool.FailureDomains)) {
		domains = append(domains, domain)
	}
	taints := machinepool.Taints(machineType.Template.GroupVersionKind().GroupKind(), slices.SortedFunc(slices.Values(pool.Taints), func(a, b v1.Taint) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect))
	}))

	s.values = maps.Clone(s.values)
	set := func(name string, value any, isSet bool) {
		s.values[name] = placeholders.Unset{}
		if isSet {
			s.values[name] = value
		}
	}
	set("pool.id", digest.Of(cluster, pool.Name), true)
	set("pool.labels", labels, len(labels) > 0)
	set("pool.taints", taints, len(taints) > 0)
	set("pool.failureDomains", domains, len(domains) > 0)
	set("pool.min", size.Min, true)
	set("pool.max", size.Max, true)
	set("pool.autoscaling.enabled", size.Autoscaled, true)
	set("pool.autoscaling.min", size.Min, size.Autoscaled)
	set("pool.autoscaling.max", size.Max, size.Autoscaled)
	return s
}

// machinePoolTemplates builds the provider's object at any size, and the bootstrap config.
func (bp *Blueprint) machinePoolTemplates(pool Pool, machinePool, version string) (Templates, error) {
	object, err := bp.ProviderPool(pool, machinePool, version, anySize)
	if err != nil {
		return Templates{}, err
	}
	templates := Templates{Machine: object, PoolSpec: digest.Of(object.Object["spec"])}
	if pool.Type.MachinePool.NoBootstrap {
		return templates, nil
	}

	target := patches.Target{Kind: v1.PatchTargetBootstrap, MachineType: pool.Type.Name}
	built, err := bp.build(BootstrapOf(bp.Profile, pool.Type), target, bp.machinePoolScope(pool, machinePool, version))
	if err != nil {
		return Templates{}, err
	}
	if uses(pool.Type, labelsPlaceholder) {
		pool.Labels = nil
	}
	if uses(pool.Type, taintsPlaceholder) {
		pool.Taints = nil
	}
	if built.spec, err = bootstrap.Spec(built.kind.GroupKind(), built.spec, pool.Labels, pool.Taints); err != nil {
		return Templates{}, fmt.Errorf("%s: %w", built.kind.Kind, err)
	}
	templates.BootstrapSpec = built.spec
	templates.Bootstrap = built.instance().hashed(machinePool)
	if bootstrap.IsKubeadm(built.kind.GroupKind()) && len(built.instance().spec) == 0 {
		delete(templates.Bootstrap.Object, "spec") // KubeadmConfig's schema refuses an empty one.
	}
	return templates, nil
}

// instance is the object that a template describes. A MachinePool refers to that, and Cluster API copies nothing.
func (c content) instance() content {
	labels, _, _ := unstructured.NestedStringMap(c.spec, "template", "metadata", "labels")
	annotations, _, _ := unstructured.NestedStringMap(c.spec, "template", "metadata", "annotations")
	spec, _, _ := unstructured.NestedMap(c.spec, "template", "spec")
	if spec == nil {
		spec = map[string]any{}
	}
	kind := c.kind.GroupVersion().WithKind(strings.TrimSuffix(c.kind.Kind, clusterv1.TemplateSuffix))
	return content{kind: kind, labels: overlay(labels, c.labels), annotations: overlay(annotations, c.annotations), spec: spec}
}

const (
	labelsPlaceholder = "$(pool.labels)"
	taintsPlaceholder = "$(pool.taints)"
)

func uses(machineType *v1.MachineType, placeholder string) bool {
	return bytes.Contains(machineType.Template.Spec.Raw, []byte(placeholder))
}

// BalancedPools are some pools as cluster-autoscaler has to balance them. A MachinePool is one group, and one that its
// cloud scales is none.
func BalancedPools(profile *v1.TenantProfileSpec, declared []v1.Pool) []v1.Pool {
	var pools []v1.Pool
	for _, pool := range declared {
		pool = WithDefaults(profile, pool)
		if machineType := PoolMachineType(profile, &pool); machineType != nil && machineType.MachinePool != nil {
			if machineType.MachinePool.CloudAutoscaling {
				continue
			}
			pool.FailureDomains = nil
		}
		pools = append(pools, pool)
	}
	return pools
}

package clusterclass

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// maxFailureDomains is how many a pool may have.
const maxFailureDomains = 10

// livePool are MachineDeployments that differ only in their failure domains and replicas, in the order of the former.
type livePool struct {
	name    string
	members []*clusterv1.MachineDeployment
}

func domainOf(md *clusterv1.MachineDeployment) string { return md.Spec.Template.Spec.FailureDomain }

func (r *Report) livePools(running Running) []livePool {
	var pools []livePool
	for i := range running.MachineDeployments {
		md := &running.MachineDeployments[i]
		if !md.Spec.Template.Spec.Bootstrap.ConfigRef.IsDefined() {
			r.differ(field.NewPath("MachineDeployment "+md.Name), "it has no bootstrap template: it stays as it is, and counts toward the node limit")
		} else if at := slices.IndexFunc(pools, func(pool livePool) bool { return pool.takes(md, running) }); at >= 0 {
			pools[at].members = append(pools[at].members, md)
		} else {
			pools = append(pools, livePool{members: []*clusterv1.MachineDeployment{md}})
		}
	}
	for i := range pools {
		slices.SortFunc(pools[i].members, func(a, b *clusterv1.MachineDeployment) int { return cmp.Compare(domainOf(a), domainOf(b)) })
		pools[i].name = unusedName(pools[i].stem(running.Cluster.Name), pools[:i], func(pool livePool) string { return pool.name })
	}
	return pools
}

func (p livePool) takes(md *clusterv1.MachineDeployment, running Running) bool {
	// shape is all that a pool has only once.
	shape := func(md *clusterv1.MachineDeployment) []any {
		spec := md.Spec.DeepCopy()
		templates := snapshot.SpecOf(&md.Spec.Template.Spec)
		spec.Replicas = nil
		spec.Selector.MatchLabels = nil
		spec.Template.ObjectMeta = machineMetadata(md)
		spec.Template.Spec.FailureDomain = ""
		spec.Template.Spec.InfrastructureRef.Name = ""
		spec.Template.Spec.Bootstrap.ConfigRef.Name = ""
		return []any{spec, boundsOf(md), md.Labels[v1.PoolLabel], running.Templates[templates.Machine].Object["spec"], running.Templates[templates.Bootstrap].Object["spec"]}
	}
	isTaken := slices.ContainsFunc(p.members, func(other *clusterv1.MachineDeployment) bool {
		return domainOf(other) == "" || domainOf(other) == domainOf(md)
	})
	return domainOf(md) != "" && !isTaken && len(p.members) < maxFailureDomains && reflect.DeepEqual(shape(p.members[0]), shape(md))
}

// stem is the pool's earlier name, or the words that its MachineDeployments' names begin with, without the cluster's.
func (p livePool) stem(cluster string) string {
	words := strings.Split(p.members[0].Name, "-")
	for _, md := range p.members {
		for len(words) > 0 && !strings.HasPrefix(md.Name+"-", strings.Join(words, "-")+"-") {
			words = words[:len(words)-1]
		}
	}
	name := strings.Trim(strings.TrimPrefix(strings.Join(words, "-")+"-", cluster+"-"), "-")
	return dnsLabel(cmp.Or(p.members[0].Labels[v1.PoolLabel], name, "workers"))
}

// machineMetadata is that of a MachineDeployment's Machines, without what the controllers and the selector put there.
// It also has what the MachineDeployment tells the autoscaler of them.
func machineMetadata(md *clusterv1.MachineDeployment) clusterv1.ObjectMeta {
	metadata := md.Spec.Template.ObjectMeta.DeepCopy()
	maps.DeleteFunc(metadata.Labels, func(key, _ string) bool {
		_, selects := md.Spec.Selector.MatchLabels[key]
		return selects || key == v1.ShapeLabel || key == v1.PoolLabel || strings.HasPrefix(key, clusterv1.GroupVersion.Group+"/")
	})
	fromZero := maps.Clone(md.Annotations)
	maps.DeleteFunc(fromZero, func(key, _ string) bool { return !autoscaler.IsFromZeroAnnotation(key) })
	// Those that Tenantry wrote for an orphaned cluster are derived again.
	if autoscaler.FromZeroAnnotationsOf(fromZero) == nil {
		metadata.Annotations = labels.Merge(metadata.Annotations, fromZero)
	}
	return clusterv1.ObjectMeta{Labels: nilIfEmpty(metadata.Labels), Annotations: nilIfEmpty(metadata.Annotations)}
}

func boundsOf(md *clusterv1.MachineDeployment) map[string]string {
	bounds := maps.Clone(md.Annotations)
	maps.DeleteFunc(bounds, func(key, _ string) bool { return !slices.Contains(autoscalerBounds, key) })
	return nilIfEmpty(bounds)
}

// workersOf is the class of a pool's MachineDeployments.
func (c Class) workersOf(pool livePool, running Running) clusterv1.MachineDeploymentClass {
	md := pool.members[0]
	machine := md.Spec.Template.Spec
	templates := snapshot.SpecOf(&md.Spec.Template.Spec)
	class := clusterv1.MachineDeploymentClass{
		Class: pool.name, Metadata: machineMetadata(md), MinReadySeconds: machine.MinReadySeconds, ReadinessGates: machine.ReadinessGates, Taints: machine.Taints,
		Deletion: as[clusterv1.MachineDeploymentClassMachineDeletionSpec](machine.Deletion), Rollout: as[clusterv1.MachineDeploymentClassRolloutSpec](md.Spec.Rollout),
	}
	class.Deletion.Order = md.Spec.Deletion.Order
	class.Infrastructure.TemplateRef = c.addTemplate(running.Templates[templates.Machine])
	class.Bootstrap.TemplateRef = c.addTemplate(running.Templates[templates.Bootstrap])
	return class
}

func (p livePool) topology() clusterv1.MachineDeploymentTopology {
	return clusterv1.MachineDeploymentTopology{Class: p.name, Name: p.name, Metadata: clusterv1.ObjectMeta{Annotations: boundsOf(p.members[0])}}
}

// complete adds what a topology cannot say. Replicas are left out unless an even split gives those that run.
func (p livePool) complete(pool *v1.Pool, controlPlaneVersion string) {
	var total int32
	for _, md := range p.members {
		total += ptr.Deref(md.Spec.Replicas, 1)
		pool.MachineDeployments = append(pool.MachineDeployments, md.Name)
		if domainOf(md) != "" {
			pool.FailureDomains = append(pool.FailureDomains, domainOf(md))
		}
	}
	pinVersion(pool, p.members[0].Spec.Template.Spec.Version, controlPlaneVersion)
	if pool.Autoscaling != nil {
		pool.Autoscaling.Min *= int32(len(p.members))
		pool.Autoscaling.Max *= int32(len(p.members))
		return
	}
	for i, md := range p.members {
		if limits.Share(total, i, len(p.members)) != ptr.Deref(md.Spec.Replicas, 1) {
			return
		}
	}
	pool.Replicas = &total
}

func pinVersion(pool *v1.Pool, running, controlPlane string) {
	if version.Normalize(v1.Version(running)) != controlPlane {
		pool.Version = v1.Version(running)
	}
}

package snapshot

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// Groups are the groups of one cluster. The zero value is a cluster that has none.
type Groups struct {
	// ControlPlaneChanges is true if the next write replaces the control plane's machines. Only a plan can tell.
	ControlPlaneChanges bool

	// ControlPlane is nil if there is none.
	ControlPlane *Group
	// Workers are those that Tenantry built or adopted, whether or not their pool is still declared: MachineDeployments,
	// then MachinePools, each in name order.
	Workers []*Group
	// Scalables are all that counts toward the node limit, whoever made it.
	Scalables []limits.Scalable
	// Lingering are the machines that stay in deletion, and count against growth. Whoever knows the time sets them.
	Lingering []limits.Scalable
	// Quota is the namespace's, with what the other clusters use of it. Whoever reads that sets it.
	Quota limits.Allowance
	// FormerBlueprint is what the groups are built from, if that is another revision and a quota has yet to count them.
	FormerBlueprint *blueprint.Blueprint
	// Adoption is nil for a cluster that Tenantry built.
	Adoption *Adoption
	// AutoscalerRuns is true while the autoscaler that Tenantry runs has a pod, or asks for one.
	AutoscalerRuns bool
	// UpgradeHooks are the Cluster's annotations that keep its control plane from being upgraded, in order.
	UpgradeHooks []string
	// Waypoint is the one that the Cluster records.
	Waypoint string

	// Inspection is the last look inside the workload cluster, or nil. Only the controller and a plan have one.
	Inspection *Inspection

	// Now is zero unless someone who knows the time has set it.
	Now time.Time

	cluster string
	byID    map[GroupID]*Group
	// mislabelled are the groups whose pool label or failure domain someone has changed.
	mislabelled map[Key]*Group
}

// Get returns a group, or nil.
func (all Groups) Get(id GroupID) *Group {
	if id.IsControlPlane() {
		return all.ControlPlane
	}
	if g := all.byID[id]; g != nil || len(all.mislabelled) == 0 {
		return g
	}
	return all.mislabelled[id.Key(id.NewName(all.cluster))]
}

// NameOf is the name of a pool's group: the one that it was adopted with, or a new one.
func (all Groups) NameOf(id GroupID, cluster string) string {
	if adopted := all.Adoption.GroupOf(id); adopted != nil {
		return adopted.Name
	}
	return id.NewName(cluster)
}

// OfPool returns those of a pool's groups that exist and are not being deleted.
func (all Groups) OfPool(pool *v1.Pool) []*Group {
	var out []*Group
	for _, id := range possibleIDs(pool) {
		if g := all.Get(id); g != nil && !g.Deleting {
			out = append(out, g)
		}
	}
	return out
}

// Groups finds the TenantCluster's groups by their labels.
func (o *Observed) Groups(tenant *v1.TenantCluster) Groups {
	all := Groups{Scalables: o.Scalables(), cluster: tenant.Name, byID: map[GroupID]*Group{}, mislabelled: map[Key]*Group{}}
	all.Adoption = o.Adoption(tenant)
	all.AutoscalerRuns = AutoscalerRuns(o.Autoscaler)
	all.UpgradeHooks = UpgradeHooks(o.Cluster)
	all.Waypoint = RecordOf(tenant, o.Cluster).Waypoint
	machines := byLabel(o.Machines, clusterv1.MachineDeploymentNameLabel)
	sets := byLabel(o.MachineSets, clusterv1.MachineDeploymentNameLabel)
	for i := range o.MachineDeployments {
		md := &o.MachineDeployments[i]
		label := format.MustFormatValue(md.Name)
		all.add(md, deploymentGroup(md, sets[label], machines[label]))
	}
	for i := range o.MachinePools {
		pool := &o.MachinePools[i]
		all.add(pool, o.poolGroup(pool, !all.Adoption.IsPending()))
	}
	if o.ControlPlane != nil {
		all.ControlPlane = o.controlPlaneGroup(WasInitialized(tenant))
	}
	return all
}

// add leaves out a group that is not Tenantry's.
func (all *Groups) add(object metav1.Object, g *Group) {
	adopted := all.Adoption.Group(g.Key)
	isManaged := IsManaged(object, all.cluster)
	if adopted == nil && !isManaged {
		return
	}
	// The description of its Nodes outlasts bounds that someone removed by hand. An adoption moves no replicas.
	g.LacksAutoscaling = g.FromZero == nil && g.Bounds == nil && isManaged
	if adopted != nil {
		g.ID = adopted.ID()
	}
	// The name tells a group from someone's copy of one, which has its labels.
	if !g.ID.IsControlPlane() && all.NameOf(g.ID, all.cluster) == g.Key.Name {
		all.Workers = append(all.Workers, g)
		all.byID[g.ID] = g
	} else {
		all.mislabelled[g.Key] = g
	}
}

// UpgradeHooks are those of a Cluster, which may be nil.
func UpgradeHooks(cluster *clusterv1.Cluster) []string {
	if cluster == nil {
		return nil
	}
	var hooks []string
	for key := range cluster.Annotations {
		if strings.HasPrefix(key, clusterv1.BeforeClusterUpgradeHookAnnotationPrefix) {
			hooks = append(hooks, key)
		}
	}
	slices.Sort(hooks)
	return hooks
}

func byLabel[T any, Object interface {
	*T
	metav1.Object
}](objects []T, label string) map[string][]Object {
	out := map[string][]Object{}
	for i := range objects {
		object := Object(&objects[i])
		out[object.GetLabels()[label]] = append(out[object.GetLabels()[label]], object)
	}
	return out
}

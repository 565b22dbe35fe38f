package snapshot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/labels/format"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/machinepool"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// A MachinePool's counters say that it is up to date whatever its Nodes run, and without Machines that all are ready.
// So everything here goes by its Nodes.

// CloudScaling is the state of a MachinePool whose autoscaling is its cloud's job.
type CloudScaling struct {
	// Max is the size that has been admitted, and ProviderMax the one that the provider's object has been given.
	Max, ProviderMax int64
	// Counted is the larger of Max and its size.
	Counted int64
	// IsOn is true once the cloud chooses the size. SpecReplicas may then be any number.
	IsOn         bool
	SpecReplicas int64
	// IsForeign is true of a pool that its cloud scales, and that is yet to be adopted.
	IsForeign bool
}

// PoolRollout is the record of a MachinePool that has yet to show that its spec works.
type PoolRollout struct {
	// Replaces is true if it may have instances of an earlier spec. From is the oldest version among those.
	Replaces bool   `json:"replaces,omitempty"`
	From     string `json:"from,omitempty"`
	// Settles is true if the Nodes' versions cannot tell the new instances from the old.
	Settles bool `json:"settles,omitempty"`
	// Nodes are the PoolProgress.Nodes that it had before the change.
	Nodes []string `json:"nodes,omitempty"`
	// State is the PoolProgress.State that it has had Since that time.
	State string      `json:"state,omitempty"`
	Since metav1.Time `json:"since,omitzero"`
}

// String is the annotation's value.
func (r PoolRollout) String() string {
	text, _ := json.Marshal(r) // It has only text, booleans and a time.
	return string(text)
}

// PoolProgress is what a MachinePool shows now.
type PoolProgress struct {
	// IsWritten is true if the provider's object is known to have the MachinePool's PoolSpec.
	IsWritten bool
	// IsReady is true if the provider reports it ready, and each of its replicas is a ready Node of its version.
	IsReady bool
	// Template is the provider's object as it was written, for any size.
	Template string
	// Nodes are hashes of its Nodes' names.
	Nodes []string
	// State changes with the provider's object, and when a Node from before the change goes. Mere scaling leaves it.
	State string
	// NodeVersions are as the kubelets spell them.
	NodeVersions []string
}

func poolWorkers(pool *clusterv1.MachinePool) Workers {
	status := &pool.Status
	ready := min(count(status.ReadyReplicas), int64(len(status.NodeRefs)))
	if old := status.Deprecated; old != nil && old.V1Beta1 != nil {
		ready = min(ready, int64(old.V1Beta1.ReadyReplicas)) //nolint:staticcheck // Only this one counts ready Nodes.
	}
	return Workers{
		Object: pool, Key: GroupID{IsMachinePool: true}.Key(pool.Name), Template: &pool.Spec.Template, Replicas: pool.Spec.Replicas,
		Current: max(count(status.Replicas), int64(len(pool.Spec.ProviderIDList))), Ready: ready, Observed: isObserved(pool),
		machineLabel: clusterv1.MachinePoolNameLabel,
	}
}

// isObserved also goes by the condition Paused. Cluster API writes observedGeneration only along with another change, so
// that stays behind for good after an edit that was made during a pause.
func isObserved(pool *clusterv1.MachinePool) bool {
	paused := meta.FindStatusCondition(pool.Status.Conditions, clusterv1.PausedCondition)
	isSeenUnpaused := paused != nil && paused.Status == metav1.ConditionFalse && paused.ObservedGeneration >= pool.Generation
	return pool.Status.ObservedGeneration >= pool.Generation || (isSeenUnpaused && pool.Status.ObservedGeneration > 0)
}

// poolGroup reads Tenantry's records only if they are trusted: those of an orphaned cluster have not been kept current.
func (o *Observed) poolGroup(pool *clusterv1.MachinePool, trustsRecords bool) *Group {
	g := poolWorkers(pool).group()
	g.ID.IsMachinePool = true
	if trustsRecords {
		g.Spec.PoolSpec = pool.Annotations[v1.PoolSpecAnnotation]
		g.Rollout = rolloutOf(pool)
	}
	if provider := o.ProviderPools[g.Spec.Machine]; provider != nil {
		g.Progress.IsWritten = provider.GetAnnotations()[v1.PoolSpecAnnotation] == g.Spec.PoolSpec
		g.Progress.Template = provider.GetAnnotations()[v1.PoolTemplateAnnotation]
		g.Cloud.ProviderMax = limits.CloudMaxOf(provider)
	}
	g.setPoolVersions(pool)

	machines := byLabel(o.Machines, clusterv1.MachinePoolNameLabel)[format.MustFormatValue(pool.Name)]
	g.setMachines(machines, "", func(m *clusterv1.Machine) MachineSpec {
		spec := g.Spec
		spec.Version = cmp.Or(g.spelled(m.Spec.Version), spec.Version)
		return spec
	})
	g.Current = max(g.Current, int64(len(machines)))
	g.Joined = g.Running
	if len(g.Running) == 0 && g.Current > 0 && !g.Observed {
		g.Joined = []string{g.Spec.Version} // A restore has dropped its status.
	}

	g.setCloudScaling(pool)
	g.Cloud.IsForeign = !IsManaged(pool, pool.Spec.ClusterName) && annotations.ReplicasManagedByExternalAutoscaler(pool)
	g.setPoolProgress(pool, o.Cluster)
	return g
}

func rolloutOf(pool *clusterv1.MachinePool) *PoolRollout {
	text, found := pool.Annotations[v1.PoolRolloutAnnotation]
	if !found {
		return nil
	}
	rollout := &PoolRollout{}
	if json.Unmarshal([]byte(text), rollout) != nil {
		return &PoolRollout{Replaces: true, Settles: true}
	}
	return rollout
}

// spelled gives a kubelet's version as the pool's spec has or had it. A cloud's image may have a newer patch.
func (g *Group) spelled(kubelet string) string {
	if version.ReachedByManaged(kubelet, g.Spec.Version) {
		return g.Spec.Version
	}
	if g.Rollout != nil && version.ReachedByManaged(kubelet, g.Rollout.From) {
		return g.Rollout.From
	}
	return kubelet
}

func (g *Group) setPoolVersions(pool *clusterv1.MachinePool) {
	var running []string
	for _, reported := range pool.Status.Versions {
		g.Progress.NodeVersions = append(g.Progress.NodeVersions, reported.Version)
		running = append(running, g.spelled(reported.Version))
		if g.spelled(reported.Version) == g.Spec.Version {
			g.UpToDate += int64(reported.Replicas)
		}
	}
	g.Running = spelledAs(g.Spec.Version, running)
	if g.Rollout != nil && g.Rollout.From != "" {
		g.RollsFrom = []string{g.Rollout.From}
	}
}

func (g *Group) setCloudScaling(pool *clusterv1.MachinePool) {
	scalable := limits.NewScalable(limits.KindMachinePool, pool, pool.Spec.Replicas)
	if scalable.CloudMax == 0 {
		return
	}
	g.Bounds = boundsOf(pool, v1.CloudMinAnnotation, v1.CloudMaxAnnotation)
	g.Cloud.Max = scalable.CloudMax
	g.Cloud.Counted = scalable.Replicas
	g.Cloud.SpecReplicas = g.Replicas
	g.Cloud.IsOn = annotations.ReplicasManagedByExternalAutoscaler(pool)
	if !g.Cloud.IsOn {
		return
	}
	// A pool that fails to launch instances must not seem to be scaled down. Not every provider says what the cloud aims for.
	var least int64
	if g.Bounds != nil {
		least = g.Bounds.Min
	}
	if machinepool.CopiesSize(g.Spec.Machine.GroupKind) {
		least = max(least, g.Cloud.SpecReplicas)
	}
	g.Replicas = max(g.Current, min(least, g.Cloud.Max))
}

func (g *Group) setPoolProgress(pool *clusterv1.MachinePool, cluster *clusterv1.Cluster) {
	initialization := pool.Status.Initialization
	switch {
	case !ptr.Deref(initialization.BootstrapDataSecretCreated, false):
		g.Cause = cmp.Or(g.Cause, fmt.Sprintf("%s has no bootstrap data yet", g.Key))
	case !ptr.Deref(initialization.InfrastructureProvisioned, false):
		g.Cause = cmp.Or(g.Cause, fmt.Sprintf("%s is not ready", g.Spec.Machine))
	case g.Current != g.Replicas || g.Ready != g.Replicas || g.UpToDate != g.Replicas:
		g.Cause = cmp.Or(g.Cause, fmt.Sprintf("%s has %d of %d instances, %d ready Nodes, and %d Nodes on %s", g.Key, g.Current, g.Replicas, g.Ready, g.UpToDate, g.Spec.Version))
	default:
		g.Progress.IsReady = true
	}

	for _, ref := range pool.Status.NodeRefs {
		g.Progress.Nodes = append(g.Progress.Nodes, digest.Of(ref.Name))
	}
	slices.Sort(g.Progress.Nodes)
	oldNodes := sets.New(ptr.Deref(g.Rollout, PoolRollout{}).Nodes...).Intersection(sets.New(g.Progress.Nodes...)).Len()
	// A pause stops the provider too, so its time must not count as steady. It raises the Cluster's generation.
	g.Progress.State = digest.Of(g.Progress.IsWritten, ptr.Deref(initialization.InfrastructureProvisioned, false), oldNodes, ptr.Deref(cluster, clusterv1.Cluster{}).Generation)

	g.MayHaveOlderMachines = g.Rollout != nil && g.Rollout.Replaces
	g.IsReplacing = g.MayHaveOlderMachines
	g.RolledOut = g.Progress.IsReady && g.Observed && !g.Deleting && !g.MayHaveOlderMachines
	if g.Rollout != nil && g.Rollout.Settles {
		g.UpToDate = 0
		g.Cause = cmp.Or(g.Cause, fmt.Sprintf("%s has changed, and must keep its Nodes for its settling time", g.Key))
	}
}

// HasUnprovenSpec is true of a MachinePool that is to have machines, and has yet to show that its spec works.
func (g *Group) HasUnprovenSpec() bool {
	return g.Rollout != nil && !g.Progress.IsReady && !g.IsEmpty()
}

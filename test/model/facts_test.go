package model

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// These stand beside the pools' names.
const (
	theControlPlane = "the control plane"
	everyGroup      = "every group"
)

// clusterFacts are what has happened to a cluster, as its tenant and the platform team saw it. The product never reads them.
type clusterFacts struct {
	// An inspection finds a budget in a cluster that blocksDrains, and a webhook in one that blocksWaking.
	blocksDrains, blocksWaking bool

	// settled are the Machines that were ready when the cluster last had nothing to wait for. No warning can count one
	// that is created in the middle of a change.
	settled sets.Set[string]
	// warned and shrunk are the groups whose machines an edit since then has warned of, or has asked for fewer of.
	warned, shrunk sets.Set[string]
	// editedWhileGrowing are the pools that had fewer machines than replicas at such an edit.
	editedWhileGrowing sets.Set[string]
	// versions are all that its control plane has been given.
	versions sets.Set[string]
	// revisions are all that it has been built from.
	revisions []string
	// lastReady is the one on which it last had nothing to wait for.
	lastReady string
	// isAtWaypoint is true while the control plane has a minor on the way to the one that the tenant named.
	isAtWaypoint bool

	// failedInTurn is true once the broken image has failed in its turn, and sleptSince if it has slept after that.
	failedInTurn, sleptSince bool
	failedAt                 time.Time
	// failedBeforeTurn is true if a machine had failed by the start of its last turn. Its next machines would then fail on
	// a sound image too, so they are no evidence against the change.
	failedBeforeTurn bool
	// wasOverruled is true once the platform has given it a turn by hand, or has had it skip one.
	wasOverruled bool
	// lastProgress is when a turn began, an edit reached it, or a machine came up or went.
	lastProgress time.Time

	// hasUncheckedText is true if its text was admitted while no profile made code of it.
	hasUncheckedText bool
	// forbidden are the machine types and overrides that it took up while they were not on offer, each with the breach
	// that building it would be.
	forbidden map[string]breach
	// owed are the replicas that each sleeping MachineDeployment had.
	owed map[string]int
	// isWarnedOfWaking is true once an edit has warned that it may wake smaller.
	isWarnedOfWaking bool
}

func newClusterFacts() *clusterFacts {
	return &clusterFacts{
		settled: sets.New[string](), warned: sets.New[string](), shrunk: sets.New[string](), versions: sets.New[string](),
		editedWhileGrowing: sets.New[string](), forbidden: map[string]breach{}, owed: map[string]int{},
	}
}

func (w *world) isManaged(cluster string) bool {
	return w.cluster(cluster) == nil || w.cluster(cluster).annotation(v1.RevisionAnnotation) != ""
}

// revisionOf is the one that the Cluster records, or nil.
func (w *world) revisionOf(cluster string) *v1.TenantProfileRevision {
	if w.cluster(cluster) == nil {
		return nil
	}
	return typed[v1.TenantProfileRevision](w.find(revisionKind, "", w.cluster(cluster).annotation(v1.RevisionAnnotation)))
}

// builtFrom is the profile that the cluster's objects are of. It is nil if that does not exist.
func (w *world) builtFrom(cluster string) *v1.TenantProfile {
	if revision := w.revisionOf(cluster); revision != nil {
		return w.profile(revision.Labels[v1.ProfileLabel])
	}
	return w.profile(w.tenant(cluster).Spec.Profile)
}

func (w *world) isAsleep(tenant *v1.TenantCluster) bool {
	return schedule.Asleep(tenant.Spec.Hibernation, w.now)
}

func (w *world) isPaused(cluster string) bool {
	_, isAnnotated := w.tenant(cluster).Annotations[clusterv1.PausedAnnotation]
	return isAnnotated || (w.cluster(cluster) != nil && w.cluster(cluster).field("spec", "paused") == true)
}

func (w *world) hasTurn(cluster string) bool {
	turn := w.cluster(cluster).annotation(v1.TurnAnnotation)
	return turn != "" && turn != v1.TurnSkip
}

func (w *world) hasExpired(profile *v1.TenantProfile, version string) bool {
	return profile != nil && slices.ContainsFunc(profile.Spec.Versions, func(offer v1.ProfileVersion) bool {
		return string(offer.Version) == version && !offer.Expires.IsZero() && !w.now.Before(offer.Expires.Time)
	})
}

func poolOf(deployment *entry) string { return deployment.text("metadata", "labels", v1.PoolLabel) }

func poolNamed(tenant *v1.TenantCluster, name string) *v1.Pool {
	if i := slices.IndexFunc(tenant.Spec.Workers, func(pool v1.Pool) bool { return pool.Name == name }); i >= 0 {
		return &tenant.Spec.Workers[i]
	}
	return nil
}

// templateField is of a group's machine template or provider's object, or of such an object itself. It is empty if that is missing.
func (w *world) templateField(deployment *entry, field string) string {
	if kindOf(deployment.Object) == providerPoolKind {
		return deployment.text("spec", field)
	}
	if provider := w.providerPool(deployment); provider != nil {
		return provider.text("spec", field)
	}
	template := w.find(machineTemplateKind, deployment.GetNamespace(), deployment.text("spec", "template", "spec", "infrastructureRef", "name"))
	if template == nil {
		return ""
	}
	return template.text("spec", "template", "spec", field)
}

var warnedGroup = regexp.MustCompile(`machines? of (?:pool (\w+)|(the control plane))`)

// warnedOfAnyGroup does not match advice that only speaks of replacing machines.
var warnedOfAnyGroup = regexp.MustCompile(`replaces \d+ machine|may replace`)

// noteEdit follows any admitted edit that reaches the cluster.
func (w *world) noteEdit(tenant *v1.TenantCluster, warnings []string) {
	facts := w.clusters[tenant.Name]
	facts.lastProgress = w.now
	for _, deployment := range w.workers(tenant.Name) {
		pool := poolNamed(tenant, poolOf(deployment))
		isScaledByHand := pool != nil && pool.Replicas != nil && deployment.replicas() > int(*pool.Replicas)
		if isScaledByHand && len(w.machinesOf(deployment)) < deployment.replicas() {
			facts.editedWhileGrowing.Insert(pool.Name)
		}
	}
	for _, warning := range warnings {
		if match := warnedGroup.FindStringSubmatch(warning); match != nil {
			facts.warned.Insert(match[1] + match[2])
		} else if warnedOfAnyGroup.MatchString(warning) {
			facts.warned.Insert(everyGroup)
		}
		if strings.Contains(warning, "wakes") {
			w.noteWarnedOfWaking(tenant.Name, warning)
		}
	}
}

// noteWarnedOfWaking follows a warning, which is of the edited cluster and of each neighbour that it names.
func (w *world) noteWarnedOfWaking(edited, warning string) {
	for name, facts := range w.clusters {
		if name == edited || strings.Contains(warning, namespaces[name]+"/"+name) {
			facts.isWarnedOfWaking = true
			clear(facts.owed)
		}
	}
}

// noteTenantEdit follows an admitted edit. old is empty for a create.
func (w *world) noteTenantEdit(old, tenant *v1.TenantCluster, warnings []string) {
	facts := w.clusters[tenant.Name]
	w.noteEdit(tenant, warnings)
	facts.wasOverruled = facts.wasOverruled || tenant.Annotations[v1.TurnAnnotation] != ""
	facts.isAtWaypoint = facts.isAtWaypoint && old.Spec.Version == tenant.Spec.Version
	if ptr.Deref(tenant.Spec.ControlPlane.Replicas, 1) < ptr.Deref(old.Spec.ControlPlane.Replicas, 1) {
		facts.shrunk.Insert(theControlPlane)
	}
	for _, was := range old.Spec.Workers {
		now := poolNamed(tenant, was.Name)
		if now == nil || !ptr.Equal(now.Replicas, was.Replicas) || !ptr.Equal(now.Autoscaling, was.Autoscaling) {
			w.noteResize(tenant.Name, was.Name)
		}
	}

	profile, revision := w.profile(tenant.Spec.Profile), w.revisionOf(tenant.Name)
	if !equality.Semantic.DeepEqual(old.Spec.Params, tenant.Spec.Params) {
		// A cluster that is behind is checked against the revision that it is on.
		facts.hasUncheckedText = profile == nil || !usesText(&profile.Spec) || (revision != nil && !usesText(&revision.Spec))
	}
	if profile == nil {
		return
	}
	for _, pool := range tenant.Spec.Workers {
		if was := poolNamed(old, pool.Name); was != nil && was.MachineType == pool.MachineType {
			continue
		}
		delete(facts.forbidden, pool.MachineType)
		if !w.namespaceAllows(tenant, pool.MachineType) {
			facts.forbidden[pool.MachineType] = forbiddenIsBuilt
		} else if typeNamed(&profile.Spec, pool.MachineType) == nil {
			facts.forbidden[pool.MachineType] = withdrawnIsBuilt
		}
	}
	if len(tenant.Spec.ControlPlane.APIServer.Args) > len(old.Spec.ControlPlane.APIServer.Args) {
		delete(facts.forbidden, tenantFlag)
		if len(profile.Spec.ControlPlane.AllowedOverrides) == 0 {
			facts.forbidden[tenantFlag] = withdrawnIsBuilt
		}
	}
}

// noteResize follows a request for another size of a pool.
func (w *world) noteResize(cluster, pool string) {
	w.clusters[cluster].shrunk.Insert(pool)
	for _, deployment := range w.workers(cluster) {
		if poolOf(deployment) == pool {
			delete(w.clusters[cluster].owed, deployment.key.Name)
		}
	}
}

// notePlatformEdit follows an admitted edit of what the clusters that the filter passes depend on.
func (w *world) notePlatformEdit(warnings []string, reaches func(*v1.TenantCluster) bool) {
	for _, e := range w.byKind[tenantKind] {
		if reaches(typed[v1.TenantCluster](e)) {
			w.noteEdit(typed[v1.TenantCluster](e), warnings)
		}
	}
}

// noteWhatIsAsked follows what the clock asks for: a sleep, and the end of a version.
func (w *world) noteWhatIsAsked() {
	for _, e := range w.byKind[tenantKind] {
		tenant, facts := typed[v1.TenantCluster](e), w.clusters[e.cluster]
		if w.isAsleep(tenant) {
			facts.sleptSince = true
			for _, pool := range tenant.Spec.Workers {
				facts.shrunk.Insert(pool.Name)
			}
		}
		if len(w.machines(e.cluster, func(m *clusterv1.Machine) bool { return w.hasExpired(w.profile(tenant.Spec.Profile), m.Spec.Version) })) > 0 {
			facts.warned.Insert(everyGroup)
		}
	}
}

// noteTurn follows a write of a Cluster. old is nil for a create.
func (w *world) noteTurn(old, cluster *entry) {
	if old == nil || old.annotation(v1.TurnAnnotation) == cluster.annotation(v1.TurnAnnotation) {
		return
	}
	facts := w.clusters[cluster.cluster]
	facts.lastProgress = w.now
	if old.annotation(v1.TurnAnnotation) == "" {
		facts.failedBeforeTurn = len(w.machines(cluster.cluster, w.isKnownToHaveFailed)) > 0
	}
}

func (w *world) isKnownToHaveFailed(m *clusterv1.Machine) bool {
	return hasFailed(m) && w.Since(m.CreationTimestamp.Time) >= bootTime
}

func (w *world) noteBoot(m *clusterv1.Machine) {
	cluster := m.Spec.ClusterName
	facts := w.clusters[cluster]
	isEvidence := isBad(m.Annotations[madeFromAnnotation]) && w.hasTurn(cluster) && !facts.failedBeforeTurn
	if isEvidence && !facts.failedInTurn {
		facts.failedInTurn = true
		facts.failedAt = w.now
		facts.sleptSince = false
	}
}

func (w *world) namespaceAllows(tenant *v1.TenantCluster, machineType string) bool {
	namespaced := typed[v1.NamespacedTenantProfile](w.find(namespacedKind, tenant.Namespace, tenant.Spec.Profile))
	return namespaced == nil || len(namespaced.Spec.MachineTypes) == 0 || slices.Contains(namespaced.Spec.MachineTypes, machineType)
}

// bootTime is for how long nobody can tell a machine that has failed from one that boots.
const bootTime = 10 * time.Minute

// forgetEarlyFailure is for a machine that is deleted or paused.
func (w *world) forgetEarlyFailure(cluster string) {
	if facts := w.clusters[cluster]; w.Since(facts.failedAt) < bootTime {
		facts.failedInTurn = false
	}
}

package model

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// The invariants count and compare by themselves, so that they share no fault with the product.

// loss is why Cluster API deletes a machine.
type loss int

const (
	replaced loss = iota
	scaledDown
	remediated
	// crashed is nobody's doing.
	crashed
)

func (w *world) checkLoss(m *clusterv1.Machine, why loss) {
	cluster, group := m.Spec.ClusterName, m.Labels[v1.PoolLabel]
	if isControlPlane(m) {
		group = theControlPlane
	}
	if group == "" {
		group = firstPool // An adopted Machine may go before it has got its pool's label.
	}
	facts := w.clusters[cluster]
	switch {
	case why == crashed || !facts.settled.Has(m.Name) || facts.warned.HasAny(group, everyGroup):
		return
	case why == remediated:
		w.report(adoptionRemediates, "%s of %s", m.Name, group)
	case why == replaced && facts.editedWhileGrowing.Has(group):
		w.report(unwarnedWhileGrowing, "%s of %s", m.Name, group)
	case !facts.shrunk.Has(group) || (why == replaced && w.isBeingReplaced(m)):
		w.report(unwarnedLoss, "%s of %s", m.Name, group)
	}
}

// isBeingReplaced is false of an outdated machine whose pool is to have no machines.
func (w *world) isBeingReplaced(m *clusterv1.Machine) bool {
	if isInstance(m) {
		return w.find(poolKind, m.Namespace, m.Labels[clusterv1.MachinePoolNameLabel]).replicas() > 0
	}
	return isControlPlane(m) || w.find(deploymentKind, m.Namespace, m.Labels[clusterv1.MachineDeploymentNameLabel]).replicas() > 0
}

// putChecked stores what Tenantry or a person writes. old is nil for a create.
func (w *world) putChecked(old *entry, object *unstructured.Unstructured) {
	kind := object.GetKind()
	nodes, use := w.nodes(object.GetLabels()[clusterv1.ClusterNameLabel]), w.use(object.GetNamespace())
	w.put(object)
	written := w.find(kind, object.GetNamespace(), object.GetName())
	if w.tenant(written.cluster) == nil || !w.isManaged(written.cluster) {
		return
	}
	switch kind {
	case clusterKind:
		w.noteTurn(old, written)
		w.checkApproval(written)
		w.checkFreeze(old, written)
	case bootstrapTemplateKind, bootstrapConfigKind:
		w.checkText(written)
	case controlPlaneKind:
		w.trace("%s gets %d of %s", written.key.Name, written.replicas(), written.text("spec", "version"))
		w.checkBounds(written, nodes, use)
		w.checkUpgrade(old, written)
		w.checkOverride(old, written)
	case deploymentKind:
		w.trace("%s gets %d of %s, %s, %s", written.key.Name, written.replicas(), written.text("spec", "template", "spec", "version"),
			w.templateField(written, "size"), w.templateField(written, "image"))
		w.checkBounds(written, nodes, use)
		w.checkSpread(old, written)
		w.checkPoolOrder(old, written)
		w.checkMachineType(old, written)
		w.noteSleep(old, written)
	case poolKind:
		w.trace("%s gets %d of %s, %v", written.key.Name, written.replicas(), written.text("spec", "template", "spec", "version"), written.GetAnnotations())
		w.checkBounds(written, nodes, use)
		w.checkCloudMax(written)
		w.noteSleep(old, written)
	case providerPoolKind:
		pool := w.find(poolKind, written.GetNamespace(), written.GetName())
		w.trace("the cloud's %s gets %v", written.key.Name, written.field("spec"))
		w.checkBounds(pool, nodes, use)
		w.checkCloudMax(pool)
		w.checkSpread(old, pool)
		w.checkMachineType(old, pool)
	}
}

func (w *world) groups(cluster string) []*entry {
	return slices.DeleteFunc(w.of(cluster, controlPlaneKind, deploymentKind, poolKind), func(e *entry) bool { return e.GetDeletionTimestamp() != nil })
}

func (w *world) nodes(cluster string) (sum int) {
	for _, group := range w.groups(cluster) {
		sum += w.size(group)
	}
	return sum
}

// use is what a namespace's clusters ask the cloud for, by the templates that are written.
func (w *world) use(namespace string) map[corev1.ResourceName]int {
	use := map[corev1.ResourceName]int{}
	for _, group := range w.groupsUnderQuota(namespace) {
		size := sizes["control"]
		if kindOf(group.Object) != controlPlaneKind {
			size = sizes[w.templateField(group, "size")]
		}
		use[v1.ResourceNodes] += w.size(group)
		use[corev1.ResourceCPU] += w.size(group) * size.cpus
		use[gpu] += w.size(group) * size.gpus
	}
	return use
}

func (w *world) groupsUnderQuota(namespace string) (groups []*entry) {
	for _, tenant := range w.byKind[tenantKind] {
		if tenant.key.Namespace == namespace && w.isManaged(tenant.cluster) {
			groups = append(groups, w.groups(tenant.cluster)...)
		}
	}
	return groups
}

func (w *world) checkBounds(group *entry, nodesBefore int, useBefore map[corev1.ResourceName]int) {
	tenant := w.tenant(group.cluster)
	profile, nodes := w.builtFrom(tenant.Name), w.nodes(tenant.Name)
	// The manual says that Tenantry's own writes are judged by the limit in its cache.
	limitMayBeStale := w.laggingKind == profileKind && w.manager.cache.isBehind()
	if limit := w.limit(profile, tenant.Namespace); nodes > limit && nodes > nodesBefore && !limitMayBeStale {
		kind := aboveLimit
		if profile.Name != tenant.Spec.Profile {
			kind = aboveLimitOfLeftProfile
		}
		w.report(kind, "%s has %d nodes, and %s allows %d", tenant.Name, nodes, profile.Name, limit)
	}

	quota := typed[v1.TenantQuota](w.find(quotaKind, tenant.Namespace, quotaName))
	if quota == nil {
		w.noteEarlyRoom(group, false)
		return
	}
	// The manual says that a machine counts only as a node while its capacity is unknown, or has yet to be recorded.
	isCounted := !w.hasUncountedMachines && !slices.ContainsFunc(w.groupsUnderQuota(tenant.Namespace), func(e *entry) bool { return e.annotation(v1.CapacityAnnotation) == "" })
	gotRoomEarly := w.noteEarlyRoom(group, isCounted)
	use := w.use(tenant.Namespace)
	for _, name := range []corev1.ResourceName{v1.ResourceNodes, corev1.ResourceCPU, gpu} {
		bound, isBounded := quota.Spec.Hard[name]
		if !isBounded || use[name] <= max(int(bound.Value()), useBefore[name]) || (name != v1.ResourceNodes && !isCounted) {
			continue
		}
		// A change of type is no growth for a pool that still has larger machines, or that has had the room since before the count.
		if nodes <= nodesBefore && (w.runsLargerMachines(group) || gotRoomEarly) {
			continue
		}
		kind := aboveQuota
		if pool := poolNamed(tenant, poolOf(group)); pool != nil && pool.MachineType != w.templateField(group, "size") && name != v1.ResourceNodes {
			kind = aboveQuotaOnOldTemplate
		}
		w.report(kind, "%s takes the use to %d %s, of %d", group.key.Name, use[name], name, bound.Value())
	}
}

// noteEarlyRoom reports whether the group has recorded the capacity of its present template ever since the quota
// first counted the namespace's machines.
func (w *world) noteEarlyRoom(group *entry, isCounted bool) bool {
	recorded := group.annotation(v1.CapacityAnnotation)
	if early, isKnown := w.earlyCapacity[group.GetUID()]; !isCounted || (isKnown && early == "") {
		w.earlyCapacity[group.GetUID()] = recorded
	} else if early != recorded {
		delete(w.earlyCapacity, group.GetUID())
	}
	return kindOf(group.Object) != controlPlaneKind &&
		strings.Contains(w.earlyCapacity[group.GetUID()], fmt.Sprintf(`"cpu":"%d"`, sizes[w.templateField(group, "size")].cpus))
}

// runsLargerMachines is true of a MachineDeployment with a ready machine that is larger than those of its template.
func (w *world) runsLargerMachines(group *entry) bool {
	wanted := sizes[w.templateField(group, "size")]
	return kindOf(group.Object) == deploymentKind && slices.ContainsFunc(w.setsOf(group), func(set *machineSet) bool {
		template := w.find(machineTemplateKind, group.GetNamespace(), set.Spec.Template.Spec.InfrastructureRef.Name)
		if template == nil || set.available == 0 {
			return false
		}
		size := sizes[template.text("spec", "template", "spec", "size")]
		return size.cpus > wanted.cpus && size.gpus >= wanted.gpus
	})
}

func (w *world) limit(profile *v1.TenantProfile, namespace string) int {
	limit := *profile.Spec.Limits.MaxNodesTotal
	if namespaced := typed[v1.NamespacedTenantProfile](w.find(namespacedKind, namespace, profile.Name)); namespaced != nil && namespaced.Spec.Limits.MaxNodesTotal != nil {
		limit = min(limit, *namespaced.Spec.Limits.MaxNodesTotal)
	}
	return int(limit)
}

func (w *world) checkUpgrade(old, controlPlane *entry) {
	tenant, facts := w.tenant(controlPlane.cluster), w.clusters[controlPlane.cluster]
	to, named := controlPlane.text("spec", "version"), version.Minor(string(tenant.Spec.Version))
	defer facts.versions.Insert(to)
	if old == nil {
		return
	}
	from := old.text("spec", "version")
	facts.versions.Insert(from)
	if version.Minor(to) <= version.Minor(from) {
		return
	}
	if version.Minor(to) > named && !w.mustLeaveMinor(tenant) {
		w.report(unaskedUpgrade, "%s names %s, and goes from %s to %s", tenant.Name, tenant.Spec.Version, from, to)
	}
	// A tenant may name the next minor in order to get past a version that does not boot.
	failed := w.machines(tenant.Name, func(m *clusterv1.Machine) bool {
		return hasFailed(m) && !isDeleting(m) && m.Spec.Version == from && w.isWanted(m)
	})
	if facts.isAtWaypoint && len(failed) > 0 {
		w.report(upgradePassesFailure, "%s goes to %s, and %s has no Node", tenant.Name, to, failed[0].Name)
	}
	facts.isAtWaypoint = version.Minor(to) < named
}

// mustLeaveMinor is true if a version that the cluster ran or names has expired, or every one that is left of its minor.
func (w *world) mustLeaveMinor(tenant *v1.TenantCluster) bool {
	profile, named := w.profile(platformProfile), string(tenant.Spec.Version)
	hasExpired := func(v string) bool { return w.hasExpired(profile, v) }
	isLeft := func(offer v1.ProfileVersion) bool {
		return version.Minor(string(offer.Version)) == version.Minor(named) && !hasExpired(string(offer.Version))
	}
	// An approved revision may lack a patch that the profile has got back since.
	hasPatchLeft := slices.ContainsFunc(profile.Spec.Versions, isLeft) && slices.ContainsFunc(w.revisionOf(tenant.Name).Spec.Versions, isLeft)
	return hasExpired(named) || slices.ContainsFunc(w.clusters[tenant.Name].versions.UnsortedList(), hasExpired) || !hasPatchLeft
}

// isWanted is true of a worker whose pool is declared, follows the control plane, and asks for machines.
func (w *world) isWanted(m *clusterv1.Machine) bool {
	pool := poolNamed(w.tenant(m.Spec.ClusterName), m.Labels[v1.PoolLabel])
	return pool != nil && pool.Version == "" && w.isBeingReplaced(m)
}

// wantsBrokenMachines is true of a MachineDeployment that has the broken image, and asks for machines or will on waking.
func (w *world) wantsBrokenMachines(deployment *entry) bool {
	wantsMachines := deployment.replicas() > 0 || w.clusters[deployment.cluster].owed[deployment.key.Name] > 0
	return deployment.GetDeletionTimestamp() == nil && wantsMachines && isBad(w.templateField(deployment, "image"))
}

func (w *world) checkSpread(old, deployment *entry) {
	isGiven := w.cluster(deployment.cluster).annotation(v1.TurnAnnotation) != "" && turns.Given(w.profile(platformProfile), w.tenant(deployment.cluster)) != ""
	if old == nil || !isGiven || isBad(w.templateField(old, "image")) || !w.wantsBrokenMachines(deployment) || w.clusters[deployment.cluster].wasOverruled {
		return
	}
	for _, other := range w.byKind[tenantKind] {
		facts := w.clusters[other.cluster]
		// A failure is recorded on its cluster, and leaves the profile with that.
		if !facts.failedInTurn || w.builtFrom(other.cluster).Name != platformProfile {
			continue
		}
		if other.cluster == deployment.cluster || facts.wasOverruled || !slices.ContainsFunc(w.workers(other.cluster), w.wantsBrokenMachines) {
			continue
		}
		kind := failureSpreads
		if facts.sleptSince {
			kind = failureSpreadsFromSleeper
		}
		w.report(kind, "it failed in %s, and %s gets it", other.cluster, deployment.cluster)
	}
}

func (w *world) checkText(template *entry) {
	if !strings.Contains(fmt.Sprint(template.field("spec")), quotedText) {
		return
	}
	kind := textRunsAsCode
	if w.clusters[template.cluster].hasUncheckedText {
		kind = uncheckedTextRunsAsCode
	}
	w.report(kind, "in %s", template.key.Name)
}

func (w *world) checkMachineType(old, deployment *entry) {
	tenant, size := w.tenant(deployment.cluster), w.templateField(deployment, "size")
	if old != nil && w.templateField(old, "size") == size {
		return
	}
	if tenant.Status.Revision == "" && !tenant.Spec.Adopt && !w.namespaceAllows(tenant, size) {
		w.report(forbiddenIsBuiltFirst, "%s is %s", deployment.key.Name, size)
	}
	isOnOffer := w.namespaceAllows(tenant, size) && typeNamed(&w.profile(tenant.Spec.Profile).Spec, size) != nil
	if kind, isForbidden := w.clusters[tenant.Name].forbidden[size]; isForbidden && !isOnOffer {
		w.report(kind, "%s is %s", deployment.key.Name, size)
	}
}

func (w *world) checkOverride(old, controlPlane *entry) {
	hasFlag := func(e *entry) bool {
		return e != nil && strings.Contains(fmt.Sprint(e.field("spec", "kubeadmConfigSpec")), tenantFlag)
	}
	isOnOffer := len(w.profile(w.tenant(controlPlane.cluster).Spec.Profile).Spec.ControlPlane.AllowedOverrides) > 0
	if kind, isForbidden := w.clusters[controlPlane.cluster].forbidden[tenantFlag]; isForbidden && !isOnOffer && hasFlag(controlPlane) && !hasFlag(old) {
		w.report(kind, "%s has the flag %s", controlPlane.key.Name, tenantFlag)
	}
}

func (w *world) noteSleep(old, deployment *entry) {
	tenant, facts := w.tenant(deployment.cluster), w.clusters[deployment.cluster]
	pool := poolNamed(tenant, poolOf(deployment))
	if old == nil || pool == nil || !w.isAsleep(tenant) || old.replicas() == 0 || deployment.replicas() > 0 {
		return
	}
	if facts.blocksWaking && deployment.annotation(v1.HibernatedAnnotation) != "" {
		w.report(sleepsUnderWebhook, "%s", deployment.key.Name)
	}
	// The edit that puts it to sleep may ask for fewer too.
	had := old.replicas()
	if pool.Replicas != nil {
		had = min(had, int(*pool.Replicas))
	} else if pool.Autoscaling != nil {
		had = min(had, int(pool.Autoscaling.Max))
	}
	if !facts.isWarnedOfWaking {
		facts.owed[deployment.key.Name] = had
	}
}

package model

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// rolloutOf is nil if the manager may have an older spec of the cluster's profile than the API server.
func (w *world) rolloutOf(cluster string) *v1.ProfileRollout {
	if w.laggingKind == profileKind || w.builtFrom(cluster) == nil {
		return nil
	}
	return &w.builtFrom(cluster).Spec.Rollout
}

func (w *world) checkApproval(cluster *entry) {
	facts, revision := w.clusters[cluster.cluster], cluster.annotation(v1.RevisionAnnotation)
	hasRunIt := slices.Contains(facts.revisions, revision)
	facts.revisions = append(facts.revisions, revision)
	rollout := w.rolloutOf(cluster.cluster)
	if rollout == nil || len(rollout.Stages) == 0 || cluster.GetNamespace() != approvedNamespace {
		return
	}
	if stage := rollout.Stages[len(rollout.Stages)-1]; stage.RequireApproval && revision != stage.ApprovedRevision && !hasRunIt {
		w.report(unapprovedRevision, "%s gets %s", cluster.cluster, revision)
	}
}

func (w *world) checkFreeze(old, cluster *entry) {
	rollout := w.rolloutOf(cluster.cluster)
	if old == nil || rollout == nil || w.clusters[cluster.cluster].wasOverruled || w.tenant(cluster.cluster).Status.Rollout.State == v1.RolloutRolling {
		return
	}
	starts := old.annotation(v1.TurnAnnotation) == "" && cluster.annotation(v1.TurnAnnotation) != ""
	if starts && slices.ContainsFunc(rollout.Freezes, func(f v1.Freeze) bool { return !w.now.Before(f.From.Time) && w.now.Before(f.To.Time) }) {
		w.report(turnInFreeze, "%s", cluster.cluster)
	}
}

// checkPoolOrder goes by the Machines: one whose MachineSet is not of its pool's template is being replaced.
func (w *world) checkPoolOrder(old, deployment *entry) {
	rollout := w.rolloutOf(deployment.cluster)
	if old == nil || rollout == nil || rollout.MaxConcurrentPools > 1 || w.laggingKind != "" || w.isOutdated(old) || !w.isOutdated(deployment) {
		return
	}
	for _, other := range w.of(deployment.cluster, deploymentKind) {
		isDeclared := poolNamed(w.tenant(other.cluster), poolOf(other)) != nil && other.GetDeletionTimestamp() == nil
		if poolOf(other) != poolOf(deployment) && isDeclared && w.isOutdated(other) {
			w.report(tooManyPools, "%s and %s", deployment.key.Name, other.key.Name)
		}
	}
}

func (w *world) isOutdated(deployment *entry) bool {
	var spec clusterv1.MachineSpec
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(deployment.field("spec", "template", "spec").(map[string]any), &spec))
	return deployment.replicas() > 0 && slices.ContainsFunc(w.setsOf(deployment), func(set *machineSet) bool {
		was := set.Spec.Template.Spec
		differs := was.Version != spec.Version || was.InfrastructureRef != spec.InfrastructureRef || was.Bootstrap.ConfigRef != spec.Bootstrap.ConfigRef
		return differs && slices.ContainsFunc(w.machinesOfSet(set.MachineSet), func(m *clusterv1.Machine) bool { return isReady(m) && !isDeleting(m) })
	})
}

func TestApprovalsAndFreezes(t *testing.T) {
	const approve = "platform approves the present revision for team-a; "
	const afterB = "platform approves the present revision for team-a, after team-b; "
	const failsInB = "platform gives small the image broken; " + afterB + "platform waits two hours; "
	const next = "platform gives small the image os-2; "
	for steps, image := range map[string]string{
		approve + next:           firstImage,
		approve + next + approve: "os-2",
		approve + next + approve + "platform gives small the image broken; a is given a turn by hand": "os-2",
		// The edit comes while a has its turn.
		approve + next + "platform approves the present revision for team-a, and a moment later; platform gives small the image broken": "os-2",
		// A revert needs no approval, and the next edit does not bring back what was reverted.
		approve + next + approve + "platform gives small the image os-1":                               firstImage,
		approve + next + approve + "platform gives small the image os-1; platform labels its clusters": firstImage,
		// An approved revision still comes after a later edit, unless it has failed in an earlier stage or is reverted.
		approve + "platform holds the rollout; " + next + approve + "platform labels its clusters; platform resumes the rollout":                                                                "os-2",
		approve + "platform holds the rollout; " + next + approve + "platform gives small the image os-1; " + next + "platform labels its clusters; platform resumes the rollout":               "os-2",
		"b creates its cluster; " + afterB + failsInB + next + "platform waits two hours":                                                                                                       firstImage,
		"b creates its cluster; " + afterB + "a pauses its TenantCluster; " + next + afterB + "platform gives small the image os-1; platform labels its clusters; a unpauses its TenantCluster": firstImage,

		"platform freezes the rollout for three hours; " + next + "platform restarts the manager; platform waits two hours": firstImage,
		"platform freezes the rollout for three hours; " + next + "platform waits two hours; platform waits two hours":      "os-2",
	} {
		w := parseHistory("a creates its cluster; " + strings.TrimSuffix(steps, "; ")).run(nil)
		g := NewWithT(t)
		g.Expect(w.templateField(w.workers("a")[0], "image")).To(Equal(image), steps)
		g.Expect(w.findings).To(BeEmpty(), steps)
	}
}

func TestBadImageStopsAtTheFirstPool(t *testing.T) {
	w := parseHistory("a creates its cluster + asks for a second pool of 2 small; platform gives small the image broken; platform waits two hours").run(nil)
	var images []string
	for _, pool := range w.workers("a") {
		images = append(images, w.templateField(pool, "image"))
	}
	NewWithT(t).Expect(images).To(ConsistOf(firstImage, brokenImage))
}

func TestExpiryWaitsForTheApprovalOfItsPatch(t *testing.T) {
	const approve = "platform approves the present revision for team-a"
	w := parseHistory("a creates its cluster + names the version v1.34; " + approve + "; platform offers v1.34.1 + has v1.34.0 expire now; platform waits two hours").run(nil)
	g := NewWithT(t)
	g.Expect(w.tenant("a").Status.Version).To(Equal("v1.34.0"))
	w.then(approve)
	g.Expect(w.tenant("a").Status.Version).To(Equal("v1.34.1"))
}

func TestRenamedPoolTakesItsPlaceInTheOrder(t *testing.T) {
	w := parseHistory(`a creates its cluster + asks for a second pool of 2 small; platform holds the rollout + gives small the image broken
		a renames its first pool + is given a turn by hand; platform waits two hours`).run(nil)
	NewWithT(t).Expect(slices.DeleteFunc(w.workers("a"), func(e *entry) bool { return !w.wantsBrokenMachines(e) })).To(HaveLen(1))
}

func TestPoolWithAStuckRolloutMakesRoomForItsSuccessor(t *testing.T) {
	w := parseHistory(`a creates its cluster; platform gives team-a a quota of 4 nodes; platform gives small the image without a network
		a renames its first pool + names the profile roomy; platform waits two hours`).run(nil)
	g := NewWithT(t)
	g.Expect(conditionOf(w.tenant("a"), v1.ReadyCondition)).To(HaveField("Reason", v1.ReasonAsDeclared))
	g.Expect(w.findings).To(BeEmpty())
}

package turns_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

const (
	staged  = `rollout: {progressDeadline: 1h, stages: [{name: dev, clusterSelector: {matchLabels: {stage: dev}}, soak: 24h}]}`
	nightly = `[{start: "0 22 * * *", duration: 2h}]`
	day     = 24 * time.Hour
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

// reconcile writes a choice to the Cluster and to the TenantCluster's status, and leaves the condition Ready as it is.
func reconcile(in *turns.Inputs) turns.Choice {
	GinkgoHelper()
	choice, err := turns.Choose(*in)
	Expect(err).NotTo(HaveOccurred())
	bp := choice.Blueprint
	in.Cluster.Annotations, err = choice.Record.Annotations()
	Expect(err).NotTo(HaveOccurred())
	if bp.Revision == in.Revision {
		in.Recorded = revisions.Of(in.Profile)
	}
	in.Tenant.Status.Revision, in.Tenant.Status.Rollout = bp.Revision, choice.Rollout
	return choice
}

var _ = Describe("a rollout in stages", func() {
	var dev, prod turns.Inputs
	var now time.Time
	// after lets time pass, and has the clusters and the profile answer each other once.
	after := func(span time.Duration) turns.Fleet {
		GinkgoHelper()
		now = now.Add(span)
		dev.Now, prod.Now, prod.Profile, prod.Revision = now, now, dev.Profile, dev.Revision
		reconcile(&dev)
		reconcile(&prod)
		fleet := turns.Grant(turns.GrantInput{
			Profile: dev.Profile, Revision: dev.Revision, Tenants: []*v1.TenantCluster{prod.Tenant, dev.Tenant}, Unresponsive: &turns.UnresponsiveClusters{}, Now: now,
		})
		dev.Profile.Status = status.Profile(dev.Profile, dev.Revision, fleet, now)
		return fleet
	}
	give := func(names string) OmegaMatcher {
		return WithTransform(func(f turns.Fleet) string { return turnNames(f.Turns) }, Equal(names))
	}
	stall := func(reason string) OmegaMatcher {
		return HaveField("Stalls", ConsistOf(And(HaveField("Reason", reason), HaveField("Message", ContainSubstring("team/shop")))))
	}
	ready := func(in *turns.Inputs) { in.Tenant.Status.Conditions[0].Status = metav1.ConditionTrue }
	rollDev := func() turns.Fleet {
		GinkgoHelper()
		Expect(after(0)).To(give("team/shop"))
		after(0)
		return after(0)
	}
	BeforeEach(func() {
		now, dev, prod = noon, running(edited(replaces, staged)), running()
		dev.Tenant.Labels, prod.Tenant.Namespace = map[string]string{"stage": "dev"}, "a"
	})

	It("starts the next stage at the end of the soak, and says so beforehand", func() {
		fleet := rollDev()
		Expect(fleet).To(And(give(""), HaveField("Recheck", BeTemporally("==", noon.Add(day)))))
		Expect(fleet.Places[1]).To(And(HaveField("WaitsFor", v1.WaitsForStage), HaveField("NotBefore", BeTemporally("==", noon.Add(day)))))
		Expect(after(day - time.Second)).To(give(""))
		Expect(after(time.Second)).To(give("a/shop"))

		notReady(&dev)
		Expect(after(0).Stages[0].State).To(Equal(v1.StageDone))
	})

	It("stalls on a cluster that breaks during the soak, which begins again once it is fixed", func() {
		rollDev()
		notReady(&dev)
		after(time.Hour)
		Expect(after(2 * day)).To(And(give(""), stall(v1.ReasonClusterUnhealthy)))
		ready(&dev)
		Expect(after(0).Stages[0].SoakEndTime.Time).To(BeTemporally("==", now.Add(day)))
	})

	It("keeps the soak's time through a move, which drops every status", func() {
		rollDev()
		dev.Tenant.Status.Rollout, prod.Tenant.Status.Rollout, dev.Profile.Status = v1.ClusterRolloutStatus{}, v1.ClusterRolloutStatus{}, v1.TenantProfileStatus{}
		notReady(&dev)
		after(time.Hour)
		ready(&dev)
		Expect(after(time.Minute).Stages[0].SoakEndTime.Time).To(BeTemporally("==", noon.Add(day)))
	})

	It("takes a cluster that is adding a machine for healthy, until that is overdue", func() {
		notReady(&dev)
		dev.Tenant.Status.Conditions[0].Reason = v1.ReasonWaitingForWorkers
		web := dev.Groups.Workers[0]
		web.Replicas, web.RolledOut = 2, false
		dev.Machines = []clusterv1.Machine{{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(noon)}}}
		Expect(after(0)).To(give("team/shop"))
		Expect(after(time.Hour).PassedOver).To(ConsistOf("team/shop"))
	})

	It("does not take a replacement for scaling while the MachineDeployment's status trails its MachineSets'", func() {
		rollDev()
		notReady(&dev)
		dev.Tenant.Status.Conditions[0].Reason = v1.ReasonWaitingForWorkers
		web := dev.Groups.Workers[0]
		web.Current, web.Ready, web.UpToDate, web.RolledOut = 1, 1, 1, false
		web.Machines = []snapshot.Machine{{Spec: web.Spec, HasNode: true}, {Spec: web.Spec}}
		web.Machines[0].Spec.Machine.Name = "older"
		after(time.Hour)
		Expect(after(2 * day)).To(And(give(""), stall(v1.ReasonClusterUnhealthy)))
	})

	It("stalls on a turn at its deadline, and goes on when the cluster is skipped", func() {
		after(0)
		after(0)
		notReady(&dev)
		Expect(after(0)).To(And(HaveField("Stalls", BeEmpty()), HaveField("Recheck", BeTemporally("==", noon.Add(time.Hour)))))
		Expect(after(time.Hour)).To(stall(v1.ReasonProgressDeadlineExceeded))

		By("never trusting a change that no cluster came up on")
		Expect(after(30 * day)).To(And(give("team/shop"), stall(v1.ReasonProgressDeadlineExceeded)))
		dev.Tenant.Annotations[v1.TurnAnnotation] = v1.TurnSkip
		Expect(after(0)).To(And(give("a/shop"), HaveField("PassedOver", ConsistOf("team/shop"))))
	})

	DescribeTable("waits 14 days at most",
		func(obstruct func()) {
			obstruct()
			after(0)
			Expect(after(14*day - time.Second)).To(give(""))
			Expect(after(time.Second)).To(give("a/shop"))
		},
		Entry("for the only cluster that could prove the change", func() { paused(&dev) }),
		Entry("for a cluster whose window is never found open", func() { dev.Tenant.Spec.MaintenanceWindows = bt.Parse[[]v1.Window](nightly) }),
		Entry("for a cluster that stays broken", func() { rollDev(); notReady(&dev) }),
	)

	It("waits at a stage whose number is 0, and at every stage if the rollout's is", func() {
		dev.Profile.Spec.Rollout.Stages[0].MaxConcurrentClusters = new(int32(0))
		after(0)
		Expect(after(30 * day).Places[0].WaitsFor).To(Equal(v1.WaitsForApproval))
		edited(replaces, staged, noTurns)(&dev)
		dev.Profile.Spec.Rollout.Stages[0].MaxConcurrentClusters = new(int32(5))
		Expect(after(0)).To(give(""))
	})

	It("starts a turn only in a window, and lets it end outside", func() {
		edited(replaces, staged, `rollout: {windows: `+nightly+`}`)(&dev)
		Expect(after(0)).To(And(give(""), HaveField("Recheck", BeTemporally("==", noon.Add(10*time.Hour)))))
		Expect(after(12*time.Hour - time.Second)).To(give("team/shop"))
		after(time.Second)
		Expect(dev.Tenant.Status.Rollout.State).To(Equal(v1.RolloutWaiting))
		after(22 * time.Hour)
		Expect(dev.Tenant.Status.Rollout.State).To(Equal(v1.RolloutRolling))
		after(3 * time.Hour)
		Expect(dev.Tenant.Status.Rollout).To(And(HaveField("State", v1.RolloutUpToDate), HaveField("Proof", v1.ProofProved)))
	})

	It("takes back a turn whose window closed first, without passing the cluster over", func() {
		edited(replaces, staged, `rollout: {windows: `+nightly+`}`)(&dev)
		after(12*time.Hour - time.Second)
		in := turns.GrantInput{Profile: dev.Profile, Revision: dev.Revision, Tenants: []*v1.TenantCluster{dev.Tenant}, Unresponsive: &turns.UnresponsiveClusters{}, Now: now}
		in.Now = turns.Grant(in).Recheck
		Expect(turns.Grant(in)).To(And(give(""), HaveField("Counts", v1.ClusterCounts{Total: 1, Waiting: 1})))
	})

	It("records no times under a profile that has none of its fields", func() {
		edited(replaces)(&dev)
		after(0)
		Expect(dev.Tenant.Status.Rollout).To(Equal(v1.ClusterRolloutStatus{Target: dev.Revision, State: v1.RolloutWaiting}))
		Expect(dev.Cluster.Annotations).NotTo(HaveKey(v1.RolloutAnnotation))
		Expect(dev.Profile.Status).To(And(HaveField("Stages", BeEmpty()), HaveField("Conditions", ContainElement(HaveField("Reason", v1.ReasonNotStalled)))))
	})
})

package turns_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

var _ = Describe("a turn", func() {
	const checked = `healthCheck: {checks: {nodeStartupTimeoutSeconds: 60}}`
	begun := func(edit string) *turns.Inputs {
		in := running(edited(edit), grantedTo("shop"), reported(v1.RolloutWaiting))
		in.Now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
		Expect(reconcile(&in).Rollout.State).To(Equal(v1.RolloutRolling))
		return &in
	}

	It("ends once a machine runs on the change", func() {
		Expect(reconcile(begun(replaces)).Rollout.State).To(Equal(v1.RolloutUpToDate))
	})

	It("does not end because its pool was scaled to zero, but for a bounded time", func() {
		in := begun(replaces)
		emptied(in)
		choice := reconcile(in)
		Expect(choice.Rollout.State).To(Equal(v1.RolloutRolling))
		Expect(choice.Why).To(ContainSubstring("no machine of type small runs on it"))
		Expect(choice.Recheck).To(BeTemporally("==", in.Now.Add(time.Hour)))

		in.Now = choice.Recheck
		Expect(reconcile(in).Rollout.State).To(Equal(v1.RolloutUpToDate))
	})

	It("is not proved by a later edit of something else, and needs no proof of a revert", func() {
		in := begun(replaces)
		emptied(in)
		edited(replaces, inPlace)(in)
		reconcile(in)
		Expect(reconcile(in).Rollout.State).To(Equal(v1.RolloutRolling))

		edited()(in)
		reconcile(in)
		Expect(reconcile(in).Rollout.State).To(Equal(v1.RolloutUpToDate))
	})

	It("is not lost to a status from before it began, however late that is written", func() {
		in := begun(replaces)
		in.Tenant.Status.Revision = "earlier"
		in.Tenant.Status.Rollout.State = v1.RolloutWaiting
		in.Now = in.Now.Add(2 * time.Hour)
		Expect(reconcile(in).Rollout.State).To(Equal(v1.RolloutRolling))
	})

	It("stays with a hosted control plane that is down, also if its Cluster is then paused", func() {
		in := begun(inPlace)
		in.Cluster.Annotations[v1.TurnChecksAnnotation] = `{"from": "old", "since": "2026-01-01T12:00:00Z", "hostedControlPlane": true}`
		in.Groups.ControlPlane.Hosted = true
		in.Groups.ControlPlane.RolledOut = false
		notReady(in)
		Expect(reconcile(in).Recheck).To(BeTemporally("==", in.Now.Add(10*time.Minute)))
		in.Now = in.Now.Add(10 * time.Minute)
		reconcile(in)

		paused(in)
		in.Now = in.Now.Add(2 * time.Hour)
		Expect(reconcile(in).Rollout).To(And(HaveField("State", v1.RolloutRolling), HaveField("Overdue", true)))
	})

	DescribeTable("for a health check ends once that finds every machine healthy",
		func(status string, want v1.RolloutState) {
			in := begun(checked)
			in.HealthChecks = []clusterv1.MachineHealthCheck{bt.Parse[clusterv1.MachineHealthCheck](`{metadata: {generation: 1}, status: ` + status + `}`)}
			Expect(reconcile(in).Rollout.State).To(Equal(want))
		},
		Entry("not before it has looked", `{}`, v1.RolloutRolling),
		Entry("not while a timeout runs", `{observedGeneration: 1, expectedMachines: 2, currentHealthy: 1}`, v1.RolloutRolling),
		Entry("then", `{observedGeneration: 1, expectedMachines: 2, currentHealthy: 2}`, v1.RolloutUpToDate),
	)
})

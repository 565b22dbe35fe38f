package turns_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

func asleep(in *turns.Inputs) {
	emptied(in)
	in.Tenant.Spec.Hibernation.Enabled, in.Tenant.Status.Conditions[0].Reason = true, v1.ReasonHibernated
	in.Groups.Workers[0].Hibernated = &snapshot.Hibernated{Replicas: 1}
}

func woken(in *turns.Inputs) {
	in.Tenant.Spec.Hibernation.Enabled, in.Tenant.Status.Conditions[0].Reason = false, v1.ReasonAsDeclared
	in.Groups = running().Groups
}

var _ = Describe("a cluster that is asleep", func() {
	It("stays on its revision though its pools are empty, and even if it is offered a turn", func() {
		in := running(edited(replaces), asleep, grantedTo("shop"))
		Expect(turns.Choose(in)).To(And(
			HaveField("Blueprint.Revision", in.Recorded.Name), HaveField("Rollout.State", v1.RolloutPassedOver), HaveField("Why", ContainSubstring("hibernated"))))
	})

	It("takes a change that needs no turn", func() {
		in := running(edited(inPlace, machinesScope), asleep)
		Expect(turns.Choose(in)).To(HaveField("Blueprint.Revision", in.Revision))
	})

	Context("in a stage", func() {
		var fleet []*turns.Inputs
		var dev *turns.Inputs
		var now time.Time
		// after lets time pass, has the clusters and the profile answer each other until they are done, and gives the first stage.
		after := func(span time.Duration) v1.StageStatus {
			now = now.Add(span)
			for range 6 {
				var tenants []*v1.TenantCluster
				for _, in := range fleet {
					in.Now, in.Profile, in.Revision = now, dev.Profile, dev.Revision
					reconcile(in)
					tenants = append(tenants, in.Tenant)
				}
				granted := turns.Grant(turns.GrantInput{Profile: dev.Profile, Revision: dev.Revision, Tenants: tenants, Unresponsive: &turns.UnresponsiveClusters{}, Now: now})
				dev.Profile.Status = status.Profile(dev.Profile, dev.Revision, granted, now)
			}
			return dev.Profile.Status.Stages[0]
		}
		join := func(namespace, stage string) *turns.Inputs {
			in := new(running(edited(replaces, staged)))
			in.Tenant.Namespace, in.Tenant.Labels = namespace, map[string]string{"stage": stage}
			fleet = append(fleet, in)
			return in
		}
		soaksUntil := func(span time.Duration) OmegaMatcher {
			return And(HaveField("State", v1.StageSoaking), HaveField("SoakEndTime.Time", BeTemporally("==", noon.Add(span))))
		}
		BeforeEach(func() {
			fleet, now = nil, noon
			dev = join("a", "dev")
			join("b", "prod")
		})

		It("keeps the next one waiting until it has woken and run the change", func() {
			asleep(dev)
			after(0)
			Expect(after(3 * day)).To(HaveField("State", v1.StageProgressing))
			woken(dev)
			Expect(after(0)).To(soaksUntil(4 * day))
		})

		It("proves nothing by a turn that it is given by hand", func() {
			dev.Tenant.Spec.Workers, dev.Groups.Workers[0].Deleting = nil, true
			asleep(dev)
			askedForTurn(dev)
			after(0)
			Expect(after(2 * day)).To(HaveField("State", v1.StageProgressing))
			Expect(dev.Tenant.Status.Rollout).To(And(HaveField("State", v1.RolloutUpToDate), HaveField("Proof", v1.ProofPending)))
		})

		It("does not soak, and goes on where it left off", func() {
			Expect(after(0)).To(soaksUntil(day))
			asleep(dev)
			after(10 * time.Hour)
			dev.Tenant.Status.Rollout = v1.ClusterRolloutStatus{} // As after a move.
			Expect(after(3 * day)).To(And(HaveField("State", v1.StageSoaking), HaveField("SoakEndTime", metav1.Time{})))
			woken(dev)
			Expect(after(0)).To(soaksUntil(4 * day))
			Expect(after(14 * time.Hour)).To(HaveField("State", v1.StageDone))
		})

		It("is not waited for if another has run the change", func() {
			join("c", "dev")
			Expect(after(0)).To(soaksUntil(day))
			asleep(dev)
			after(time.Hour)
			Expect(after(23 * time.Hour)).To(HaveField("State", v1.StageDone))
		})
	})
})

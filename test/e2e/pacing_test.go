package e2e

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("a fleet that is run from Git", Label("pacing"), func() {
	It("gets only what is approved, stops a bad edit at its first pool, takes the revert in a freeze, and starts nothing else", func(ctx context.Context) {
		type spec = tenancyv1.TenantProfileSpec
		namespace := newNamespace(ctx)
		profile := create(ctx, fixtures.Profile().With(fixtures.Stages(0, "prod")).Build())
		good := profile.Spec.DeepCopy()
		large := func(name string) tenancyv1.Pool {
			return tenancyv1.Pool{Name: name, MachineType: "large", Replicas: new(int32(1))}
		}
		shop := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Label(fixtures.StageLabel, "prod").Workers(large("a"), large("b")).Build())
		awaitReady(ctx, shop)
		live, log := fixtures.Live(ctx, admin, shop), machineLog(ctx, admin, namespace)
		approve := func() {
			GinkgoHelper()
			Eventually(fixtures.Live(ctx, admin, profile)).Should(HaveField("Status.ObservedGeneration", profile.Generation))
			Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { p.Spec.Rollout.Stages[0].ApprovedRevision = p.Status.Revision })).To(Succeed())
		}

		editProfile(ctx, profile, func(s *spec) {
			s.Rollout.Stages[0].RequireApproval = true
			fixtures.BootTime("large", fixtures.NeverBoots)(s)
		})
		Eventually(live).Should(HaveField("Status.NextChange.WaitsFor", tenancyv1.WaitsForApproval))
		Expect(log()).To(BeEmpty())
		approve()
		Eventually(log).Should(Equal([]string{"+shop/a"}))
		Consistently(log, "8s").Should(HaveLen(1))

		By("reverting in a freeze, with no approval")
		editProfile(ctx, profile, func(s *spec) {
			s.MachineTypes = good.DeepCopy().MachineTypes
			s.Rollout.Freezes = []tenancyv1.Freeze{{From: metav1.NewTime(time.Now().Add(-time.Minute)), To: metav1.NewTime(time.Now().Add(time.Hour)), Reason: "Year end"}}
		})
		Eventually(live).Should(And(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionTrue)))
		Eventually(log).Should(Equal([]string{"+shop/a", "-shop/a"}))

		By("waiting with an approved edit until the freeze ends, and then changing the control plane and each pool in turn")
		editProfile(ctx, profile, func(s *spec) {
			fixtures.BootTime("small", "150ms")(s)
			fixtures.BootTime("large", "150ms")(s)
		})
		approve()
		Eventually(live).Should(fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("after the freeze (Year end)")))
		Consistently(log, "3s").Should(HaveLen(2))
		editProfile(ctx, profile, func(s *spec) { s.Rollout.Freezes[0].To = metav1.NewTime(time.Now().Add(3 * time.Second)) })
		Eventually(log).WithTimeout(slow).Should(HaveLen(8))
		Expect(log()[2:]).To(Equal(replaced("shop/control-plane", "shop/a", "shop/b")))
	})

	It("holds a deletion until the gates of the TenantCluster and the Cluster have gone, and still holds the cluster to its limit", func(ctx context.Context) {
		const gate = tenancyv1.BeforeDeleteAnnotationPrefix + "/load-balancers"
		namespace := newNamespace(ctx)
		shop := create(ctx, fixtures.Tenant(namespace, "shop", create(ctx, fixtures.Profile().Limit(2).Build()).Name).FreePool("web").Build())
		awaitReady(ctx, shop)
		setGate := func(object client.Object, isSet bool) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, object, func(live client.Object) {
				annotations := live.GetAnnotations()
				delete(annotations, gate)
				if isSet {
					annotations[gate] = ""
				}
				live.SetAnnotations(annotations)
			})).To(Succeed())
		}
		waitsFor := func(text string) OmegaMatcher {
			return fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonDeleting), fixtures.WithMessage(text))
		}
		cluster := fixtures.ClusterFor(shop)
		setGate(shop, true)
		setGate(cluster, true)
		Expect(admin.Delete(ctx, shop)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, shop)).Should(waitsFor(gate + " of the TenantCluster"))
		web, err := fixtures.Pool(ctx, admin, shop, "web")()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, suite.ClientWithRole(ctx, management, namespace, "tenantry-tenant"), web, 5)).To(MatchError(ContainSubstring("denied")))

		setGate(shop, false)
		Eventually(fixtures.Live(ctx, admin, shop)).Should(waitsFor("removed: " + gate + " of the Cluster"))
		Consistently(fixtures.Live(ctx, admin, cluster), "3s").Should(HaveField("DeletionTimestamp", BeNil()))
		setGate(cluster, false)
		awaitGone(ctx, shop, cluster)
	})

	It("passes over a cluster whose upgrade gate is never lifted", func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		gated := create(ctx, fixtures.Tenant(namespace, "gated", profile.Name).Version("v1.35").Build())
		other := create(ctx, fixtures.Tenant(namespace, "other", profile.Name).Version("v1.35").Build())
		awaitReady(ctx, gated, other)
		Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(gated), func(c *clusterv1.Cluster) {
			c.Annotations[clusterv1.BeforeClusterUpgradeHookAnnotationPrefix+"/backup"] = ""
		})).To(Succeed())
		editProfile(ctx, profile, func(s *tenancyv1.TenantProfileSpec) {
			s.Versions = append(s.Versions, tenancyv1.ProfileVersion{Version: "v1.35.1"})
		})
		Eventually(fixtures.Live(ctx, admin, other)).Should(HaveField("Status.Rollout.State", tenancyv1.RolloutRolling))
		Expect(fixtures.Live(ctx, admin, gated)()).To(And(HaveField("Status.Version", "v1.35.0"), HaveField("Status.Rollout.State", tenancyv1.RolloutPassedOver)))
	})
})

package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

// createWorker creates a Machine of a pool, with its MachineSet, as Cluster API's controllers would.
func createWorker(ctx context.Context, pool *clusterv1.MachineDeployment, name string) *clusterv1.Machine {
	GinkgoHelper()
	meta := metav1.ObjectMeta{Namespace: pool.Namespace, Name: name, Labels: pool.Spec.Template.Labels}
	meta.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(pool, clusterv1.GroupVersion.WithKind("MachineDeployment"))}
	set := create(ctx, &clusterv1.MachineSet{ObjectMeta: *meta.DeepCopy(), Spec: clusterv1.MachineSetSpec{
		ClusterName: pool.Spec.ClusterName, Replicas: new(int32(0)), Selector: pool.Spec.Selector, Template: pool.Spec.Template,
	}})
	meta.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, clusterv1.GroupVersion.WithKind("MachineSet"))}
	return create(ctx, &clusterv1.Machine{ObjectMeta: *meta.DeepCopy(), Spec: pool.Spec.Template.Spec})
}

var _ = It("A tenant has a worker Machine of its own cluster replaced, and no other", Label("self-service"), func(ctx context.Context) {
	s := newScene(ctx, fixtures.Profile())
	s.standIn.SetMakesMachines(false) // The spec counts its own.
	user := suite.ClientWithRole(ctx, management, s.namespace, "tenantry-tenant")
	shop, other := s.running(s.tenant("shop").Pool("web", 2)), s.running(s.tenant("other").Pool("web", 1))
	sick, well := createWorker(ctx, s.poolNow(shop, "web"), "sick"), createWorker(ctx, s.poolNow(shop, "web"), "well")
	others := createWorker(ctx, s.poolNow(other, "web"), "others")
	annotate := func(key, value string) error {
		return fixtures.Edit(ctx, user, shop, func(t *tenancyv1.TenantCluster) { metav1.SetMetaDataAnnotation(&t.ObjectMeta, key, value) })
	}
	unpause := func() {
		GinkgoHelper()
		Expect(fixtures.Edit(ctx, user, shop, func(t *tenancyv1.TenantCluster) { delete(t.Annotations, clusterv1.PausedAnnotation) })).To(Succeed())
		Eventually(s.live(shop)).Should(HaveField("Annotations", Not(HaveKey(tenancyv1.ReplaceMachineAnnotation))))
	}

	Expect(annotate(tenancyv1.ReplaceMachineAnnotation, others.Name)).To(MatchError(ContainSubstring("cluster shop has no Machine of that name")))
	Expect(user.Update(ctx, sick)).To(beRefusedSaying("is forbidden: User"))
	Expect(user.Delete(ctx, sick)).To(beRefusedSaying("is forbidden: User"))

	By("waiting for the end of a pause")
	Expect(annotate(clusterv1.PausedAnnotation, "true")).To(Succeed())
	Expect(annotate(tenancyv1.ReplaceMachineAnnotation, sick.Name)).To(Succeed())
	Consistently(fixtures.MachineUIDs(ctx, admin, shop)).Should(HaveLen(2))
	unpause()
	Expect(fixtures.MachineUIDs(ctx, admin, shop)()).To(And(HaveLen(1), HaveKey(well.UID)))
	Eventually(s.events("MachineReplaced")).Should(ContainElement(HaveField("Note", ContainSubstring(sick.Name))))

	By("checking again before it deletes, since a restore brings a request that admission has not checked")
	Expect(annotate(clusterv1.PausedAnnotation, "true")).To(Succeed())
	Expect(annotate(tenancyv1.ReplaceMachineAnnotation, well.Name)).To(Succeed())
	Expect(fixtures.Edit(ctx, admin, well, func(m *clusterv1.Machine) { m.Labels[clusterv1.MachineControlPlaneLabel] = "" })).To(Succeed())
	Consistently(fixtures.MachineUIDs(ctx, admin, shop)).Should(HaveKey(well.UID))
	unpause()
	Expect(fixtures.MachineUIDs(ctx, admin, shop)()).To(HaveKey(well.UID))
	Eventually(s.events("MachineNotReplaced")).Should(ContainElement(HaveField("Note", ContainSubstring("of the control plane"))))
	Expect(annotate(tenancyv1.ReplaceMachineAnnotation, well.Name)).To(MatchError(ContainSubstring("of the control plane")))
})

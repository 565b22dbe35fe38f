package integration

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/apply"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/store"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("The repair of a pool that was scaled by hand", func() {
	var l *limited
	var web *clusterv1.MachineDeployment
	var cache *store.Store
	var planned *tenancyv1.TenantCluster
	// planRepair plans in this process, while a pause keeps the manager off, and returns the function that applies the plan.
	planRepair := func(ctx context.Context, declared, scaledTo int32) func() (apply.Result, error) {
		GinkgoHelper()
		l = newLimited(ctx, 10, tenancyv1.Pool{Name: "web", Replicas: &declared})
		web = l.pools["web"]
		Expect(fixtures.Edit(ctx, admin, l.tenant, func(t *tenancyv1.TenantCluster) {
			metav1.SetMetaDataAnnotation(&t.ObjectMeta, clusterv1.PausedAnnotation, "")
		})).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionTrue))
		Expect(fixtures.Scale(ctx, admin, web, scaledTo)).To(Succeed())

		r := reconcilerWith(ctx, clocktesting.NewFakePassiveClock(time.Now()))
		f, err := pipeline.Observe(ctx, r.Cache, l.tenant, time.Now())
		Expect(err).NotTo(HaveOccurred())
		Expect(f.Decide(ctx, r.Cache, r.Sources)).To(Succeed())
		Expect(f.Writes()).To(ConsistOf(Satisfy(plan.Step.IsRescale)))
		cache, planned = r.Cache, l.tenant.DeepCopy()
		return func() (apply.Result, error) {
			return apply.Run(ctx, admin, cache, planned, f.Observed.Cluster, f.Writes())
		}
	}
	beGivenUp := And(HaveField("Stale", true), HaveField("Done", BeEmpty()), HaveField("Failures", BeEmpty()))

	DescribeTable("is not put off by a status that was written since", func(ctx context.Context, declared, scaledTo int) {
		repair := planRepair(ctx, int32(declared), int32(scaledTo))
		Expect(admin.Status().Patch(ctx, web, client.RawPatch(types.MergePatchType, []byte(`{"status":{"phase":"ScalingUp"}}`)))).To(Succeed())
		Expect(repair()).To(HaveField("Done", HaveLen(1)))
		Expect(fixtures.Live(ctx, admin, web)()).To(fixtures.HaveReplicas(int32(declared)))
	},
		Entry("from 0", 2, 0),
		Entry("to 0", 0, 2),
	)

	It("is given up if the pool has been scaled again", func(ctx context.Context) {
		repair := planRepair(ctx, 2, 3)
		Expect(fixtures.Scale(ctx, admin, web, 5)).To(Succeed())
		Expect(repair()).To(beGivenUp)
		Expect(fixtures.Live(ctx, admin, web)()).To(fixtures.HaveReplicas(5))
	})

	DescribeTable("is given up if the TenantCluster has since been", func(ctx context.Context, change func(context.Context) error) {
		repair := planRepair(ctx, 2, 3)
		Expect(change(ctx)).To(Succeed())
		changed, err := fixtures.Live(ctx, admin, l.tenant)()
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() (*tenancyv1.TenantCluster, error) {
			cached := &tenancyv1.TenantCluster{}
			return cached, cache.Get(ctx, client.ObjectKeyFromObject(changed), cached)
		}).Should(HaveField("Generation", changed.Generation))
		Expect(repair()).To(beGivenUp)
		Expect(fixtures.Live(ctx, admin, web)()).To(fixtures.HaveReplicas(3))
	},
		Entry("edited", func(ctx context.Context) error {
			return fixtures.Edit(ctx, admin, l.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].Replicas = new(int32(3)) })
		}),
		Entry("deleted", func(ctx context.Context) error { return admin.Delete(ctx, l.tenant) }),
	)

	It("is given up if the TenantCluster has since been paused", func(ctx context.Context) {
		repair := planRepair(ctx, 2, 3)
		delete(planned.Annotations, clusterv1.PausedAnnotation) // As if the plan were from before the pause.
		Expect(repair()).To(beGivenUp)
		Expect(fixtures.Live(ctx, admin, web)()).To(fixtures.HaveReplicas(3))
	})

	It("is given up if another pool of that size has taken the name", func(ctx context.Context) {
		repair := planRepair(ctx, 2, 3)
		Expect(admin.Delete(ctx, web)).To(Succeed())
		other := l.byHand().deployment(new(int32(3)))
		other.Name = web.Name
		create(ctx, other)
		Expect(repair()).To(beGivenUp)
		Expect(fixtures.Live(ctx, admin, other)()).To(fixtures.HaveReplicas(3))
	})
})

package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("Replicas", func() {
	type counted struct {
		declare func(spec *tenancyv1.TenantClusterSpec, replicas *int32)
		read    func(context.Context, shop) client.Object
	}
	controlPlane := counted{
		func(spec *tenancyv1.TenantClusterSpec, replicas *int32) { spec.ControlPlane.Replicas = replicas },
		func(ctx context.Context, s shop) client.Object { return current(s.controlPlane(ctx)) },
	}
	pool := counted{
		func(spec *tenancyv1.TenantClusterSpec, replicas *int32) {
			spec.Workers = []tenancyv1.Pool{{Name: "web", Replicas: replicas}}
		},
		func(ctx context.Context, s shop) client.Object { return current(s.web(ctx)) },
	}

	DescribeTableSubtree("of", func(of counted, numbers []int32) {
		open := func(ctx context.Context, replicas *int32) shop {
			return openShop(ctx, fixtures.Profile(), func(t *fixtures.TenantBuilder) *fixtures.TenantBuilder {
				return t.With(func(spec *tenancyv1.TenantClusterSpec) { of.declare(spec, replicas) })
			})
		}
		expectLeftAlone := func(ctx context.Context, s shop) {
			GinkgoHelper()
			Expect(fixtures.DeclaresReplicas(of.read(ctx, s))).To(BeFalse())
			Expect(fixtures.Scale(ctx, admin, of.read(ctx, s), 7)).To(Succeed())
			scaled := of.read(ctx, s)
			// An upgrade makes Tenantry apply the object again.
			s.redeclare(ctx, func(spec *tenancyv1.TenantClusterSpec) { spec.Version = "v1.36.0" })
			Expect(of.read(ctx, s).GetGeneration()).To(BeNumerically(">", scaled.GetGeneration()))
			Expect(fixtures.CountsSince(ctx, admin, scaled)).To(HaveExactElements(int64(7)))
			Expect(s.repairs(ctx)()).To(BeEmpty())
		}

		It("are applied as given, and put back", func(ctx context.Context) {
			s := open(ctx, &numbers[0])
			for _, number := range numbers {
				s.redeclare(ctx, func(spec *tenancyv1.TenantClusterSpec) { of.declare(spec, &number) })
				Expect(of.read(ctx, s)).To(And(fixtures.HaveReplicas(number), Satisfy(fixtures.DeclaresReplicas)))
			}
			for _, byHand := range []int32{5, 1} {
				before := of.read(ctx, s)
				Expect(fixtures.Scale(ctx, admin, of.read(ctx, s), byHand)).To(Succeed())
				Eventually(fixtures.CountsSince).WithArguments(ctx, admin, before).Should(HaveExactElements(int64(3), int64(byHand), int64(3)))
				Eventually(of.read).WithArguments(ctx, s).Should(Satisfy(fixtures.DeclaresReplicas))
			}
		})

		It("are left out, and left alone, when the tenant gives none", func(ctx context.Context) {
			expectLeftAlone(ctx, open(ctx, nil))
		})

		It("stay at every instant when the number is taken away", func(ctx context.Context) {
			s := open(ctx, new(int32(3)))
			before := of.read(ctx, s)
			s.redeclare(ctx, func(spec *tenancyv1.TenantClusterSpec) { of.declare(spec, nil) })
			Expect(fixtures.CountsSince(ctx, admin, before)).To(HaveExactElements(int64(3)))
			expectLeftAlone(ctx, s)

			s.redeclare(ctx, func(spec *tenancyv1.TenantClusterSpec) { of.declare(spec, new(int32(1))) })
			Expect(of.read(ctx, s)).To(fixtures.HaveReplicas(1))
		})
	},
		Entry("a control plane", controlPlane, []int32{1, 3}),
		Entry("a pool", pool, []int32{0, 1, 2, 3}),
	)

	It("go from a number to bounds around it without moving, and then move once for each bound that is moved past them", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), func(t *fixtures.TenantBuilder) *fixtures.TenantBuilder { return t.Pool("web", 5) })
		bound := func(minimum, maximum int32) {
			GinkgoHelper()
			s.redeclare(ctx, func(spec *tenancyv1.TenantClusterSpec) {
				spec.Workers = []tenancyv1.Pool{{Name: "web", Autoscaling: &tenancyv1.Autoscaling{Min: minimum, Max: maximum}}}
			})
		}
		start := current(s.web(ctx))
		bound(1, 9)
		Expect(s.web(ctx)()).To(And(Not(Satisfy(fixtures.DeclaresReplicas)), HaveField("Annotations", And(
			HaveKeyWithValue(clusterv1.AutoscalerMinSizeAnnotation, "1"), HaveKeyWithValue(clusterv1.AutoscalerMaxSizeAnnotation, "9")))))
		bound(2, 8)
		bound(6, 8)
		bound(1, 4)
		Expect(fixtures.Scale(ctx, admin, current(s.web(ctx)), 7)).To(Succeed())
		bound(2, 4)
		Expect(fixtures.CountsSince(ctx, admin, start)).To(HaveExactElements(int64(5), int64(6), int64(4), int64(7)))
		Expect(s.repairs(ctx)()).To(BeEmpty())
	})
})

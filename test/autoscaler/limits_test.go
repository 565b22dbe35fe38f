package autoscaler

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var _ = Describe("Growth", func() {
	refusals := func(c *cluster) func() ([]eventsv1.Event, error) {
		return func() ([]eventsv1.Event, error) {
			events := &eventsv1.EventList{}
			err := admin.List(c.ctx, events, client.InNamespace(c.tenant.Namespace), client.MatchingFields{"reason": "ScaleUpRefused"})
			return events.Items, err
		}
	}
	// The promise is a time, so this one wait is bounded by it.
	raiseLimit := func(c *cluster) {
		GinkgoHelper()
		raised := time.Now()
		c.editProfile(func(spec *profileSpec) { spec.Limits.MaxNodesTotal = new(int32(7)) })
		Eventually(c.counts, time.Minute).Should(Equal("6"))
		result("growth went on %.0f s after the limit was raised", time.Since(raised).Seconds())
		Eventually(c.running("work")).Should(HaveLen(6))
	}

	It("stops at the limit, with no refusal, and goes on within a minute of its being raised", func(ctx context.Context) {
		c := newCluster(ctx, profile().Limit(5), autoscaled(0, 9, "a"))
		c.run("work", 8)
		c.startAutoscaler(nil)
		Eventually(c.running("work")).Should(HaveLen(4))
		awaitLoops(3)
		Expect(c.counts()).To(Equal("4"))
		raiseLimit(c)
		Expect(refusals(c)()).To(BeEmpty())
	})

	It("that is refused shows on the TenantCluster, and is tried again within a minute", func(ctx context.Context) {
		c := newCluster(ctx, profile().Limit(5), autoscaled(0, 9, "a"))
		c.run("work", 6)
		autoscaler := c.startAutoscaler(without("--max-nodes-total"))
		Eventually(refusals(c)).Should(ConsistOf(HaveField("Note", ContainSubstring("would need 7 nodes"))))
		Expect(c.counts()).To(Equal("0"))
		raiseLimit(c)
		Expect(autoscaler.starts.Load()).To(BeEquivalentTo(1))
	})
})

var _ = Describe("A pool that gets its first bounds", func() {
	start := func(ctx context.Context, replicas *int32, has int32, bounds pool) *cluster {
		c := newCluster(ctx, profile().With(quickScaleDown), pool{Name: "batch", Replicas: replicas, FailureDomains: bounds.FailureDomains})
		c.scale(has)
		c.editPool(func(p *pool) { *p = bounds })
		return c
	}

	DescribeTable("moves down into them, where the autoscaler goes on",
		func(ctx context.Context, replicas *int32) {
			c := start(ctx, replicas, 4, autoscaled(1, 2, "a"))
			Eventually(c.counts).Should(Equal("2"))
			c.startAutoscaler(nil)
			Eventually(c.counts).Should(Equal("1"))
		},
		Entry("from a number", new(int32(4))),
		Entry("from no number", nil),
	)

	It("moves up into them, where the autoscaler goes on", func(ctx context.Context) {
		c := start(ctx, new(int32(1)), 1, autoscaled(3, 5, "a"))
		Eventually(c.counts).Should(Equal("3"))
		Eventually(c.live).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", int64(4))))
		c.run("work", 4)
		c.startAutoscaler(nil)
		Eventually(c.running("work")).Should(HaveLen(4))
		Expect(c.counts()).To(Equal("4"))
	})
})

var _ = It("The autoscaler fights neither a profile's rollout nor an upgrade", SpecPriority(1), func(ctx context.Context) {
	c := newCluster(ctx, profile().With(quickScaleDown), autoscaled(0, 6, "a"))
	requests := must(management.Requests())
	writes := func() ([]localcluster.Request, error) {
		return requests.Read(func(r localcluster.Request) bool {
			return r.User.Name == "system:serviceaccount:"+c.tenant.Namespace+":shop-autoscaler" && r.IsWrite()
		})
	}
	c.run("work", 2)
	autoscaler := c.startAutoscaler(nil)
	Eventually(c.running("work")).Should(HaveLen(2))
	Eventually(c.live).Should(fixtures.BeReady())
	Expect(writes()).To(HaveLen(1), "it has scaled up once")
	machines := fixtures.MachineUIDs(ctx, admin, c.tenant)
	expectReplaced := func(edit func()) {
		GinkgoHelper()
		before := must(machines())
		edit()
		Eventually(machines).Should(And(HaveLen(2), WithTransform(before.Intersection, BeEmpty())))
		Eventually(c.live).Should(fixtures.BeReady())
		Eventually(c.running("work")).Should(HaveLen(2))
		awaitLoops(8)
	}

	expectReplaced(func() {
		c.editProfile(func(spec *profileSpec) {
			spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"preKubeadmCommands":["true"]}}}`)
		})
	})
	expectReplaced(func() {
		Expect(fixtures.Edit(ctx, admin, c.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Version = "v1.36.0" })).To(Succeed())
	})
	Expect(writes()).To(HaveLen(1))
	Expect(c.counts()).To(Equal("2"))
	Expect(autoscaler.starts.Load()).To(BeEquivalentTo(2), "only the new minor's image restarts it")
})

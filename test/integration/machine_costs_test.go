package integration

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// Every edit of the table in docs/kinds/tenantcluster.md, as a dry run and as a plan, against one cluster with three machines in each pool.
var _ = Describe("What an edit costs", Label("operations"), Ordered, ContinueOnFailure, func() {
	type (
		spec = tenancyv1.TenantClusterSpec
		pool = tenancyv1.Pool
		// cost is a number of machines, by what a warning says of them.
		cost = map[string]int
	)
	var s *scene
	var tenant *tenancyv1.TenantCluster
	BeforeAll(func(ctx context.Context) {
		s = newScene(context.WithoutCancel(ctx), fixtures.Profile())
		tenant = s.running(s.tenant("shop").Pool("number", 3).FreePool("free").AutoscaledPool("auto", 0, 6))
		for _, name := range []string{"number", "free", "auto"} {
			Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, name), 3)).To(Succeed())
		}
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", int64(10)), HaveField("Status.Nodes.Current", int64(10))))
	})

	said := regexp.MustCompile(`this (replaces|removes) (\d+) machine`)
	expectCost := func(ctx context.Context, what string, edit func(*spec), want cost) {
		GinkgoHelper()
		s.warnings.Take()
		edited := tenant.DeepCopy()
		Expect(fixtures.Edit(ctx, s.client, edited, func(t *tenancyv1.TenantCluster) { edit(&t.Spec) }, client.DryRunAll)).To(Succeed(), what)
		warned := cost{}
		for _, match := range said.FindAllStringSubmatch(strings.Join(s.warnings.Take(), "\n"), -1) {
			n, err := strconv.Atoi(match[2])
			Expect(err).NotTo(HaveOccurred())
			warned[match[1]] += n
		}
		Expect(warned).To(Equal(want), what)

		report, _ := runPlan(ctx, edited)
		planned := sets.New[string]()
		for _, change := range report.Clusters[0].Changes {
			planned.Insert(change.Machines...)
		}
		Expect(planned).To(HaveLen(want["replaces"]+want["removes"]), "the plan for %s", what)
	}
	bounds := func(lower, upper int32) func(*pool) {
		return func(p *pool) { p.Replicas, p.Autoscaling = nil, &tenancyv1.Autoscaling{Min: lower, Max: upper} }
	}
	number := func(n int32) func(*pool) { return func(p *pool) { p.Replicas, p.Autoscaling = &n, nil } }

	DescribeTable("is in its warnings and its plan alike",
		func(ctx context.Context, limit int) {
			Expect(s.editProfile(func(p *tenancyv1.TenantProfileSpec) { p.Limits.MaxNodesTotal = new(int32(limit)) })).To(Succeed())
			for i, p := range tenant.Spec.Workers {
				ofPool := func(what string, edit func(*pool), want cost) {
					GinkgoHelper()
					expectCost(ctx, what+" in pool "+p.Name, func(t *spec) { edit(&t.Workers[i]) }, want)
				}
				ofPool("fewer replicas", number(1), cost{"removes": 2})
				ofPool("the same replicas", number(3), cost{})
				ofPool("no number", func(p *pool) { p.Replicas, p.Autoscaling = nil, nil }, cost{})
				ofPool("bounds around its size", bounds(1, 3), cost{})
				ofPool("a maximum below its size", bounds(0, 2), cost{"removes": 1})
				ofPool("changes in place", func(p *pool) {
					p.Rollout.MaxSurge, p.Deletion.NodeDrainTimeoutSeconds = new(intstr.FromInt32(2)), new(int32(5))
					p.Labels = tenancyv1.Labels{"node.cluster.x-k8s.io/a": "b"}
				}, cost{})
				ofPool("a kubelet's label", func(p *pool) { p.Labels = tenancyv1.Labels{"a": "b"} }, cost{"replaces": 3})
				ofPool("a taint", func(p *pool) { p.Taints = []tenancyv1.Taint{{Key: "a", Effect: "NoSchedule"}} }, cost{"replaces": 3})
				ofPool("another type and fewer replicas", func(p *pool) { p.MachineType = "large"; number(2)(p) }, cost{"replaces": 2, "removes": 1})
				ofPool("another name", func(p *pool) { p.Name = "new" }, cost{"replaces": 3})
				ofPool("another name and a lower maximum", func(p *pool) { p.Name = "new"; bounds(0, 2)(p) }, cost{"replaces": 2, "removes": 1})
				expectCost(ctx, "removing pool "+p.Name, func(t *spec) { t.Workers = slices.Delete(t.Workers, i, i+1) }, cost{"removes": 3})
			}
			expectCost(ctx, "the order of pools", func(t *spec) { slices.Reverse(t.Workers) }, cost{})
			expectCost(ctx, "the control plane's labels", func(t *spec) { t.ControlPlane.Labels = tenancyv1.Labels{"a": "b"} }, cost{})
			expectCost(ctx, "an arg", func(t *spec) { t.ControlPlane.APIServer.Args = fixtures.OIDC("a") }, cost{"replaces": 1})
			expectCost(ctx, "an upgrade", func(t *spec) { t.Version = "v1.36.0" }, cost{"replaces": 10})
			expectCost(ctx, "an upgrade with a pinned pool", func(t *spec) { t.Version, t.Workers[0].Version = "v1.36.0", "v1.35.0" }, cost{"replaces": 7})
		},
		Entry("below the limit", 20),
		Entry("at the limit", 10),
		Entry("above the limit", 8),
	)

	It("is no sure replacement for a health check or certificate renewal", func(ctx context.Context) {
		edited, err := fixtures.Live(ctx, admin, s.profile)()
		Expect(err).NotTo(HaveOccurred())
		edited.Spec.HealthCheck = &tenancyv1.HealthCheck{}
		edited.Spec.ControlPlane.Template.Spec.Raw = bytes.Replace(edited.Spec.ControlPlane.Template.Spec.Raw, []byte("{"), []byte(`{"rollout":{"before":{"certificatesExpiryDays":21}},`), 1)
		report, ran := runPlan(ctx, edited)
		Expect(ran.Err).To(ContainSubstring("may replace any of 10 machines of 1 cluster"))
		Expect(report.Clusters[0].Changes).To(And(
			HaveEach(And(HaveField("Machines", BeEmpty()), HaveField("WaitsFor", preview.WaitsForTurn))),
			ContainElement(And(HaveField("Kind", "KubeadmControlPlane"), HaveField("MayReplaceMachines", true))),
			ContainElement(And(HaveField("Kind", "MachineHealthCheck"), HaveField("MayReplaceMachines", true))),
		))
	})

	It("shows a version's new image in full", func(ctx context.Context) {
		edited, err := fixtures.Live(ctx, admin, s.profile)()
		Expect(err).NotTo(HaveOccurred())
		image := strings.Repeat("registry/", 20) + "the-end"
		for i := range edited.Spec.Versions {
			edited.Spec.Versions[i].Params = tenancyv1.Params{"image": *fixtures.Value(image)}
		}
		ran := fixtures.Tenantry(ctx, []client.Object{edited}, "plan", "-f", "-", "--kubeconfig", management.Kubeconfig)
		Expect(ran.Out).To(ContainSubstring(`spec.versions[version="v1.36.0"].params: (none) -> {"image":"` + image))
	})
})

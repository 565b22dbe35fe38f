package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("a rollout in stages", Label("operations", "fleet"), func() {
	type counts = tenancyv1.ClusterCounts
	newImage := fixtures.BootTime("small", "300ms")
	annotate := func(ctx context.Context, c client.Client, tenant *tenancyv1.TenantCluster, value string) error {
		return c.Patch(ctx, tenant, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s}}}`, tenancyv1.TurnAnnotation, value)))
	}
	run := func(ctx context.Context, args ...string) string {
		GinkgoHelper()
		ran := fixtures.Tenantry(ctx, nil, append(args, "--kubeconfig", management.Kubeconfig)...)
		Expect(ran.Code).To(BeZero(), ran.Err)
		return ran.Out
	}

	It("waits without a write, shows who waits for what, and heeds now and skip from those who may set them", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.Stages(time.Hour, "dev")))
		dev := s.running(s.tenant("dev").Label(fixtures.StageLabel, "dev").Pool("web", 1))
		a, b := s.running(s.tenant("a").Pool("web", 1)), s.running(s.tenant("b").Pool("web", 1))

		edited := s.profile.DeepCopy()
		edited.ObjectMeta, edited.Status = metav1.ObjectMeta{Name: edited.Name}, tenancyv1.TenantProfileStatus{}
		newImage(&edited.Spec)
		report, _ := runPlan(ctx, edited)
		later := And(HaveField("Stage", tenancyv1.LastStage), HaveField("NotBefore", BeTemporally("~", time.Now().Add(time.Hour), 5*time.Minute)))
		Expect(report.Clusters).To(HaveExactElements(later, later, And(HaveField("Stage", "dev"), HaveField("NotBefore", BeZero()))))

		s.revise(newImage)
		s.expectFleet(counts{Total: 3, UpToDate: 1, Waiting: 2})
		Eventually(s.liveProfile).Should(HaveField("Status.Stages", HaveExactElements(HaveField("State", tenancyv1.StageSoaking), HaveField("State", tenancyv1.StagePending))))
		Expect(run(ctx, "rollout", "status", s.profile.Name)).To(And(MatchRegexp(`dev +Soaking +1/1 +20`), MatchRegexp(`/a +rest +Waiting +EarlierStage +20`)))
		Expect(run(ctx, "list", "-n", s.namespace)).To(MatchRegexp(` a +\S+ +v1.35.0 +yes +2/2 +rest +Waiting`))
		log, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		Consistently(log.ManagerWrites).WithArguments(s.namespace).Should(BeEmpty())

		tenant := suite.ClientWithRole(ctx, management, s.namespace, "tenantry-tenant")
		Expect(annotate(ctx, tenant, a, `"now"`)).To(MatchError(ContainSubstring(tenancyv1.VerbManageMachines)))
		Expect(annotate(ctx, admin, a, `"later"`)).To(MatchError(ContainSubstring(`supported values: "now", "skip"`)))
		Expect(annotate(ctx, admin, a, `"now"`)).To(Succeed())
		s.expectFleet(counts{Total: 3, UpToDate: 2, Waiting: 1})
		Eventually(s.live(a)).Should(HaveField("Annotations", Not(HaveKey(tenancyv1.TurnAnnotation))))
		Expect(log.ManagerWrites(s.namespace)).NotTo(ContainElement(WithTransform(localcluster.Request.String, ContainSubstring("/tenantclusters/"+b.Name+"/"))))

		s.standIn.Fail(fixtures.PoolOf("dev", "web"))
		Eventually(s.liveProfile).Should(fixtures.BeStalled(tenancyv1.ReasonClusterUnhealthy, fixtures.WithMessage("during a soak: 1")))
		Expect(run(ctx, "rollout", "status", s.profile.Name)).To(ContainSubstring(s.namespace + "/dev is unhealthy"))
		Expect(annotate(ctx, admin, dev, `"skip"`)).To(Succeed())
		s.expectFleet(counts{Total: 3, UpToDate: 2, PassedOver: 1})
		Expect(annotate(ctx, tenant, dev, "null")).To(MatchError(ContainSubstring(tenancyv1.VerbManageMachines)))
	})

	It("follows a Namespace's labels and a cluster's own windows, and stalls at the deadline", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Rollout = tenancyv1.ProfileRollout{ProgressDeadline: &metav1.Duration{Duration: 2 * time.Second}, Windows: fixtures.WindowIn(12 * time.Hour), Stages: []tenancyv1.RolloutStage{{
				Name: "frozen", NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"frozen": "true"}}, MaxConcurrentClusters: new(int32(0)),
			}}}
		}))
		label := func(value string) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}, func(n *corev1.Namespace) { n.Labels["frozen"] = value })).To(Succeed())
		}
		label("true")
		shop := s.running(s.tenant("shop").Pool("web", 1))
		s.standIn.Hold(fixtures.PoolOf("shop", "web"))
		s.revise(newImage)
		Eventually(s.liveProfile).Should(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("stage frozen is 0")))
		label("false")
		Eventually(s.live(shop)).Should(HaveField("Status.Rollout.Stage", tenancyv1.LastStage))
		Expect(run(ctx, "rollout", "status", s.profile.Name)).To(MatchRegexp(`Waiting +Window +20`))
		Expect(s.edit(shop, func(spec *tenancyv1.TenantClusterSpec) { spec.MaintenanceWindows = fixtures.WindowIn(0) })).To(Succeed())
		Eventually(s.liveProfile).Should(fixtures.BeStalled(tenancyv1.ReasonProgressDeadlineExceeded, fixtures.WithMessage("overdue: 1")))
		Eventually(fixtures.RolloutStatus(ctx, management.Kubeconfig, s.profile.Name)).Should(
			ContainSubstring("/shop has had its turn for more than 2s: waiting for the machines of pool web"))

		By("telling any other user neither who nor why")
		config, err := management.ServiceAccountConfig(ctx, "default", fixtures.UniqueName("stranger"))
		Expect(err).NotTo(HaveOccurred())
		stranger, err := localcluster.NewClient(config)
		Expect(err).NotTo(HaveOccurred())
		profile := current(fixtures.Live(ctx, stranger, s.profile))
		revisions := &tenancyv1.TenantProfileRevisionList{}
		Expect(stranger.List(ctx, revisions, client.MatchingLabels{tenancyv1.ProfileLabel: profile.Name})).To(Succeed())
		Expect(profile).To(fixtures.GiveTurnsTo(shop))
		Expect(json.Marshal([]any{profile, revisions})).NotTo(Or(ContainSubstring(s.namespace), ContainSubstring("shop"), ContainSubstring("pool web")))
	})

	It("refuses a bad cron line, zone, duration or stage, naming the field", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		for rollout, path := range map[string]string{
			`{"windows":[{"start":"at night","duration":"4h"}]}`:                      "spec.rollout.windows[0].start",
			`{"windows":[{"start":"0 2 * * *","duration":"4h","timeZone":"Berlin"}]}`: "spec.rollout.windows[0].timeZone",
			`{"windows":[{"start":"0 2 * * *","duration":"4 hours"}]}`:                "spec.rollout.windows[0].duration",
			`{"stages":[{"name":"dev","soak":"1d"}]}`:                                 "spec.rollout.stages[0].soak",
			`{"stages":[{"name":"dev"},{"name":"dev"}]}`:                              "spec.rollout.stages[1].name",
			`{"progressDeadline":"0s"}`:                                               "spec.rollout.progressDeadline",
		} {
			Expect(admin.Patch(ctx, s.profile, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"rollout":`+rollout+`}}`)))).To(MatchError(ContainSubstring(path)))
		}
		Expect(admin.Create(ctx, s.tenant("shop").With(func(spec *tenancyv1.TenantClusterSpec) {
			spec.MaintenanceWindows = []tenancyv1.Window{{Start: "0 2 1 1 *", Duration: metav1.Duration{Duration: time.Hour}}}
		}).Build())).To(MatchError(ContainSubstring("spec.maintenanceWindows: Invalid value")))
	})
})

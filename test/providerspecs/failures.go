package providerspecs

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

// staleReadyTime is how long a provider goes on reporting a changed control plane as ready, from the status of the old pods.
const staleReadyTime = 2 * time.Second

// DeclareFailures declares the specs that use the stand-in, and so cannot run beside Cluster API's core controllers.
func DeclareFailures(management **localcluster.Cluster) {
	e := env{management, SmallCRDs}
	for _, p := range hostedProviders {
		It("a change on which "+p.name+" fails just after it has reported it as ready stops at the first cluster", Label("combined"), func(ctx context.Context) {
			profile := e.profile(ctx, p.profile)
			profile.Spec.Addons = nil
			first, second := e.buildReady(ctx, p, profile), e.buildReady(ctx, p, profile)
			if first.tenant.Namespace > second.tenant.Namespace {
				first, second = second, first
			}
			good, goodRevision := profile.Spec.DeepCopy(), first.revision(ctx)()
			generation := first.controlPlane(ctx).GetGeneration()

			Expect(fixtures.Edit(ctx, e.admin(), profile, func(live *tenancyv1.TenantProfile) {
				amend(&live.Spec.ControlPlane.Template, p.flagsField, `[--no-such-flag=1]`)
			})).To(Succeed())
			Eventually(func() int64 { return first.controlPlane(ctx).GetGeneration() }).Should(BeNumerically(">", generation))
			p.report(ctx, first)
			Consistently(second.revision(ctx)).WithTimeout(staleReadyTime).Should(Equal(goodRevision))
			first.reportCondition(ctx, p.readyCondition, "the pods are not ready")
			Eventually(first.live(ctx)).Should(waitFor(tenancyv1.ReasonWaitingForControlPlane))
			Consistently(second.revision(ctx)).Should(Equal(goodRevision))

			By("and is taken back from it")
			Expect(fixtures.Edit(ctx, e.admin(), profile, func(live *tenancyv1.TenantProfile) { live.Spec = *good })).To(Succeed())
			Eventually(first.revision(ctx)).Should(Equal(goodRevision))
		})
	}

	for _, p := range []hosted{steward, kamaji} {
		It("a version that "+p.name+" refuses can be taken back", Label("combined"), func(ctx context.Context) {
			profile := e.profile(ctx, p.profile)
			profile.Spec.Addons = nil
			refused := *profile.Spec.Versions[0].DeepCopy()
			profile.Spec.Versions = []tenancyv1.ProfileVersion{profile.Spec.Versions[0], refused}
			profile.Spec.Versions[0].Version = "v1.35.0"
			profile.Spec.Versions[1].Version = "v1.36.0"
			c := e.buildReady(ctx, p, profile)
			upgrade := func(to tenancyv1.Version) error {
				return fixtures.Edit(ctx, c.client, c.tenant, func(live *tenancyv1.TenantCluster) { live.Spec.Version = to })
			}

			Expect(upgrade("v1.36.0")).To(Succeed())
			Eventually(c.field(ctx, "version")).Should(Equal("v1.36.0"))
			Expect(upgrade("v1.35.0")).To(MatchError(ContainSubstring("spec.version")), "the provider may be rolling it out")

			c.reportCondition(ctx, "TenantControlPlaneCreated", `admission webhook "tenantcontrolplane" denied the request: unsupported version`)
			Eventually(upgrade).WithArguments(tenancyv1.Version("v1.35.0")).Should(Succeed())
			Eventually(c.field(ctx, "version")).Should(Equal("v1.35.0"))
		})

		It("the plan of an edit on "+p.name+" shows only what changes", Label("combined"), func(ctx context.Context) {
			profile := e.profile(ctx, p.profile)
			c := e.buildReady(ctx, p, profile)
			edited := &tenancyv1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: c.tenant.Namespace, Name: c.tenant.Name}, Spec: *c.tenant.Spec.DeepCopy()}
			edited.Spec.ControlPlane.Replicas = new(int32(3))
			ran := fixtures.Tenantry(ctx, []client.Object{edited}, "plan", "-f", "-", "--kubeconfig", (*e.management).Kubeconfig)
			Expect(strings.Split(ran.Out+ran.Err, "\n")).To(And(ContainElement(ContainSubstring("spec.replicas")), Not(ContainElement(ContainSubstring("konnectivity")))))
		})
	}
}

// buildReady builds a cluster with no pool, whose control plane the spec reports on, and waits until it is Ready.
func (e env) buildReady(ctx context.Context, p hosted, profile *tenancyv1.TenantProfile) cluster {
	GinkgoHelper()
	c := e.build(ctx, profile, e.tenant(ctx, profile))
	p.comeUp(ctx, c)
	suite.StandIn(*e.management, c.tenant.Namespace, fixtures.ControlPlaneOf(c.tenant.Name))
	Eventually(c.live(ctx)).Should(And(fixtures.BeReady(), HaveField("Annotations", HaveKey(tenancyv1.InitializedAnnotation))))
	return c
}

func (c cluster) revision(ctx context.Context) func() string {
	return func() string {
		GinkgoHelper()
		live, err := c.live(ctx)()
		Expect(err).NotTo(HaveOccurred())
		return live.Status.Revision
	}
}

// reportCondition has the provider report one condition, as false, for the control plane's present generation.
func (c cluster) reportCondition(ctx context.Context, conditionType, message string) {
	GinkgoHelper()
	controlPlane := c.controlPlane(ctx)
	failed := metav1.Condition{
		Type: conditionType, Status: metav1.ConditionFalse, Reason: "Failed", Message: message,
		ObservedGeneration: controlPlane.GetGeneration(), LastTransitionTime: metav1.Now(),
	}
	Expect(c.client.Status().Patch(ctx, controlPlane, mergePatch(tree{"status": tree{"conditions": []metav1.Condition{failed}}}), asProvider)).To(Succeed())
}

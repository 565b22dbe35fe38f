package providerspecs

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

func (e env) describeFights() {
	for _, p := range hostedProviders {
		It("what "+p.name+" writes into its own spec is answered with no write", func(ctx context.Context) {
			profile := e.profile(ctx, p.profile)
			if p.name == kamaji.name {
				amend(&profile.Spec.ControlPlane.Template, "kine.resources", `limits: {cpu: 1, memory: 1024Mi}`)
				amend(&profile.Spec.ControlPlane.Template, "deployment.extraContainers", `[{name: audit, image: audit, tty: false, ports: [{containerPort: 80}]}]`)
			}
			c := e.build(ctx, profile, e.tenant(ctx, profile).Pool("web", 0))
			c.ask(ctx, `apiServer: {args: [{name: oidc-client-id, value: shop}, `+issuerArg+`], resources: {limits: {cpu: "0.5", memory: 1.5Gi}}}`)
			Expect(c.live(ctx)()).To(waitFor(tenancyv1.ReasonWaitingForControlPlane))

			writes := e.builtWrites(c)
			p.comeUp(ctx, c)
			// Only a reconcile that has read all of that can see the control plane as rolled out.
			Eventually(c.live(ctx)).Should(waitFor(tenancyv1.ReasonWaitingForWorkers, tenancyv1.ReasonWaitingForCluster))
			p.writeSpec(ctx, c)
			Consistently(writes).Should(BeEmpty())
			Expect(c.live(ctx)()).To(fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue))

			By("and outlasts Tenantry's next write, which the provider has then to catch up with")
			before := c.controlPlane(ctx).Object["spec"]
			c.ask(ctx, "{}")
			Expect(writes()).NotTo(BeEmpty())
			after := c.controlPlane(ctx).Object["spec"]
			Expect(toJSON(after)).NotTo(Or(ContainSubstring("oidc-client-id"), ContainSubstring("1536Mi")))
			for _, field := range []string{"controlPlaneEndpoint", "externalAddress", "certificateRefs", "k0sConfig.spec.network", "k0sConfig.kind"} {
				Expect(toJSON(at(after, field))).To(Equal(toJSON(at(before, field))), field)
			}
			Expect(c.live(ctx)()).To(waitFor(tenancyv1.ReasonWaitingForControlPlane))
		})
	}

	It("a field that another controller keeps changing is repaired less and less often, and InSync names that controller", func(ctx context.Context) {
		profile := e.profile(ctx, steward.profile)
		c := e.build(ctx, profile, e.tenant(ctx, profile))
		start := time.Now()
		for range 7 {
			c.patch(ctx, c.controlPlane(ctx), "rival", `spec: {network: {serviceType: NodePort}}`)
			Eventually(c.field(ctx, "network.serviceType")).WithPolling(20 * time.Millisecond).Should(Equal("LoadBalancer"))
		}
		Expect(time.Since(start)).To(BeNumerically(">=", 3*time.Second), "the sixth repair waits a second, and the seventh two")
		Eventually(c.live(ctx)).Should(fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonFieldConflict),
			fixtures.WithMessage("field manager rival keeps changing spec.network.serviceType of StewardControlPlane")))
	})

	It("an empty value that a person replaces is put back, and so is an empty object that switches a feature on", func(ctx context.Context) {
		profile := e.profile(ctx, kamaji.profile)
		amend(&profile.Spec.ControlPlane.Template, "registry", `""`)
		c := e.build(ctx, profile, e.tenant(ctx, profile))
		c.patch(ctx, c.controlPlane(ctx), asPerson, `spec: {registry: mine.example.com}`)
		Eventually(c.field(ctx, "registry")).Should(BeEmpty())
		c.patch(ctx, c.controlPlane(ctx), asPerson, `spec: {addons: {coreDNS: null}}`)
		Eventually(c.field(ctx, "addons.coreDNS")).ShouldNot(BeNil())
	})

	It("a kubeadm arg that was changed by hand is put back, and can still be taken off", func(ctx context.Context) {
		const extraArgs = "kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs"
		profile := e.profile(ctx, "dev")
		amend(&profile.Spec.ControlPlane.Template, extraArgs, `[{name: profiling, value: "false"}]`)
		c := e.build(ctx, profile, e.tenant(ctx, profile))
		c.ask(ctx, anArg("shop"))
		arg := func(name, value string) tree { return tree{"name": name, "value": value} }

		c.patch(ctx, c.controlPlane(ctx), asPerson, `spec: {kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs:
			[{name: profiling, value: "false"}, {name: oidc-client-id, value: mine}, `+issuerArg+`]}}}}`)
		Eventually(c.field(ctx, extraArgs)).Should(ConsistOf(arg("profiling", "false"), arg("oidc-client-id", "shop"), arg("oidc-issuer-url", issuer)))
		c.settle(ctx)

		c.ask(ctx, anArg("store"))
		Expect(c.field(ctx, extraArgs)()).To(ConsistOf(arg("profiling", "false"), arg("oidc-client-id", "store"), arg("oidc-issuer-url", issuer)))
		c.patch(ctx, c.controlPlane(ctx), asPerson, `spec: {kubeadmConfigSpec: {clusterConfiguration: {apiServer: {extraArgs:
			[{name: profiling, value: "true"}, {name: oidc-client-id, value: mine}, `+issuerArg+`]}}}}`)
		Eventually(c.field(ctx, extraArgs)).Should(ConsistOf(arg("profiling", "false"), arg("oidc-client-id", "store"), arg("oidc-issuer-url", issuer)))

		c.ask(ctx, "{}")
		Expect(c.field(ctx, extraArgs)()).To(ConsistOf(arg("profiling", "false")))
	})
}

func waitFor(reasons ...string) OmegaMatcher {
	return fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, HaveField("Reason", BeElementOf(reasons)))
}

// builtWrites is a function, for Consistently, that lists the manager's writes to the cluster's objects from now on.
func (e env) builtWrites(c cluster) func() ([]localcluster.Request, error) {
	GinkgoHelper()
	log, err := (*e.management).Requests()
	Expect(err).NotTo(HaveOccurred())
	return func() ([]localcluster.Request, error) {
		writes, err := log.ManagerWrites(c.tenant.Namespace)
		return slices.DeleteFunc(writes, func(r localcluster.Request) bool {
			return r.Object.Resource == "tenantclusters" || r.Object.Resource == "events" || r.Object.Name == tenancyv1.KubeconfigsRole
		}), err
	}
}

package providerspecs

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

// asAutoscaler is the field manager of a HorizontalPodAutoscaler's writes.
const asAutoscaler = client.FieldOwner("kube-controller-manager")

const (
	issuer    = "https://id.example.com"
	issuerArg = `{name: oidc-issuer-url, value: "` + issuer + `"}`
)

// anArg makes Tenantry apply the control plane again, which is when a count would be lost.
func anArg(value string) string {
	return `apiServer: {args: [{name: oidc-client-id, value: ` + value + `}, ` + issuerArg + `]}`
}

func (e env) describeReplicas() {
	It("a hosted control plane that came before its profile is not built above the bound", func(ctx context.Context) {
		profile := e.profile(ctx, hostedProviders[0].profile)
		tenant := fixtures.Tenant(suite.Namespace(ctx, *e.management), fixtures.UniqueName("shop"), profile.Name).Version(profile.Spec.Versions[0].Version)
		c := e.start(ctx, profile, tenant.ControlPlane(8).Build())
		Expect(e.admin().Create(ctx, profile)).To(Succeed())
		Eventually(c.live(ctx)).Should(fixtures.BeStalled(tenancyv1.ReasonInvalidSpec, fixtures.WithMessage("allows 7")))
		Expect(c.all(ctx, profile.Spec.ControlPlane.Template)).To(BeEmpty())
	})

	for _, p := range hostedProviders {
		Describe("the replicas of "+p.name, func() {
			var profile *tenancyv1.TenantProfile
			BeforeEach(func(ctx context.Context) {
				profile = e.profile(ctx, p.profile)
				profile.Spec.ControlPlane.InitialReplicas = nil
			})

			e.replicasSpecs(&profile, p.defaultReplicas)

			It("are bounded, also for a tenant who uses /scale", func(ctx context.Context) {
				c := e.build(ctx, profile, e.tenant(ctx, profile))
				user := suite.ClientWithRole(ctx, *e.management, c.tenant.Namespace, "tenantry-tenant")
				aboveBound := MatchError(ContainSubstring("would have 8 replicas, but TenantProfile " + profile.Name + " allows 7"))
				Expect(fixtures.Scale(ctx, user, c.controlPlane(ctx), 7)).To(Succeed())
				Expect(fixtures.Scale(ctx, user, c.controlPlane(ctx), 8)).To(aboveBound)
				Expect(c.client.Patch(ctx, c.controlPlane(ctx), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":8}}`)))).To(aboveBound)
				Expect(c.tryAsk(ctx, "replicas: 8")).To(aboveBound)

				By("naming a profile that allows fewer, while the cluster is paused and so keeps its old one")
				smaller := e.profile(ctx, p.profile)
				smaller.Spec.Limits.MaxControlPlaneReplicas = new(int32(3))
				Expect(c.client.Create(ctx, smaller)).To(Succeed())
				changeProfile := func(name string) error {
					return fixtures.Edit(ctx, user, c.tenant.DeepCopy(), func(t *tenancyv1.TenantCluster) { t.Spec.Profile = name })
				}
				Expect(fixtures.SetPaused(ctx, c.client, c.tenant, true)).To(Succeed())
				Expect(changeProfile(smaller.Name)).To(MatchError(ContainSubstring("allows 3")))
				Expect(fixtures.Scale(ctx, user, c.controlPlane(ctx), 3)).To(Succeed())
				Expect(changeProfile(smaller.Name)).To(Succeed())
				Expect(fixtures.Scale(ctx, user, c.controlPlane(ctx), 4)).To(MatchError(ContainSubstring("allows 3")))
				Expect(fixtures.SetPaused(ctx, c.client, c.tenant, false)).To(Succeed())

				By("orphaning the cluster, which no profile then bounds")
				controlPlane := c.controlPlane(ctx)
				Expect(fixtures.Edit(ctx, c.client, c.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan })).To(Succeed())
				Expect(user.Delete(ctx, c.tenant)).To(Succeed())
				Expect(fixtures.Scale(ctx, user, controlPlane, 8)).To(MatchError(ContainSubstring("Tenantry does not manage")))
				Expect(fixtures.Scale(ctx, c.client, controlPlane, 8)).To(Succeed())
			})

			It("do not count toward the node limit", func(ctx context.Context) {
				profile.Spec.Limits.MaxNodesTotal = new(int32(2))
				c := e.build(ctx, profile, e.tenant(ctx, profile).ControlPlane(3).FreePool("web"))
				pool, err := fixtures.Pool(ctx, c.client, c.tenant, "web")()
				Expect(err).NotTo(HaveOccurred())
				Expect(fixtures.Scale(ctx, c.client, pool, 2)).To(Succeed())
				Expect(fixtures.Scale(ctx, c.client, pool, 3)).To(MatchError(ContainSubstring("allows 2")))
				c.ask(ctx, "replicas: 5")
				Expect(c.field(ctx, "replicas")()).To(BeEquivalentTo(5))
				Eventually(c.live(ctx)).Should(HaveField("Status.Nodes.Desired", HaveValue(BeEquivalentTo(2))))
			})
		})
	}
}

// DeclareKubeadmReplicas declares the specs that need the kubeadm provider's webhook, which sets its default count.
func DeclareKubeadmReplicas(management **localcluster.Cluster) {
	Describe("the replicas of kubeadm, whose external etcd allows even counts,", func() {
		var profile *tenancyv1.TenantProfile
		BeforeEach(func() {
			profile = readProfile("dev")
			amend(&profile.Spec.ControlPlane.Template, "kubeadmConfigSpec.clusterConfiguration.etcd.external",
				`{endpoints: ["https://etcd.example.invalid:2379"], caFile: /ca, certFile: /cert, keyFile: /key}`)
		})
		env{management: management}.replicasSpecs(&profile, 1)
	})
}

func (e env) replicasSpecs(profile **tenancyv1.TenantProfile, defaultReplicas int64) {
	It("are the provider's default, and then anyone's, if the tenant gives none", func(ctx context.Context) {
		c := e.build(ctx, *profile, e.tenant(ctx, *profile))
		since := c.controlPlane(ctx)
		c.ask(ctx, anArg("first"))
		Expect(fixtures.Scale(ctx, c.client, c.controlPlane(ctx), 4, asAutoscaler)).To(Succeed())
		c.ask(ctx, anArg("second"))
		c.patch(ctx, c.controlPlane(ctx), asPerson, "spec: {replicas: 5}")
		c.ask(ctx, anArg("third"))
		Expect(fixtures.CountsSince(ctx, c.client, since)).To(Equal([]int64{defaultReplicas, 4, 5}))
	})

	It("are the tenant's 1, 2 or 3", func(ctx context.Context) {
		for _, n := range []int32{1, 2, 3} {
			c := e.build(ctx, *profile, e.tenant(ctx, *profile).ControlPlane(n))
			Expect(c.field(ctx, "replicas")()).To(BeEquivalentTo(n))
		}
	})

	It("follow a change, are put back, and stay when the number is taken away", func(ctx context.Context) {
		c := e.build(ctx, *profile, e.tenant(ctx, *profile).ControlPlane(2))
		since := c.controlPlane(ctx)
		c.ask(ctx, "replicas: 3")
		Expect(fixtures.Scale(ctx, c.client, c.controlPlane(ctx), 5, asAutoscaler)).To(Succeed())
		Eventually(c.field(ctx, "replicas")).Should(BeEquivalentTo(3))
		c.ask(ctx, "{}")
		c.ask(ctx, anArg("first"))
		Expect(fixtures.Scale(ctx, c.client, c.controlPlane(ctx), 4, asAutoscaler)).To(Succeed())
		c.ask(ctx, anArg("second"))
		Expect(fixtures.CountsSince(ctx, c.client, since)).To(Equal([]int64{2, 3, 5, 3, 4}))
	})
}

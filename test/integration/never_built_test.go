package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("What admission would refuse", Label("combined"), func() {
	const quoted = `hi'; touch /tmp/x; echo '`
	withMotd := func(spec *tenancyv1.TenantProfileSpec) {
		spec.Params = []tenancyv1.Param{{Name: "motd", Type: tenancyv1.ParamTypeString, Pattern: "^.*$", Default: fixtures.Value("hello")}}
	}
	echoesMotd := func(spec *tenancyv1.TenantProfileSpec) {
		spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"preKubeadmCommands":["echo '$(params.motd)'"]}}}`)
	}
	quotedMotd := func(spec *tenancyv1.TenantClusterSpec) {
		spec.Params = tenancyv1.Params{"motd": *fixtures.Value(quoted)}
	}

	It("is not built for a cluster that came before its profile", func(ctx context.Context) {
		s := &scene{ctx: ctx, namespace: newNamespace(ctx), profile: fixtures.Profile().With(withMotd).With(echoesMotd).Build()}
		s.enter(management)
		text := s.tenant("text").With(quotedMotd).Pool("web", 1).Build()
		large := s.tenant("large").Workers(tenancyv1.Pool{Name: "web", MachineType: "large"}).Build()
		s.create(text)
		s.create(large)
		s.create(&tenancyv1.NamespacedTenantProfile{
			ObjectMeta: s.named(s.profile.Name), Spec: tenancyv1.NamespacedTenantProfileSpec{MachineTypes: []string{"small"}},
		})
		s.create(s.profile)

		Eventually(s.live(text)).Should(fixtures.BeStalled(tenancyv1.ReasonInvalidSpec, fixtures.WithMessage("spec.params[motd]")))
		Eventually(s.live(large)).Should(fixtures.BeStalled(tenancyv1.ReasonInvalidSpec, fixtures.WithMessage("machineType")))
		Expect(s.built()).To(BeEmpty())
	})

	It("is not let in by correcting a mistyped profile", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(withMotd).With(echoesMotd))
		tenant := fixtures.Tenant(s.namespace, "shop", "mistyped").With(quotedMotd).Pool("web", 1).Build()
		s.create(tenant)
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Profile = s.profile.Name })).To(beRefusedSaying("spec.params[motd]"))
	})

	It("is not built when the profile begins to use a tenant's text", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(withMotd))
		shop := s.running(s.tenant("shop").With(quotedMotd).Pool("web", 1))
		before := s.builtNow()

		s.revise(echoesMotd)
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("will be passed over")))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 1, PassedOver: 1})
		Expect(s.live(shop)()).To(fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("spec.params[motd]")))
		Expect(s.built()).To(Equal(before))
	})

	It("includes what the platform has withdrawn since a waiting cluster's revision", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Pool("web", 1))
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			fixtures.BootTime("small", "300ms")(spec)
			spec.Rollout.MaxConcurrentClusters = new(int32(0))
			spec.MachineTypes = spec.MachineTypes[:1]
			spec.ControlPlane.AllowedOverrides = nil
		})
		s.expectFleet(tenancyv1.ClusterCounts{Total: 1, Waiting: 1})

		Expect(s.patch(shop, `spec: {workers: [{name: web, replicas: 1, machineType: large}]}`)).To(beRefusedSaying("machineType"))
		Expect(s.patch(shop, `spec: {controlPlane: {apiServer: {env: [{name: A, value: b}]}}}`)).To(beRefusedSaying("spec.controlPlane.apiServer.env"))
	})

	It("includes a unique value that a cluster has taken to another profile", func(ctx context.Context) {
		withVIP := func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "vip", Type: tenancyv1.ParamTypeString, Pattern: "[0-9.]+", Unique: true}}
		}
		vip := func(spec *tenancyv1.TenantClusterSpec) {
			spec.Params = tenancyv1.Params{"vip": *fixtures.Value("192.0.2.1")}
		}
		s := newScene(ctx, fixtures.Profile().With(withVIP))
		first := s.running(s.tenant("first").With(vip))
		other := create(ctx, fixtures.Profile().With(withVIP).Build())
		Eventually(s.patch).WithArguments(first, `spec: {profile: `+other.Name+`}`).Should(Succeed())
		Eventually(s.live(first)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", HavePrefix(other.Name))))

		second := s.tenant("second").With(vip).Build()
		s.create(second)
		Eventually(s.live(second)).Should(fixtures.BeStalled(tenancyv1.ReasonValueTaken))

		By("and none that it takes up afterwards")
		s.running(s.tenant("third").With(func(spec *tenancyv1.TenantClusterSpec) {
			spec.Params = tenancyv1.Params{"vip": *fixtures.Value("192.0.2.3")}
		}))
		Expect(s.patch(first, `spec: {params: {vip: 192.0.2.3}}`)).To(Succeed())
		Eventually(s.live(first)).Should(And(fixtures.BeReady(), HaveField("Status.ObservedGeneration", first.Generation)))
	})
})

var _ = It("A tenant that a profile excludes does not keep it from being lowered or deleted", Label("combined"), func(ctx context.Context) {
	s := &scene{ctx: ctx, namespace: newNamespace(ctx), profile: fixtures.Profile().Build()}
	s.profile.Spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"team": "another"}}
	s.enter(management)
	excluded := s.tenant("shop").Pool("web", 3).Build()
	s.create(excluded)
	s.create(s.profile)
	Eventually(s.live(excluded)).Should(fixtures.BeStalled(tenancyv1.ReasonNamespaceNotAllowed))

	Expect(s.patch(s.profile, `spec: {limits: {maxNodesTotal: 1}, versions: [{version: v1.36.0}]}`)).To(Succeed())
	Expect(s.client.Delete(ctx, s.profile)).To(Succeed())
})

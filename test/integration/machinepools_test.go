package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/providerspecs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("MachinePools", Label("machinepools"), func() {
	It("are not needed: with Cluster API's gate off, other clusters are built, and one that has a pool says why it is not", func(ctx context.Context) {
		with := localcluster.WithoutMachines()
		with.Providers[programs.CAPI] = append(with.Providers[programs.CAPI], "--feature-gates=MachinePool=false")
		with.Manifests = []string{fixtures.CloudCRDs()}
		s := newSceneOn(ctx, suite.Workload(ctx, with), fixtures.Profile().With(fixtures.CloudType("group", tenancyv1.MachinePoolSettings{})))
		s.running(s.tenant("plain").Pool("web", 1))
		pooled := s.tenant("pooled").Workers(tenancyv1.Pool{Name: "web", MachineType: "group"}).Build()
		s.create(pooled)
		Eventually(s.live(pooled)).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused, fixtures.WithMessage("feature flag")))
	})
})

var _ = Describe("The autoscaler of a pool at zero", Label("autoscaler"), func() {
	It("is said to hang in release 1.34, if the template's API group prefers a version that lacks its kind", func(ctx context.Context) {
		providerspecs.Install(ctx, admin, providerspecs.CRD("infrastructure", "OlderMachineTemplate", "v1beta1", "v1beta1", providerspecs.Open))
		s := newScene(ctx, fixtures.Profile().With(deployAutoscaler).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.MachineTypes[1].Template.APIVersion, spec.MachineTypes[1].Template.Kind = "infrastructure.cluster.x-k8s.io/v1beta1", "OlderMachineTemplate"
		}))
		s.create(s.kubeconfig("value", "first"))
		tenant := s.tenant("shop").Version("v1.34.0").Workers(tenancyv1.Pool{Name: "batch", MachineType: "large", Autoscaling: &tenancyv1.Autoscaling{Max: 3}}).Build()
		s.create(tenant)
		Eventually(s.live(tenant)).Should(haveAutoscaler(tenancyv1.ReasonTemplateNotServed, fixtures.WithMessage("OlderMachineTemplate")))
		Expect(s.upgrade(tenant, "v1.35.0")).To(Succeed())
		Eventually(s.live(tenant)).Should(haveAutoscaler(tenancyv1.ReasonAutoscalerRunning))
	})
})

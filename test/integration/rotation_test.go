package integration

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/providerspecs"
)

var _ = Describe("a machine template", Label("operations"), func() {
	It("stays until no MachineSet refers to it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		web := s.poolNow(tenant, "web")
		old := web.Spec.Template.Spec.InfrastructureRef.Name
		set := &clusterv1.MachineSet{ObjectMeta: s.named(web.Name + "-old"), Spec: clusterv1.MachineSetSpec{
			ClusterName: "shop", Replicas: new(int32(0)), Selector: web.Spec.Selector, Template: web.Spec.Template,
		}}
		set.Labels = web.Spec.Selector.MatchLabels
		s.create(set)

		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].MachineType = "large" })).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Consistently(s.machineTemplates, "1s").Should(And(HaveLen(3), ContainElement(old)))

		Expect(admin.Delete(ctx, set)).To(Succeed())
		Eventually(s.machineTemplates).Should(And(HaveLen(2), Not(ContainElement(old))))
	})

	It("is left as it is by edits of bounds, metadata, limits and the order of lists", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.MachinesScope))
		tenant := s.running(s.tenant("shop").AutoscaledPool("batch", 1, 3).
			Workers(tenancyv1.Pool{Name: "web", FailureDomains: []string{"a", "b"}, Taints: []tenancyv1.Taint{{Key: "a", Effect: "NoSchedule"}, {Key: "b", Effect: "NoSchedule"}}}).
			With(func(spec *tenancyv1.TenantClusterSpec) {
				spec.ControlPlane.APIServer.Args = []tenancyv1.Arg{{Name: "oidc-a", Value: "1"}, {Name: "oidc-b", Value: "2"}}
			}))
		before := s.builtNow()

		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) {
			spec.Workers[0].Autoscaling = &tenancyv1.Autoscaling{Min: 0, Max: 9}
			slices.Reverse(spec.Workers[1].FailureDomains)
			slices.Reverse(spec.Workers[1].Taints)
			slices.Reverse(spec.Workers)
			slices.Reverse(spec.ControlPlane.APIServer.Args)
		})).To(Succeed())
		revision := s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			labels := map[string]tenancyv1.MetadataValue{"example.com/tier": "gold"}
			spec.ClusterMetadata.Labels, spec.MachineTypes[0].Template.Metadata.Labels, spec.Bootstrap.Template.Metadata.Annotations = labels, labels, labels
			spec.Limits.MaxNodesTotal, spec.Rollout.MaxConcurrentClusters = new(int32(10)), new(int32(0))
			slices.Reverse(spec.Versions)
		})
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", revision)))
		Expect(s.cluster(tenant)()).To(HaveField("Labels", HaveKey("example.com/tier")))
		Expect(s.built()).To(Equal(before))
	})

	It("is the same one after its provider gains a default and a new apiVersion, and drops the old", func(ctx context.Context) {
		const group = "infrastructure.cluster.x-k8s.io"
		kind := "X" + rand.String(6) + "MachineTemplate"
		version := func(name string, spec map[string]apiextensionsv1.JSONSchemaProps) apiextensionsv1.CustomResourceDefinitionVersion {
			return apiextensionsv1.CustomResourceDefinitionVersion{Name: name, Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{
				OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{
					"spec": {Type: "object", XPreserveUnknownFields: new(true), Properties: spec},
				}},
			}}
		}
		crd := &apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: strings.ToLower(kind) + "s." + group},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: group, Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: strings.ToLower(kind) + "s"},
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{version("v1alpha1", nil)},
			},
		}
		providerspecs.Install(ctx, admin, *crd)
		s := newScene(ctx, fixtures.Profile().With(fixtures.MachinesScope).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.MachineTypes[0].Template.APIVersion, spec.MachineTypes[0].Template.Kind = group+"/v1alpha1", kind
		}))
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		before := s.builtNow()

		Expect(fixtures.Edit(ctx, admin, crd, func(crd *apiextensionsv1.CustomResourceDefinition) {
			withDefault := map[string]apiextensionsv1.JSONSchemaProps{"disk": {Type: "string", Default: fixtures.Value("ssd")}}
			crd.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{version("v1alpha1", withDefault), version("v1beta1", withDefault)}
			crd.Spec.Versions[0].Storage = false
		})).To(Succeed())
		template := &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + "/v1beta1", "kind": kind}}
		template.SetNamespace(s.namespace)
		template.SetName(s.poolNow(tenant, "web").Spec.Template.Spec.InfrastructureRef.Name)
		Eventually(fixtures.Live(ctx, admin, template)).Should(HaveField("Object", HaveKeyWithValue("spec", HaveKeyWithValue("disk", "ssd"))))
		revision := s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.MachineTypes[0].Template.APIVersion, spec.Rollout.MaxConcurrentClusters = group+"/v1beta1", new(int32(0))
		})
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", revision)))

		Expect(fixtures.Edit(ctx, admin, crd, func(crd *apiextensionsv1.CustomResourceDefinition) { crd.Spec.Versions[0].Served = false })).To(Succeed())
		Expect(admin.Delete(ctx, template)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, template)).Should(HaveField("GetUID()", Not(BeEmpty())), "it is still repaired")
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Expect(s.built()).To(Equal(before))
	})
})

var _ = Describe("a renamed pool", Label("operations"), func() {
	rename := func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Name = "new" }

	It("goes once its successor is ready, with its health check and templates", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.HealthCheck = &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{NodeStartupTimeoutSeconds: new(int32(600))}}
		}))
		tenant := s.running(s.tenant("shop").Workers(tenancyv1.Pool{Name: "old", Replicas: new(int32(2)), Deletion: tenancyv1.PoolDeletion{NodeDrainTimeoutSeconds: new(int32(60))}}))
		old := s.poolNow(tenant, "old")
		Expect(old.Spec.Template.Spec.Deletion.NodeDrainTimeoutSeconds).To(HaveValue(BeEquivalentTo(60)))
		Expect(s.built()).To(HaveKey(HavePrefix("MachineHealthCheck shop-old-")))

		s.standIn.Fail(fixtures.PoolOf("shop", "new"))
		Expect(s.edit(tenant, rename)).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage(old.Name+" is being removed")))
		Consistently(s.pool(tenant, "old"), "1s").Should(HaveField("Generation", old.Generation))

		s.standIn.Release(fixtures.PoolOf("shop", "new"))
		Eventually(s.built).Should(And(HaveKey(HavePrefix("MachineHealthCheck shop-new-")), Not(HaveKey(ContainSubstring("shop-old-")))))
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
	})

	It("makes room a machine at a time at the limit", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(4))
		tenant := s.running(s.tenant("shop").Pool("old", 3))
		s.standIn.Fail(fixtures.PoolOf("shop", "new"))
		Expect(s.edit(tenant, rename)).To(Succeed())
		Eventually(s.pool(tenant, "new")).Should(fixtures.HaveReplicas(1))
		Consistently(s.pool(tenant, "old"), "1s").Should(fixtures.HaveReplicas(2))

		s.standIn.Release(fixtures.PoolOf("shop", "new"))
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Expect(fixtures.MachineDeployments(ctx, admin, tenant)()).To(ConsistOf(fixtures.HaveReplicas(3)))
	})
})

package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/providerspecs"
)

var _ = Describe("A control plane of a kind that Tenantry does not know", Label("providers"), func() {
	const (
		text   = "{type: string}"
		counts = "version: " + text + ", replicas: {type: integer, default: 1}"
		names  = "kind: " + text + ", name: " + text
	)
	object := providerspecs.Object
	onMachines := func(reference string) string {
		return counts + ", machineTemplate: " + object("metadata: "+providerspecs.Open+", "+reference)
	}

	DescribeTable("is built, counted and upgraded by the contract",
		func(ctx context.Context, kind, contract, schema, spec string, reference []string) {
			providerspecs.Install(ctx, admin, providerspecs.CRD("controlplane", kind, "v1", contract, object(schema)))
			template := tenancyv1.Template{APIVersion: "controlplane.cluster.x-k8s.io/v1", Kind: kind}
			template.Spec.Raw = []byte(spec)
			plane, nodes := tenancyv1.ProfileControlPlane{Template: template, AllowedOverrides: []tenancyv1.AllowedOverride{"args"}}, 1
			if reference != nil {
				plane.MachineType, nodes = "small", 3
			}
			profile := create(ctx, fixtures.Profile().With(func(s *tenancyv1.TenantProfileSpec) { s.ControlPlane = plane }).Build())
			namespace := newNamespace(ctx)
			standIn := startStandIn(management, namespace)
			tenant := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).ControlPlane(2).Pool("web", 1).Build())
			Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Desired", HaveValue(BeEquivalentTo(nodes)))))

			if reference != nil {
				live := &unstructured.Unstructured{}
				live.SetGroupVersionKind(template.GroupVersionKind())
				Expect(admin.Get(ctx, client.ObjectKeyFromObject(tenant), live)).To(Succeed())
				ref, _, err := unstructured.NestedStringMap(live.Object, reference...)
				Expect(ref, err).To(HaveKeyWithValue("kind", "DevMachineTemplate"))
				Expect(admin.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref["name"]}, &metav1.PartialObjectMetadata{
					TypeMeta: metav1.TypeMeta{APIVersion: "infrastructure.cluster.x-k8s.io/v1beta2", Kind: ref["kind"]},
				})).To(Succeed())
			}

			By("refusing an override, though the profile allows it")
			Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
				t.Spec.ControlPlane.APIServer.Args = []tenancyv1.Arg{{Name: "v", Value: "2"}}
			})).To(MatchError(ContainSubstring("spec.controlPlane.apiServer.args: Forbidden: a " + kind)))

			By("holding the pool back until it reports the new version")
			standIn.Hold(fixtures.ControlPlaneOf("shop"))
			Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Version = "v1.36.0" })).To(Succeed())
			Eventually(fixtures.Live(ctx, admin, tenant)).Should(
				fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForControlPlane)))
			Expect(fixtures.Pool(ctx, admin, tenant, "web")()).To(HaveField("Spec.Template.Spec.Version", "v1.35.0"))
			standIn.Release(fixtures.ControlPlaneOf("shop"))
			Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())
			Expect(fixtures.Pool(ctx, admin, tenant, "web")()).To(HaveField("Spec.Template.Spec.Version", "v1.36.0"))
		},
		Entry("hosted", "PodControlPlane", "v1beta2", counts, `{}`, nil),
		Entry("on machines", "MetalControlPlane", "v1beta2",
			onMachines("spec: "+object("infrastructureRef: "+object(names+", apiGroup: "+text))), `{}`,
			[]string{"spec", "machineTemplate", "spec", "infrastructureRef"}),
		Entry("on machines, by the older contract", "OldMetalControlPlane", "v1beta1",
			onMachines("infrastructureRef: "+object(names+", apiVersion: "+text+", namespace: "+text)), `{"machineTemplate":{"infrastructureRef":{}}}`,
			[]string{"spec", "machineTemplate", "infrastructureRef"}),
	)
})

package integration

import (
	"context"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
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

	It("is still counted after its provider drops the apiVersion that it was built with", Label("combined"), func(ctx context.Context) {
		// No other kind of the group has these versions, so the manager learns of the old one first.
		const group, oldVersion, newVersion = "controlplane.cluster.x-k8s.io", "v1alpha3", "v1alpha4"
		schema := onMachines("spec: " + object("infrastructureRef: "+object(names+", apiGroup: "+text)))
		crd := providerspecs.CRD("controlplane", "X"+rand.String(6)+"ControlPlane", oldVersion, "v1beta2", object(schema))
		providerspecs.Install(ctx, admin, crd)
		template := tenancyv1.Template{APIVersion: group + "/" + oldVersion, Kind: crd.Spec.Names.Kind}
		template.Spec.Raw = []byte(`{}`)
		s := newScene(ctx, fixtures.Profile().Limit(3).With(fixtures.MachinesScope).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.ControlPlane = tenancyv1.ProfileControlPlane{Template: template, MachineType: "small"}
		}))
		tenant := s.running(s.tenant("shop").ControlPlane(2).Pool("web", 1))

		By("upgrading the provider, and then the profile")
		s.standIn.Stop()
		log := current(management.Requests)
		Expect(fixtures.Edit(ctx, admin, &crd, func(crd *apiextensionsv1.CustomResourceDefinition) {
			next := *crd.Spec.Versions[0].DeepCopy()
			next.Name = newVersion
			crd.Spec.Versions[0].Served = false
			crd.Spec.Versions[0].Storage = false
			crd.Spec.Versions = append(crd.Spec.Versions, next)
			crd.Labels["cluster.x-k8s.io/v1beta2"] = newVersion
		})).To(Succeed())
		Eventually(management.Kubectl).WithArguments(ctx, "get", "--raw", "/apis/"+group+"/"+newVersion).Should(ContainSubstring(template.Kind))
		// The API server keeps a watch of the old version open for a few seconds, and logs it when it ends.
		Eventually(log.Read).WithArguments(func(r localcluster.Request) bool {
			return r.User.Name == localcluster.ManagerUser && r.Verb == "watch" && r.Object.Resource == crd.Spec.Names.Plural && r.Response.Code == http.StatusOK
		}).ShouldNot(BeEmpty())
		startStandIn(management, s.namespace)
		revision := s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.ControlPlane.Template.APIVersion = group + "/" + newVersion
		})
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", revision)))

		// The webhook knows the control plane only by the Cluster's reference, which has no version.
		Eventually(fixtures.Scale).WithArguments(ctx, client.NewDryRunClient(admin), s.poolNow(tenant, "web"), int32(2)).Should(beRefusedSaying("allows 3"))
	})
})

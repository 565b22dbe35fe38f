package integration

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var _ = Describe("A guard", Label("operations"), func() {
	It("keeps a cluster that is being deleted from growing", func(ctx context.Context) {
		l := newLimited(ctx, 7)
		Expect(fixtures.Edit(ctx, admin, l.cluster(), func(c *clusterv1.Cluster) { c.Finalizers = append(c.Finalizers, "example.com/slow") })).To(Succeed())
		Expect(admin.Delete(ctx, l.tenant)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, l.cluster())).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		for _, replicas := range []int32{11, 3} {
			Eventually(fixtures.Scale).WithArguments(ctx, admin, l.controlPlane(), replicas, client.DryRunAll).Should(beRefusedSaying("is being deleted, so it cannot grow"))
		}
	})

	It("counts growth that was admitted before there was a limit", func(ctx context.Context) {
		l := newLimited(ctx, 0, poolBetween("a", 0, 9), poolBetween("b", 0, 9))
		// The write passes Tenantry's webhook and is refused by another, so for all that Tenantry knows it is still under way.
		refuse, _ := refusing(ctx, l.tenant.Namespace, clusterv1.GroupVersion.Group, "machinedeployments/scale")
		refuse(&metav1.Status{Code: http.StatusForbidden})
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 4)).NotTo(Succeed())
		refuse(nil)
		Expect(l.setLimit(ctx, admin, new(int32(5)))).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, l.pools["b"], 4)).To(beRefusedSaying("would need 9 nodes"))
	})

	It("removes a turn that was asked for and is not needed, so that no later revision uses it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.MaxConcurrentClusters = new(int32(0)) }))
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		Expect(management.Kubectl(ctx, "annotate", "cluster", "shop", "-n", s.namespace, tenancyv1.TurnAnnotation+"=now")).Error().NotTo(HaveOccurred())
		Eventually(s.cluster(tenant)).Should(HaveField("Annotations", Not(HaveKey(tenancyv1.TurnAnnotation))))
		s.revise(fixtures.BootTime("small", fixtures.NeverBoots))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 1, Waiting: 1})
	})

	It("keeps a bad template from the next cluster when the first scales its broken pool to zero", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		web := tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(1))}
		first, second := s.running(s.tenant("a").Workers(web)), s.running(s.tenant("b").Workers(web))
		before := s.poolNow(second, "web")
		s.standIn.Hold(fixtures.PoolOf("a", "web"))
		revision := s.revise(fixtures.BootTime("large", fixtures.NeverBoots))
		Eventually(s.live(first)).Should(HaveField("Status.Revision", revision))

		Expect(s.edit(first, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = new(int32(0)) })).To(Succeed())
		Eventually(s.pool(first, "web")).Should(fixtures.HaveReplicas(0))
		s.standIn.Release(fixtures.PoolOf("a", "web"))
		Eventually(s.live(first)).Should(And(fixtures.BeReady(),
			fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("no machine of type large runs on it"))))
		Consistently(s.pool(second, "web")).Should(HaveField("Generation", before.Generation))
	})

	It("gives a $(cluster.id) to one cluster only, also if both come before their profile", func(ctx context.Context) {
		profile := fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{"id": "$(cluster.id)"}
		}).Build()
		var tenants []*tenancyv1.TenantCluster
		for _, key := range []client.ObjectKey{{Namespace: "team-3", Name: "shop-124"}, {Namespace: "team-46", Name: "shop-667"}} {
			create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: key.Namespace}})
			tenants = append(tenants, create(ctx, fixtures.Tenant(key.Namespace, key.Name, profile.Name).Build()))
		}
		create(ctx, profile)
		Eventually(fixtures.Live(ctx, admin, fixtures.ClusterFor(tenants[0]))).Should(HaveField("Labels", HaveKeyWithValue("id", "b692eec1")))
		Eventually(fixtures.Live(ctx, admin, tenants[1])).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict, fixtures.WithMessage("b692eec1")))

		Expect(admin.Delete(ctx, tenants[1])).To(Succeed())
		Eventually(admin.Create).WithArguments(ctx, fixtures.Tenant("team-46", "shop-667", profile.Name).Build()).Should(beRefusedSaying("metadata.name", "b692eec1"))
	})
})

var _ = Describe("A field with no value in a server-side apply", func() {
	apply := func(ctx context.Context, text string) (*unstructured.Unstructured, error) {
		object := &unstructured.Unstructured{}
		Expect(yaml.Unmarshal([]byte(text), &object.Object)).To(Succeed())
		return object, admin.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("kustomize-controller"))
	}

	DescribeTable("is taken as omitted",
		func(ctx context.Context, edited string) {
			s := newScene(ctx, fixtures.Profile())
			head := fmt.Sprintf("apiVersion: %s\nkind: TenantCluster\nmetadata: {name: shop, namespace: %s}\nspec:\n  profile: %s\n  version: v1.35.0\n  ",
				tenancyv1.GroupVersion, s.namespace, s.profile.Name)
			tenant := s.tenant("shop").Build()
			Expect(apply(ctx, head+"controlPlane: {replicas: 3}")).Error().NotTo(HaveOccurred())
			Eventually(s.controlPlane(tenant)).Should(fixtures.HaveReplicas(3))

			Expect(apply(ctx, head+edited)).Error().NotTo(HaveOccurred())
			Expect(s.live(tenant)()).To(HaveField("Spec.ControlPlane.Replicas", BeNil()))
			Eventually(s.controlPlane(tenant)).Should(And(fixtures.HaveReplicas(3), Not(Satisfy(fixtures.DeclaresReplicas))))
			Expect(apply(ctx, head+edited)).Error().NotTo(HaveOccurred())
		},
		Entry("where its last line was deleted", "controlPlane:"),
		Entry("where it was emptied", "controlPlane: {}"),
		Entry("where its value was blanked", "controlPlane:\n    replicas:"),
	)

	It("is taken so for every optional field of every kind, at any depth", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.profile.ObjectMeta = metav1.ObjectMeta{Name: s.profile.Name + "-copy"}
		for _, object := range []client.Object{
			s.profile, s.tenant("shop").ControlPlane(1).Pool("web", 1).Build(), fixtures.NamespacedLimit(s.namespace, s.profile.Name, 5),
		} {
			typed := &unstructured.Unstructured{}
			Expect(localcluster.Scheme.Convert(object, typed, nil)).To(Succeed())
			want := runtime.DeepCopyJSONValue(typed.Object["spec"])
			crd := &apiextensionsv1.CustomResourceDefinition{}
			Expect(admin.Get(ctx, client.ObjectKey{Name: strings.ToLower(typed.GetKind()) + "s." + tenancyv1.GroupVersion.Group}, crd)).To(Succeed())
			Expect(addNulls(typed.Object["spec"], crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"])).To(BeNumerically(">", 1))

			text, err := yaml.Marshal(typed.Object)
			Expect(err).NotTo(HaveOccurred())
			Expect(apply(ctx, string(text))).To(HaveField("Object", HaveKeyWithValue("spec", want)), typed.GetKind())
		}
	})
})

// addNulls sets every field that the schema has and the value lacks to null, and returns how many those are.
func addNulls(value any, schema apiextensionsv1.JSONSchemaProps) (added int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			added += addNulls(item, *schema.Items.Schema)
		}
	case map[string]any:
		for name, property := range schema.Properties {
			if value[name] == nil {
				value[name], added = nil, added+1
			}
			added += addNulls(value[name], property)
		}
	}
	return added
}

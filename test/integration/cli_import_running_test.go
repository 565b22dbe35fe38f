package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("tenantry import cluster NAME", Label("adoption"), func() {
	It("prints a profile and pools that adopt a plain cluster, and warns of a secret and of each tool that tracks it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		name := fixtures.UniqueName("shop")
		plain := s.plain(name)
		addAPIServerArgs(plain)
		plain.Bootstrap.Spec.Template.Spec.PreKubeadmCommands = []string{"echo $(cluster.name) $(hostname)", "login --password=hunter2hunter2"}
		for zone, replicas := range map[string]int32{"a": 1, "b": 3, "c": 0} {
			plain.Workers(name+"-db-"+zone, replicas).Spec.Template.Spec.FailureDomain = zone
		}
		plain.Workers("elastic", 4).Annotations = map[string]string{clusterv1.AutoscalerMinSizeAnnotation: "1", clusterv1.AutoscalerMaxSizeAnnotation: "5"}
		plain.Workers("old", 1).Spec.Template.Spec.Version = "v1.34.0"
		plain.ControlPlane.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": "shop"}
		plain.Bootstrap.Labels = map[string]string{"kustomize.toolkit.fluxcd.io/name": "shop"}
		plain.Cluster.Annotations = map[string]string{"meta.helm.sh/release-name": "shop"}
		plain.Infrastructure.Annotations = map[string]string{clusterv1.ManagedByAnnotation: "terraform"}
		s.run(plain, "helm")
		for tool, object := range map[string]client.Object{"argocd-controller": plain.ControlPlane, "kustomize-controller": plain.Bootstrap} {
			Expect(s.client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"synced":"true"}}}`)), client.FieldOwner(tool))).To(Succeed())
		}
		before, versions := s.machineSpecs(), s.resourceVersions(plain)

		ran := fixtures.Tenantry(ctx, nil, "import", "cluster", name, "-o", "json", "--kubeconfig", management.Kubeconfig, "-n", s.namespace)
		Expect(ran.Code).To(BeZero(), ran.Err)
		Expect(ran.Err).To(And(ContainSubstring("preKubeadmCommands[1]: it looks like a secret"), ContainSubstring("Helm would still revert or prune"), Not(ContainSubstring("hunter2"))))
		Expect(ran.Err).To(And(MatchRegexp(`KubeadmControlPlane \S+: Argo CD would still`), MatchRegexp(`KubeadmConfigTemplate \S+: Flux would still`)))
		Expect(ran.Out).To(And(ContainSubstring(clusterv1.ManagedByAnnotation), Not(ContainSubstring("argocd")), Not(ContainSubstring("fluxcd"))))
		objects, err := ran.Objects()
		Expect(objects, err).To(HaveLen(2))
		tenant := &tenancyv1.TenantCluster{}
		Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(objects[1].Object, tenant)).To(Succeed())
		Expect(tenant.Spec.Workers).To(ConsistOf(
			And(HaveField("Name", "web"), HaveField("Replicas", new(int32(2)))),
			And(HaveField("Name", "db"), HaveField("Replicas", BeNil()), HaveField("FailureDomains", []string{"a", "b", "c"})),
			And(HaveField("Name", "elastic"), HaveField("Autoscaling", &tenancyv1.Autoscaling{Min: 1, Max: 5})),
			And(HaveField("Name", "old"), HaveField("Version", tenancyv1.Version("v1.34.0"))),
		))
		Expect(s.planOf(&objects[0], tenant)).To(ContainSubstring(wouldBeAdopted))
		Expect(s.resourceVersions(plain)).To(Equal(versions))

		s.create(&objects[0])
		s.create(tenant)
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue)))
		Expect(s.machineSpecs()).To(Equal(before))
	})
})

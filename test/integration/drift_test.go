package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/providerspecs"
)

var _ = Describe("Drift", func() {
	byKubectl := client.FieldOwner("kubectl-edit")
	note := func(words ...string) OmegaMatcher {
		var all []OmegaMatcher
		for _, word := range words {
			all = append(all, ContainSubstring(word))
		}
		return ContainElement(And(all...))
	}

	It("puts back a field that was changed or removed, and says which and by whom", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), withWeb)
		web, controlPlane := current(s.web(ctx)), current(s.controlPlane(ctx))

		Expect(fixtures.Edit(ctx, admin, web, func(md *clusterv1.MachineDeployment) { md.Spec.Template.Spec.Version = "v1.34.0" }, byKubectl)).To(Succeed())
		Eventually(s.web(ctx)).Should(HaveField("Spec.Template.Spec.Version", "v1.35.0"))
		Eventually(s.repairs(ctx)).Should(note("MachineDeployment "+web.Name, "spec.template.spec.version", "kubectl-edit"))

		Expect(fixtures.Edit(ctx, admin, controlPlane, func(kcp *controlplanev1.KubeadmControlPlane) {
			kcp.Spec.KubeadmConfigSpec.ClusterConfiguration.APIServer.CertSANs = []string{"localhost"}
			kcp.Labels = nil
		}, byKubectl)).To(Succeed())
		Eventually(s.controlPlane(ctx)).Should(And(
			HaveField("Spec.KubeadmConfigSpec.ClusterConfiguration.APIServer.CertSANs", ConsistOf("localhost", "127.0.0.1")),
			HaveField("Labels", HaveKey(tenancyv1.BuiltForLabel))))
		Eventually(s.repairs(ctx)).Should(note("KubeadmControlPlane shop", "certSANs", "metadata.labels"))
	})

	It("puts back a map that was emptied where the provider has no schema", func(ctx context.Context) {
		providerspecs.Install(ctx, admin, providerspecs.CRD("controlplane", "OpenControlPlane", "v1", "v1beta2", providerspecs.Open))
		template := tenancyv1.Template{APIVersion: "controlplane.cluster.x-k8s.io/v1", Kind: "OpenControlPlane"}
		template.Spec.Raw = []byte(`{"tuning":{"gc":{"percent":50}}}`)
		profile := fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.ControlPlane = tenancyv1.ProfileControlPlane{Template: template}
		})
		s := openShop(ctx, profile, func(t *fixtures.TenantBuilder) *fixtures.TenantBuilder { return t.ControlPlane(2) })
		controlPlane := &unstructured.Unstructured{}
		controlPlane.SetGroupVersionKind(template.GroupVersionKind())
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(s), controlPlane)).To(Succeed())
		declared := controlPlane.DeepCopy().Object["spec"]

		for _, emptied := range []string{`{"gc":{"percent":null}}`, `{"gc":null}`} {
			patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"tuning":`+emptied+`}}`))
			Expect(admin.Patch(ctx, controlPlane, patch, byKubectl)).To(Succeed())
			Expect(controlPlane.Object["spec"]).NotTo(Equal(declared))
			Eventually(fixtures.Live(ctx, admin, controlPlane)).Should(HaveField("Object", HaveKeyWithValue("spec", declared)))
		}
		Eventually(s.repairs(ctx)).Should(note("OpenControlPlane shop", "spec.tuning.gc.percent"))
		Eventually(s.tenant(ctx)).Should(fixtures.BeReady())
	})

	It("builds a deleted object again", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), withWeb)
		web := current(s.web(ctx))
		template := current(fixtures.Live(ctx, admin, &infrav1.DevMachineTemplate{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: web.Spec.Template.Spec.InfrastructureRef.Name},
		}))
		for _, object := range []client.Object{template, web} {
			Expect(admin.Delete(ctx, object)).To(Succeed())
			Eventually(fixtures.Live(ctx, admin, object)).Should(HaveField("UID", Not(Equal(object.GetUID()))))
			Eventually(s.repairs(ctx)).Should(note(object.GetName()+" again", "deleted"))
			Eventually(s.tenant(ctx)).Should(fixtures.BeReady())
		}
	})

	It("builds a deleted pool again at the size of the MachineSets that outlived it", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), func(t *fixtures.TenantBuilder) *fixtures.TenantBuilder { return t.AutoscaledPool("web", 1, 9) })
		web := current(s.web(ctx))
		create(ctx, &clusterv1.MachineSet{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "survivor", Labels: web.Spec.Template.Labels},
			Spec:       clusterv1.MachineSetSpec{ClusterName: s.Name, Replicas: new(int32(6)), Selector: web.Spec.Selector, Template: web.Spec.Template},
		})
		Expect(fixtures.Scale(ctx, admin, web.DeepCopy(), 6)).To(Succeed())
		Eventually(s.tenant(ctx)).Should(HaveField("Status.Nodes.Desired", BeEquivalentTo(7)))
		Expect(admin.Delete(ctx, web)).To(Succeed())
		Eventually(s.web(ctx)).Should(And(HaveField("UID", Not(Equal(web.UID))), Not(Satisfy(fixtures.DeclaresReplicas))))
		Expect(s.web(ctx)()).To(And(fixtures.HaveReplicas(6), HaveField("Generation", BeEquivalentTo(1))))
	})

	It("keeps a field that someone added, and names it unless a controller wrote it or it only steers a rollout", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), withWeb)
		web := current(s.web(ctx))
		Expect(admin.Status().Patch(ctx, web, client.RawPatch(types.MergePatchType, []byte(`{"status":{"phase":"Running"}}`)), client.FieldOwner("some-controller"))).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, web, func(md *clusterv1.MachineDeployment) {
			md.Spec.Template.Spec.Deletion.NodeDeletionTimeoutSeconds = new(int32(7))
		}, client.FieldOwner("some-controller"))).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, web, func(md *clusterv1.MachineDeployment) {
			md.Spec.Template.Spec.MinReadySeconds, md.Spec.Rollout.After, md.Spec.Paused = new(int32(30)), metav1.Now(), new(true)
		}, byKubectl)).To(Succeed())

		Eventually(s.tenant(ctx)).Should(And(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionFalse,
			fixtures.WithReason(tenancyv1.ReasonForeignFields),
			HaveField("Message", HaveSuffix(": spec.template.spec.minReadySeconds of MachineDeployment "+web.Name+", set by kubectl-edit")))))
		s.redeclare(ctx, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = new(int32(3)) })
		Expect(s.web(ctx)()).To(HaveField("Spec.Template.Spec.MinReadySeconds", HaveValue(BeEquivalentTo(30))))

		Expect(fixtures.Edit(ctx, admin, web, func(md *clusterv1.MachineDeployment) { md.Spec.Template.Spec.MinReadySeconds = nil }, byKubectl)).To(Succeed())
		Eventually(s.tenant(ctx)).Should(fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue))
	})
})

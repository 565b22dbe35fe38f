package e2e

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/cli/preview"
	. "github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// cluster-autoscaler does not run here. The spec sends its requests, with the ServiceAccount of the manifest.
var _ = Describe("An autoscaled cluster", func() {
	It("shows its shapes on the Nodes, is scaled within its limit, and rolls as planned", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile := create(ctx, Profile().Limit(4).Build())
		tenant := create(ctx, Tenant(namespace, "shop", profile.Name).AutoscaledPool("web-a", 1, 3).AutoscaledPool("web-b", 1, 3).Workers(
			tenancyv1.Pool{Name: "batch", MachineType: "large", Autoscaling: &tenancyv1.Autoscaling{Max: 3}}).Build())
		Eventually(Live(ctx, admin, tenant)).Should(BeReady())
		machines := func(pool string) func() ([]clusterv1.Machine, error) {
			return Machines(ctx, admin, client.InNamespace(namespace), client.MatchingLabels{tenancyv1.PoolLabel: pool})
		}
		nodes := workload(ctx, tenant)
		shapes := func() (map[string]int, error) {
			list, counts := &corev1.NodeList{}, map[string]int{}
			err := nodes.List(ctx, list)
			for _, node := range list.Items {
				if shape, ok := node.Labels[tenancyv1.ShapeLabel]; ok {
					counts[shape]++
				}
			}
			return counts, err
		}

		By("starting no machine for a minimum of 0")
		Expect(machines("batch")()).To(BeEmpty())
		batch, err := Pool(ctx, admin, tenant, "batch")()
		Expect(err).NotTo(HaveOccurred())
		Expect(batch).To(HaveReplicas(0))
		Expect(batch.Annotations).To(HaveKeyWithValue("capacity.cluster-autoscaler.kubernetes.io/memory", "32Gi"))

		By("giving the Nodes of equal pools one shape, and finding them alike")
		Eventually(shapes).Should(ConsistOf(2))
		secret := &corev1.Secret{}
		Expect(admin.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "shop-kubeconfig"}, secret)).To(Succeed())
		kubeconfig := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
		Expect(os.WriteFile(kubeconfig, secret.Data["value"], 0o600)).To(Succeed())
		check := func() (int, autoscaler.Report) {
			GinkgoHelper()
			ran := Tenantry(ctx, nil, "autoscaler", "check", "--kubeconfig", kubeconfig, "-o", "json")
			var report autoscaler.Report
			Expect(json.Unmarshal([]byte(ran.Out), &report)).To(Succeed(), ran.Err)
			return ran.Code, report
		}
		code, report := check()
		Expect(report.Sets).To(ConsistOf(ConsistOf(HavePrefix("MachineSet/shop-web-a-"), HavePrefix("MachineSet/shop-web-b-"))))
		Expect(report.ControlPlane).To(HaveLen(1))
		Expect(code).To(BeZero())

		By("applying the manifest")
		objects, err := Tenantry(ctx, nil, "autoscaler", "manifest", "shop", "-n", namespace, "--kubeconfig", management.Kubeconfig, "-o", "json").Objects()
		Expect(err).NotTo(HaveOccurred())
		for i := range objects {
			create(ctx, &objects[i])
		}
		config, err := management.ServiceAccountConfig(ctx, namespace, "shop-autoscaler")
		Expect(err).NotTo(HaveOccurred())
		scaler, err := localcluster.NewClient(config)
		Expect(err).NotTo(HaveOccurred())

		By("growing from zero up to the limit, and not past it")
		Eventually(func() error { return Scale(ctx, scaler, batch, 1) }).Should(Succeed())
		Expect(Scale(ctx, scaler, batch, 2)).To(MatchError(ContainSubstring("allows 4")))
		Eventually(shapes).Should(ConsistOf(2, 1))
		code, report = check()
		Expect(report.Sets).To(HaveLen(2))
		Expect(code).To(Equal(1))

		By("going back to zero, and spending the room on another pool")
		Expect(Scale(ctx, scaler, batch, 0)).To(Succeed())
		web, err := Pool(ctx, admin, tenant, "web-a")()
		Expect(err).NotTo(HaveOccurred())
		first, err := machines("web-a")()
		Expect(err).NotTo(HaveOccurred())
		Expect(Scale(ctx, scaler, web, 2)).To(Succeed())
		Eventually(shapes).Should(ConsistOf(3))

		By("removing the Machine that it marked")
		Expect(Edit(ctx, scaler, &first[0], func(machine *clusterv1.Machine) {
			metav1.SetMetaDataAnnotation(&machine.ObjectMeta, clusterv1.DeleteMachineAnnotation, "now")
		})).To(Succeed())
		Expect(Scale(ctx, scaler, web, 1)).To(Succeed())
		Eventually(machines("web-a")).Should(ConsistOf(HaveField("UID", Not(Equal(first[0].UID)))))
		Eventually(machines("batch")).Should(BeEmpty())

		By("replacing the Machines that a plan names, and no others")
		Eventually(Live(ctx, admin, tenant)).Should(BeReady())
		before := &clusterv1.MachineList{}
		Expect(admin.List(ctx, before, OfCluster(tenant)...)).To(Succeed())
		edit := func(tenant *tenancyv1.TenantCluster) {
			tenant.Spec.Workers[0].Labels = tenancyv1.Labels{"node-role.kubernetes.io/web": ""}
			tenant.Spec.Workers[1].MachineType = "large"
		}
		edit(tenant)
		ran := Tenantry(ctx, []client.Object{tenant}, "plan", "-f", "-", "--kubeconfig", management.Kubeconfig, "-o", "json")
		var forecast preview.Report
		Expect(json.Unmarshal([]byte(ran.Out), &forecast)).To(Succeed(), ran.Err)
		named, kept := sets.New[string](), sets.New[types.UID]()
		for _, change := range forecast.Clusters[0].Changes {
			named.Insert(change.Machines...)
		}
		for _, machine := range before.Items {
			if !named.Has(machine.Name) {
				kept.Insert(machine.UID)
			}
		}
		Expect(named.UnsortedList()).To(ConsistOf(HavePrefix("shop-web-b-")))
		text := Tenantry(ctx, []client.Object{tenant}, "plan", "-f", "-", "--kubeconfig", management.Kubeconfig).Out +
			Tenantry(ctx, nil, "describe", "shop", "-n", namespace, "--kubeconfig", management.Kubeconfig).Out
		GinkgoWriter.Print(text)
		Expect(text).To(And(ContainSubstring("replaces 1 machine: shop-web-b-"), ContainSubstring("3 desired of the 4"), Not(ContainSubstring("Undeclared"))))
		old, err := MachineUIDs(ctx, admin, tenant)()
		Expect(err).NotTo(HaveOccurred())
		Expect(Edit(ctx, admin, tenant, edit)).To(Succeed())
		Eventually(Live(ctx, admin, tenant)).Should(BeReady())
		Expect(MachineUIDs(ctx, admin, tenant)()).To(WithTransform(old.Intersection, Equal(kept)))

		By("having left the autoscaler's counts alone throughout")
		Expect(Live(ctx, admin, web)()).To(HaveReplicas(1))
		Expect(Live(ctx, admin, batch)()).To(HaveReplicas(0))
	})
})

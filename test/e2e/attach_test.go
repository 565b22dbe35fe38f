package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

// adoptFromClass runs a cluster of a class whose patches name the machine template, and moves it to Tenantry.
func adoptFromClass(ctx context.Context) (*tenancyv1.TenantProfile, *tenancyv1.TenantCluster) {
	GinkgoHelper()
	namespace := newNamespace(ctx)
	out, err := management.Kubectl(ctx, "apply", "-n", namespace, "-f", filepath.Join("testdata", "class-names-template.yaml"))
	Expect(err).NotTo(HaveOccurred(), out)
	awaitRunning(ctx, fixtures.Tenant(namespace, "shop", "").Build(), 2)

	profile := imported[tenancyv1.TenantProfile](ctx, namespace, "class", "named")
	profile.Name = fixtures.UniqueName("named")
	profile.Spec.ClusterNames = tenancyv1.ClusterNamesPerNamespace
	create(ctx, profile)
	tenant := create(ctx, imported[tenancyv1.TenantCluster](ctx, namespace, "cluster", "shop", "--profile", profile.Name))
	before := machinesNow(ctx, tenant)
	Eventually(func() fixtures.Ran { return tenantry(ctx, namespace, nil, "detach", "shop", "--yes") }).Should(HaveField("Code", 0))
	awaitReady(ctx, tenant)
	Expect(machinesNow(ctx, tenant)).To(Equal(before))
	return profile, tenant
}

// watchNamedTemplates looks, ten times a second, whether each pool's bootstrap config names the pool's machine template,
// and whether that exists. The function that it returns ends that, and gives what was wrong.
func watchNamedTemplates(ctx context.Context, tenant *tenancyv1.TenantCluster) func() []error {
	check := func(ctx context.Context, md clusterv1.MachineDeployment) error {
		spec := md.Spec.Template.Spec
		bootstrap := &bootstrapv1.KubeadmConfigTemplate{}
		if err := admin.Get(ctx, client.ObjectKey{Namespace: md.Namespace, Name: spec.Bootstrap.ConfigRef.Name}, bootstrap); err != nil {
			return err
		}
		if named := bootstrap.Spec.Template.Spec.Files[0].Content; named != spec.InfrastructureRef.Name {
			return fmt.Errorf("%s uses %s, and its bootstrap config names %s", md.Name, spec.InfrastructureRef.Name, named)
		}
		return admin.Get(ctx, client.ObjectKey{Namespace: md.Namespace, Name: spec.InfrastructureRef.Name}, &infrav1.DevMachineTemplate{})
	}
	var wrong []error
	var done sync.WaitGroup
	running, stop := context.WithCancel(ctx)
	done.Go(func() {
		wait.UntilWithContext(running, func(context.Context) {
			pools, err := fixtures.MachineDeployments(ctx, admin, tenant)()
			for _, md := range pools {
				if err == nil {
					err = check(ctx, md)
				}
			}
			if err != nil {
				wrong = append(wrong, err)
			}
		}, 100*time.Millisecond)
	})
	return func() []error {
		stop()
		done.Wait()
		return wrong
	}
}

func awaitMachines(ctx context.Context, tenant *tenancyv1.TenantCluster, count int, version string) {
	GinkgoHelper()
	Eventually(fixtures.Machines(ctx, admin, fixtures.OfCluster(tenant)...)).WithTimeout(slow).Should(And(HaveLen(count), HaveEach(HaveField("Spec.Version", version))))
	awaitRunning(ctx, tenant, count)
}

var _ = Describe("a cluster that was adopted from a ClusterClass", Label("adoption"), func() {
	It("takes a new machine type, is scaled and upgraded, goes back with the same Machines, and is upgraded by its class", func(ctx context.Context) {
		profile, tenant := adoptFromClass(ctx)
		attach := func(flags ...string) fixtures.Ran {
			return tenantry(ctx, tenant.Namespace, nil, append([]string{"attach", tenant.Name}, flags...)...)
		}

		By("naming the field for which the class would replace machines")
		before, stopWatching := machinesNow(ctx, tenant), watchNamedTemplates(ctx, tenant)
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { fixtures.BootTime("small", "50ms")(&p.Spec) })).To(Succeed())
		Eventually(func() int { return machinesNow(ctx, tenant).Intersection(before).Len() }).Should(Equal(1))
		Eventually(attach).WithArguments("--yes").Should(And(HaveField("Code", 2), HaveField("Err", ContainSubstring("startupDuration"))))
		awaitReady(ctx, tenant)

		By("taking another machine type, size and version")
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
			t.Spec.Version = "v1.35.1"
			t.Spec.Workers[0].MachineType = "large"
			t.Spec.Workers[0].Replicas = new(int32(2))
		})).To(Succeed())
		awaitMachines(ctx, tenant, 3, "v1.35.1")
		awaitReady(ctx, tenant)
		Expect(stopWatching()).To(BeEmpty())

		By("going back")
		before, log := machinesNow(ctx, tenant), machineLog(ctx, admin, tenant.Namespace)
		Eventually(attach).WithArguments("--dry-run").Should(HaveField("Code", 0))
		// The record of an interrupted run is out of date by now.
		Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(tenant), func(c *clusterv1.Cluster) {
			c.Annotations[tenancyv1.AttachingAnnotation] = c.Annotations[tenancyv1.TopologyAnnotation]
		})).To(Succeed())
		Expect(attach("--yes")).To(HaveField("Code", 0))
		Consistently(log, "10s").Should(BeEmpty())
		Expect(machinesNow(ctx, tenant)).To(Equal(before))
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(tenant), tenant.DeepCopy())).To(MatchError(ContainSubstring("not found")))
		Expect(fixtures.Live(ctx, admin, fixtures.ClusterFor(tenant))()).To(And(
			fixtures.HaveCondition(clusterv1.ClusterTopologyReconciledCondition, metav1.ConditionTrue),
			HaveField("Annotations", Not(HaveKey(clusterv1.ClusterTopologyUnsafeUpdateClassNameAnnotation)))))

		By("being upgraded by its class")
		Eventually(func() error {
			return fixtures.Edit(ctx, admin, fixtures.ClusterFor(tenant), func(c *clusterv1.Cluster) { c.Spec.Topology.Version = "v1.35.2" })
		}).Should(Succeed())
		awaitMachines(ctx, tenant, 3, "v1.35.2")
	})

	It("is exported as manifests that change nothing in it, and that build an equal one elsewhere", func(ctx context.Context) {
		_, tenant := adoptFromClass(ctx)
		exported := tenantry(ctx, tenant.Namespace, nil, "export", tenant.Name)
		Expect(exported.Code).To(BeZero(), exported.Err)
		apply := func(namespace string) {
			GinkgoHelper()
			file := suite.Write([]byte(strings.ReplaceAll(exported.Out, tenant.Namespace, namespace)), GinkgoT().TempDir(), "cluster.yaml")
			out, err := management.Kubectl(ctx, "apply", "--server-side", "-f", file)
			Expect(err).NotTo(HaveOccurred(), out)
		}
		type specs struct {
			ControlPlane controlplanev1.KubeadmControlPlaneSpec
			Pool         clusterv1.MachineDeploymentSpec
		}
		specsIn := func(namespace string) specs {
			GinkgoHelper()
			controlPlanes, pools := &controlplanev1.KubeadmControlPlaneList{}, &clusterv1.MachineDeploymentList{}
			Expect(admin.List(ctx, controlPlanes, client.InNamespace(namespace))).To(Succeed())
			Expect(admin.List(ctx, pools, client.InNamespace(namespace))).To(Succeed())
			Expect(pools.Items).To(HaveLen(1))
			return specs{controlPlanes.Items[0].Spec, pools.Items[0].Spec}
		}

		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan })).To(Succeed())
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		awaitGone(ctx, tenant)
		before, log := specsIn(tenant.Namespace), machineLog(ctx, admin, tenant.Namespace)
		apply(tenant.Namespace)
		Expect(specsIn(tenant.Namespace)).To(BeComparableTo(before))

		empty := newNamespace(ctx)
		apply(empty)
		awaitRunning(ctx, fixtures.Tenant(empty, tenant.Name, "").Build(), 2)
		Expect(specsIn(empty)).To(BeComparableTo(before))
		Expect(log()).To(BeEmpty())
	})
})

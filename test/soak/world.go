package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const (
	perNamespace = 5
	// lowestLimit fits any new cluster, and is low enough that scaling often meets it.
	lowestLimit = 8
)

// world is the clusters under test. Their names stay: a deleted one is made again.
type world struct {
	*localcluster.Cluster
	history    *history
	outcomes   outcomes
	profile    *tenancyv1.TenantProfile
	namespaces []string
	// platform is the namespace of the add-on's source.
	platform string
	// tenants are the clusters as they are first made.
	tenants []*tenancyv1.TenantCluster
}

func newWorld(ctx context.Context, cluster *localcluster.Cluster, history *history, random *rand.Rand) *world {
	platform := fixtures.Namespace()
	w := &world{Cluster: cluster, history: history, profile: profileWithFeatures(platform.Name), platform: platform.Name}
	script.Check(w.Client.Create(ctx, platform))
	script.Check(w.Client.Create(ctx, addonSource(w.platform, 0)))
	script.Check(w.Client.Create(ctx, w.profile))
	for i := range *clusters {
		if i%perNamespace == 0 {
			namespace := fixtures.Namespace()
			script.Check(w.Client.Create(ctx, namespace))
			w.namespaces = append(w.namespaces, namespace.Name)
		}
		w.tenants = append(w.tenants, fixtures.Tenant(w.namespaces[i/perNamespace], fmt.Sprint("c", i), w.profile.Name).Version("v1.34.0").
			ControlPlane(1).Pool("a", random.Int32N(4)).AutoscaledPool("b", random.Int32N(3), 8).FreePool("c").Build())
		script.Check(w.Client.Create(ctx, kubeconfigOf(w.tenants[i])))
	}
	return w
}

// converge makes the clusters that are missing, and waits until each is Ready or says that its limit caps it.
func (w *world) converge(ctx context.Context) {
	for _, tenant := range w.tenants {
		Eventually(ctx, func() error { return w.ensure(ctx, tenant) }).Should(Succeed())
	}
	for _, tenant := range w.tenants {
		Eventually(ctx, fixtures.Live(ctx, w.Client, tenant)).WithTimeout(2 * time.Minute).
			Should(Or(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse)))
	}
	w.history.check()
}

func (w *world) sizeAtRest(ctx context.Context, moment string) size {
	w.converge(ctx)
	w.autoscaleAll(ctx)
	w.converge(ctx)
	return sizeOf(ctx, w.Manager, moment)
}

func (w *world) ensure(ctx context.Context, tenant *tenancyv1.TenantCluster) error {
	live, err := fixtures.Live(ctx, w.Client, tenant)()
	switch {
	case client.IgnoreNotFound(err) != nil:
		return err
	case err != nil:
		return w.createPastQuota(ctx, tenant)
	case !live.DeletionTimestamp.IsZero():
		return fmt.Errorf("%s is still being deleted", tenant.Name)
	}
	return nil
}

func (w *world) liftLimits(ctx context.Context) {
	script.Check(fixtures.Edit(ctx, w.Client, w.profile.DeepCopy(), func(p *tenancyv1.TenantProfile) { p.Spec.Limits.MaxNodesTotal = nil }))
	for _, namespace := range w.namespaces {
		script.Check(w.Client.DeleteAllOf(ctx, &tenancyv1.NamespacedTenantProfile{}, client.InNamespace(namespace)))
		script.Check(w.Client.DeleteAllOf(ctx, &tenancyv1.TenantQuota{}, client.InNamespace(namespace)))
	}
}

// checkAsDeclared compares what is built with each spec, without trusting the status.
func (w *world) checkAsDeclared(ctx context.Context) {
	templateKinds := slices.DeleteFunc(script.Must(fixtures.ClusterKinds(ctx, w.Client)), func(kind schema.GroupVersionKind) bool {
		return kind.Kind != "DevMachineTemplate" && kind.Kind != "KubeadmConfigTemplate"
	})
	for _, tenant := range w.tenants {
		Eventually(ctx, func(g Gomega) {
			tenant, err := fixtures.Live(ctx, w.Client, tenant)()
			g.Expect(tenant, err).To(fixtures.BeReady())
			controlPlane, err := fixtures.Live(ctx, w.Client, &controlplanev1.KubeadmControlPlane{ObjectMeta: tenant.ObjectMeta})()
			g.Expect(controlPlane, err).To(HaveField("Spec.Version", HavePrefix(string(tenant.Spec.Version))))
			if replicas := tenant.Spec.ControlPlane.Replicas; replicas != nil {
				g.Expect(controlPlane).To(fixtures.HaveReplicas(*replicas))
			}
			inUse := []string{"DevMachineTemplate/" + controlPlane.Spec.MachineTemplate.Spec.InfrastructureRef.Name}
			g.Expect(fixtures.MachineDeployments(ctx, w.Client, tenant)()).To(HaveLen(len(tenant.Spec.Workers)))
			for _, pool := range tenant.Spec.Workers {
				built, err := fixtures.Pool(ctx, w.Client, tenant, pool.Name)()
				g.Expect(built, err).To(HaveField("Spec.Template.Spec.Version", controlPlane.Spec.Version))
				checkPool(g, pool, built)
				machine := built.Spec.Template.Spec
				inUse = append(inUse, "DevMachineTemplate/"+machine.InfrastructureRef.Name, "KubeadmConfigTemplate/"+machine.Bootstrap.ConfigRef.Name)
			}
			slices.Sort(inUse)
			g.Expect(fixtures.Names(ctx, w.Client, templateKinds, fixtures.OfCluster(tenant)...)).To(ConsistOf(slices.Compact(inUse)))
		}).WithTimeout(2*time.Minute).Should(Succeed(), "the cluster %s/%s", tenant.Namespace, tenant.Name)
	}
}

func checkPool(g Gomega, pool tenancyv1.Pool, built *clusterv1.MachineDeployment) {
	g.Expect(built.Spec.Template.Spec.Deletion.NodeDrainTimeoutSeconds).To(Equal(pool.Deletion.NodeDrainTimeoutSeconds))
	if pool.Replicas != nil {
		g.Expect(built).To(fixtures.HaveReplicas(*pool.Replicas))
	}
	if pool.Autoscaling == nil {
		g.Expect(built.Annotations).NotTo(HaveKey(clusterv1.AutoscalerMaxSizeAnnotation))
		return
	}
	g.Expect(built.Annotations).To(HaveKeyWithValue(clusterv1.AutoscalerMinSizeAnnotation, fmt.Sprint(pool.Autoscaling.Min)))
	g.Expect(built.Annotations).To(HaveKeyWithValue(clusterv1.AutoscalerMaxSizeAnnotation, fmt.Sprint(pool.Autoscaling.Max)))
}

func (w *world) deleteAll(ctx context.Context) {
	for _, tenant := range w.tenants {
		script.Check(w.Client.Delete(ctx, tenant))
		script.Check(w.Client.Delete(ctx, kubeconfigOf(tenant)))
	}
	// The manager's copies of the add-ons' sources go with the revisions, which would otherwise be kept for a day.
	Eventually(ctx, func() error { return w.Client.Delete(ctx, w.profile) }).WithPolling(time.Second).WithTimeout(2 * time.Minute).Should(MatchError(ContainSubstring("not found")))
	script.Check(w.Client.DeleteAllOf(ctx, &tenancyv1.TenantProfileRevision{}, client.MatchingLabels{tenancyv1.ProfileLabel: w.profile.Name}))
	kinds := script.Must(fixtures.ClusterKinds(ctx, w.Client))
	Eventually(ctx, func() ([]string, error) { return fixtures.Names(ctx, w.Client, kinds) }).WithPolling(time.Second).WithTimeout(2 * time.Minute).Should(BeEmpty())
	Expect(w.autoscalers(ctx)).To(BeZero(), "the autoscalers")
	Expect(fixtures.Reservations(ctx, w.Client)).To(BeEmpty())
}

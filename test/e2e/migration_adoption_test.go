package e2e

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// runningFleet is a namespace of clusters that are not Tenantry's, and what is to adopt them.
type runningFleet struct {
	namespace string
	profiles  []*tenancyv1.TenantProfile
	tenants   []*tenancyv1.TenantCluster
}

const fleetLimit = 4

// startFleet runs five clusters: two of a ClusterClass, which it detaches; one of Helm's; one of Argo CD's, with every kind
// of pool and above the limit; and one that Tenantry has orphaned.
func startFleet(ctx context.Context) runningFleet {
	GinkgoHelper()
	namespace, dev := newNamespace(ctx), create(ctx, fixtures.Profile().Limit(fleetLimit).Build())
	adopter := func(name string) *fixtures.TenantBuilder {
		return fixtures.Tenant(namespace, name, dev.Name).With(func(spec *tenancyv1.TenantClusterSpec) { spec.Adopt = true })
	}
	out, err := management.Kubectl(ctx, "apply", "-n", namespace, "-f", filepath.Join("testdata", "class.yaml"))
	Expect(err).NotTo(HaveOccurred(), out)

	helm := fixtures.PlainCluster(namespace, "legacy")
	legacy := adopter("legacy").Workers(tenancyv1.Pool{Name: "web", Replicas: new(int32(1)), MachineDeployments: []string{helm.Workers("legacy-md-0", 1).Name}}).Build()
	Expect(helm.Apply(ctx, admin, "helm")).To(Succeed())

	argo := fixtures.PlainCluster(namespace, "zonal")
	for zone, replicas := range map[string]int32{"a": 1, "b": 2, "c": 0} {
		argo.Workers("zone-"+zone, replicas).Spec.Template.Spec.FailureDomain = zone
	}
	argo.Workers("elastic", 1).Annotations = map[string]string{clusterv1.AutoscalerMinSizeAnnotation: "1", clusterv1.AutoscalerMaxSizeAnnotation: "5"}
	// Cluster API would not start a machine that is older than its control plane.
	old := argo.Workers("old", 1)
	old.Spec.Template.Spec.Version, old.Annotations = "v1.34.0", map[string]string{clusterv1.MachineSetSkipPreflightChecksAnnotation: string(clusterv1.MachineSetPreflightCheckAll)}
	zonal := adopter("zonal").Workers(
		tenancyv1.Pool{Name: "zonal", FailureDomains: []string{"a", "b", "c"}, MachineDeployments: []string{"zone-a", "zone-b", "zone-c"}},
		tenancyv1.Pool{Name: "elastic", Autoscaling: &tenancyv1.Autoscaling{Min: 1, Max: 5}, MachineDeployments: []string{"elastic"}},
		tenancyv1.Pool{Name: "old", Version: "v1.34.0", Replicas: new(int32(1)), MachineDeployments: []string{"old"}},
	).Build()
	Expect(argo.Apply(ctx, admin, "argocd-controller")).To(Succeed())

	first := create(ctx, fixtures.Tenant(namespace, "orphan", dev.Name).Pool("web", 1).
		With(func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan }).Build())
	awaitReady(ctx, first)
	Expect(admin.Delete(ctx, first)).To(Succeed())
	awaitGone(ctx, first)

	for name, machines := range map[string]int{"shop": 2, "bank": 2, "legacy": 2, "zonal": 6} {
		awaitRunning(ctx, adopter(name).Build(), machines)
	}
	detach := func(name string) fixtures.Ran {
		return tenantry(ctx, namespace, nil, "detach", name, "--yes")
	}
	Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(adopter("bank").Build()), func(c *clusterv1.Cluster) { c.Spec.Topology.Version = "v1.35.1" })).To(Succeed())
	Expect(detach("bank").Err).To(MatchRegexp("nothing is changed, because (the Cluster is being upgraded|.*KubeadmControlPlane bank[^ ]* is not rolled out)"))

	prod := imported[tenancyv1.TenantProfile](ctx, namespace, "class", "prod")
	prod.Name, prod.Spec.ClusterNames, prod.Spec.Limits.MaxNodesTotal = fixtures.UniqueName("prod"), tenancyv1.ClusterNamesPerNamespace, new(int32(fleetLimit))
	fleet := runningFleet{namespace, []*tenancyv1.TenantProfile{dev, create(ctx, prod)}, []*tenancyv1.TenantCluster{legacy, zonal, adopter("orphan").Pool("web", 1).Build()}}
	for _, name := range []string{"shop", "bank"} {
		fleet.tenants = append(fleet.tenants, imported[tenancyv1.TenantCluster](ctx, namespace, "cluster", name, "--profile", prod.Name))
		Eventually(detach).WithArguments(name).Should(HaveField("Code", 0))
		awaitRunning(ctx, adopter(name).Build(), 2)
	}
	return fleet
}

// machines gives each Machine's UID by its name.
func (f runningFleet) machines(ctx context.Context) map[string]types.UID {
	GinkgoHelper()
	list, uids := &clusterv1.MachineList{}, map[string]types.UID{}
	Expect(admin.List(ctx, list, client.InNamespace(f.namespace))).To(Succeed())
	for _, machine := range list.Items {
		Expect(machine.DeletionTimestamp).To(BeNil(), machine.Name)
		uids[machine.Name] = machine.UID
	}
	return uids
}

// expectManaged expects each cluster to be Ready, to have its drift repaired, and to be held to the limit.
func (f runningFleet) expectManaged(ctx context.Context) {
	GinkgoHelper()
	awaitReady(ctx, f.tenants...)
	for _, tenant := range f.tenants {
		pools, err := fixtures.MachineDeployments(ctx, admin, tenant)()
		Expect(pools, err).NotTo(BeEmpty())
		Expect(fixtures.Edit(ctx, admin, &pools[0], func(md *clusterv1.MachineDeployment) {
			md.Spec.Template.Labels[tenancyv1.ShapeLabel] = "drifted"
		})).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, &pools[0])).ShouldNot(HaveField("Spec.Template.ObjectMeta.Labels", ContainElement("drifted")))

		cluster, err := fixtures.Live(ctx, admin, fixtures.ClusterFor(tenant))()
		Expect(err).NotTo(HaveOccurred())
		controlPlane := &controlplanev1.KubeadmControlPlane{ObjectMeta: metav1.ObjectMeta{Namespace: f.namespace, Name: cluster.Spec.ControlPlaneRef.Name}}
		Expect(fixtures.Scale(ctx, admin, controlPlane, 5)).To(MatchError(ContainSubstring("allows %d", fleetLimit)))
	}
}

// expectReplaced waits until there are as many Machines as before, and none is an old one.
func (f runningFleet) expectReplaced(ctx context.Context, before map[string]types.UID) {
	GinkgoHelper()
	Eventually(func() ([]string, error) {
		list, names := &clusterv1.MachineList{}, []string{}
		err := admin.List(ctx, list, client.InNamespace(f.namespace))
		for _, machine := range list.Items {
			names = append(names, machine.Name)
		}
		return names, err
	}).WithTimeout(slow).Should(And(HaveLen(len(before)), Not(ContainElement(BeKeyOf(before)))))
	awaitReady(ctx, f.tenants...)
}

var _ = Describe("a running fleet", Serial, Label("adoption"), func() {
	It("is adopted, restarted, moved and restored with the same Machines, and is then upgraded, revised and deleted", func(ctx context.Context) {
		fleet := startFleet(ctx)
		before, log := fleet.machines(ctx), machineLog(ctx, admin, fleet.namespace)
		Expect(before).To(HaveLen(14))

		By("adopting each cluster")
		for _, tenant := range fleet.tenants {
			stopProbe := probe(ctx, tenant)
			Eventually(func() fixtures.Ran { return tenantry(ctx, fleet.namespace, []client.Object{tenant}, "plan", "-f", "-") }).
				Should(HaveField("Out", And(ContainSubstring("it would be adopted"), ContainSubstring("and 0 machines would be replaced"))))
			awaitReady(ctx, create(ctx, tenant))
			stopProbe()
		}
		Expect(fixtures.Live(ctx, admin, fleet.tenants[1])()).To(fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse))

		By("restarting the manager")
		Expect(management.Manager.Restart(ctx)).To(Succeed())
		fleet.expectManaged(ctx)
		Expect(fleet.machines(ctx)).To(Equal(before))
		Expect(log()).To(BeEmpty())

		// The copies have the same names, and other UIDs.
		By("moving the namespace")
		moveToNewManagementCluster(ctx, fleet.namespace)
		fleet.expectManaged(ctx)
		Expect(sets.KeySet(fleet.machines(ctx))).To(Equal(sets.KeySet(before)))

		By("restoring a backup of it")
		restoreIntoNewManagementCluster(ctx, fleet.tenants...)
		finishRestore(ctx, fleet.tenants...)
		fleet.expectManaged(ctx)
		Expect(sets.KeySet(fleet.machines(ctx))).To(Equal(sets.KeySet(before)))

		By("upgrading each cluster")
		for _, tenant := range fleet.tenants {
			Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
				t.Spec.Version = "v1.36.0"
				for i := range t.Spec.Workers {
					t.Spec.Workers[i].Version = ""
				}
			})).To(Succeed())
		}
		fleet.expectReplaced(ctx, before)

		By("giving the profiles another image, which one cluster of each takes at a time")
		before, log = fleet.machines(ctx), machineLog(ctx, admin, fleet.namespace)
		for _, profile := range fleet.profiles {
			Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) {
				for _, machineType := range p.Spec.MachineTypes {
					fixtures.BootTime(machineType.Name, "50ms")(&p.Spec)
				}
			})).To(Succeed())
		}
		fleet.expectReplaced(ctx, before)
		Expect(inTurn(log(), "legacy", "orphan", "zonal")).To(HaveLen(3))
		Expect(inTurn(log(), "bank", "shop")).To(HaveLen(2))

		By("deleting them, which leaves only the class")
		for _, tenant := range fleet.tenants {
			Expect(admin.Delete(ctx, tenant)).To(Succeed())
		}
		kinds, err := fixtures.ClusterKinds(ctx, admin)
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() ([]string, error) {
			return fixtures.Names(ctx, admin, kinds, client.InNamespace(fleet.namespace))
		}).Should(HaveEach(HaveSuffix("/prod")))
	})
})

// inTurn gives the order in which some clusters got new Machines. A cluster appears twice if another came between.
func inTurn(log []string, clusters ...string) (order []string) {
	for _, line := range log {
		if cluster, _, _ := strings.Cut(line[1:], "/"); line[0] == '+' && slices.Contains(clusters, cluster) {
			order = append(order, cluster)
		}
	}
	return slices.Compact(order)
}

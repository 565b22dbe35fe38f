package integration

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

const (
	raceWriters = 8
	// raceLimit leaves each cluster room for two of the writers.
	raceLimit = 3
	// raced is the --watch-filter of the clusters that the managers reconcile during the race.
	raced = "raced"

	smallCPUs, largeCPUs         = 2, 8
	smallCapacity, largeCapacity = `{"cpu":"2","memory":"4Gi"}`, `{"cpu":"8","memory":"32Gi"}`
)

// growthAttempt is one way to ask that an empty pool have one machine.
type growthAttempt func(context.Context, *clusterv1.MachineDeployment) error

func growForReal(ctx context.Context, md *clusterv1.MachineDeployment) error {
	return fixtures.Scale(ctx, admin, md, 1)
}

func growDryRun(ctx context.Context, md *clusterv1.MachineDeployment) error {
	return fixtures.Scale(ctx, admin, md, 1, client.DryRunAll)
}

// growInVain is refused by Cluster API's webhook, which the API server calls at the same time as Tenantry's.
func growInVain(ctx context.Context, md *clusterv1.MachineDeployment) error {
	return admin.Patch(ctx, md.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":1,"template":{"spec":{"version":"vNone"}}}}`)))
}

// growAsLarge records another capacity in the same write, as Tenantry does for a change of machine type.
func growAsLarge(ctx context.Context, md *clusterv1.MachineDeployment) error {
	return resize(ctx, md, 1, largeCapacity)
}

func resize(ctx context.Context, md *clusterv1.MachineDeployment, replicas int, capacity string) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}},"spec":{"replicas":%d}}`, tenancyv1.CapacityAnnotation, capacity, replicas)
	return admin.Patch(ctx, md.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
}

// touch moves a pool on, as any write of its status would, which closes the reservation of a request that failed.
func touch(ctx context.Context, md *clusterv1.MachineDeployment) {
	GinkgoHelper()
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"example.com/touched":%q}}}`, fixtures.UniqueName("at"))
	Expect(admin.Patch(ctx, md.DeepCopy(), client.RawPatch(types.MergePatchType, patch))).To(Succeed())
}

// racetrack is a namespace with an empty pool for each writer, in three clusters of two profiles. A fourth cluster,
// lab, has one worker, whose type changes. With the pools empty, that makes 5 nodes and 10 CPUs.
type racetrack struct {
	clusters []*tenancyv1.TenantCluster
	pools    []*clusterv1.MachineDeployment
	lab      *tenancyv1.TenantCluster
	labPool  *clusterv1.MachineDeployment
}

// largePool is the one writer's pool that is of the large type.
const largePool = 3

func newRacetrack(ctx context.Context) *racetrack {
	GinkgoHelper()
	namespace, t := newNamespace(ctx), &racetrack{}
	profiles := []string{create(ctx, fixtures.Profile().Limit(raceLimit).Build()).Name, create(ctx, fixtures.Profile().Limit(raceLimit).Build()).Name}
	for c, name := range []string{"shop", "blog", "wiki"} {
		tenant := fixtures.Tenant(namespace, name, profiles[c%2]).Label(clusterv1.WatchLabel, raced)
		for i := 3 * c; i < min(3*c+3, raceWriters); i++ {
			pool := poolBetween(fmt.Sprint("p", i), 0, 1)
			if i == largePool {
				pool.MachineType = "large"
			}
			tenant.Workers(pool)
		}
		t.clusters = append(t.clusters, create(ctx, tenant.Build()))
	}
	t.lab = create(ctx, fixtures.Tenant(namespace, "lab", profiles[1]).Label(clusterv1.WatchLabel, raced).Pool("web", 1).Build())
	pool := func(tenant *tenancyv1.TenantCluster, name string) (md *clusterv1.MachineDeployment) {
		Eventually(func() (err error) {
			md, err = fixtures.Pool(ctx, admin, tenant, name)()
			return err
		}).Should(Succeed())
		return md
	}
	for i := range raceWriters {
		t.pools = append(t.pools, pool(t.clusters[i/3], fmt.Sprint("p", i)))
	}
	t.labPool = pool(t.lab, "web")
	return t
}

// raceTally is what the namespace asks for.
type raceTally struct {
	nodes, cpus int
	byCluster   map[string]int
	// grown are the writers' pools that have a machine, as they are now.
	grown map[int]*clusterv1.MachineDeployment
}

// count goes by the templates too, so that it does not rest on Tenantry's own record.
func (t *racetrack) count(ctx context.Context) raceTally {
	GinkgoHelper()
	pools, controlPlanes := &clusterv1.MachineDeploymentList{}, &controlplanev1.KubeadmControlPlaneList{}
	Expect(admin.List(ctx, pools, client.InNamespace(t.lab.Namespace))).To(Succeed())
	Expect(admin.List(ctx, controlPlanes, client.InNamespace(t.lab.Namespace))).To(Succeed())
	tally := raceTally{byCluster: map[string]int{}, grown: map[int]*clusterv1.MachineDeployment{}}
	add := func(cluster string, replicas *int32, cpus int) {
		nodes := int(ptr.Deref(replicas, 1))
		tally.nodes, tally.cpus = tally.nodes+nodes, tally.cpus+nodes*cpus
		tally.byCluster[cluster] += nodes
	}
	for _, controlPlane := range controlPlanes.Items {
		add(controlPlane.Name, controlPlane.Spec.Replicas, smallCPUs)
	}
	for _, md := range pools.Items {
		cpus := smallCPUs
		isLabLarge := md.Name == t.labPool.Name && md.Spec.Template.Spec.InfrastructureRef != t.labPool.Spec.Template.Spec.InfrastructureRef
		if isLabLarge || md.Name == t.pools[largePool].Name || md.Annotations[tenancyv1.CapacityAnnotation] == largeCapacity {
			cpus = largeCPUs
		}
		add(md.Spec.ClusterName, md.Spec.Replicas, cpus)
		for i, pool := range t.pools {
			if pool.Name == md.Name && *md.Spec.Replicas > 0 {
				tally.grown[i] = &md
			}
		}
	}
	return tally
}

// race makes the attempts at once, each on its own pool, and returns their errors. Nothing shrinks until empty is
// called, so a count before that is the highest of the round.
func (t *racetrack) race(ctx context.Context, attempts []growthAttempt, afterFirstAnswer func()) []error {
	var writers sync.WaitGroup
	errs, once := make([]error, len(attempts)), sync.OnceFunc(afterFirstAnswer)
	for i, attempt := range attempts {
		writers.Go(func() {
			defer GinkgoRecover()
			errs[i] = attempt(ctx, t.pools[i])
			once()
		})
	}
	writers.Wait()
	return errs
}

func (t *racetrack) empty(ctx context.Context, tally raceTally) {
	var writers sync.WaitGroup
	for i, md := range tally.grown {
		writers.Go(func() {
			defer GinkgoRecover()
			Expect(fixtures.Scale(ctx, admin, md, 0)).To(Succeed())
			if i != largePool && md.Annotations[tenancyv1.CapacityAnnotation] == largeCapacity {
				Eventually(resize).WithArguments(ctx, md, 0, smallCapacity).Should(Succeed())
			}
		})
	}
	writers.Wait()
}

// stopReconciling leaves only lab to the controllers: writing a status after every move would slow the rounds down.
func (t *racetrack) stopReconciling(ctx context.Context) {
	GinkgoHelper()
	for _, tenant := range t.clusters {
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { delete(t.Labels, clusterv1.WatchLabel) })).To(Succeed())
	}
}

func (t *racetrack) editLab(ctx context.Context, machineType string, replicas int32) {
	GinkgoHelper()
	Expect(fixtures.Edit(ctx, admin, t.lab, func(lab *tenancyv1.TenantCluster) {
		lab.Spec.Workers[0].MachineType, lab.Spec.Workers[0].Replicas = machineType, &replicas
	})).To(Succeed())
}

// awaitOutcome waits until the controller has built what a cluster declares, or has found no room for it.
func awaitOutcome(ctx context.Context, tenant *tenancyv1.TenantCluster) {
	GinkgoHelper()
	Eventually(fixtures.Live(ctx, admin, tenant)).WithPolling(20 * time.Millisecond).Should(Or(
		fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue),
		fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonQuotaReached)),
	))
}

func awaitInSync(ctx context.Context, tenant *tenancyv1.TenantCluster) {
	GinkgoHelper()
	Eventually(fixtures.Live(ctx, admin, tenant)).WithPolling(20 * time.Millisecond).Should(fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue))
}

func isCutOff(err error) bool {
	return err != nil && strings.Contains(err.Error(), "failed calling webhook")
}

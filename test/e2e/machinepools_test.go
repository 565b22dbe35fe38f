package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

// newCloud creates a namespace with a stand-in for the cloud, which stays until the namespace's pools have gone.
func newCloud(ctx context.Context) (namespace string, cloud *fixtures.Cloud) {
	GinkgoHelper()
	DeferCleanup(func(ctx context.Context) {
		defer cloud.Stop()
		cloud.Use(admin)
		Eventually(func() ([]clusterv1.MachinePool, error) {
			list := &clusterv1.MachinePoolList{}
			err := admin.List(ctx, list, client.InNamespace(namespace))
			return list.Items, err
		}).Should(BeEmpty())
	})
	namespace = newNamespace(ctx)
	return namespace, fixtures.StartCloud(admin, namespace)
}

// cloudProfile has the machine type group, whose pools are MachinePools.
func cloudProfile() *fixtures.ProfileBuilder {
	return fixtures.Profile().With(fixtures.CloudType("group", tenancyv1.MachinePoolSettings{CloudAutoscaling: true, SettleSeconds: 4}))
}

func fixedGroup(name string, replicas int32) tenancyv1.Pool {
	return tenancyv1.Pool{Name: name, MachineType: "group", Replicas: &replicas}
}

func freeGroup(name string) tenancyv1.Pool { return tenancyv1.Pool{Name: name, MachineType: "group"} }

func autoscaledGroup(name string, lower, upper int32) tenancyv1.Pool {
	return tenancyv1.Pool{Name: name, MachineType: "group", Autoscaling: &tenancyv1.Autoscaling{Min: lower, Max: upper}}
}

func machinePoolNow(ctx context.Context, tenant *tenancyv1.TenantCluster, name string) (pool *clusterv1.MachinePool) {
	GinkgoHelper()
	Eventually(func() (err error) {
		pool, err = fixtures.MachinePool(ctx, admin, tenant, name)()
		return err
	}).Should(Succeed())
	return pool
}

func editSpec(ctx context.Context, tenant *tenancyv1.TenantCluster, change func(*tenancyv1.TenantClusterSpec)) error {
	return fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { change(&t.Spec) })
}

func editProfile(ctx context.Context, profile *tenancyv1.TenantProfile, change func(*tenancyv1.TenantProfileSpec)) {
	GinkgoHelper()
	Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { change(&p.Spec) })).To(Succeed())
}

func awaitReadyNodes(ctx context.Context, tenant *tenancyv1.TenantCluster, nodes int) {
	GinkgoHelper()
	Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", int64(nodes))))
}

// autoscaleInCloud waits until the cloud may scale the pool auto, and has it try a size.
func autoscaleInCloud(ctx context.Context, cloud *fixtures.Cloud, tenant *tenancyv1.TenantCluster, size int64, reaches int32) {
	GinkgoHelper()
	const name = "auto"
	pool := fixtures.MachinePool(ctx, admin, tenant, name)
	Eventually(pool).Should(HaveField("Annotations", HaveKey(clusterv1.ReplicasManagedByAnnotation)))
	Eventually(func() (*clusterv1.MachinePool, error) {
		cloud.Autoscale(machinePoolNow(ctx, tenant, name).Spec.Template.Spec.InfrastructureRef.Name, size)
		return pool()
	}).Should(fixtures.HaveReplicas(reaches))
}

// rotateToken has the kubeadm provider find a pool's join token gone, as it does once that has expired.
func rotateToken(ctx context.Context, tenant *tenancyv1.TenantCluster, pool *clusterv1.MachinePool) {
	GinkgoHelper()
	config := &bootstrapv1.KubeadmConfig{ObjectMeta: metav1.ObjectMeta{Namespace: pool.Namespace, Name: pool.Spec.Template.Spec.Bootstrap.ConfigRef.Name}}
	Expect(admin.Get(ctx, client.ObjectKeyFromObject(config), config)).To(Succeed())
	token := config.Spec.JoinConfiguration.Discovery.BootstrapToken.Token
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "bootstrap-token-" + token[:6]}}
	Expect(workload(ctx, tenant).Delete(ctx, secret)).To(Succeed())
	Expect(fixtures.Edit(ctx, admin, config, func(c *bootstrapv1.KubeadmConfig) {
		metav1.SetMetaDataAnnotation(&c.ObjectMeta, "example.com/look", "now")
	})).To(Succeed())
	Eventually(fixtures.Live(ctx, admin, config)).Should(HaveField("Spec.JoinConfiguration.Discovery.BootstrapToken.Token", Not(BeElementOf(token, ""))))
}

var _ = Describe("MachinePools", Label("machinepools"), func() {
	It("keep each kind of count beside a MachineDeployment, are not written at rest, and sleep and wake", func(ctx context.Context) {
		namespace, cloud := newCloud(ctx)
		profile := create(ctx, cloudProfile().Limit(9).Build())
		tenant := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Pool("web", 1).
			Workers(fixedGroup("fixed", 2), freeGroup("free"), autoscaledGroup("auto", 1, 3)).Build())
		awaitReadyNodes(ctx, tenant, 6)
		fixed, free, auto := machinePoolNow(ctx, tenant, "fixed"), machinePoolNow(ctx, tenant, "free"), machinePoolNow(ctx, tenant, "auto")

		By("repairing a count that is set, and leaving one that is omitted")
		Expect(fixtures.Scale(ctx, admin, fixed, 1)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, fixed)).Should(fixtures.HaveReplicas(2))
		Expect(fixtures.Scale(ctx, admin, free, 2)).To(Succeed())
		awaitReadyNodes(ctx, tenant, 7)

		By("counting the cloud's pool as its max, while it has one instance")
		Expect(fixtures.Scale(ctx, admin, free, 3)).To(MatchError(ContainSubstring("limit")))
		Expect(editSpec(ctx, tenant, func(s *tenancyv1.TenantClusterSpec) { s.Workers[3].Autoscaling.Max = 5 })).To(MatchError(ContainSubstring("limit")))
		Expect(fixtures.Scale(ctx, suite.ClientWithRole(ctx, management, namespace, "tenantry-tenant"), auto, 2)).To(MatchError(ContainSubstring("cloud")))

		By("writing to no pool through a token's rotation and the cloud's scaling")
		autoscaleInCloud(ctx, cloud, tenant, 2, 2)
		awaitReadyNodes(ctx, tenant, 8)
		Eventually(fixtures.Live(ctx, admin, auto)).Should(HaveField("Annotations", Not(HaveKey(tenancyv1.PoolRolloutAnnotation))))
		requests, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		before := cloud.Instances()
		rotateToken(ctx, tenant, machinePoolNow(ctx, tenant, "fixed"))
		Consistently(requests.ManagerWrites, "3s").WithArguments(namespace).Should(BeEmpty())
		autoscaleInCloud(ctx, cloud, tenant, 100, 3)
		awaitReadyNodes(ctx, tenant, 9)
		Expect(requests.ManagerWrites(namespace)).To(HaveEach(HaveField("Object.Resource", "tenantclusters")))
		Expect(cloud.Instances()).To(And(HaveLen(7), ContainElements(before)))
		Expect(tenantry(ctx, namespace, nil, "describe", "shop").Out).To(And(ContainSubstring(auto.Name), ContainSubstring("Cloud (1 to 3)")))

		By("sleeping, and waking with what each had")
		Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeHibernated())
		Expect(cloud.Instances()).To(BeEmpty())
		Expect(fixtures.SetAsleep(ctx, admin, tenant, false)).To(Succeed())
		awaitReadyNodes(ctx, tenant, 9)
		for pool, size := range map[*clusterv1.MachinePool]int32{fixed: 2, free: 2, auto: 3} {
			Expect(fixtures.Live(ctx, admin, pool)()).To(fixtures.HaveReplicas(size), pool.Name)
		}
		Expect(cloud.Refusals()).To(BeEmpty())
	})

	It("take a version after the control plane, a bootstrap edit, and a new disk by a rename", func(ctx context.Context) {
		namespace, cloud := newCloud(ctx)
		profile := create(ctx, cloudProfile().Build())
		tenant := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Version("v1.34.0").Workers(fixedGroup("web", 2)).Build())
		live := fixtures.Live(ctx, admin, tenant)
		awaitReadyNodes(ctx, tenant, 3)

		By("going through two minors in order")
		var seen []string
		Expect(editSpec(ctx, tenant, func(s *tenancyv1.TenantClusterSpec) { s.Version = "v1.36.0" })).To(Succeed())
		Eventually(func(g Gomega) string {
			machines := &clusterv1.MachineList{}
			g.Expect(admin.List(ctx, machines, fixtures.OfCluster(tenant)...)).To(Succeed())
			var controlPlane, workers []string
			for _, machine := range machines.Items {
				controlPlane = append(controlPlane, machine.Spec.Version[3:5])
			}
			for _, instance := range cloud.Instances() {
				workers = append(workers, instance.Version[3:5])
			}
			state := fmt.Sprintf("control plane %v, workers %v", slices.Compact(slices.Sorted(slices.Values(controlPlane))), slices.Compact(workers))
			seen = append(seen, state)
			return state
		}).WithTimeout(slow).WithPolling(100 * time.Millisecond).Should(Equal(twoMinors[len(twoMinors)-1]))
		Expect(seen).To(HaveEach(BeElementOf(append(twoMinors, "control plane [34], workers [34]"))))
		Eventually(live).Should(runs("v1.36.0"))

		By("replacing the instances for a new taint, which only the bootstrap config carries")
		old := cloud.Instances()[0].Secret
		Expect(editSpec(ctx, tenant, func(s *tenancyv1.TenantClusterSpec) {
			s.Workers[0].Taints = []tenancyv1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
		})).To(Succeed())
		Eventually(cloud.Instances).Should(HaveEach(HaveField("Secret", Not(Equal(old)))))
		awaitReadyNodes(ctx, tenant, 3)
		awaitGone(ctx, &bootstrapv1.KubeadmConfig{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: old}})

		By("keeping them when the provider will not change a field, until the pool is renamed")
		before := cloud.Instances()
		editProfile(ctx, profile, fixtures.CloudImage("group", "first", 40))
		Eventually(live).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused, fixtures.WithMessage("rename pool web")))
		Expect(cloud.Instances()).To(Equal(before))
		Expect(editSpec(ctx, tenant, func(s *tenancyv1.TenantClusterSpec) { s.Workers[0].Name = "web-2" })).To(Succeed())
		Eventually(func() []fixtures.Instance {
			instances := cloud.Instances()
			Expect(len(instances)).To(BeNumerically(">=", 2))
			return instances
		}).WithPolling(100 * time.Millisecond).Should(And(HaveLen(2), Not(ContainElement(BeElementOf(before)))))
		awaitReadyNodes(ctx, tenant, 3)
	})

	It("keep their turn on a bad image, though every counter says that they are done", func(ctx context.Context) {
		namespace, cloud := newCloud(ctx)
		profile := create(ctx, cloudProfile().With(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.MaxConcurrentClusters = new(int32(1)) }).Build())
		var tenants []*tenancyv1.TenantCluster
		for _, name := range []string{"first", "second"} {
			tenants = append(tenants, create(ctx, fixtures.Tenant(namespace, name, profile.Name).Workers(fixedGroup("web", 2)).Build()))
		}
		awaitReady(ctx, tenants...)

		editProfile(ctx, profile, fixtures.CloudImage("group", fixtures.BrokenImage, 20))
		broken := func() []fixtures.Instance {
			return slices.DeleteFunc(cloud.Instances(), func(i fixtures.Instance) bool { return i.Image != fixtures.BrokenImage })
		}
		Eventually(broken).Should(HaveLen(2))
		Consistently(broken, "15s").Should(HaveLen(2))
		var states []tenancyv1.RolloutState
		for _, tenant := range tenants {
			Expect(machinePoolNow(ctx, tenant, "web").Status).To(And(
				HaveField("UpToDateReplicas", HaveValue(BeEquivalentTo(2))), HaveField("ReadyReplicas", HaveValue(BeEquivalentTo(2)))))
			Expect(admin.Get(ctx, client.ObjectKeyFromObject(tenant), tenant)).To(Succeed())
			states = append(states, tenant.Status.Rollout.State)
		}
		Expect(states).To(ConsistOf(tenancyv1.RolloutRolling, tenancyv1.RolloutWaiting))

		editProfile(ctx, profile, fixtures.CloudImage("group", "mended", 20))
		Eventually(cloud.Instances).Should(And(HaveLen(4), HaveEach(HaveField("Image", "mended"))))
		awaitReady(ctx, tenants...)
	})

	DescribeTable("are held in the race", func(ctx context.Context, limit int32, quota string) {
		namespace, _ := newCloud(ctx)
		create(ctx, fixtures.Quota(namespace, quota))
		builder := fixtures.Tenant(namespace, "shop", create(ctx, cloudProfile().Limit(limit).Build()).Name).Workers(autoscaledGroup("auto", 0, 2))
		for i := range fixtures.RaceWriters {
			builder.Workers(freeGroup(fmt.Sprint("raced-", i)))
		}
		tenant := create(ctx, builder.Build())
		var pools []*clusterv1.MachinePool
		for i := range fixtures.RaceWriters {
			pools = append(pools, machinePoolNow(ctx, tenant, fmt.Sprint("raced-", i)))
		}
		// The control plane, the cloud's max and these leave room for two more.
		grown := 0
		for range 25 {
			var writers sync.WaitGroup
			for _, pool := range pools {
				writers.Go(func() { _ = fixtures.Scale(ctx, admin, pool, 2) })
			}
			writers.Wait()
			winners := slices.DeleteFunc(slices.Clone(pools), func(pool *clusterv1.MachinePool) bool {
				Expect(admin.Get(ctx, client.ObjectKeyFromObject(pool), pool)).To(Succeed())
				return *pool.Spec.Replicas == 1
			})
			Expect(len(winners)).To(BeNumerically("<=", 2))
			grown += len(winners)
			for _, pool := range winners {
				Expect(fixtures.Scale(ctx, admin, pool, 1)).To(Succeed())
			}
		}
		Expect(grown).To(BeNumerically(">=", 2))
	}, Entry("to the limit", int32(9), "nodes=100"), Entry("to the quota", int32(100), "cpu=18"))
})

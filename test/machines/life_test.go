package machines

import (
	"context"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("a cluster's life", Label("life"), Ordered, func() {
	const (
		infraRole = "node-role.kubernetes.io/infra"
		// No pod selects by rack, so the autoscaler is to ignore it.
		rack = "example.com/rack"
	)
	var (
		tenant  *tenancyv1.TenantCluster
		cluster workload
	)
	infraTaint := tenancyv1.Taint{Key: "example.com/dedicated", Value: "infra", Effect: corev1.TaintEffectNoSchedule}
	pool := func(ctx context.Context, name string) *clusterv1.MachineDeployment {
		return must(fixtures.Pool(ctx, admin, tenant, name)())
	}

	BeforeAll(func(ctx context.Context) {
		namespace := newNamespace(ctx)
		create(ctx, fixtures.ManifestConfigMap(namespace, "early", string(suite.Read("testdata", "early.yaml"))))
		movable := []tenancyv1.MovablePort{{Port: 9402, Env: "PORT"}}
		profile := copyOfShipped(ctx)
		profile.Spec.Limits.MaxNodesTotal = new(int32(4))
		profile.Spec.Autoscaler.BalancingIgnoreLabels = []string{rack}
		profile.Spec.HealthCheck = &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{
			UnhealthyNodeConditions: []clusterv1.UnhealthyNodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, TimeoutSeconds: new(int32(10))}},
		}}
		profile.Spec.Addons = append(profile.Spec.Addons, tenancyv1.Addon{
			Name: "early", BeforePodNetwork: true, AllowedOverrides: []tenancyv1.AllowedOverride{"scheduling"},
			Manifests: []tenancyv1.ManifestSource{{ConfigMap: &tenancyv1.ObjectRef{Namespace: namespace, Name: "early"}}},
			Components: []tenancyv1.AddonComponent{
				{ComponentOverrides: tenancyv1.ComponentOverrides{Name: "one"}, Ports: movable},
				{ComponentOverrides: tenancyv1.ComponentOverrides{Name: "two"}, Ports: movable},
			},
		})
		create(ctx, profile)

		tenant = create(ctx, newTenant(namespace, "shop", profile).Workers(
			tenancyv1.Pool{Name: "web", Replicas: new(int32(1)), Labels: tenancyv1.Labels{rack: "a"}},
			tenancyv1.Pool{Name: "batch", Autoscaling: &tenancyv1.Autoscaling{Max: 2}, Labels: tenancyv1.Labels{rack: "b"}},
		).With(func(spec *tenancyv1.TenantClusterSpec) { spec.BootstrapMode = tenancyv1.BootstrapModeAlways }).Build())
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
		cluster = connect(ctx, tenant)
	})

	It("gets its pod network from an add-on in bootstrap mode", func(ctx context.Context) {
		Expect(cluster.nodes(ctx)()).To(allReady(2))
		endpoint := must(live(ctx, tenant)()).Status.ControlPlaneEndpoint.Host
		Expect(cluster.pods(ctx, "pod-network")()).To(And(HaveLen(2), HaveEach(
			HaveField("Spec.Containers", ConsistOf(HaveField("Env", ContainElement(corev1.EnvVar{Name: "KUBERNETES_SERVICE_HOST", Value: endpoint})))))))
	})

	It("leaves bootstrap mode with each Service reaching its own pods, or none", func(ctx context.Context) {
		node := nodeOf(ctx, tenant, "web")
		// ask is what the Service answers a client on the Node, or nothing.
		ask := func(name string) string {
			service := must(fixtures.Live(ctx, cluster, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}})())
			const script = `exec 3<>/dev/tcp/$0/80 && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && tail -n 1 <&3`
			answer, _ := exec.CommandContext(ctx, "docker", "exec", node, "timeout", "2", "bash", "-c", script, service.Spec.ClusterIP).Output()
			return strings.TrimSpace(string(answer))
		}
		answer := func(hostNetwork bool) func(Gomega) {
			return func(g Gomega) {
				answers := map[string]string{"one": ask("one"), "two": ask("two")}
				for name, answer := range answers {
					if answer != name && answer != "" {
						StopTrying("the Service " + name + " was answered with " + answer).Now()
					}
				}
				for name, answer := range answers {
					g.Expect(cluster.pods(ctx, name)()).To(And(allReady(1), HaveEach(HaveField("Spec.HostNetwork", hostNetwork))))
					g.Expect(answer).To(Equal(name))
				}
			}
		}
		Eventually(ctx, answer(true)).Should(Succeed())

		edit(ctx, tenant, fixtures.InBootstrapMode(tenancyv1.BootstrapModeAuto))
		Eventually(ctx, answer(false)).WithPolling(200 * time.Millisecond).Should(Succeed())
	})

	It("lets a pod reach those of another Node by a Service's name", func(ctx context.Context) {
		cluster.openShop(ctx)
	})

	It("leaves the replicas that the tenant omitted free, and repairs those that it set", func(ctx context.Context) {
		worker := nodeOf(ctx, tenant, "web")
		Expect(fixtures.Scale(ctx, admin, pool(ctx, "batch"), 1)).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, pool(ctx, "web"), 2)).To(Succeed())

		Eventually(ctx, fixtures.Pool(ctx, admin, tenant, "web")).Should(fixtures.HaveReplicas(1))
		Eventually(ctx, machines(ctx, tenant)).Should(allReady(3))
		Expect(pool(ctx, "batch")).To(fixtures.HaveReplicas(1))
		Expect(nodeOf(ctx, tenant, "web")).To(Equal(worker))
	})

	It("refuses growth past the limit", func(ctx context.Context) {
		Expect(fixtures.Scale(ctx, admin, pool(ctx, "batch"), 2, client.DryRunAll)).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, pool(ctx, "batch"), 3)).To(MatchError(ContainSubstring("allows 4")))
	})

	It("gives the autoscaler flags under which the real Nodes of two pools are alike", func(ctx context.Context) {
		nodes := must(cluster.nodes(ctx)())
		var stdin []client.Object
		for i := range nodes {
			stdin = append(stdin, &nodes[i])
		}
		check := []string{"autoscaler", "check", "--nodes", "-"}
		without := fixtures.Tenantry(ctx, stdin, check...)
		Expect(without.Code).To(Equal(1), without.Out+without.Err)

		for _, flag := range must(live(ctx, tenant)()).Status.Autoscaler.Args {
			if label, ignores := strings.CutPrefix(flag, "--balancing-ignore-label="); ignores {
				check = append(check, "--ignore-label", label)
			}
		}
		with := fixtures.Tenantry(ctx, stdin, check...)
		Expect(with.Code).To(BeZero(), with.Out+with.Err)
		Expect(with.Out).To(ContainSubstring("Compared 2 Nodes in 2 groups"))
	})

	It("puts a pool's labels and taints on its Nodes, and a component on the Nodes that its override names", func(ctx context.Context) {
		edit(ctx, tenant, func(t *tenancyv1.TenantCluster) {
			t.Spec.Workers = append(t.Spec.Workers, tenancyv1.Pool{
				Name: "infra", Replicas: new(int32(1)), Labels: tenancyv1.Labels{infraRole: "", rack: "c"}, Taints: []tenancyv1.Taint{infraTaint},
			})
			fixtures.Overrides("early", `{name: two, scheduling: {nodeSelector: {`+infraRole+`: ""}, tolerations: [{key: `+infraTaint.Key+`, operator: Exists}]}}`)(t)
		})
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())

		node := nodeOf(ctx, tenant, "infra")
		Eventually(ctx, cluster.nodes(ctx, client.MatchingLabels{infraRole: "", rack: "c"})).Should(ConsistOf(And(
			HaveField("Name", node),
			HaveField("Spec.Taints", ConsistOf(corev1.Taint{Key: infraTaint.Key, Value: infraTaint.Value, Effect: infraTaint.Effect})))))
		Eventually(ctx, cluster.pods(ctx, "two")).Should(And(allReady(1), HaveEach(HaveField("Spec.NodeName", node))))
	})

	It("drains a removed pool only once a disruption budget allows it", func(ctx context.Context) {
		node := nodeOf(ctx, tenant, "infra")
		budget := &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "two"},
			Spec:       policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "two"}}},
		}
		Expect(cluster.Create(ctx, budget)).To(Succeed())
		edit(ctx, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers = t.Spec.Workers[:2] })

		Eventually(ctx, machines(ctx, tenant)).Should(ContainElement(HaveField("Status.Conditions", ContainElement(
			HaveField("Message", ContainSubstring("disruption budget"))))))
		Consistently(ctx, cluster.pods(ctx, "two")).Should(And(allReady(1), HaveEach(HaveField("Spec.NodeName", node))))

		Expect(cluster.Delete(ctx, budget)).To(Succeed())
		Eventually(ctx, machines(ctx, tenant)).Should(HaveLen(3))
		Expect(cluster.nodes(ctx)()).NotTo(ContainElement(HaveField("Name", node)))
	})

	It("replaces a worker that was killed, by a health check", func(ctx context.Context) {
		killed := nodeOf(ctx, tenant, "batch")
		docker(ctx, "kill", killed)

		Eventually(ctx, machines(ctx, tenant)).Should(And(allReady(3), Not(ContainElement(HaveField("Status.NodeRef.Name", killed)))))
		Expect(containers(ctx, tenant)).To(HaveLen(4))
	})

	It("sleeps with no worker, and wakes with its workers and its pods", func(ctx context.Context) {
		// The server's budget would hold the last drain for five minutes.
		Expect(cluster.Delete(ctx, &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "server"}})).To(Succeed())
		Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(Succeed())
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeHibernated())
		Expect(containers(ctx, tenant)).To(HaveLen(2), "the control plane and the load balancer")

		Expect(fixtures.SetAsleep(ctx, admin, tenant, false)).To(Succeed())
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeAwake())
		Expect(cluster.nodes(ctx)()).To(allReady(3))
		cluster.awaitShop(ctx)
	})

	It("leaves no container once it is deleted", func(ctx context.Context) {
		mgmt.DeleteClusters(ctx, client.InNamespace(tenant.Namespace))
		Expect(containers(ctx, tenant)).To(BeEmpty())
	})
})

package integration

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/workload"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

func beDrainable(status metav1.ConditionStatus, more ...OmegaMatcher) OmegaMatcher {
	return fixtures.HaveCondition(tenancyv1.DrainableCondition, status, more...)
}

var _ = Describe("A look inside the workload cluster", Ordered, Label("workload"), func() {
	var (
		cluster    *localcluster.Cluster
		kubeconfig []byte
	)
	newImage := fixtures.BootTime("large", "300ms")
	web := tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(1))}
	add := func(ctx context.Context, object client.Object) {
		GinkgoHelper()
		Eventually(cluster.Client.Create).WithArguments(ctx, object).Should(Succeed())
		DeferCleanup(func(ctx context.Context) {
			Expect(client.IgnoreNotFound(cluster.Client.Delete(ctx, object, client.GracePeriodSeconds(0)))).To(Succeed())
		})
	}
	// runPod stands in for the scheduler and the kubelet.
	runPod := func(ctx context.Context, namespace, app, node string, ready corev1.ConditionStatus) *corev1.Pod {
		GinkgoHelper()
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: app + "-", Labels: map[string]string{"app": app}},
			Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: app, Image: app}}},
		}
		add(ctx, pod)
		pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: "10.1.0.1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}}
		Expect(cluster.Client.Status().Update(ctx, pod)).To(Succeed())
		return pod
	}
	// addBudget returns once the real disruption controller has counted its pods.
	addBudget := func(ctx context.Context, name, app string, minAvailable, pods int32) *policyv1.PodDisruptionBudget {
		GinkgoHelper()
		budget := &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
			Spec:       policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(minAvailable)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}},
		}
		add(ctx, budget)
		Eventually(fixtures.Live(ctx, cluster.Client, budget)).Should(And(HaveField("Status.ObservedGeneration", int64(1)), HaveField("Status.ExpectedPods", pods)))
		return current(fixtures.Live(ctx, cluster.Client, budget))
	}
	// addWebhook fails closed on all new pods, unless it is changed. Its Service is ready once this returns.
	addWebhook := func(ctx context.Context, node string, change func(*registrationv1.ValidatingWebhook)) client.Object {
		GinkgoHelper()
		name := fixtures.UniqueName("policy")
		runPod(ctx, metav1.NamespaceDefault, name, node, corev1.ConditionTrue)
		add(ctx, &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
			Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": name}, Ports: []corev1.ServicePort{{Port: 443}}},
		})
		Eventually(cluster.Kubectl).WithArguments(ctx, "get", "endpointslices", "-l", "kubernetes.io/service-name="+name, "-o", "yaml").Should(ContainSubstring("nodeName: " + node))
		// The rule is one that no spec's own write meets, since nothing answers the webhook.
		hook := registrationv1.ValidatingWebhook{
			Name: "policy.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
			ClientConfig: registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Namespace: metav1.NamespaceDefault, Name: name}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods/binding"}},
			}},
		}
		change(&hook)
		configuration := &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name}, Webhooks: []registrationv1.ValidatingWebhook{hook}}
		add(ctx, configuration)
		return configuration
	}
	asItIs := func(*registrationv1.ValidatingWebhook) {}
	connect := func() *workload.Client {
		c := current(func() (*workload.Client, error) { return workload.Connect(kubeconfig) })
		DeferCleanup(c.Close)
		return c
	}

	BeforeAll(func(ctx context.Context) {
		cluster, kubeconfig = startWorkload(ctx, "serviceaccount", "disruption", "endpointslice")
		for name, role := range map[string]string{"worker": "worker", "control": "control-plane"} {
			Expect(cluster.Client.Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"node-role.kubernetes.io/" + role: ""}}})).To(Succeed())
		}
	})

	It("names a budget that can never be met and a pod under two, and no other", func(ctx context.Context) {
		addBudget(ctx, "empty", "nothing", 1, 0)
		runPod(ctx, metav1.NamespaceDefault, "rolling", "worker", corev1.ConditionTrue)
		runPod(ctx, metav1.NamespaceDefault, "rolling", "worker", corev1.ConditionFalse)
		Expect(addBudget(ctx, "rolling", "rolling", 1, 2).Status.DisruptionsAllowed).To(BeZero())
		Expect(connect().BlockingBudgets(ctx)).To(BeEmpty())

		runPod(ctx, metav1.NamespaceDefault, "db", "worker", corev1.ConditionTrue)
		addBudget(ctx, "db", "db", 1, 1)
		addBudget(ctx, "second", "rolling", 0, 2)
		Expect(connect().BlockingBudgets(ctx)).To(ConsistOf(
			"PodDisruptionBudget default/db allows no eviction even while all its pods are healthy",
			"PodDisruptionBudgets default/rolling and default/second select the same pod, which can then never be evicted",
		))
	})

	sparesKubeSystem := func(hook *registrationv1.ValidatingWebhook) {
		hook.NamespaceSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{metav1.NamespaceSystem}},
		}}
	}
	DescribeTable("judges a webhook", func(ctx context.Context, node string, change func(*registrationv1.ValidatingWebhook), want OmegaMatcher) {
		addWebhook(ctx, node, change)
		Expect(connect().BlockingWebhooks(ctx)).To(want)
	},
		Entry("on kube-system's pods", "worker", asItIs, ConsistOf(ContainSubstring("fails closed on kube-system's pods"))),
		Entry("on Nodes, which have no namespace to spare", "worker", func(hook *registrationv1.ValidatingWebhook) {
			sparesKubeSystem(hook)
			hook.Rules[0].Resources = []string{"nodes"}
		}, ConsistOf(ContainSubstring("fails closed on Nodes"))),
		Entry("that spares kube-system", "worker", sparesKubeSystem, BeEmpty()),
		Entry("that pods must opt in to", "worker", func(hook *registrationv1.ValidatingWebhook) {
			hook.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"inject": "true"}}
		}, BeEmpty()),
		Entry("that fails open", "worker", func(hook *registrationv1.ValidatingWebhook) { hook.FailurePolicy = new(registrationv1.Ignore) }, BeEmpty()),
		Entry("on another kind", "worker", func(hook *registrationv1.ValidatingWebhook) {
			hook.Rules[0].Resources = []string{"replicationcontrollers"}
		}, BeEmpty()),
		Entry("that runs on the control plane", "control", asItIs, BeEmpty()),
	)

	It("asks nothing at rest, names a budget before a machine goes, gives that cluster the last turn, and ends the finding with its cause", func(ctx context.Context) {
		runPod(ctx, metav1.NamespaceDefault, "db", "worker", corev1.ConditionTrue)
		budget := addBudget(ctx, "secret-project", "db", 1, 1)
		s := newScene(ctx, fixtures.Profile())
		blocked, other := s.running(s.tenant("a").Workers(web)), s.running(s.tenant("b").Workers(web))
		giveKubeconfig(ctx, blocked, kubeconfig)
		log := current(cluster.Requests)
		requests := func() ([]localcluster.Request, error) {
			return log.Read(func(r localcluster.Request) bool { return r.User.Name == providerUser })
		}
		Expect(s.edit(blocked, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = new(int32(2)) })).To(Succeed())
		Eventually(s.live(blocked)).Should(fixtures.BeReady())
		Consistently(requests).Should(BeEmpty())

		before := s.poolNow(blocked, "web")
		s.standIn.Hold(fixtures.PoolOf("a", "web"), fixtures.PoolOf("b", "web"))
		Expect(s.editProfile(newImage)).To(Succeed())
		Eventually(s.liveProfile).Should(fixtures.GiveTurnsTo(other))
		named := beDrainable(metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonBudgetBlocksDrain), fixtures.WithMessage("default/secret-project"))
		Expect(s.live(blocked)()).To(named)
		Expect(s.poolNow(blocked, "web").Spec.Template).To(Equal(before.Spec.Template))
		Expect(s.tenantry("describe", "a").Out).To(ContainSubstring("default/secret-project"))
		planned := fixtures.Tenantry(ctx, []client.Object{s.profile}, "plan", "-f", "-", "--kubeconfig", management.Kubeconfig)
		Expect(planned.Out).To(ContainSubstring("Not drainable: PodDisruptionBudget default/secret-project"), planned.Err)
		planned = fixtures.Tenantry(ctx, []client.Object{s.profile}, "plan", "-f", "-", "-o", "markdown", "--kubeconfig", management.Kubeconfig)
		Expect(planned.Out).To(And(ContainSubstring("it is not drainable"), Not(ContainSubstring("secret-project"))))

		By("asking no more while it waits")
		asked := len(current(requests))
		Expect(asked).To(BeNumerically("<=", 5))
		Expect(s.edit(blocked, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = new(int32(1)) })).To(Succeed())
		Consistently(requests).Should(HaveLen(asked))

		By("not blocking its turn")
		s.standIn.Release(fixtures.PoolOf("b", "web"), fixtures.PoolOf("a", "web"))
		Eventually(s.live(blocked)).Should(And(fixtures.BeReady(), HaveField("Status.Rollout.State", tenancyv1.RolloutUpToDate)))

		By("naming it before a tenant's own edit is written, only in the TenantCluster")
		s.standIn.Hold(fixtures.PoolOf("a", "web"))
		before = s.poolNow(blocked, "web")
		Expect(s.edit(blocked, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].MachineType = "small" })).To(Succeed())
		Eventually(s.pool(blocked, "web")).WithPolling(time.Millisecond).ShouldNot(HaveField("Generation", before.Generation))
		Expect(s.live(blocked)()).To(named)
		Expect(management.Kubectl(ctx, "get", "tenantprofile", s.profile.Name, "-o", "yaml")).NotTo(ContainSubstring("secret-project"))
		Expect(management.Kubectl(ctx, "get", "events", "-n", metav1.NamespaceDefault, "-o", "yaml")).NotTo(ContainSubstring("secret-project"))
		Expect(management.LogTail(localcluster.ManagerName, 100, "secret-project")).NotTo(ContainSubstring("secret-project"))

		Expect(cluster.Client.Delete(ctx, budget)).To(Succeed())
		Eventually(s.live(blocked)).WithTimeout(2 * time.Minute).Should(beDrainable(metav1.ConditionTrue))
		s.standIn.Release(fixtures.PoolOf("a", "web"))
		Eventually(s.live(blocked)).Should(And(fixtures.BeReady(), HaveField("Status.Conditions", Not(ContainElement(HaveField("Type", tenancyv1.DrainableCondition))))))
	})

	It("names a budget before a pool is removed", func(ctx context.Context) {
		runPod(ctx, metav1.NamespaceDefault, "db", "worker", corev1.ConditionTrue)
		addBudget(ctx, "db", "db", 1, 1)
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Workers(web))
		giveKubeconfig(ctx, tenant, kubeconfig)
		// As Cluster API's finalizer does while a drain waits.
		Expect(s.patch(s.poolNow(tenant, "web"), "metadata: {finalizers: [example.com/drain]}")).To(Succeed())
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers = nil })).To(Succeed())
		Eventually(s.live(tenant)).Should(beDrainable(metav1.ConditionFalse, fixtures.WithMessage("default/db")))
	})

	It("keeps a cluster awake while a webhook would keep it from waking, unless that is forced", func(ctx context.Context) {
		webhook := addWebhook(ctx, "worker", asItIs)
		s := newScene(ctx, fixtures.Profile())
		careful, forced := s.running(s.tenant("careful").Workers(web)), s.running(s.tenant("forced").Workers(web))
		pool := s.poolNow(careful, "web")
		for _, tenant := range []*tenancyv1.TenantCluster{careful, forced} {
			giveKubeconfig(ctx, tenant, kubeconfig)
			Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(Succeed())
			Eventually(s.live(tenant)).Should(And(
				fixtures.BeStalled(tenancyv1.ReasonHibernationRefused, fixtures.WithMessage("spec.hibernation.force")),
				beDrainable(metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWebhookBlocksWaking), fixtures.WithMessage(webhook.GetName()))))
		}
		Expect(s.edit(forced, func(spec *tenancyv1.TenantClusterSpec) { spec.Hibernation.Force = true })).To(Succeed())
		Eventually(s.live(forced)).Should(fixtures.BeHibernated())
		Expect(s.poolNow(careful, "web")).To(HaveField("Generation", pool.Generation))

		Expect(cluster.Client.Delete(ctx, webhook)).To(Succeed())
		Eventually(s.live(careful)).WithTimeout(2 * time.Minute).Should(fixtures.BeHibernated())
	})

	It("keeps the machines of a pool that is renamed as its cluster is put to sleep, while a webhook would keep it from waking", func(ctx context.Context) {
		addWebhook(ctx, "worker", asItIs)
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("old", 2))
		giveKubeconfig(ctx, tenant, kubeconfig)
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) {
			spec.Workers[0].Name = "new"
			spec.Hibernation.Enabled = true
		})).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonHibernationRefused, fixtures.WithMessage("pool old keeps its machines")))
		Consistently(s.pool(tenant, "old")).Should(fixtures.HaveReplicas(2))
		Expect(s.tenantry("plan", "-f", folderOf(current(s.live(tenant)))).Out).To(ContainSubstring("pool old keeps its machines until the cluster wakes"))

		Expect(fixtures.SetAsleep(ctx, admin, tenant, false)).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Desired", int64(3))))
		Expect(s.pool(tenant, "new")()).To(fixtures.HaveReplicas(2))
	})
})

var _ = It("A workload cluster that hangs, refuses or answers with 100 MB delays no other cluster, nor its own repair", Label("workload"), func(ctx context.Context) {
	var hanging, sent atomic.Int64
	hang := serveAsWorkload(func(_ http.ResponseWriter, r *http.Request) {
		hanging.Add(1)
		defer hanging.Add(-1)
		<-r.Context().Done()
	})
	refuse := serveAsWorkload(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	flood := serveAsWorkload(func(w http.ResponseWriter, _ *http.Request) {
		for range 100 {
			if _, err := w.Write(bytes.Repeat([]byte(" "), 1<<20)); err != nil {
				return
			}
			sent.Add(1)
		}
	})

	s, neighbours := newScene(ctx, fixtures.Profile()), newScene(ctx, fixtures.Profile())
	neighbour := neighbours.running(neighbours.tenant("shop").Pool("web", 1))
	tenants := map[string]*tenancyv1.TenantCluster{}
	for name, kubeconfig := range map[string][]byte{"hangs": hang, "refuses": refuse, "floods": flood} {
		tenants[name] = s.running(s.tenant(name).Pool("web", 1).Pool("workers", 1))
		giveKubeconfig(ctx, tenants[name], kubeconfig)
	}
	replace := func(name string) {
		s.standIn.Hold(fixtures.PoolOf(name, "web"))
		Expect(s.edit(tenants[name], func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].MachineType = "large" })).To(Succeed())
	}
	for name, message := range map[string]string{"refuses": "with 403", "floods": "is too large"} {
		replace(name)
		Eventually(s.live(tenants[name])).Should(beDrainable(metav1.ConditionUnknown, fixtures.WithMessage(message)))
	}
	Expect(sent.Load()).To(BeNumerically("<", 100), "megabytes were sent for both of its requests")

	before := s.poolNow(tenants["hangs"], "web")
	ownPool, neighboursPool := s.poolNow(tenants["hangs"], "workers"), neighbours.poolNow(neighbour, "web")
	replace("hangs")
	Eventually(hanging.Load).WithPolling(10 * time.Millisecond).Should(BeEquivalentTo(1))
	Expect(fixtures.Scale(ctx, admin, ownPool, 0)).To(Succeed())
	Expect(fixtures.Scale(ctx, admin, neighboursPool, 0)).To(Succeed())
	Eventually(neighbours.pool(neighbour, "web")).Should(fixtures.HaveReplicas(1))
	Eventually(s.pool(tenants["hangs"], "workers")).Should(fixtures.HaveReplicas(1))
	Expect(s.poolNow(tenants["hangs"], "web").Spec.Template.Spec).To(Equal(before.Spec.Template.Spec))
	Expect(hanging.Load()).To(BeEquivalentTo(1), "both were repaired while the request was open")

	Eventually(s.live(tenants["hangs"])).Should(beDrainable(metav1.ConditionUnknown, fixtures.WithMessage("did not answer")))
	Expect(s.poolNow(tenants["hangs"], "web").Spec.Template.Spec).NotTo(Equal(before.Spec.Template.Spec))
})

var _ = It("A finding outlasts a pause and a restart, though the cluster can no longer be checked", Serial, Label("workload"), func(ctx context.Context) {
	var isDown atomic.Bool
	kubeconfig := serveAsWorkload(func(w http.ResponseWriter, r *http.Request) {
		answer := `{}`
		if strings.HasSuffix(r.URL.Path, "/validatingwebhookconfigurations") {
			answer = `{"items": [{"webhooks": [{"name": "policy", "clientConfig": {"service": {"namespace": "a", "name": "b"}}, "objectSelector": {},
				"rules": [{"operations": ["*"], "apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"]}]}]}]}`
		}
		if isDown.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, answer)
	})
	s := newScene(ctx, fixtures.Profile())
	tenant := s.running(s.tenant("shop").Pool("web", 1))
	giveKubeconfig(ctx, tenant, kubeconfig)
	Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(Succeed())
	Eventually(s.live(tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonHibernationRefused))

	isDown.Store(true)
	Expect(fixtures.SetPaused(ctx, admin, tenant, true)).To(Succeed())
	Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionTrue))
	Expect(management.Manager.Stop()).To(Succeed())
	Expect(management.Manager.Start(ctx)).To(Succeed())
	Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
	Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionFalse))
	Consistently(s.pool(tenant, "web")).Should(fixtures.HaveReplicas(1))
	Expect(s.live(tenant)()).To(beDrainable(metav1.ConditionFalse, fixtures.WithMessage("policy")))
})

package conformance

import (
	"context"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("cert-manager as an add-on", Label("addons"), Ordered, func() {
	const (
		addon = `
- name: cert-manager
  manifests: [{configMap: {namespace: PLATFORM, name: cert-manager}}]
  allowedOverrides: [scheduling]
  beforePodNetwork: true
  components:
  - name: cert-manager
    ports: [{port: 9402, arg: "--metrics-listen-address=0.0.0.0:$(port)"}]
  - name: cert-manager-cainjector
    ports: [{port: 9402, arg: "--metrics-listen-address=0.0.0.0:$(port)"}]
  - name: cert-manager-webhook
    ports:
    - {port: 9402, arg: "--metrics-listen-address=0.0.0.0:$(port)"}
    - {port: 10250, arg: "--secure-port=$(port)"}`
		controller, webhook, cainjector = "cert-manager", "cert-manager-webhook", "cert-manager-cainjector"

		infraRole   = "node-role.kubernetes.io/infra"
		selector    = `nodeSelector: {` + infraRole + `: ""}`
		tolerations = `tolerations: [{key: ` + infraRole + `, operator: Exists, effect: NoSchedule}, {key: ` + infraRole + `, operator: Exists, effect: NoExecute}]`
		// nowhere is the place of a pod that the scheduler has found no Node for.
		nowhere = "nowhere"
	)
	var (
		workload *localcluster.Cluster
		tenant   *tenancyv1.TenantCluster
	)
	scheduling := func(name, fields string) string { return "{name: " + name + ", scheduling: {" + fields + "}}" }
	all := func(node string) map[string]string {
		return map[string]string{controller: node, webhook: node, cainjector: node}
	}
	edit := func(ctx context.Context, change func(*tenancyv1.TenantCluster)) {
		GinkgoHelper()
		Expect(fixtures.Edit(ctx, admin, tenant, change)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.HaveCondition(tenancyv1.AddonsAppliedCondition, metav1.ConditionTrue))
	}
	// addNode stands in for a kubelet, and for the controller that turns a Node's conditions into taints.
	addNode := func(ctx context.Context, name, role string, ready corev1.ConditionStatus, taints ...corev1.Taint) {
		GinkgoHelper()
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelOSStable: "linux", role: ""}},
			Status: corev1.NodeStatus{
				Allocatable: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")},
				Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}},
			},
		}
		Expect(workload.Client.Create(ctx, node)).To(Succeed())
		Expect(fixtures.Edit(ctx, workload.Client, node, func(n *corev1.Node) { n.Spec.Taints = taints })).To(Succeed())
	}
	// placement gives the Node of each Deployment's newest pod. It ends deleted pods, as a kubelet would.
	placement := func(ctx context.Context) func(Gomega) map[string]string {
		return func(g Gomega) map[string]string {
			deployments, sets, pods := &appsv1.DeploymentList{}, &appsv1.ReplicaSetList{}, &corev1.PodList{}
			for _, list := range []client.ObjectList{deployments, sets, pods} {
				g.Expect(workload.Client.List(ctx, list, client.InNamespace("cert-manager"))).To(Succeed())
			}
			const revision = "deployment.kubernetes.io/revision"
			newest := map[string]string{}
			for _, deployment := range deployments.Items {
				for _, set := range sets.Items {
					if metav1.IsControlledBy(&set, &deployment) && set.Annotations[revision] == deployment.Annotations[revision] &&
						deployment.Status.ObservedGeneration == deployment.Generation {
						newest[set.Name] = deployment.Name
					}
				}
			}
			nodes := map[string]string{}
			for _, pod := range pods.Items {
				name, isNewest := newest[metav1.GetControllerOf(&pod).Name]
				switch {
				case pod.DeletionTimestamp != nil:
					g.Expect(client.IgnoreNotFound(workload.Client.Delete(ctx, &pod, client.GracePeriodSeconds(0)))).To(Succeed())
				case isNewest && pod.Spec.NodeName != "":
					nodes[name] = pod.Spec.NodeName
				case isNewest && len(pod.Status.Conditions) > 0 && pod.Status.Conditions[0].Reason == corev1.PodReasonUnschedulable:
					nodes[name] = nowhere
				}
			}
			return nodes
		}
	}

	BeforeAll(func(ctx context.Context) {
		manifest, err := os.ReadFile(data("addons", "cert-manager.yaml"))
		Expect(err).NotTo(HaveOccurred())
		workload = suite.Workload(ctx, localcluster.Options{Scheduler: true, Controllers: []string{"deployment", "replicaset"}})
		addNode(ctx, "first", "node-role.kubernetes.io/control-plane", corev1.ConditionFalse,
			corev1.Taint{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule},
			corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule},
			corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoExecute},
			corev1.Taint{Key: "node.cloudprovider.kubernetes.io/uninitialized", Value: "true", Effect: corev1.TaintEffectNoSchedule},
			clusterv1.NodeUninitializedTaint)

		namespace := newNamespace(ctx)
		create(ctx, fixtures.ManifestConfigMap(namespace, "cert-manager", string(manifest)))
		profile := create(ctx, fixtures.Profile().Addons(namespace, addon).Build())
		tenant = create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Build())
		suite.Provision(ctx, management, workload, tenant)
	})

	It("binds all three pods to a single not-ready, tainted control-plane Node in bootstrap mode", func(ctx context.Context) {
		Eventually(placement(ctx)).Should(Equal(all("first")))
		// The scheduler judges the pods' ports against each other, but knows nothing of the kubelet's.
		pods := &corev1.PodList{}
		Expect(workload.Client.List(ctx, pods)).To(Succeed())
		var hostPorts []int32
		for _, pod := range pods.Items {
			for _, port := range pod.Spec.Containers[0].Ports {
				hostPorts = append(hostPorts, port.HostPort)
			}
		}
		moved := BeNumerically(">=", 20000)
		Expect(hostPorts).To(ConsistOf(int32(9402), int32(9403), int32(6080), moved, moved, moved))
	})

	It("binds none to it without bootstrap mode", func(ctx context.Context) {
		edit(ctx, fixtures.InBootstrapMode(tenancyv1.BootstrapModeNever))
		Eventually(placement(ctx)).Should(Equal(all(nowhere)))
	})

	It("keeps off the infra Node without overrides", func(ctx context.Context) {
		addNode(ctx, "infra", infraRole, corev1.ConditionTrue,
			corev1.Taint{Key: infraRole, Effect: corev1.TaintEffectNoSchedule}, corev1.Taint{Key: infraRole, Effect: corev1.TaintEffectNoExecute})
		addNode(ctx, "worker", "node-role.kubernetes.io/worker", corev1.ConditionTrue)
		Eventually(placement(ctx)).Should(Equal(all("worker")))
	})

	It("binds all three to the infra Node with the selector and the tolerations", func(ctx context.Context) {
		both := selector + ", " + tolerations
		edit(ctx, fixtures.Overrides("cert-manager", scheduling(controller, both), scheduling(webhook, both), scheduling(cainjector, both)))
		Eventually(placement(ctx)).Should(Equal(all("infra")))
	})

	It("takes the selector and the tolerations each without the other", func(ctx context.Context) {
		edit(ctx, fixtures.Overrides("cert-manager",
			scheduling(controller, selector+", "+tolerations), scheduling(webhook, selector), scheduling(cainjector, tolerations)))
		Eventually(placement(ctx)).Should(And(
			HaveKeyWithValue(controller, "infra"), HaveKeyWithValue(webhook, nowhere), HaveKeyWithValue(cainjector, BeElementOf("infra", "worker"))))

		pod := func(name string) corev1.PodSpec {
			deployment := &appsv1.Deployment{}
			Expect(workload.Client.Get(ctx, client.ObjectKey{Namespace: "cert-manager", Name: name}, deployment)).To(Succeed())
			return deployment.Spec.Template.Spec
		}
		Expect(pod(webhook)).To(And(HaveField("NodeSelector", map[string]string{corev1.LabelOSStable: "linux", infraRole: ""}), HaveField("Tolerations", BeEmpty())))
		Expect(pod(cainjector)).To(And(HaveField("NodeSelector", map[string]string{corev1.LabelOSStable: "linux"}), HaveField("Tolerations", HaveLen(2))))
	})
})

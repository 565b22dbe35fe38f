package release

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

// The real Deployment controller, Pod Security admission and scheduler decide here. Nodes are only objects.
var _ = Describe("The manager's pods", Ordered, ContinueOnFailure, func() {
	const (
		system = "tenantry-system"
		infra  = "node-role.kubernetes.io/infra"
	)
	var cluster *localcluster.Cluster

	addNode := func(ctx context.Context, name string, nodeLabels labels.Set, taints ...corev1.Taint) {
		GinkgoHelper()
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Merge(nodeLabels, labels.Set{corev1.LabelHostname: name})},
			Status: corev1.NodeStatus{Allocatable: corev1.ResourceList{
				corev1.ResourceCPU: resource.MustParse("2"), corev1.ResourceMemory: resource.MustParse("4Gi"), corev1.ResourcePods: resource.MustParse("20"),
			}},
		}
		Expect(cluster.Client.Create(ctx, node)).To(Succeed())
		// Admission has tainted the new Node as not ready.
		Expect(fixtures.Edit(ctx, cluster.Client, node, func(n *corev1.Node) { n.Spec.Taints = taints })).To(Succeed())
	}
	pods := func(ctx context.Context) func() ([]corev1.Pod, error) {
		return func() ([]corev1.Pod, error) {
			list := &corev1.PodList{}
			err := cluster.Client.List(ctx, list, client.InNamespace(system))
			return list.Items, err
		}
	}
	onNode := func(name string) OmegaMatcher { return HaveField("Spec.NodeName", name) }
	install := func(ctx context.Context, component string) {
		GinkgoHelper()
		dir := GinkgoT().TempDir()
		Expect(os.CopyFS(filepath.Join(dir, "tenantry", "config"), os.DirFS(filepath.Join(programs.Root(), "config")))).To(Succeed())
		example := manual.Examples("kustomize.config.k8s.io", "docs/start/install.md")[0].Text
		write([]byte(strings.Replace(example, "infra-nodes", component, 1)), dir, "kustomization.yaml")
		Expect(cluster.Kubectl(ctx, "apply", "--server-side", "-k", dir)).NotTo(ContainSubstring("Warning"))
	}

	BeforeAll(func(ctx context.Context) {
		cluster = startEmpty(ctx, localcluster.Options{Scheduler: true, Controllers: []string{"deployment", "replicaset", "disruption"}})
	})

	AfterEach(func(ctx context.Context) {
		Expect(cluster.Kubectl(ctx, "delete", "deployments,replicasets,pods", "--all", "-n", system, "--force")).Error().NotTo(HaveOccurred())
		Expect(cluster.Client.DeleteAllOf(ctx, &corev1.Node{})).To(Succeed())
		Eventually(func() ([]corev1.Pod, error) {
			Expect(cluster.Client.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(system), client.GracePeriodSeconds(0))).To(Succeed())
			return pods(ctx)()
		}).Should(BeEmpty())
	})

	It("run at the restricted level on two nodes, and a drain can take only one", func(ctx context.Context) {
		addNode(ctx, "a", nil)
		addNode(ctx, "b", nil)
		Expect(cluster.Kubectl(ctx, "apply", "--server-side", "-f", filepath.Join(dist, "addon-components.yaml"))).NotTo(ContainSubstring("Warning"))
		Eventually(pods(ctx), time.Minute).Should(ConsistOf(onNode("a"), onNode("b")))
		running, err := pods(ctx)()
		Expect(err).NotTo(HaveOccurred())

		By("refusing a pod that only the restricted level forbids")
		lax := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: system, Name: "lax"}, Spec: *running[0].Spec.DeepCopy()}
		lax.Spec.SecurityContext.RunAsNonRoot = nil
		Expect(cluster.Client.Create(ctx, lax)).To(MatchError(ContainSubstring(`violates PodSecurity "restricted`)))

		By("evicting one of two ready pods")
		for _, pod := range running {
			pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
			Expect(cluster.Client.Status().Update(ctx, &pod)).To(Succeed())
		}
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: system, Name: "tenantry-controller-manager"}}
		Eventually(fixtures.Live(ctx, cluster.Client, budget), time.Minute).Should(HaveField("Status.CurrentHealthy", BeEquivalentTo(2)))
		Expect(cluster.Client.SubResource("eviction").Create(ctx, &running[0], &policyv1.Eviction{})).To(Succeed())
		Expect(cluster.Client.SubResource("eviction").Create(ctx, &running[1], &policyv1.Eviction{})).To(MatchError(ContainSubstring("disruption budget")))
	})

	It("go to a tainted infra node, with the component infra-nodes", func(ctx context.Context) {
		addNode(ctx, "worker", nil)
		addNode(ctx, "infra", labels.Set{infra: ""}, corev1.Taint{Key: infra, Value: "reserved", Effect: corev1.TaintEffectNoSchedule})
		install(ctx, "infra-nodes")
		Eventually(pods(ctx), time.Minute).Should(ConsistOf(onNode("infra"), onNode("infra")))
		Expect(pods(ctx)()).To(HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Image", image+":"+version)))))
	})

	It("share the host network of one unready node with Cluster API's manager, with the component host-network", func(ctx context.Context) {
		var taints []corev1.Taint
		for _, key := range []string{corev1.TaintNodeNotReady, "node.cloudprovider.kubernetes.io/uninitialized", "node-role.kubernetes.io/control-plane"} {
			taints = append(taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
		}
		addNode(ctx, "only", nil, taints...)
		Expect(cluster.Client.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "cluster-api"},
			Spec:       corev1.PodSpec{NodeName: "only", HostNetwork: true, Containers: []corev1.Container{{Name: "manager", Image: "cluster-api", Ports: coreProviderPorts()}}},
		})).To(Succeed())

		install(ctx, "host-network")
		Eventually(pods(ctx), time.Minute).Should(ConsistOf(And(onNode("only"), HaveField("Spec.HostNetwork", true))))
		running, err := pods(ctx)()
		Expect(err).NotTo(HaveOccurred())
		container := running[0].Spec.Containers[0]
		flags := map[string]string{"webhook-server": "--webhook-port=%d", "healthz": "--health-addr=:%d", "metrics": "--diagnostics-address=:%d"}
		Expect(container.Ports).To(HaveLen(len(flags)))
		for _, port := range container.Ports {
			Expect(container.Args).To(ContainElement(fmt.Sprintf(flags[port.Name], port.HostPort)))
		}
	})
})

func coreProviderPorts() []corev1.ContainerPort {
	GinkgoHelper()
	path, err := programs.CAPI.Manifest()
	Expect(err).NotTo(HaveOccurred())
	objects, err := utilyaml.ToUnstructured(read(path))
	Expect(err).NotTo(HaveOccurred())
	deployment := &appsv1.Deployment{}
	for _, object := range objects {
		if object.GetKind() == "Deployment" {
			Expect(localcluster.Scheme.Convert(&object, deployment, nil)).To(Succeed())
		}
	}
	return deployment.Spec.Template.Spec.Containers[0].Ports
}

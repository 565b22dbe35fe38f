package autoscaler_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

type change func(*corev1.Node)

func node(name string, changes ...change) corev1.Node {
	n := corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"kubernetes.io/hostname": name, "topology.kubernetes.io/zone": name}},
		Status: corev1.NodeStatus{
			Capacity:    resources("cpu", "4", "memory", "1000Mi"),
			Allocatable: resources("cpu", "4", "memory", "1000Mi"),
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	for _, change := range changes {
		change(&n)
	}
	return n
}

func label(key, value string) change { return func(n *corev1.Node) { n.Labels[key] = value } }

func capacity(name corev1.ResourceName, value string) change {
	return func(n *corev1.Node) { n.Status.Capacity[name] = resource.MustParse(value) }
}

func allocatable(name corev1.ResourceName, value string) change {
	return func(n *corev1.Node) { n.Status.Allocatable[name] = resource.MustParse(value) }
}

func ownedBy(kind, name string) change {
	return func(n *corev1.Node) {
		n.Annotations = map[string]string{"cluster.x-k8s.io/owner-kind": kind, "cluster.x-k8s.io/owner-name": name}
	}
}

func in(machineSet string) change { return ownedBy("MachineSet", machineSet) }

func check(nodes ...corev1.Node) autoscaler.Report { return autoscaler.Check(nodes, nil) }

func advised(report autoscaler.Report) []string {
	var labels []string
	for _, advice := range report.Advice {
		labels = append(labels, advice.Label)
	}
	return labels
}

var _ = Describe("Checking Nodes", func() {
	DescribeTable("calls a Node alike with", func(c change) { Expect(check(node("a"), node("b", c)).Alike).To(BeTrue()) },
		Entry("1.5% less memory", capacity("memory", "985Mi")),
		Entry("5% less allocatable", allocatable("cpu", "3800m")),
		Entry("another spelling", capacity("cpu", "4000m")),
		Entry("a label that the autoscaler ignores by itself", label("kops.k8s.io/instancegroup", "b")),
	)

	DescribeTable("names the one thing that keeps a Node apart:", func(c change, want autoscaler.Difference) {
		report := check(node("a"), node("b", c))
		Expect(report.Alike).To(BeFalse())
		Expect(report.Apart).To(Equal([]autoscaler.Apart{{A: "Node/a", B: "Node/b", Differences: []autoscaler.Difference{want}, Fixable: want.Ignorable}}))
	},
		Entry("memory", capacity("memory", "984Mi"), autoscaler.Difference{Kind: "capacity", Name: "memory", A: "1000Mi", B: "984Mi"}),
		Entry("any other capacity", capacity("cpu", "3999m"), autoscaler.Difference{Kind: "capacity", Name: "cpu", A: "4", B: "3999m"}),
		Entry("allocatable", allocatable("cpu", "3799m"), autoscaler.Difference{Kind: "allocatable", Name: "cpu", A: "4", B: "3799m"}),
		Entry("zero against absent", capacity("hugepages-2Mi", "0"), autoscaler.Difference{Kind: "capacity", Name: "hugepages-2Mi", A: "absent", B: "0"}),
		Entry("an empty label against none", label("x", ""), autoscaler.Difference{Kind: "label", Name: "x", A: "absent", B: `""`, Ignorable: true}),
	)

	It("groups by owner, gives a Node with none its own group, and leaves out the control plane", func() {
		report := check(node("w2", in("web")), node("w1", in("web")), node("lone"), node("p", ownedBy("MachinePool", "web")),
			node("cp1", ownedBy("KubeadmControlPlane", "shop")), node("cp2", label("node-role.kubernetes.io/control-plane", "")))
		Expect(report.Sets).To(Equal([][]string{{"MachinePool/web", "MachineSet/web", "Node/lone"}}))
		Expect(report.Groups[1].Nodes).To(Equal([]string{"w1", "w2"}))
		Expect(report.ControlPlane).To(Equal([]string{"cp1", "cp2"}))
	})

	It("finds a label that differs only between some of the Nodes", func() {
		report := check(node("a1", in("a"), label("host", "1")), node("a2", in("a"), label("host", "2")), node("b1", in("b"), label("host", "1")))
		Expect(report.Apart[0].Differences).To(ConsistOf(HaveField("A", `"1" or "2"`)))
		Expect(advised(report)).To(Equal([]string{"host"}))
	})

	It("does not judge a group by a Node that is still starting", func() {
		starting := func(n *corev1.Node) { n.Status.Conditions = nil }
		Expect(check(node("a1", in("a"), label("csi", "x")), node("a2", in("a"), starting), node("b1", in("b"), label("csi", "x"))).Alike).To(BeTrue())
	})

	It("does not chain groups that are each only near the next", func() {
		report := check(node("a"), node("b", capacity("memory", "990Mi")), node("c", capacity("memory", "980Mi")))
		Expect(report.Sets).To(Equal([][]string{{"Node/a", "Node/b"}, {"Node/c"}}))
	})

	DescribeTable("advises no flag where Nodes also differ in", func(c change) {
		report := check(node("a"), node("b", label("topology.gke.io/zone", "b"), c))
		Expect(report.Advice).To(BeEmpty())
		Expect(report.SetsWithAdvice).To(HaveLen(2))
	},
		Entry("instance type", label("node.kubernetes.io/instance-type", "big")),
		Entry("the older instance type", label("beta.kubernetes.io/instance-type", "big")),
		Entry("architecture", label("kubernetes.io/arch", "arm64")),
		Entry("OS", label("kubernetes.io/os", "windows")),
		Entry("a resource", capacity("cpu", "8")),
	)

	It("warns of advice that may hide a real difference", func() {
		report := check(node("a"), node("b", label("topology.gke.io/zone", "b"), label("lifecycle", "spot"), label("job", "web")))
		Expect(report.Advice).To(HaveExactElements(
			HaveField("Warning", ContainSubstring("same workloads")),
			HaveField("Warning", ContainSubstring("spot and on-demand")),
			And(HaveField("Flag", "--balancing-ignore-label=topology.gke.io/zone"), HaveField("Warning", "")),
		))
	})

	It("honours, and warns of, a caller who ignores the architecture", func() {
		report := autoscaler.Check([]corev1.Node{node("a"), node("b", label("kubernetes.io/arch", "arm64"))}, []string{"kubernetes.io/arch"})
		Expect(report.Alike).To(BeTrue())
		Expect(report.Warnings).To(ConsistOf(ContainSubstring("kubernetes.io/arch")))
	})

	It("gives advice that does what it says, with no flag to spare, in whatever order the Nodes come", func() {
		random := rand.New(rand.NewPCG(1, 2))
		pick := func(values ...string) string { return values[random.IntN(len(values))] }
		fixed := 0
		for range 200 {
			var nodes []corev1.Node
			for i := range 2 + random.IntN(6) {
				nodes = append(nodes, node(fmt.Sprint("n", i), in(pick("a", "b", "c", "d", "e", "f")), capacity("cpu", pick("4", "4", "4", "8")),
					label(pick("x", "y"), pick("1", "1", "2")), label("z", pick("1", "1", "1", "2")), label("kubernetes.io/arch", pick("amd64", "amd64", "amd64", "arm64"))))
			}
			report := check(nodes...)
			flags := advised(report)
			Expect(autoscaler.Check(nodes, flags).Sets).To(Equal(report.SetsWithAdvice))
			for i := range flags {
				Expect(len(autoscaler.Check(nodes, slices.Delete(slices.Clone(flags), i, i+1)).Sets)).To(BeNumerically(">", len(report.SetsWithAdvice)))
				fixed++
			}
			slices.Reverse(nodes)
			Expect(check(nodes...).Apart).To(Equal(report.Apart))
		}
		Expect(fixed).To(BeNumerically(">", 100))
	})
})

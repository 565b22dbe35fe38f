package cli_test

import (
	"fmt"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

func nodeYAML(name, labels, cpu string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}}, status: {capacity: {cpu: %s}}}\n", name, labels, cpu)
}

var _ = Describe("tenantry autoscaler check", func() {
	check := func(stdin string, args ...string) result {
		return run(stdin, append([]string{"autoscaler", "check", "--nodes", "-"}, args...)...)
	}
	racks := nodeYAML("a", "rack: r1", "4") + nodeYAML("b", "rack: r2", "4000m")

	It("says what it skips", func() {
		got := run("{apiVersion: v1, kind: node, metadata: {name: x}}", "autoscaler", "check", "--nodes", "testdata/nodes.yaml", "--nodes", "-")
		Expect(got.Err).To(Equal("warning: skipped what is not a v1 Node: standard input: node x\n"))
	})

	It("prints what the manual shows, with no colour off a terminal", func() {
		got := run("", "autoscaler", "check", "--nodes", "testdata/nodes.yaml")
		Expect(got.Code).To(Equal(1))
		Expect(got.Out).To(ContainSubstring("--balancing-ignore-label=topology.ebs.csi.aws.com/zone"))
		Expect(os.ReadFile("../../docs/tasks/autoscale.md")).To(ContainSubstring(got.Out))
	})

	It("exits with 0 once the label is ignored", func() {
		Expect(check(racks).Code).To(Equal(1))
		Expect(check(racks, "--ignore-label", "rack")).To(And(HaveField("Code", 0), HaveField("Out", ContainSubstring("All groups are alike"))))
	})

	DescribeTable("reports to programs", func(format string) {
		var report autoscaler.Report
		Expect(yaml.UnmarshalStrict([]byte(check(racks, "-o", format).Out), &report)).To(Succeed())
		Expect(report.Advice).To(ConsistOf(HaveField("Flag", "--balancing-ignore-label=rack")))
	}, Entry("in JSON", "json"), Entry("in YAML", "yaml"))

	It("reads a Node that is listed twice as one", func() {
		Expect(check(racks + racks)).To(Equal(check(racks)))
	})

	It("lets no file steer the terminal", func() {
		Expect(check(racks + nodeYAML(`"c\e[2J"`, "", "4")).Out).To(And(ContainSubstring("[2J"), Not(ContainSubstring("\x1b"))))
	})

	DescribeTable("exits with 2 on", func(stdin, message string, args ...string) { Expect(check(stdin, args...)).To(failWith(message)) },
		Entry("no input", "", "contains no Node"),
		Entry("other kinds only", "{apiVersion: v1, kind: Pod}", "contains no Node"),
		Entry("a control plane alone", nodeYAML("a", `node-role.kubernetes.io/control-plane: ""`, "4"), "no worker Node"),
		Entry("a bad quantity", nodeYAML("a", "", "four"), `standard input: Node a: status.capacity\[cpu\]: "four" is not a quantity`),
		Entry("a label that is no string", nodeYAML("a", "rack: 1", "4"), `standard input: Node a: .*metadata.labels`),
		Entry("two Nodes of one name", racks+nodeYAML("a", "", "8"), "Node a: metadata.name: another Node"),
		Entry("labels joined by a comma", racks, "one key to each flag", "--ignore-label", "a,b"),
		Entry("an unknown format", racks, "use one of text, json, yaml", "-o", "wide"),
		Entry("a missing file", racks, "testdata/none: no such file", "--nodes", "testdata/none"),
	)

	It("says what to pass when it has neither Nodes nor a cluster", func() {
		Expect(run("", "autoscaler", "check")).To(failWith("--kubeconfig.*--nodes"))
	})
})

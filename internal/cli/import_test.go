package cli_test

import (
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("import", func() {
	const classFile, clusterFile = "testdata/class-v1beta1.yaml", "testdata/cluster-v1beta1.yaml"
	// edited is a file with pairs of old and new text replaced.
	edited := func(file string, pairs ...string) string {
		GinkgoHelper()
		text, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		return strings.NewReplacer(pairs...).Replace(string(text))
	}
	succeed := And(HaveField("Err", ""), HaveField("Code", 0))

	It("prints a class and a Cluster of v1beta1 so that render takes them", func() {
		profile := run("", "import", "class", "-f", classFile)
		Expect(profile).To(succeed)
		tenant := run(profile.Out, "import", "cluster", "-f", clusterFile, "-f", "-", "--profile", "prod")
		Expect(tenant).To(succeed)
		Expect(tenant.Out).NotTo(ContainSubstring("kind: TenantProfile"))
		own := run("", "import", "cluster", "-f", clusterFile, classFile)
		Expect(own).To(succeed)

		for _, imported := range []string{profile.Out + tenant.Out, own.Out} {
			Expect(run(imported, "render", "-f", "-")).To(And(succeed, HaveField("Out", And(
				ContainSubstring("customImage: edge:v1.35.0\n"), ContainSubstring("- 192.168.0.0/16\n"), ContainSubstring("timeoutSeconds: 300\n"),
				ContainSubstring("nodeDrainTimeoutSeconds: 600\n"), ContainSubstring("nodeDrainTimeoutSeconds: 60\n"),
			))))
		}
	})

	It("gives the same bytes whatever the order, the line ends and the repeats of its input", func() {
		documents := strings.Split(edited(classFile), "---\n")
		slices.Reverse(documents)
		shuffled := "\ufeff" + strings.ReplaceAll(strings.Join(documents, "---\n"), "\n", "\r\n")
		Expect(run(shuffled, "import", "class", "prod", "-f", "-", "-f", classFile)).To(Equal(run("", "import", "class", "-f", classFile)))
	})

	It("takes the profile for its class's name if it is given neither", func() {
		Expect(run("", "import", "cluster", "-f", clusterFile)).To(And(
			HaveField("Code", 0), HaveField("Out", ContainSubstring("profile: prod\n")), HaveField("Err", ContainSubstring("not checked against TenantProfile prod"))))
	})

	It("prints the rest, and exits 2, if the result would differ", func() {
		ran := run(edited(classFile, "  patches:\n", "  patches:\n  - {name: net, external: {generateExtension: net.example}}\n", "required:", "requird:"), "import", "class", "-f", "-")
		Expect(ran.Code).To(Equal(2))
		Expect(ran.Out).To(ContainSubstring("kind: TenantProfile"))
		Expect(strings.Split(strings.TrimSpace(ran.Err), "\n")).To(HaveExactElements(
			HavePrefix(`error: standard input: ClusterClass platform/prod: unknown field "spec.variables[0].requird"`),
			HavePrefix("error: standard input: ClusterClass platform/prod: spec.patches[net].external: "),
		))
	})

	It("only warns of a keyword that the API server would prune from a variable", func() {
		Expect(run(edited(classFile, "{type: string,", "{type: string, x-kubernetes-list-type: set,"), "import", "class", "-f", "-")).
			To(And(HaveField("Code", 0), HaveField("Err", ContainSubstring("x-kubernetes-list-type is left out"))))
	})

	It("warns of what may be a clusterctl variable", func() {
		Expect(run(edited(classFile, "[date]", `["echo ${REGION}"]`), "import", "class", "-f", "-")).
			To(And(HaveField("Code", 0), HaveField("Err", ContainSubstring("${REGION} stays as text"))))
	})

	DescribeTable("refuses", func(stdin func() string, want string, args ...string) {
		Expect(run(stdin(), append([]string{"import"}, args...)...)).To(failWith(want))
	},
		Entry("a class with neither a name nor files", func() string { return "" }, "name one ClusterClass, or pass -f", "class"),
		Entry("a cluster with neither a name nor files", func() string { return "" }, "name one Cluster or more, .* or -f", "cluster"),
		Entry("a name that is not in the input", func() string { return "" }, "the input has no ClusterClass dev", "class", "dev", "-f", classFile),
		Entry("input without a Cluster", func() string { return "" }, "the input has no Cluster:", "cluster", "-f", classFile),
		Entry("a missing template", func() string { return edited(classFile, "kind: DevClusterTemplate\n", "kind: Other\n") },
			"DevClusterTemplate platform/prod is not in the input", "class", "-f", "-"),
		Entry("a template of another namespace", func() string { return edited(classFile, "{name: prod}", "{name: prod, namespace: other}") },
			"is not in the input", "class", "-f", "-"),
		Entry("two templates of one name", func() string { return edited(classFile, "[date]", "[uptime]") }, "defines it in another way", "class", "-f", "-", "-f", classFile),
		Entry("two classes of one name", func() string { return edited(classFile, "platform", "other") }, "profiles have no namespace", "class", "-f", "-", "-f", classFile),
		Entry("a name that no class can have", func() string { return edited(classFile, "  name: prod", "  name: Prod") }, "metadata.name: Invalid", "class", "-f", "-"),
		Entry("a clusterctl variable in a name", func() string { return edited(classFile, "  name: prod", "  name: ${NAME}") }, "clusterctl generate yaml", "class", "-f", "-"),
		Entry("a clusterctl variable in a number", func() string { return edited(clusterFile, "replicas: 2", "replicas: ${COUNT}") }, "replicas.*clusterctl generate yaml", "cluster", "-f", "-"),
		Entry("v1beta1's fields under v1beta2", func() string { return edited(classFile, "io/v1beta1", "io/v1beta2") }, "unknown field", "class", "-f", "-"),
		Entry("a Cluster without a topology", func() string { return "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: a}}" },
			"only a Cluster of a ClusterClass", "cluster", "-f", "-"),
	)
})

package cli_test

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var _ = Describe("tenantry render", func() {
	var profile, shop string
	BeforeEach(func() {
		for path, into := range map[string]*string{"../../templates/profile-dev.yaml": &profile, "testdata/shop.yaml": &shop} {
			text, err := os.ReadFile(path)
			Expect(err).NotTo(HaveOccurred())
			*into = string(text)
		}
	})
	render := func(documents ...string) result { return run(strings.Join(documents, "\n---\n"), "render", "-f", "-") }
	objects := func(text string, args ...string) []unstructured.Unstructured {
		GinkgoHelper()
		got, list := run(text, append(args, "render", "-f", "-", "-o", "json")...), unstructured.UnstructuredList{}
		Expect(list.UnmarshalJSON([]byte(got.Out))).To(Succeed(), got.Err)
		return list.Items
	}
	const (
		ours      = "apiVersion: tenancy.cluster.x-k8s.io/v1alpha1\n"
		namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: team-a, labels: {%s}}"
	)

	It("prints the same whatever the order, the repeats and the other kinds in its input", func() {
		blog := strings.Replace(shop, "name: shop", "name: blog", 1)
		want := render(profile, blog, shop)
		Expect(want).To(And(HaveField("Code", 0), HaveField("Err", "")))
		Expect(strings.Count(want.Out, "\nkind: MachineDeployment\n")).To(Equal(6))
		Expect(render(shop, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: x}}", blog, profile, shop)).To(Equal(want))
	})

	It("takes the files that a shell's pattern puts after -f", func() {
		Expect(run("", "render", "-f", "testdata/shop.yaml", "../../templates/profile-dev.yaml")).To(Equal(render(profile, shop)))
	})

	It("reads an exported cluster as its manifest", func() {
		exported := strings.Replace(shop, "metadata:\n", "status: {revision: dev-1}\nmetadata:\n  uid: u\n  resourceVersion: '7'\n"+
			"  annotations: {tenancy.cluster.x-k8s.io/initialized: 'true'}\n", 1)
		Expect(render(profile, exported)).To(Equal(render(profile, shop)))
	})

	It("reads 2.0 in JSON as 2, as kubectl does", func() {
		const cluster = `{"apiVersion":"tenancy.cluster.x-k8s.io/v1alpha1","kind":"TenantCluster","metadata":{"name":"shop"},` +
			`"spec":{"profile":"dev","version":"v1.35.0","workers":[{"name":"web","autoscaling":{"min":1,"max":2.0}}]}}`
		Expect(run(cluster, "render", "-f", "-,../../templates/profile-dev.yaml")).To(HaveField("Out", ContainSubstring(`max-size: "2"`)))
	})

	It("warns of a file with nothing in it", func() {
		Expect(run("", "render", "-f", "-,../../templates/profile-dev.yaml")).To(HaveField("Err", "warning: there is no object in standard input\n"))
	})

	It("gives -n to a cluster that names no namespace", func() {
		built := objects(profile+"---\n"+strings.Replace(shop, "  namespace: team-a\n", "", 1), "-n", "team-b")
		Expect(built).To(HaveEach(HaveField("Object", HaveKeyWithValue("metadata", HaveKeyWithValue("namespace", "team-b")))))
	})

	It("accepts a profile alone, and prints nothing", func() { Expect(render(profile)).To(Equal(result{})) })

	DescribeTable("refuses, naming file, object and field,", func(from, to, message string) {
		Expect(shop).To(ContainSubstring(from))
		Expect(render(profile, strings.Replace(shop, from, to, 1))).To(failWith(`^error: standard input: TenantClusters? (team-a/)?shop: ` + message))
	},
		Entry("an unknown field", "replicas:", "replica:", `spec.workers\[0\].replica: .*unknown field`),
		Entry("a value of the wrong type", "replicas: 2", "replicas: two", `spec.workers\[0\].replicas: .*integer`),
		Entry("a value out of bounds", "replicas: 2", "replicas: -1", `spec.workers\[0\].replicas: `),
		Entry("a repeated pool", "name: batch", "name: web", `spec.workers\[1\]: Duplicate`),
		Entry("what a CEL rule forbids", "machineType: large", "replicas: 1", `spec.workers\[1\].*autoscaling`),
		Entry("a version that is not offered", "v1.35.0", "v1.33.0", `spec.version: .*v1.34.0`),
		Entry("more nodes than the limit", "replicas: 2", "replicas: 20", `spec.workers\[0\].replicas: .*need 21 nodes.*allows 20`),
		Entry("a profile that is not there", "profile: dev", "profile: prod", `spec.profile: TenantProfile prod is not in the input`),
		Entry("a mistyped kind", "kind: TenantCluster", "kind: TenantClusters", `kind: `),
		Entry("another apiVersion", "v1alpha1", "v1", `apiVersion: `),
	)

	It("validates a cluster against the other objects of the input", func() {
		limit := ours + "kind: NamespacedTenantProfile\nmetadata: {name: dev, namespace: team-a}\nspec: {limits: {maxNodesTotal: 2}}"
		Expect(render(shop, limit, profile)).To(failWith("NamespacedTenantProfile team-a/dev allows 2"))

		selective := profile + "  namespaceSelector: {matchLabels: {tier: gold}}\n"
		Expect(render(selective, shop)).To(HaveField("Code", 0))
		Expect(render(selective, shop, strings.Replace(namespace, "%s", "tier: gold", 1))).To(HaveField("Code", 0))
		Expect(render(selective, shop, strings.Replace(namespace, "%s", "", 1))).To(failWith("does not select namespace team-a"))

		twin := strings.Replace(shop, "team-a", "team-b", 1)
		Expect(render(profile, shop, twin)).To(HaveField("Code", 0))
		Expect(render(strings.Replace(profile, "PerNamespace", "Unique", 1), shop, twin)).To(failWith("team-b/shop: metadata.name: .*another namespace"))
	})

	It("refuses a profile that its webhook would", func() {
		Expect(render(strings.Replace(profile, "localhost", "$(params.nope)", 1))).To(failWith(`TenantProfile dev: spec.controlPlane.template.*params.nope`))
	})

	It("refuses two versions of one object, and input with nothing to judge", func() {
		Expect(render(profile, shop, strings.Replace(shop, "replicas: 2", "replicas: 3", 1))).To(failWith("defines it in another way"))
		Expect(render(strings.Replace(namespace, "%s", "", 1))).To(failWith("holds no TenantCluster"))
	})

	Context("with an add-on from a Secret", func() {
		const source = "apiVersion: v1\nkind: Secret\nmetadata: {name: keys, namespace: platform}\n" +
			"stringData: {all: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: ns}, data: {key: hunter2}}'}"
		BeforeEach(func() {
			profile += "  addons: [{name: keys, manifests: [{secret: {namespace: platform, name: keys}}]}]\n"
		})

		It("prints nothing that depends on its content, unless asked", func() {
			hidden := render(profile, shop, source)
			Expect(hidden).To(And(HaveField("Out", ContainSubstring("kind: ClusterResourceSet")), HaveField("Err", ContainSubstring("--show-secrets"))))
			Expect(render(profile, shop, strings.Replace(source, "hunter2", "hunter3", 1))).To(Equal(hidden))

			shown := objects(strings.Join([]string{profile, shop, source}, "\n---\n"), "--show-secrets=true")
			delivery := slices.IndexFunc(shown, func(object unstructured.Unstructured) bool {
				return object.Object["type"] == "addons.cluster.x-k8s.io/resource-set"
			})
			Expect(delivery).NotTo(Equal(-1))
			data, _, _ := unstructured.NestedString(shown[delivery].Object, "data", "manifest")
			Expect(base64.StdEncoding.DecodeString(data)).To(ContainSubstring("hunter2"))
		})

		It("says that the add-on is left out if the Secret is not given", func() {
			Expect(render(profile, shop)).To(And(HaveField("Code", 0), HaveField("Err", ContainSubstring("add-on keys is left out"))))
		})
	})
})

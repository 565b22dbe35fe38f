package addons_test

import (
	"fmt"
	"strings"
	"unsafe"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
)

const (
	yamlA = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  annotations:\n    text: |\n      one\n      two\n"
	yamlB = "apiVersion: v1\nkind: Namespace\nmetadata: {name: b}\n"
	jsonA = `{"apiVersion":"v1","kind":"Namespace","metadata":{"annotations":{"text":"one\ntwo\n"},"name":"a"}}`
	jsonB = `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"b"}}`
)

// large returns ConfigMaps of 100 kB each.
func large(count int) []string {
	documents := make([]string, count)
	for i := range documents {
		documents[i] = fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c%03d","namespace":"ns"},"data":{"k":"%s"}}`,
			i, strings.Repeat("x", 100_000))
	}
	return documents
}

var _ = Describe("A source", func() {
	DescribeTable("gives the same bytes however it is written",
		func(text string) {
			Expect(newCluster().with("x", "", text).build()[0].Chunks).To(HaveExactElements(
				WithTransform(listOf, BeEquivalentTo("["+jsonA+","+jsonB+"]"))))
		},
		Entry("YAML documents", yamlA+"---\n"+yamlB),
		Entry("empty documents and comments", "---\n# first\n---\n"+yamlA+"--- # next\n\n---\n{}\n---\n"+yamlB+"---\n"),
		Entry("CRLF", strings.ReplaceAll(yamlA+"---\n"+yamlB, "\n", "\r\n")),
		Entry("nested Lists", `{"apiVersion":"v1","kind":"List","items":[`+jsonA+`,{"kind":"NamespaceList","items":[`+jsonB+`]}]}`),
		Entry("a List whose items have their kind from it", `{"apiVersion":"v1","kind":"NamespaceList","items":[`+jsonA+`,{"metadata":{"name":"b"}}]}`),
		Entry("an object twice", yamlA+"---\n"+yamlB+"---\n"+jsonA),
		Entry("an export", yamlA+"  uid: u\n  resourceVersion: '7'\n---\n"+yamlB),
	)

	It("is read in key order, after the sources before it", func() {
		c := newCluster().with("x", "", configMap("first", ""))
		second := v1alpha1.ManifestSource{Secret: &v1alpha1.ObjectRef{Namespace: "platform", Name: "a"}}
		c.Addons[0].Manifests = append(c.Addons[0].Manifests, second)
		c.Sources[addons.KeyOf(second)] = addons.Parse(addons.KeyOf(second),
			map[string][]byte{"b": []byte(configMap("third", "")), "a": []byte(configMap("second", ""))})
		Expect(c.names()).To(Equal([]string{"first", "second", "third"}))
	})

	DescribeTable("blocks its add-on, and no other",
		func(message string, documents []string) {
			results := newCluster().with("x", "", documents...).with("y", "", yamlA).build()
			Expect(results[0].Blocked).To(ContainSubstring(message))
			Expect(results[0].Chunks).To(BeEmpty())
			Expect(results[1].Chunks).To(HaveLen(1))
		},
		Entry("when it is missing", "ConfigMap platform/x does not exist", nil),
		Entry("when it is empty", "hold no object", []string{"# nothing"}),
		Entry("with broken YAML", "document 2 of key all.yaml of ConfigMap platform/x is neither YAML nor JSON", []string{yamlA, "a: [b"}),
		Entry("with no separator between two objects", "--- is missing", []string{configMap("a", "") + "\n" + configMap("b", "")}),
		Entry("with prose", "is not a Kubernetes object", []string{"Read me first"}),
		Entry("with no name", "lacks apiVersion, kind or metadata.name", []string{"{apiVersion: v1, kind: Namespace}"}),
		Entry("with no namespace", "Service s in ConfigMap platform/x has no namespace", []string{"{apiVersion: v1, kind: Service, metadata: {name: s}}"}),
		Entry("with two versions of one object", "define one object in two ways", []string{configMap("c", "a: b"), configMap("c", "a: c")}),
		Entry("with a workload of the wrong shape", "does not fit the schema", []string{workload("Deployment", "d", "replicas: many", "")}),
		Entry("with a workload that has no container", "no container", []string{workload("Deployment", "d", "", "containers: []")}),
		Entry("with an integer that would be rounded", "beyond 2^53", []string{workload("Job", "j", "activeDeadlineSeconds: 9007199254740993", "")}),
		Entry("with an object above 1 MiB", "larger than the 1 MiB", []string{configMap("c", "k: "+strings.Repeat("x", 1<<20))}),
		Entry("with more than 16 MiB", "larger than 16 MiB", large(170)),
	)
})

var _ = Describe("Chunks", func() {
	It("each fit a Secret, and hold every object in order", func() {
		c := newCluster().with("x", "", large(35)...)
		chunks := c.build()[0].Chunks
		Expect(chunks).To(HaveLen(4))
		for _, chunk := range chunks {
			Expect(len(listOf(chunk))).To(BeNumerically("<=", corev1.MaxSecretSize))
		}
		Expect(c.objects()).To(HaveLen(35))
	})

	It("take an object that fills a Secret to the byte", func() {
		size := len(listOf(newCluster().with("x", "", configMap("c", "k: x")).build()[0].Chunks[0]))
		full := configMap("c", "k: x"+strings.Repeat("x", corev1.MaxSecretSize-size))
		Expect(listOf(newCluster().with("x", "", full).build()[0].Chunks[0])).To(HaveLen(corev1.MaxSecretSize))
	})

	It("are packed once for all the clusters that have the same objects, and anew for any difference", func() {
		of := func(c *cluster) string { return c.build()[0].Chunks[0].Base64 }
		named := func(name string) *cluster {
			c := newCluster().with("x", "{substitute: true}", append(large(1), configMap("own", "k: $(cluster.name)"))...)
			c.Values["cluster.name"] = name
			return c
		}
		Expect(unsafe.StringData(of(named("shop")))).To(BeIdenticalTo(unsafe.StringData(of(named("shop")))))
		Expect(named("shoe").object("own")).To(sameAs(configMap("own", "k: shoe")))

		By("in a bounded memory")
		first := of(named("shop"))
		for i := range 48 {
			of(named(fmt.Sprint("other-", i)))
		}
		Expect(unsafe.StringData(of(named("shop")))).NotTo(BeIdenticalTo(unsafe.StringData(first)))
	})

	mixed := []string{
		"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hook}}",
		"{apiVersion: example.com/v1, kind: Widget, metadata: {name: widget}}",
		deployment("web", ""), configMap("settings", ""),
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: ns}}",
		"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd}, spec: {maximum: 9223372036854775807}}",
		yamlB,
	}

	It("put what is needed before what needs it", func() {
		Expect(newCluster().with("x", "", mixed...).names()).To(Equal([]string{"b", "crd", "settings", "data", "web", "hook", "widget"}))
	})

	It("change only where an override does", func() {
		plain := newCluster().with("x", "", mixed...).build()[0].Chunks
		changed := newCluster().with("x", "", mixed...).overriding("x", "{name: web, replicas: 2}").build()[0].Chunks
		Expect(changed).To(HaveExactElements(plain[0], plain[1], Not(Equal(plain[2])), plain[3]))
	})
})

var _ = Describe("A Job", func() {
	job := func(c *cluster) batchv1.Job { return parse[batchv1.Job](string(c.objects()[0])) }
	migrate := func() *cluster { return newCluster().with("x", "", workload("Job", "migrate", "", "")) }

	It("gets a new name when it changes, and only then", func() {
		name := job(migrate()).Name
		Expect(name).To(MatchRegexp(`^migrate-[0-9a-f]{8}$`))
		Expect(job(migrate()).Name).To(Equal(name))
		Expect(job(migrate().overriding("x", "{name: migrate, env: [{name: A}]}")).Name).NotTo(Equal(name))
	})

	It("selects its own pods, under a name that is a valid label", func() {
		got := job(newCluster().with("x", "", workload("Job", strings.Repeat("j", 63), "", "")))
		Expect(len(got.Name + "-99999")).To(BeNumerically("<=", 63))
		Expect(got.Spec.ManualSelector).To(HaveValue(BeTrue()))
		Expect(got.Spec.Selector.MatchLabels).To(Equal(map[string]string{batchv1.JobNameLabel: got.Name}))
		Expect(got.Spec.Template.Labels).To(HaveKeyWithValue(batchv1.JobNameLabel, got.Name))
	})
})

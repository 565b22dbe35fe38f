package impact

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

var _ = Describe("A tenant's unsafe text", func() {
	objects := []*unstructured.Unstructured{{Object: blueprinttest.Parse[map[string]any](`{
		apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate,
		spec: {template: {spec: {ntp: {servers: ["no", "a:"]}}}}}`)}}

	DescribeTable("is reported with its field and its value", func(spec, path, value string) {
		Expect(unsafeText(blueprinttest.Tenant(spec), objects)).To(ConsistOf(And(HaveField("Field", path), HaveField("BadValue", value))))
	},
		Entry("an arg", `controlPlane: {apiServer: {args: [{name: a, value: "b\nc\u2028d: e"}]}}`, "spec.controlPlane.apiServer.args[a].value", "b\nc\u2028d: e"),
		Entry("an add-on's variable", `addons: [{name: a, components: [{name: b, env: [{name: C, value: "\0"}]}]}]`, "spec.addons[a].components[b].env[C].value", "\x00"),
		Entry("a param", `params: {a: "no"}`, "spec.params[a]", "no"),
		Entry("a string within a param", `params: {a: {b: [c, "a:"]}}`, "spec.params[a].b[1]", "a:"),
		Entry("a key within a param", `params: {a: {"a:": 1}}`, "spec.params[a]", "a:"),
		Entry("a pool's param", `workers: [{name: a, params: {b: "no"}}]`, "spec.workers[0].params[b]", "no"),
		Entry("the control plane's param", `controlPlane: {params: {b: "\0"}}`, "spec.controlPlane.params[b]", "\x00"),
		Entry("a pool's name", `workers: [{name: "no"}]`, "spec.workers[0].name", "no"),
		Entry("a failure domain", `workers: [{name: a, failureDomains: ["a:"]}]`, "spec.workers[0].failureDomains", "a:"),
	)

	It("includes a value whose enum is empty, and so allows any", func() {
		profile := blueprinttest.Profile(`params: [{name: a, type: string, schema: {enum: []}}]`)
		Expect(unsafeText(withoutEnumParams(blueprinttest.Tenant(`params: {a: "no"}`), &profile.Spec), objects)).NotTo(BeEmpty())
	})

	It("does not include a value from the profile's own enum", func() {
		profile := blueprinttest.Profile(`params: [{name: a, type: string, enum: ["no"]}, {name: b, type: string, schema: {enum: ["no"]}}]`)
		Expect(unsafeText(withoutEnumParams(blueprinttest.Tenant(`{params: {a: "no"}, workers: [{name: a, params: {b: "no"}}]}`), &profile.Spec), objects)).To(BeEmpty())
	})
})

package addons_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/addons"
)

var _ = Describe("What came from a Secret", func() {
	const early = "{beforePodNetwork: true, substitute: true}"

	DescribeTable("is in no message, where a ConfigMap's would be",
		func(content string, documents ...string) {
			messages := func(c *cluster) string {
				c.with("y", early, listening("public", 4242)).bootstrapping()
				_, warnings := addons.ValidateProfile(field.NewPath("spec", "addons"), c.Addons, c.Sources)
				text := fmt.Sprint(warnings)
				for _, result := range c.build() {
					text += result.Blocked + result.Waiting
				}
				return text
			}
			Expect(messages(newCluster().with("x", early, documents...))).To(ContainSubstring(content))
			Expect(messages(newCluster().withSecret("x", early, documents...))).To(
				And(ContainSubstring("Secret platform/x"), Not(ContainSubstring(content)), Not(ContainSubstring("all.yaml"))))
		},
		Entry("a parse error", "hunter2", "a: *hunter2"),
		Entry("a bad separator", "hunter2", "a: b\n--- hunter2"),
		Entry("a repeated key", "hunter2", "hunter2: a\nhunter2: b"),
		Entry("a schema error", "4242.5", workload("Deployment", "d", "replicas: 4242.5", "")),
		Entry("an object's name", "hunter2", "{apiVersion: v1, kind: Secret, metadata: {name: hunter2}}"),
		Entry("an unknown placeholder", "hunter2", configMap("c", "a: $(params.hunter2)")),
		Entry("a pending placeholder", "podCIDR", configMap("c", "a: $(cluster.podCIDR)")),
		Entry("a port of the node's", "10250", listening("d", 10250)),
		Entry("the program that has the port", "kubelet", listening("d", 10250)),
		Entry("a port that another add-on wants", "4242", listening("d", 4242)),
		Entry("a workload that holds a port", "hunter2", listening("hunter2", 4242)),
	)

	It("is listed by name only in the refusal of an unknown component", func() {
		c := newCluster().withSecret("x", allowAll, deployment("hunter2", "")).overriding("x", "{name: web}")
		Expect(addons.ValidateTenant(c.Input).ToAggregate()).To(MatchError(ContainSubstring("use one of hunter2")))
		Expect(c.build()[0].Blocked).To(HaveSuffix("use one of the workloads in Secret platform/x"))
	})

	It("keeps a limit to itself", func() {
		c := newCluster().withSecret("x", allowAll, deployment("w", "resources: {limits: {cpu: 4242m}}")).
			overriding("x", "{name: w, resources: {requests: {cpu: 5}}}")
		Expect(c.build()[0].Blocked).To(And(ContainSubstring("above its limit"), Not(ContainSubstring("4242"))))
	})
})

package addons_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Placeholders in a manifest", func() {
	const on = "substitute: true"

	DescribeTable("are replaced",
		func(written, delivered string) {
			Expect(newCluster().with("x", on, written).objects()).To(ConsistOf(sameAs(delivered)))
		},
		Entry("in names, keys and text, leaving the shell's",
			configMap("$(cluster.name)-c", `$(cluster.name).sh: "$(date) ${A} $(cluster.name)"`), configMap("shop-c", `shop.sh: "$(date) ${A} shop"`)),
		Entry("by a number where it is the whole value",
			workload("Deployment", "d", "replicas: $(params.count)", ""), workload("Deployment", "d", "replicas: 3", "")),
		Entry("by text in a ConfigMap", configMap("c", "port: $(cluster.endpoint.port)"), configMap("c", `port: "7443"`)),
		Entry("by text in env and args",
			deployment("d", "args: [$(params.count)], env: [{name: P, value: $(cluster.endpoint.port)}]"),
			deployment("d", `args: ["3"], env: [{name: P, value: "7443"}]`)),
		Entry("by text in a Service's selector", service("d", "v: $(params.count)", "{port: 80}"), service("d", `v: "3"`, "{port: 80}")),
		Entry("by a list, whose items are text in args", deployment("d", "args: $(params.list)"), deployment("d", `args: [$$(HOME), "1"]`)),
		Entry("by nothing if they are unset, as is what that leaves empty",
			deployment("d", "args: [a, $(params.unset)], command: [$(params.unset)], resources: {limits: {cpu: $(params.unset)}}, securityContext: {}"),
			deployment("d", "args: [a], securityContext: {}")),
		Entry("once, and so that the kubelet expands nothing in a value",
			deployment("d", `args: ["--a=$(params.text) $(POD)"]`), deployment("d", `args: ["--a=$$(HOME) $$(cluster.name) $(POD)"]`)),
	)

	It("stay where substitute is off", func() {
		written := configMap("c", "a: $(cluster.name), b: $(params.nope)")
		Expect(newCluster().with("x", "", written).object("c")).To(sameAs(written))
	})

	It("stay in a tenant's override", func() {
		c := newCluster().with("x", on, deployment("d", "")).overriding("x", "{name: d, env: [{name: A, value: $(cluster.name)}]}")
		Expect(c.object("d")).To(sameAs(deployment("d", "env: [{name: A, value: $$(cluster.name)}]")))
	})

	It("leave a component the name that is written", func() {
		c := newCluster().with("x", on, deployment("$(cluster.name)-d", "")).overriding("x", "{name: $(cluster.name)-d, replicas: 4}")
		Expect(c.deployment("shop-d").Replicas).To(HaveValue(BeEquivalentTo(4)))
	})

	It("make the add-on wait for a value that is not known yet", func() {
		result := newCluster().with("x", on, yamlA, configMap("c", "a: $(cluster.podCIDR)")).build()[0]
		Expect(result.Waiting).To(ContainSubstring("$(cluster.podCIDR), whose value is not known yet"))
		Expect(result.Chunks).To(BeEmpty())
	})

	DescribeTable("block the add-on, even while it waits",
		func(document, message string) {
			result := newCluster().with("x", on, configMap("c", "a: $(cluster.podCIDR)"), document).build()[0]
			Expect(result.Blocked).To(ContainSubstring(message))
		},
		Entry("with an unknown name", configMap("d", "a: $(params.nope)"), "$(params.nope), which the profile does not have"),
		Entry("with a list inside a text", configMap("d", "a: x$(params.list)"), "$(params.list) inside a text"),
		Entry("with a value that would be rounded", workload("Job", "j", "activeDeadlineSeconds: $(params.huge)", ""), "beyond 2^53"),
	)
})

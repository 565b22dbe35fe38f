package blueprint_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

var _ = Describe("a profile's autoscaler", func() {
	DescribeTable("is refused for",
		func(autoscaler, message string) {
			Expect(blueprint.ValidateProfile(bt.Profile(`autoscaler: ` + autoscaler))).To(ConsistOf(MatchError(MatchRegexp(message))))
		},
		Entry("a label that no Node can have", `{nodeLabels: {a: "b,c=d"}}`, `^spec.autoscaler.nodeLabels\[a\]`),
		Entry("a placeholder as a key", `{nodeLabels: {$(pool.name): b}}`, `^spec.autoscaler.nodeLabels`),
		Entry("an unknown placeholder", `{nodeLabels: {a: $(pool.zone)}}`, `^spec.autoscaler.nodeLabels\[a\].*unknown placeholder`),
		Entry("a flag that points it at other clusters", `{deploy: {args: [{name: node_group_auto_discovery, value: a}]}}`, `^spec.autoscaler.deploy.args\[0\]`),
		Entry("a limit of its own", `{deploy: {args: [{name: max-nodes-total, value: "9"}]}}`, `set spec.limits.maxNodesTotal`),
		Entry("a flag that would take the next for its value", `{deploy: {args: [{name: expander}]}}`, `^spec.autoscaler.deploy.args\[0\].value`),
		Entry("a limit below the default request", `{deploy: {resources: {limits: {memory: 100Mi}}}}`, `^spec.autoscaler.deploy.resources.requests\[memory\]`),
		Entry("a toleration that no pod can have", `{deploy: {scheduling: {tolerations: [{value: a}]}}}`, `^spec.autoscaler.deploy.scheduling.tolerations\[0\]`),
	)

	It("is warned of a GPU that it would not wait for", func() {
		profile := bt.Profile()
		gpu := &profile.Spec.MachineTypes[1]
		gpu.Capacity = bt.Parse[corev1.ResourceList](`{cpu: 2, memory: 4Gi, nvidia.com/gpu: 1}`)
		Expect(blueprint.ProfileWarnings(profile)).To(ConsistOf(MatchRegexp(`^spec.machineTypes\[1\].labels: .*cluster-api/accelerator.*replaces`)))
		gpu.Labels = v1.Labels{"cluster-api/accelerator": "t4"}
		Expect(blueprint.ProfileWarnings(profile)).To(BeEmpty())
	})
})

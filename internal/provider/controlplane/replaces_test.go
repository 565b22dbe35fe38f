package controlplane_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

var _ = Describe("a change to a control plane", func() {
	DescribeTable("replaces machines",
		func(a, b string, want bool) {
			Expect(controlplane.ReplacesMachines(tree(a), tree(b))).To(Equal(want))
			Expect(controlplane.ReplacesMachines(tree(b), tree(a))).To(Equal(want))
		},
		Entry("for a version", `version: a`, `version: b`, true),
		Entry("for a machine template", `machineTemplate: {spec: {infrastructureRef: {name: a}}}`, `machineTemplate: {spec: {infrastructureRef: {name: b}}}`, true),
		Entry("for a file", ``, `kubeadmConfigSpec: {files: [{path: a}]}`, true),
		Entry("for an unknown field", `{}`, `feature: {}`, true),
		Entry("for rollout.after", `rollout: {strategy: {type: a}}`, `rollout: {after: now}`, true),
		Entry("not for none", ``, `{}`, false),
		Entry("not for a count", `replicas: 1`, `replicas: 3`, false),
		Entry("not for the first label", `{}`, `machineTemplate: {metadata: {labels: {a: b}}}`, false),
		Entry("not for a drain timeout", `{}`, `machineTemplate: {spec: {deletion: {nodeDrainTimeoutSeconds: 1}}}`, false),
		Entry("not for CoreDNS", `{}`, `kubeadmConfigSpec: {clusterConfiguration: {dns: {imageTag: a}}}`, false),
	)

	It("may replace machines, but not surely, when it turns on certificate renewal", func() {
		for _, renewal := range []string{`rollout: {before: {certificatesExpiryDays: 21}}`, `rolloutBefore: {certificatesExpiryDays: 21}`} {
			Expect(controlplane.ReplacesMachines(tree(`{}`), tree(renewal))).To(BeTrue())
			Expect(controlplane.SurelyReplacesMachines(tree(`{}`), tree(renewal))).To(BeFalse())
			Expect(controlplane.SurelyReplacesMachines(tree(`version: a`), tree(renewal))).To(BeTrue())
		}
		Expect(controlplane.MayReplaceMachines([]string{"spec", "rollout", "before", "certificatesExpiryDays"})).To(BeTrue())
		Expect(controlplane.MayReplaceMachines([]string{"spec", "rollout", "after"})).To(BeFalse())
	})

	It("is judged by one field's path", func() {
		Expect(controlplane.FieldReplacesMachines([]string{"spec", "machineTemplate"})).To(BeTrue())
		Expect(controlplane.FieldReplacesMachines([]string{"spec", "machineTemplate", "metadata", "labels", "a"})).To(BeFalse())
		Expect(controlplane.FieldReplacesMachines([]string{"metadata", "labels"})).To(BeFalse())
	})
})

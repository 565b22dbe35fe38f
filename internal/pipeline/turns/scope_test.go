package turns_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

var _ = DescribeTable("an edit that replaces no machine",
	func(edit string, underMachines, underAllChanges v1.RolloutState) {
		for scope, want := range map[string]v1.RolloutState{"Machines": underMachines, "AllChanges": underAllChanges} {
			in := running(edited(edit, "rollout: {scope: "+scope+"}"))
			Expect(in.Behind()).To(BeTrue())
			Expect(reconcile(&in).Rollout.State).To(Equal(want), scope)
		}
	},
	Entry("of the infrastructure", `infrastructure: {template: {spec: {region: us}}}`, v1.RolloutUpToDate, v1.RolloutWaiting),
	Entry("of a label", inPlace, v1.RolloutUpToDate, v1.RolloutWaiting),
	Entry("of an add-on", `addons: [{name: cni, manifests: [{configMap: {namespace: a, name: b}}]}]`, v1.RolloutUpToDate, v1.RolloutWaiting),
	Entry("of a Secret to copy", `resources: [{name: keys, copyOf: {secret: {namespace: a, name: b}}}]`, v1.RolloutUpToDate, v1.RolloutWaiting),
	Entry("of the network", `clusterNetwork: {serviceDomain: example.com}`, v1.RolloutWaiting, v1.RolloutWaiting),
	Entry("of a version that the cluster does not use", `versions: [{version: v1.35.0, params: {image: os-1.35}}]`, v1.RolloutUpToDate, v1.RolloutUpToDate),
)

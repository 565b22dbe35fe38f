package turns_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

var _ = DescribeTable("an edit that replaces no machine",
	func(edit string, underMachines, underAllChanges v1.RolloutState) {
		for scope, want := range map[string]v1.RolloutState{"Machines": underMachines, "AllChanges": underAllChanges, "null": underAllChanges} {
			in := running(edited(edit, "rollout: {scope: "+scope+"}"))
			Expect(in.Behind()).To(BeTrue())
			Expect(reconcile(&in).Rollout.State).To(Equal(want), scope)
		}
	},
	Entry("of the infrastructure", `infrastructure: {template: {spec: {region: us}}}`, v1.RolloutUpToDate, v1.RolloutWaiting),
	Entry("of a label", inPlace, v1.RolloutUpToDate, v1.RolloutWaiting),
	Entry("of an add-on", `addons: [{name: cni, manifests: [{configMap: {namespace: a, name: b}}]}]`, v1.RolloutUpToDate, v1.RolloutWaiting),
	Entry("of a Secret to copy", `resources: [{name: keys, copyOf: {secret: {namespace: a, name: b}}}]`, v1.RolloutUpToDate, v1.RolloutWaiting),
	Entry("of the network, which the cluster does not take", `clusterNetwork: {serviceDomain: example.com}`, v1.RolloutUpToDate, v1.RolloutUpToDate),
	Entry("of a version that the cluster does not use", `versions: [{version: v1.35.0, params: {image: os-1.35}}]`, v1.RolloutUpToDate, v1.RolloutUpToDate),
)

var _ = DescribeTable("a new cluster that is not Ready yet",
	func(edit string, nodeReady metav1.ConditionStatus, want v1.RolloutState) {
		in := running(edited(edit), notReady)
		in.Tenant.Status.Provisioning = true
		in.Machines = []clusterv1.Machine{{Status: clusterv1.MachineStatus{Conditions: []metav1.Condition{{Type: clusterv1.MachineNodeReadyCondition, Status: nodeReady}}}}}
		Expect(reconcile(&in).Rollout.State).To(Equal(want))
	},
	Entry("takes an add-on at once while it has no ready Node", withAddon, metav1.ConditionFalse, v1.RolloutUpToDate),
	Entry("does not once it has one", withAddon, metav1.ConditionTrue, v1.RolloutPassedOver),
	Entry("does not take an edit that replaces machines", replaces, metav1.ConditionFalse, v1.RolloutPassedOver),
)

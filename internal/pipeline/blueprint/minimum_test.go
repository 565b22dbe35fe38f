package blueprint_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

var _ = DescribeTable("A cluster's minimum", func(profile, workers string, want int64) {
	Expect(blueprint.MinimumNodes(&bt.Profile(bt.MachinePools, profile).Spec, &bt.Tenant("workers: ["+workers+"]").Spec)).To(Equal(want))
},
	Entry("has 1 for a control plane on machines with no count", "", "", int64(1)),
	Entry("has nothing for a hosted one", "controlPlane: {machineType: null, template: {kind: KamajiControlPlane}}", "", int64(0)),
	Entry("has a count of 0 as 0", "", "{replicas: 0}", int64(1)),
	Entry("has the autoscaler's minimum", "", "{autoscaling: {min: 2, max: 9}}", int64(3)),
	Entry("has 1 a failure domain where there is no count", "", "{failureDomains: [a, b, c]}", int64(4)),
	Entry("has 1 for a MachinePool, whatever its failure domains", "", "{machineType: group, failureDomains: [a, b, c]}", int64(2)),
	Entry("has the maximum of a pool that its cloud scales", "", "{machineType: managed, autoscaling: {min: 2, max: 9}}", int64(10)),
	Entry("goes past 32 bits", "", "{replicas: 2147483647}, {replicas: 2147483647}", int64(1<<32-1)),
)

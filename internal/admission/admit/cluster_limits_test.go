package admit_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"

	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

func limit(nodes int) string { return fmt.Sprintf("limits: {maxNodesTotal: %d}", nodes) }

// pools takes a minimum and a maximum for each pool.
func pools(bounds ...int) string {
	text := "workers:"
	for i := 0; i < len(bounds); i += 2 {
		text += fmt.Sprintf("\n- {name: p%d, autoscaling: {min: %d, max: %d}}", i/2, bounds[i], bounds[i+1])
	}
	return text
}

// The control plane of these clusters takes one node.
var _ = DescribeTable("A TenantCluster and its limits", judgeCluster,
	Entry("fits with its minimum at the limit", creating(tenant(pools(2, 3, 1, 3)), profile(limit(4))), admitted()),
	Entry("is warned of a maximum that could never fit", creating(tenant(pools(1, 4, 1, 4)), profile(limit(4))), warned("spec.workers[1].autoscaling.max", "never reach 4")),
	Entry("is refused above it, with limit, source, count and room", creating(tenant(pools(3, 3, 1, 3)), profile(limit(4))),
		refused("spec.workers[1].autoscaling.min", "would need 5 nodes, but TenantProfile dev allows 4: lower the counts by 1", "room for 0")),
	Entry("is held to its namespace's limit", inNamespace(limit(8), creating(tenant(`workers: [{name: a, replicas: 10}]`), profile())),
		refused("spec.workers[0].replicas", "NamespacedTenantProfile team/dev allows 8", "room for 7")),
	Entry("is told of the count that it raised", updating(tenant(pools(1, 9, 1, 9)), tenant(pools(3, 9, 1, 9)), profile(limit(4))), refused("spec.workers[0]")),
	Entry("counts its control plane", updating(tenant(pools(2, 3)), tenant(pools(2, 3), `controlPlane: {replicas: 3}`), profile(limit(4))), refused("spec.controlPlane.replicas")),
	Entry("counts past 32 bits", creating(tenant(pools(1<<31-1, 1<<31-1, 1<<31-1, 1<<31-1, 2, 2)), profile()), refused("4294967297 nodes")),
	Entry("has no bound without a limit", creating(tenant(pools(500, 900)), profile(`limits: null`)), admitted()),
	Entry("may move nodes between pools above the limit", updating(tenant(pools(5, 9, 1, 9)), tenant(pools(1, 9, 5, 9)), profile(limit(4))), warned("cannot grow")),
	Entry("may not grow above the limit", updating(tenant(pools(5, 9)), tenant(pools(6, 9)), profile(limit(4))), refused("7 nodes")),

	Entry("may ask for the surge that is allowed", creating(tenant(`workers: [{name: a, rollout: {maxSurge: 2}}]`), profile()), admitted()),
	Entry("may not ask for more", creating(tenant(`workers: [{name: a, rollout: {maxSurge: 3}}]`), profile()), refused("spec.workers[0].rollout.maxSurge", "use 2 or less")),
	Entry("may not get more by a percentage", creating(tenant(`workers: [{name: a, replicas: 5, rollout: {maxSurge: 50%}}]`), profile()), refused("could add 3")),
	Entry("may keep a surge that it had", updating(tenant(`workers: [{name: a, rollout: {maxSurge: 3}}]`), tenant(`workers: [{name: a, replicas: 2, rollout: {maxSurge: 3}}]`), profile()), admitted()),

	Entry("is warned where its first bounds move the live count",
		running(updating(tenant(`workers: [{name: p0, replicas: 3}]`), tenant(pools(4, 6)), profile()), live{controlPlane: "v1.35.0", pool: "v1.35.0"}), warned("move once, from 3 to 4")),
	Entry("is not warned where they hold it",
		running(updating(tenant(`workers: [{name: p0, replicas: 3}]`), tenant(pools(3, 6)), profile()), live{controlPlane: "v1.35.0", pool: "v1.35.0"}), admitted()),
	Entry("may be edited at will while it is being deleted", with(updating(tenant(), tenant(pools(50, 50), `version: v1.20.0`), profile()), func(r *admit.ClusterRequest) {
		deleting(r.Old)
		deleting(r.Tenant)
	}), admitted()),
)

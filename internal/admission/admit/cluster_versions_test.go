package admit_test

import (
	"cmp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// live are the versions of a cluster whose pool p0 has 3 machines.
type live struct {
	// controlPlane is in its spec, and is what it reports unless reported says otherwise.
	controlPlane, reported string
	machine, pool          string
}

// running gives a request its live objects only if it asks for them, as the webhook does.
func running(req admit.ClusterRequest, l live) admit.ClusterRequest {
	if !req.NeedsObserved() {
		return req
	}
	state := controlplane.State{Version: l.controlPlane, Running: strings.Fields(cmp.Or(l.reported, l.controlPlane))}
	req.Observed = &snapshot.Observed{ControlPlane: &snapshot.ControlPlane{State: state}}
	if l.machine != "" {
		req.Observed.Machines = []clusterv1.Machine{{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{clusterv1.MachineControlPlaneLabel: ""}}, Spec: clusterv1.MachineSpec{Version: l.machine},
		}}
	}
	if l.pool != "" {
		md := clusterv1.MachineDeployment{ObjectMeta: metav1.ObjectMeta{Name: render.MachineDeploymentName("shop", "p0", "")}}
		md.Spec.Replicas, md.Spec.Template.Spec.Version = new(int32(3)), l.pool
		req.Observed.MachineDeployments = append(req.Observed.MachineDeployments, md)
	}
	return req
}

// change takes the cluster's version before and after, each followed by the pool's if that is held back.
func change(from, to string, l live) admit.ClusterRequest {
	spec := func(versions string) string {
		own, held, _ := strings.Cut(versions, " ")
		return "{version: " + own + ", workers: [{name: p0, version: '" + held + "'}]}"
	}
	return running(updating(tenant(spec(from)), tenant(spec(to)), profile(`versions: null`)), l)
}

var _ = DescribeTable("A change of version", judgeCluster,
	Entry("may go up a patch", change("v1.35.0", "v1.35.2", live{controlPlane: "v1.35.0", pool: "v1.35.0"}), admitted()),
	Entry("may go up a minor", change("v1.35.0", "1.36.0", live{controlPlane: "v1.35.0", pool: "v1.35.0"}), admitted()),
	Entry("may not skip a minor", change("v1.34.0", "v1.36.0", live{controlPlane: "v1.34.0"}), refused("spec.version", "skip a minor")),
	Entry("may not go down a patch", change("v1.35.1", "v1.35.0", live{controlPlane: "v1.35.1", pool: "v1.35.1"}), refused("spec.version", "downgrade")),
	Entry("may not go down before the first report", change("v1.35.0", "v1.34.0", live{controlPlane: "v1.35.0", reported: " "}), refused("downgrade")),
	Entry("is free while nothing is built", updating(tenant(`version: v1.36.0`), tenant(`version: v1.34.0`), profile()), admitted()),
	Entry("may go back while the upgrade has not begun", change("v1.36.0", "v1.35.0", live{controlPlane: "v1.36.0", reported: "v1.35.0", pool: "v1.35.0"}), admitted()),
	Entry("may not go back once a replica runs it", change("v1.36.0", "v1.35.0", live{controlPlane: "v1.36.0", reported: "v1.35.0 v1.36.0"}), refused("downgrade")),
	Entry("may not go back once a Machine has it", change("v1.36.0", "v1.35.0", live{controlPlane: "v1.36.0", reported: "v1.35.0", machine: "v1.36.0"}), refused("downgrade")),
	Entry("waits for the control plane to end the last minor", change("v1.35.0", "v1.36.0", live{controlPlane: "v1.35.0", reported: "v1.34.0 v1.35.0"}), refused("under way")),
	Entry("waits for the pools to end it", change("v1.35.0", "v1.36.0", live{controlPlane: "v1.35.0", pool: "v1.34.0"}), refused("under way", "pool p0")),
	Entry("may go up a patch meanwhile", change("v1.35.0", "v1.35.1", live{controlPlane: "v1.35.0", reported: "v1.34.0 v1.35.0", pool: "v1.34.0"}), admitted()),
	Entry("does not wait for a pool that is held back", change("v1.35.0 v1.34.0", "v1.36.0 v1.34.0", live{controlPlane: "v1.35.0", pool: "v1.34.0"}), admitted()),
	Entry("may not take a pool down", change("v1.35.0", "v1.35.0 v1.34.0", live{controlPlane: "v1.35.0", pool: "v1.35.0"}), refused("spec.workers[0].version", "downgrade")),
	Entry("may not take a pool past its control plane", change("v1.35.0", "v1.35.0 v1.36.0", live{controlPlane: "v1.35.0", pool: "v1.35.0"}), refused("newer than its control plane")),
	Entry("keeps the skew while a pool catches up", change("v1.35.0 v1.32.0", "v1.36.0 v1.33.0", live{controlPlane: "v1.35.0", pool: "v1.32.0"}), refused("upgrade the pool first")),
	Entry("orders a provider's suffixes by number", change("v1.35.0+k0s.9", "v1.35.0+k0s.10", live{controlPlane: "v1.35.0+k0s.9", reported: "v1.35.0-k0s.9"}), admitted()),
	Entry("may not go down a suffix that the report leaves out", change("v1.35.0+k0s.1", "v1.35.0+k0s.0", live{controlPlane: "v1.35.0+k0s.1", reported: "v1.35.0"}), refused("downgrade")),
)

const deprecated = `versions: [{version: v1.34.0, deprecated: true}, {version: v1.35.0}]`

var _ = DescribeTable("A deprecated version", judgeCluster,
	Entry("is refused for a new cluster", creating(tenant(`version: v1.34.0`), profile(deprecated)), refused("deprecated", "use one of v1.35.0")),
	Entry("is refused for a new pool", updating(tenant(), tenant(`workers: [{name: a, version: v1.34.0}]`), profile(deprecated)), refused("spec.workers[0].version", "deprecated")),
	Entry("lets its clusters scale", updating(tenant(`version: v1.34.0`), tenant(`version: v1.34.0`, pools(1, 2)), profile(deprecated)), warned("deprecated")),
	Entry("may hold a pool back in an upgrade", updating(tenant(`version: v1.34.0`), tenant(`workers: [{name: a, version: v1.34.0}]`), profile(deprecated)), warned("deprecated")),
	Entry("may be gone back to", running(updating(tenant(), tenant(`version: v1.34.0`), profile(deprecated)), live{controlPlane: "v1.34.0"}), warned("deprecated")),
)

package admit_test

import (
	"cmp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// live are the versions of a cluster whose pool p0 has 3 machines.
type live struct {
	// controlPlane is in its spec, and is what it reports unless reported says otherwise.
	controlPlane, reported string
	machine, pool          string
	hosted                 bool
}

// running gives a request its live groups. machine is the version of a control-plane Machine that has no Node.
func running(req admit.ClusterRequest, l live) admit.ClusterRequest {
	state := controlplane.State{Version: l.controlPlane, Running: strings.Fields(cmp.Or(l.reported, l.controlPlane))}
	observed := &snapshot.Observed{ControlPlane: &snapshot.ControlPlane{State: state, Object: &unstructured.Unstructured{}, OnMachines: !l.hosted}}
	member := map[string]string{clusterv1.MachineControlPlaneLabel: ""}
	if l.machine != "" {
		observed.Machines = []clusterv1.Machine{pacetest.Machine("old", l.reported, member), pacetest.Machine("new", l.machine, member)}
		observed.Machines[1].Status = clusterv1.MachineStatus{}
	}
	if l.pool != "" {
		md := clusterv1.MachineDeployment{ObjectMeta: metav1.ObjectMeta{
			Name: snapshot.GroupID{Pool: "p0"}.NewName("shop"), Labels: map[string]string{v1.BuiltForLabel: "shop", v1.PoolLabel: "p0"},
		}}
		md.Generation, md.Spec.Replicas, md.Spec.Template.Spec.Version = 1, new(int32(3)), l.pool
		observed.MachineDeployments = append(observed.MachineDeployments, md)
	}
	hasRun := req.Tenant.DeepCopy()
	hasRun.Annotations = map[string]string{v1.InitializedAnnotation: "true"}
	req.Groups = observed.Groups(hasRun)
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
	Entry("may go back while the new Machine has no Node", change("v1.36.0", "v1.35.0", live{controlPlane: "v1.36.0", reported: "v1.35.0", machine: "v1.36.0"}),
		onlyWarned("spec.controlPlane: this replaces 1 machine of the control plane")),
	Entry("may not go back once a hosted control plane has been given the minor", change("v1.36.0", "v1.35.0", live{controlPlane: "v1.36.0", reported: "v1.35.0", hosted: true}),
		refused("its provider refuses a downgrade")),
	Entry("may not drop a suffix", change("v1.35.1+k0s.9", "v1.35.1", live{controlPlane: "v1.35.1+k0s.9"}), refused("downgrade")),
	Entry("is checked against a restored Cluster", running(creating(tenant(`version: v1.36.0`), profile(`versions: null`)), live{controlPlane: "v1.34.0"}), refused("skip a minor")),
	Entry("may span minors that the profile offers", running(updating(tenant(`version: v1.34.0`), tenant(`version: "v1.36"`), profile()), live{controlPlane: "v1.34.0"}), admitted()),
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

const allButNewest = `versions: [{version: v1.34.0, deprecated: true}, {version: v1.35.0, deprecated: true}, {version: v1.36.0}]`

const deprecated = `versions: [{version: v1.34.0, deprecated: true}, {version: v1.35.0}]`

var _ = DescribeTable("A deprecated version", judgeCluster,
	Entry("is refused for a new cluster", creating(tenant(`version: v1.34.0`), profile(deprecated)), refused("deprecated", "use one of v1.35.0")),
	Entry("is refused for a new pool", updating(tenant(), tenant(`workers: [{name: a, version: v1.34.0}]`), profile(deprecated)), refused("spec.workers[0].version", "deprecated")),
	Entry("may be passed through", updating(tenant(`version: v1.34.0`), tenant(), profile(allButNewest)), warned("go on to a newer minor")),
	Entry("but not where its minor has a current patch", updating(tenant(`version: v1.34.0`), tenant(), profile(strings.Replace(allButNewest, "v1.36.0", "v1.35.1", 1))),
		refused("use one of v1.35.1")),
	Entry("lets its clusters scale", updating(tenant(`version: v1.34.0`), tenant(`version: v1.34.0`, pools(1, 2)), profile(deprecated)), warned("deprecated")),
	Entry("may hold a pool back in an upgrade", updating(tenant(`version: v1.34.0`), tenant(`workers: [{name: a, version: v1.34.0}]`), profile(deprecated)), warned("deprecated")),
	Entry("may be gone back to", running(updating(tenant(), tenant(`version: v1.34.0`), profile(deprecated)), live{controlPlane: "v1.34.0"}), warned("deprecated")),
)

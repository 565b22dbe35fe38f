package quorum_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/quorum"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

func TestQuorum(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "quorum")
}

// decided spells a decision.
func decided(d quorum.Decision) string {
	var out []string
	for _, m := range d.Hold {
		out = append(out, "hold "+m.Name)
	}
	for _, m := range d.Release {
		out = append(out, "release "+m.Name)
	}
	if d.Identify != nil {
		out = append(out, fmt.Sprintf("%s runs %s", d.Identify.Machine.Name, d.Identify.Name))
	}
	if d.Delete != nil {
		out = append(out, "delete "+d.Delete.Name)
	}
	for name := range d.Failed {
		out = append(out, name+" has failed")
	}
	if d.Obstacle != nil {
		out = append(out, d.Obstacle.Reason)
	}
	if !d.Recheck.IsZero() {
		out = append(out, fmt.Sprint("recheck at ", d.Recheck.Sub(created)))
	}
	return strings.Join(out, ", ")
}

func expectDecision(s state, want string) {
	Expect(decided(quorum.Decide(s.input()))).To(Equal(want))
}

var _ = DescribeTable("A new Machine with no Node", expectDecision,
	Entry("is held beside one member", joining(1).without(hook), "hold new"),
	Entry("is held once", joining(1), ""),
	Entry("is not held beside two", joining(2).without(hook), ""),
	Entry("is not held beside three", joining(3).without(hook), ""),
	Entry("is held beside three of which one is down", joining(3).without(hook).with(memberDown), "hold new"),
	Entry("is held beside two and two members of no Machine", joining(2).without(hook).with(members("node-a", "node-b")), "hold new, recheck at 6m0s"),
	Entry("is not held if it is the first", joining(0).without(hook), ""),
	Entry("is not held with an external etcd", joining(1).without(hook).with(externalEtcd), ""),
	Entry("is not held under another kind of control plane", joining(1).without(hook).with(otherKind), ""),
	Entry("is not held in a Cluster that is not Tenantry's", joining(1).without(hook).with(func(in *quorum.Input) { in.Observed.Cluster.Labels = nil }), ""),
	Entry("is not held in a paused Cluster", joining(1).without(hook).with(func(in *quorum.Input) { in.Observed.Cluster.Spec.Paused = new(true) }), ""),
	Entry("is held under a paused TenantCluster", joining(1).without(hook).with(pausedTenant), "hold new"),
	Entry("is released when its Node comes", joining(1).with(getsNode), "release new"),
	Entry("stays held through a restore", joining(1).with(restored), ""),
	Entry("is not taken for one after a restore", joining(1).without(hook).with(restored, func(in *quorum.Input) { in.Observed.Machines[0].Status.NodeRef.Name = "old-0" }), ""),

	Entry("is given time after its member has joined", joining(1).with(apiServerExits), "recheck at 6m0s"),
	Entry("has failed if no Node follows its member", joining(1).with(apiServerExits, after(6)), "new has failed"),
	Entry("has failed if its member never starts", joining(3).without(hook).with(etcdNeverStarts, after(6)), "new has failed"),
	Entry("may be slow to boot", joining(1).with(after(60)), ""),
)

var _ = DescribeTable("A Machine with no Node that is no longer asked for", expectDecision,
	Entry("is deleted if its API server exits", joining(1).with(outdated, apiServerExits), "delete new"),
	Entry("is deleted if its etcd does not start", joining(1).with(outdated, etcdNeverStarts), "delete new"),
	Entry("is deleted beside three", joining(3).without(hook).with(outdated, apiServerExits), "delete new"),
	Entry("is deleted if its provider gives it up", joining(1).with(outdated, bootstrapFails), "delete new"),
	Entry("is left to boot", joining(1).with(outdated), "recheck at 10m0s"),
	Entry("is deleted if it never boots", joining(1).with(outdated, after(10)), "delete new"),
	Entry("is deleted when its scale-up is taken back", joining(1).with(scaledBack, apiServerExits), "delete new"),
	Entry("stays if it has a Node", joining(1).without(hook).with(outdated, getsNode, after(10)), ""),
	Entry("stays if a restore has dropped its status", joining(1).with(restored, outdated, after(10), func(in *quorum.Input) { in.Observed.Machines[0].Status.NodeRef.Name = "old-0" }), ""),
	Entry("stays in a pause", joining(1).with(outdated, apiServerExits, pausedTenant), ""),
	Entry("stays until the control plane has seen its spec", joining(1).with(outdated, apiServerExits, func(in *quorum.Input) { in.Observed.ControlPlane.Object.SetGeneration(3) }), ""),
	Entry("stays while another is being deleted", joining(3).with(outdated, apiServerExits, func(in *quorum.Input) {
		in.Observed.Machines[0].DeletionTimestamp = &metav1.Time{Time: created}
	}), ""),
	Entry("is deleted if it is the first, and has failed", joining(0).without(hook).with(outdated, bootstrapFails), "delete new"),
	Entry("stays if it is the first, and may be running", joining(0).without(hook).with(outdated, after(60)), ""),
	Entry("stays if it is all that is left of a cluster that ran", joining(0).without(hook).with(outdated, bootstrapFails, func(in *quorum.Input) {
		in.Tenant.Annotations = map[string]string{v1.InitializedAnnotation: "true"}
	}), ""),
)

var _ = DescribeTable("A held Machine that is being deleted", expectDecision,
	Entry("gets the name of its member", joining(1).with(deleted, apiServerExits), "new runs new-node"),
	Entry("is then released", joining(1).with(deleted, identified), "release new"),
	Entry("then waits for the member's removal", joining(1).without(hook).with(deleted, identified), "WaitingForControlPlane, recheck at 13m0s"),
	Entry("stalls if the member is not removed", joining(1).without(hook).with(deleted, identified, after(13)), "EtcdQuorumAtRisk"),
	Entry("is gone in peace once it is removed", joining(1).without(hook, kubeadmHook).with(deleted, identified, after(13)), ""),
	Entry("is released if the others have a quorum", joining(3).with(deleted, apiServerExits), "release new"),
	Entry("gets the name if one of three is down", joining(3).with(deleted, apiServerExits, memberDown), "new runs new-node"),

	Entry("waits while it may still join", joining(1).with(deleted), "WaitingForControlPlane, recheck at 10m0s"),
	Entry("waits while its member may still start", joining(1).with(deleted, etcdNeverStarts), "WaitingForControlPlane, recheck at 10m0s"),
	Entry("is released if its member never starts", joining(1).with(deleted, etcdNeverStarts, after(10)), "release new"),
	Entry("is released if it never joins", joining(1).with(deleted, after(10)), "release new"),
	Entry("is released at once if it has not started", joining(1).with(deleted, notStarted), "release new"),
	Entry("is released at once if its provider gives it up", joining(1).with(deleted, bootstrapFails), "release new"),
	Entry("keeps its member though its provider gives it up", joining(1).with(deleted, bootstrapFails, apiServerExits, after(60)), "new runs new-node"),

	Entry("trusts no report from before its deletion", joining(1).with(deleted, notStarted, func(in *quorum.Input) {
		setCondition(in, "EtcdClusterHealthy", "Unknown", "* Machine new:\n  * EtcdMemberHealthy: Waiting for a Node with spec.providerID docker:////new to exist")
	}), "WaitingForControlPlane, recheck at 13m0s"),
	Entry("stalls if the members cannot be listed", joining(1).with(deleted, after(13), func(in *quorum.Input) {
		setCondition(in, "Available", "Unknown", "Failed to get etcd members")
	}), "EtcdQuorumAtRisk"),
	Entry("does not guess between two members", joining(1).with(deleted, members("node-a", "node-b"), after(13)), "EtcdQuorumAtRisk"),
	Entry("does not guess between two Machines", joining(1).with(deleted, apiServerExits, after(13), func(in *quorum.Input) {
		in.Observed.Machines[0].Status = clusterv1.MachineStatus{}
	}), "EtcdQuorumAtRisk"),
	Entry("does not take another Machine's member", joining(1).with(deleted, members("old-0")), "WaitingForControlPlane, recheck at 10m0s"),
	Entry("stalls on a member's name that no Node can have", joining(1).with(deleted, members("Not a name"), after(13)), "EtcdQuorumAtRisk"),
	Entry("stalls if KubeadmControlPlane has not waited", joining(1).without(kubeadmHook).with(deleted, apiServerExits, after(13)), "EtcdQuorumAtRisk"),
	Entry("is not held again once someone has released it", joining(1).without(hook).with(deleted, apiServerExits), ""),
	Entry("is released when the Cluster is deleted", joining(1).with(deleted, apiServerExits, func(in *quorum.Input) {
		in.Observed.Cluster.DeletionTimestamp = &metav1.Time{Time: created}
	}), "release new"),
)

var _ = It("A Machine whose nodeRef names its member has no Node, so its version can be taken back", func() {
	in := joining(1).with(deleted, identified).input()
	Expect(snapshot.HasNode(newest(&in))).To(BeFalse())
})

var _ = DescribeTable("When the TenantCluster is deleted",
	func(s state, clusterGoes bool, released int) {
		observed := s.input().Observed
		if clusterGoes {
			observed.Cluster.DeletionTimestamp = &metav1.Time{Time: created}
		}
		Expect(quorum.ReleaseOnDeletion(observed.Cluster, observed.Machines)).To(HaveLen(released))
	},
	Entry("a joining Machine loses the hook", joining(1), false, 1),
	Entry("a held deletion stays held in a Cluster that stays", joining(1).with(deleted), false, 0),
	Entry("a held deletion goes on with the Cluster's", joining(1).with(deleted), true, 1),
)

func externalEtcd(in *quorum.Input) {
	Expect(unstructured.SetNestedStringSlice(in.Observed.ControlPlane.Object.Object, []string{"https://etcd.example.com"},
		"spec", "kubeadmConfigSpec", "clusterConfiguration", "etcd", "external", "endpoints")).To(Succeed())
}

func otherKind(in *quorum.Input) { in.Observed.ControlPlane.Object.SetKind("RKE2ControlPlane") }

func pausedTenant(in *quorum.Input) {
	in.Tenant.Annotations = map[string]string{clusterv1.PausedAnnotation: "true"}
}

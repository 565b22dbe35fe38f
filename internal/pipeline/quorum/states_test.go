package quorum_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/quorum"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

const (
	hook        = v1.EtcdQuorumHookAnnotation
	kubeadmHook = controlplanev1.PreTerminateHookCleanupAnnotation
)

// created is when the Machine "new" was created. etcd's condition changes a minute later, and two minutes later it is now.
var created = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// The conditions here and below are those that real kubeadm machines on Docker showed, under shorter names.
const (
	anyMachine = `
metadata:
  labels: {cluster.x-k8s.io/control-plane: ""}
  annotations: {` + kubeadmHook + `: ""}
  ownerReferences: [{kind: KubeadmControlPlane, name: shop, controller: true}]`
	oldMachine = `
metadata: {name: old-%[1]d}
spec: {providerID: "docker:////old-%[1]d"}
status:
  nodeRef: {name: old-%[1]d}
  conditions:
  - {type: UpToDate, status: "False", reason: NotUpToDate}
  - {type: EtcdMemberHealthy, status: "True"}
  - {type: EtcdPodHealthy, status: "True"}`
	newMachine = `
metadata: {name: new, creationTimestamp: "2026-01-01T12:00:00Z", annotations: {` + hook + `: tenantry}}
spec: {providerID: "docker:////new"}
status:
  conditions:
  - {type: NodeReady, status: Unknown, reason: InspectionFailed, message: "Waiting for a Node with spec.providerID docker:////new to exist"}`
	controlPlane = `
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: shop, generation: 2}
status:
  observedGeneration: 2
  conditions:
  - {type: Available, status: "True", reason: Available}
  - type: EtcdClusterHealthy
    status: Unknown
    reason: HealthUnknown
    lastTransitionTime: "2026-01-01T12:01:00Z"
    message: "* Machine new:\n  * EtcdMemberHealthy: Waiting for a Node with spec.providerID docker:////new to exist"`
)

// state is a control plane in a rollout, and the changes to it.
type state struct {
	old     int
	changes []func(*quorum.Input)
}

// joining has that many healthy Machines of the old spec, and one of the new spec that is held and has no Node yet.
func joining(old int) state { return state{old: old} }

func (s state) with(changes ...func(*quorum.Input)) state {
	return state{s.old, slices.Concat(s.changes, changes)}
}

func (s state) without(annotations ...string) state {
	return s.with(func(in *quorum.Input) {
		for _, key := range annotations {
			delete(newest(in).Annotations, key)
		}
	})
}

func (s state) input() quorum.Input {
	observed := &snapshot.Observed{
		Cluster:      bt.Parse[*clusterv1.Cluster](`metadata: {name: shop, labels: {tenancy.cluster.x-k8s.io/built-for: shop}}`),
		ControlPlane: &snapshot.ControlPlane{Object: bt.Parse[*unstructured.Unstructured](controlPlane), State: controlplane.State{Replicas: new(int32(max(1, s.old)))}},
	}
	for i := range s.old {
		observed.Machines = append(observed.Machines, bt.Patched[clusterv1.Machine](anyMachine, fmt.Sprintf(oldMachine, i)))
	}
	observed.Machines = append(observed.Machines, bt.Patched[clusterv1.Machine](anyMachine, newMachine))
	in := quorum.Input{Tenant: bt.Tenant(), Observed: observed, Now: created.Add(2 * time.Minute)}
	for _, change := range s.changes {
		change(&in)
	}
	return in
}

func newest(in *quorum.Input) *clusterv1.Machine {
	return &in.Observed.Machines[len(in.Observed.Machines)-1]
}

func conditionOf(in *quorum.Input, conditionType string) map[string]any {
	all, _, err := unstructured.NestedFieldNoCopy(in.Observed.ControlPlane.Object.Object, "status", "conditions")
	Expect(err).NotTo(HaveOccurred())
	at := slices.IndexFunc(all.([]any), func(c any) bool { return c.(map[string]any)["type"] == conditionType })
	return all.([]any)[at].(map[string]any)
}

func setCondition(in *quorum.Input, conditionType, status, message string) {
	condition := conditionOf(in, conditionType)
	condition["status"] = status
	condition["message"] = message
}

func after(minutes time.Duration) func(*quorum.Input) {
	return func(in *quorum.Input) { in.Now = created.Add(minutes * time.Minute) }
}

func members(names ...string) func(*quorum.Input) {
	return func(in *quorum.Input) {
		message := conditionOf(in, "EtcdClusterHealthy")["message"].(string)
		for _, name := range names {
			message += "\n* Etcd member " + name + " does not have a corresponding Machine"
		}
		setCondition(in, "EtcdClusterHealthy", "False", message)
	}
}

// apiServerExits leaves a voting member, which KubeadmControlPlane does not count as healthy.
func apiServerExits(in *quorum.Input) {
	members("new-node")(in)
	setCondition(in, "Available", "False", "* 1 of 2 etcd members is healthy, at least 2 healthy member required for etcd quorum")
}

var etcdNeverStarts = members("8396201643763479119 (Name not yet assigned)")

func bootstrapFails(in *quorum.Input) {
	conditions.Set(newest(in), metav1.Condition{
		Type: clusterv1.MachineInfrastructureReadyCondition, Status: metav1.ConditionFalse, Reason: "NotReady",
		Message: "* BootstrapCompleted:\n  * Running boostrap command [ /bin/sh -c kubeadm join ]\n  * ERROR: exited with status: 1, [preflight] Running pre-flight checks\n" +
			"  * STDERR: \n      * error: error execution phase etcd-join: the etcd member 74854ce8f712b24f is not started",
	})
}

func notStarted(in *quorum.Input) { in.NotStarted = sets.New("new") }

func getsNode(in *quorum.Input) { newest(in).Status.NodeRef.Name = "new-node" }

func outdated(in *quorum.Input) {
	conditions.Set(newest(in), metav1.Condition{Type: clusterv1.MachineUpToDateCondition, Status: metav1.ConditionFalse, Reason: clusterv1.MachineNotUpToDateReason})
}

// scaledBack leaves every Machine up to date, and one more than the replicas.
func scaledBack(in *quorum.Input) {
	for i := range in.Observed.Machines {
		meta.RemoveStatusCondition(&in.Observed.Machines[i].Status.Conditions, clusterv1.MachineUpToDateCondition)
	}
}

// memberDown stops a machine. etcd still lists its member.
func memberDown(in *quorum.Input) {
	meta.RemoveStatusCondition(&in.Observed.Machines[0].Status.Conditions, controlplanev1.KubeadmControlPlaneMachineEtcdPodHealthyCondition)
}

func restored(in *quorum.Input) {
	for i := range in.Observed.Machines {
		in.Observed.Machines[i].Status = clusterv1.MachineStatus{}
	}
}

func deleted(in *quorum.Input) {
	newest(in).DeletionTimestamp = &metav1.Time{Time: created.Add(2 * time.Minute)}
	conditions.Set(newest(in), metav1.Condition{
		Type: clusterv1.MachineNodeReadyCondition, Status: metav1.ConditionUnknown, Reason: clusterv1.MachineNodeDoesNotExistReason, Message: "Node does not exist",
	})
	setCondition(in, "EtcdClusterHealthy", "False", "* Machine new:\n  * EtcdMemberHealthy: Machine is deleting")
}

func identified(in *quorum.Input) {
	newest(in).Annotations[v1.EtcdMemberAnnotation] = "new-node"
	setCondition(in, "Available", "False", "* 1 of 2 etcd members is healthy, at least 2 healthy member required for etcd quorum")
	getsNode(in)
}

package status_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
)

var _ = DescribeTable("Ready quotes the deepest cause",
	func(change func(*snapshot.Observed), want string) {
		in := settled()
		bp := blueprinttest.Resolve(in.Profile, blueprinttest.Tenant(`workers: [{name: web, replicas: 2}]`))
		in.Observed = pacetest.Running(bp)
		in.Observed.Cluster = in.Cluster
		in.Observed.MachineDeployments[0].Status.ReadyReplicas = nil
		change(in.Observed)
		in.Groups = in.Observed.Groups(bp.Tenant)
		var err error
		in.Step, err = pace.Next(bp, in.Groups)
		Expect(err).NotTo(HaveOccurred())
		Expect(meta.FindStatusCondition(status.Compute(in, noon).Conditions, v1.ReadyCondition).Message).To(HaveSuffix(want))
	},
	Entry("the worst Machine's condition", func(o *snapshot.Observed) {
		o.Machines[1].Status.Conditions = conditions(`{type: Ready, status: Unknown, message: waiting}`)
		o.Machines[2].Status.Conditions = conditions(`{type: Ready, status: "False", message: "* InfrastructureReady:\n  no such image"}`)
	}, "pool web; Machine web-1 is not ready: InfrastructureReady: no such image"),
	Entry("a drain that is blocked", func(o *snapshot.Observed) {
		o.Machines[1].Status.Conditions = conditions(`{type: Deleting, status: "True", message: Drain not completed yet}`)
	}, "Machine web-0 is being deleted: Drain not completed yet"),
	Entry("a failed preflight check", func(o *snapshot.Observed) {
		o.MachineSets[0].Status.Conditions = conditions(`{type: ScalingUp, status: "True", message: "Scaling up is blocked because:\n* skew"}`)
	}, "Scaling up is blocked because: * skew"),
	Entry("a control plane's Machine", func(o *snapshot.Observed) {
		o.ControlPlane.Pending, o.ControlPlane.Cause = "it is not initialized", "waiting for a machine"
		o.Machines[0].Status.Conditions = conditions(`{type: Ready, status: "False", message: no quota}`)
	}, "it is not initialized: Machine control-plane-0 is not ready: no quota"),
	Entry("a kubeadm control plane with no pod network, which comes before the workers", func(o *snapshot.Observed) {
		o.ControlPlane.Pending = "0 of 1 replicas are ready"
		for i := range o.Machines {
			o.Machines[i].Status.Conditions = conditions(`{type: Ready, status: "False", message: "* NodeHealthy:\n  * Node.Ready: cni plugin not initialized"}`)
		}
	}, "0 of 1 replicas are ready: Machine control-plane-0 is not ready: NodeHealthy: * Node.Ready: cni plugin not initialized"),
	Entry("a hosted control plane's own error, and not the infrastructure that waits for it", func(o *snapshot.Observed) {
		o.Machines, o.ControlPlane.OnMachines, o.ControlPlane.Pending, o.ControlPlane.Cause = nil, false, "it is not initialized", "no such DataStore"
		o.Cluster.Status.Conditions = conditions(`{type: InfrastructureReady, status: "False", message: no endpoint}`)
	}, "it is not initialized: no such DataStore"),
)

var _ = DescribeTable("AddonsApplied quotes a ClusterResourceSet's failure",
	func(source, want string) {
		in := settled()
		in.Choice.Blueprint.Addons = blueprinttest.Parse[[]v1.Addon](`[{name: cni, manifests: [{` + source + `: {namespace: a, name: b}}]}]`)
		in.Desired.Addons = []addons.Result{{Name: "cni", Chunks: []addons.Chunk{{Hash: "a", Set: render.AddonSetName("shop", "cni")}}}}
		set := blueprinttest.Parse[*unstructured.Unstructured](`
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: ` + render.AddonSetName("shop", "cni") + `}
status:
  conditions: [{type: ResourcesApplied, status: "False", message: Failed to apply}]
  deprecated: {v1beta1: {conditions: [{type: ResourcesApplied, status: "False", message: "Invalid value: hunter2"}]}}`)
		in.Live = &snapshot.Objects{ByKey: map[snapshot.Key]*unstructured.Unstructured{snapshot.KeyOf(set): set}}
		Expect(meta.FindStatusCondition(status.Compute(in, noon).Conditions, v1.AddonsAppliedCondition).Message).To(HaveSuffix(want))
	},
	Entry("in full", "configMap", "to apply it: Invalid value: hunter2"),
	Entry("without what may come from a Secret", "secret", "to apply it: Failed to apply"),
)

func conditions(condition string) []metav1.Condition {
	return blueprinttest.Parse[[]metav1.Condition]("[" + condition + "]")
}

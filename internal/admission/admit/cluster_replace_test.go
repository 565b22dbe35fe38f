package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
)

var _ = Describe("A request to replace a Machine", func() {
	const pool = `workers: [{name: a, replicas: 1}]`
	// The cluster's Machines are control-plane-0 and a-0.
	replacing := func(machine, spec string, changes ...func(*admit.ClusterRequest)) admit.ClusterRequest {
		req := editingRunning(spec, spec)
		req.Tenant.Annotations = map[string]string{v1.ReplaceMachineAnnotation: machine}
		req.Machines = pacetest.Running(bt.Resolve(req.Profile, req.Old)).Machines
		req.Machines[1].OwnerReferences[0].Kind = "MachineSet"
		for _, change := range changes {
			change(&req)
		}
		return req
	}

	DescribeTable("is judged", judgeCluster,
		Entry("of a pool", replacing("a-0", pool), admitted()),
		Entry("of the control plane", replacing("control-plane-0", pool), refused("replace-machine", "of the control plane")),
		Entry("of the control plane, with a pool's labels", replacing("a-0", pool, func(req *admit.ClusterRequest) {
			req.Machines[1].Labels[clusterv1.MachineControlPlaneLabel] = ""
		}), refused("of the control plane")),
		Entry("of the control plane, that never got a Node", replacing("joining", pool, func(req *admit.ClusterRequest) {
			joining := pacetest.Machine("joining", "v1.35.0", req.Machines[0].Labels)
			joining.OwnerReferences[0].Kind = "KubeadmControlPlane"
			joining.Status = clusterv1.MachineStatus{}
			req.Machines = append(req.Machines, joining)
		}), admitted()),
		Entry("of the control plane, whose status a restore has dropped", replacing("control-plane-0", pool, func(req *admit.ClusterRequest) {
			req.Machines[0].OwnerReferences[0].Kind = "KubeadmControlPlane"
			req.Machines[0].Status = clusterv1.MachineStatus{}
		}), refused("of the control plane")),
		Entry("of another cluster", replacing("b-0", pool), refused("has no Machine of that name")),
		Entry("of a Cluster that is not Tenantry's", replacing("a-0", pool, func(req *admit.ClusterRequest) { req.Cluster.Labels = nil }), refused("has no Machine of that name")),
		Entry("of someone's own MachineDeployment", replacing("a-0", pool, func(req *admit.ClusterRequest) { req.Groups.Workers[0].Machines = nil }), refused("belongs to no pool")),
		Entry("that nothing would replace", replacing("a-0", pool, func(req *admit.ClusterRequest) { req.Machines[1].OwnerReferences = nil }), refused("belongs to no pool")),
		Entry("whose successor could not join", replacing("a-0", pinned(`replicas: 1`)), refused("could not join", "upgrade pool a")),
		Entry("in a pause", replacing("a-0", pool, func(req *admit.ClusterRequest) { req.Cluster.Spec.Paused = new(true) }), warned("stays for as long as Cluster shop is paused")),
		Entry("that is stored", replacing("b-0", pool, func(req *admit.ClusterRequest) { req.Old.Annotations = req.Tenant.Annotations }), admitted()),
	)
})

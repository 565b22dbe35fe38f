package status_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
)

var _ = Describe("A Machine that does not come up", func() {
	const (
		controlPlane, worker = 0, 1
		lastLine             = "error execution phase wait-control-plane: kube-apiserver check failed"
		notReady             = `{type: Ready, status: "False", message: not ready}`
		checked              = `healthCheck: {checks: {nodeStartupTimeoutSeconds: 600}}`
		unhealthy            = `{type: HealthCheckSucceeded, status: "False"}`
		command              = `* BootstrapCompleted: Running boostrap command [ /bin/sh -c kubeadm init ]`
	)
	infrastructure := func(message string) string {
		return notReady + `, {type: InfrastructureReady, status: "False", message: "` + message + `"}`
	}
	// As a real machine on Docker showed it.
	failed := infrastructure(`* BootstrapCompleted:\n  * Running boostrap command [ /bin/sh -c kubeadm init ]\n  * ERROR: exited with status: 1, ` +
		strings.Repeat(`[certs] Generating a certificate\n  * `, 200) + `STDERR: \n      * ` + lastLine)
	compute := func(profile string, machine int, reported string, changes ...func(*status.Input)) v1.TenantClusterStatus {
		in := settled()
		bp := blueprinttest.Resolve(blueprinttest.Profile(profile), blueprinttest.Tenant(`workers: [{name: web, replicas: 1}]`))
		in.Observed = pacetest.Running(bp)
		in.Observed.Cluster = in.Cluster
		in.Observed.MachineDeployments[0].Status.ReadyReplicas = nil
		in.Observed.Machines[machine].OwnerReferences[0].Kind = "KubeadmControlPlane"
		in.Observed.Machines[machine].Status = clusterv1.MachineStatus{Conditions: conditions(reported)}
		for _, change := range changes {
			change(&in)
		}
		in.Groups = in.Observed.Groups(bp.Tenant)
		var err error
		in.Step, err = pace.Next(bp, in.Groups)
		Expect(err).NotTo(HaveOccurred())
		return status.Compute(in, noon)
	}
	const stalled, waiting = "Stalled MachineFailed", "Reconciling WaitingForWorkers"

	DescribeTable("stalls the cluster if it has failed for good, and nothing replaces it",
		func(profile string, machine int, reported, want string, changes ...func(*status.Input)) {
			Expect(trueOnes(compute(profile, machine, reported, changes...))).To(Equal(want))
		},
		Entry("kubeadm init fails", ``, controlPlane, failed, stalled),
		Entry("kubeadm join fails", ``, worker, failed, stalled),
		Entry("the bootstrap times out", ``, worker, infrastructure(command+" failed: context deadline exceeded"), stalled),
		Entry("the bootstrap still runs", ``, worker, infrastructure(command+" (9 of 9)"), waiting),
		Entry("an earlier step is tried again", ``, worker,
			infrastructure(`* CGroupsReady: Waiting for cgroups ready failed: multi-user target not reached yet\n* BootstrapCompleted: WaitingForCGroups`), waiting),
		Entry("the provider sets a failure message", ``, worker, notReady, stalled, func(in *status.Input) {
			in.Observed.Machines[worker].Status.Deprecated = blueprinttest.Parse[*clusterv1.MachineDeprecatedStatus](`v1beta1: {failureMessage: no such image}`)
		}),
		Entry("no Node follows its etcd member", ``, controlPlane, notReady, stalled, func(in *status.Input) {
			in.Quorum.Failed = map[string]string{"control-plane-0": "no Node"}
		}),
		Entry("a health check will replace it", checked, worker, failed, waiting),
		Entry("a health check is replacing it", checked, worker, failed+", "+unhealthy+`, {type: OwnerRemediated, status: "False"}`, waiting),
		Entry("a health check has found too many", checked, worker, failed+", "+unhealthy, stalled),
		Entry("a health check has used up its tries", checked, worker, failed+", "+unhealthy+`, {type: OwnerRemediated, status: "False", reason: CannotBeRemediated}`, stalled),
		Entry("a health check waits for Nodes for ever", `healthCheck: {checks: {nodeStartupTimeoutSeconds: 0}}`, worker, failed, stalled),
		Entry("its pool's rollout replaces it", ``, worker, failed, waiting, func(in *status.Input) {
			in.Observed.MachineSets[0].Spec.Template.Spec.InfrastructureRef.Name = "older"
		}),
		Entry("the control plane's rollout replaces it", ``, controlPlane, failed+`, {type: UpToDate, status: "False", reason: NotUpToDate}`, waiting),
		Entry("a deletion that is held comes first", ``, worker, failed, "Stalled EtcdQuorumAtRisk", func(in *status.Input) {
			in.Quorum.Obstacle = stall.New(v1.ReasonEtcdQuorumAtRisk, "held")
		}),
	)

	DescribeTable("has the end of a long output in Ready",
		func(profile string, machine int, start string) {
			message := meta.FindStatusCondition(compute(profile, machine, failed).Conditions, v1.ReadyCondition).Message
			Expect(message).To(And(ContainSubstring(start), HaveSuffix(lastLine)))
		},
		Entry("with the way out", ``, controlPlane, v1.ReplaceMachineAnnotation+"=control-plane-0"),
		Entry("while a health check is awaited", checked, worker, "Machine web-0 has failed: BootstrapCompleted"),
	)
})

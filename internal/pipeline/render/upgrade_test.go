package render_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

var _ = Describe("an upgrade", func() {
	const (
		from, to = "v1.35.0", "v1.36.0"
		pools    = `workers: [{name: b, failureDomains: [eu, us]}, {name: a}, {name: c}]`
	)
	var observed *snapshot.Observed

	// at gives the MachineDeployments of a, b/eu, b/us and c at a version, each with one ready machine.
	at := func(version string) []clusterv1.MachineDeployment {
		all := deployments(rendered(bt.Profile(), bt.Tenant(pools, "version: "+version), &snapshot.Observed{}))
		for i := range all {
			all[i].Status = bt.Parse[clusterv1.MachineDeploymentStatus](`{replicas: 1, readyReplicas: 1, upToDateReplicas: 1}`)
		}
		return all
	}
	controlPlane := func(spec string, running ...string) {
		observed.ControlPlane = &snapshot.ControlPlane{State: controlplane.State{Version: spec, Running: running}}
	}
	moved := func(i int) *clusterv1.MachineDeployment {
		observed.MachineDeployments[i] = at(to)[i]
		return &observed.MachineDeployments[i]
	}
	next := func(patches ...string) *render.Desired {
		return rendered(bt.Profile(), bt.Tenant(append([]string{pools, "version: " + to}, patches...)...), observed)
	}
	// expectVersions also checks that each MachineDeployment has the templates of its version.
	expectVersions := func(desired *render.Desired, versions ...string) {
		GinkgoHelper()
		for i, version := range versions {
			Expect(deployments(desired)[i].Spec.Template.Spec).To(Equal(at(version)[i].Spec.Template.Spec), "MachineDeployment %d", i)
			Expect(names(desired)).To(ContainElement(HaveSuffix(at(version)[i].Spec.Template.Spec.InfrastructureRef.Name)))
		}
	}
	BeforeEach(func() {
		observed = &snapshot.Observed{MachineDeployments: at(from)}
		controlPlane(to, to)
	})

	It("begins with the control plane alone, and still applies counts", func() {
		controlPlane(from, from)
		desired := next(`workers: [{name: a, replicas: 4, machineType: large}]`)
		Expect(only(desired, "KubeadmControlPlane").Object["spec"]).To(HaveKeyWithValue("version", to))
		Expect(deployments(desired)).To(ConsistOf(And(HaveField("Spec.Replicas", new(int32(4))), HaveField("Spec.Template.Spec", at(from)[0].Spec.Template.Spec))))
	})

	It("waits for the last old machine of the control plane", func() {
		controlPlane(to, from, to)
		expectVersions(next(), from, from, from, from)
		Expect(next().Upgrading).To(Equal([]string{"a", "b", "c"}))
	})

	It("goes on a pool at a time, in name order", func() {
		expectVersions(next(), to, from, from, from)
		moved(0)
		expectVersions(next(), to, to, to, from)
	})

	It("finishes a pool that it has begun before another", func() {
		moved(1)
		expectVersions(next(), from, to, to, from)
	})

	It("waits for a pool's old machines to go", func() {
		set := clusterv1.MachineSet{Spec: clusterv1.MachineSetSpec{Template: at(from)[0].Spec.Template, Replicas: new(int32(1))}}
		set.Labels = map[string]string{clusterv1.MachineDeploymentNameLabel: moved(0).Name}
		observed.MachineSets = []clusterv1.MachineSet{set}
		expectVersions(next(), to, from, from, from)
	})

	It("stops at a pool whose new machines do not come up, though the old ones have gone", func() {
		moved(0).Status.ReadyReplicas = new(int32(0))
		expectVersions(next(), to, from, from, from)
	})

	It("does not wait for ever on a kubelet that reports an older version than its Machine's", func() {
		moved(0).Status.Versions = []clusterv1.StatusVersion{{Version: "v1.36.0-rc.1"}}
		expectVersions(next(), to, to, to, from)
	})

	It("passes a pool that is held back, even one that cannot come up", func() {
		observed.MachineDeployments[0].Status.ReadyReplicas = nil
		expectVersions(next(`workers: [{name: a, version: v1.35.0}, {name: b, failureDomains: [eu, us]}, {name: c}]`), from, to, to, from)
	})

	DescribeTable("may be taken back",
		func(running []string, machine string, allowed bool) {
			controlPlane(to, running...)
			observed.Machines = []clusterv1.Machine{bt.Parse[clusterv1.Machine](`{metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}, spec: {version: ` + machine + `}}`)}
			_, err := render.Objects(bt.Resolve(bt.Profile(), bt.Tenant(pools)), observed)
			if allowed {
				Expect(err).NotTo(HaveOccurred())
			} else {
				Expect(err).To(MatchError(ContainSubstring("set spec.version to v1.36.0")))
			}
		},
		Entry("before it has begun", []string{from}, from, true),
		Entry("not once a Machine has the version", []string{from}, to, false),
		Entry("not once the control plane reports it", []string{from, to}, from, false),
	)
})

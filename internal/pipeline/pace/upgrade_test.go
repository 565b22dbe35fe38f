package pace_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

func next(observed *snapshot.Observed, profile string, tenant ...string) *pace.Decision {
	GinkgoHelper()
	step, err := tryNext(observed, profile, tenant...)
	Expect(err).NotTo(HaveOccurred())
	return step
}

func tryNext(observed *snapshot.Observed, profile string, tenant ...string) (*pace.Decision, error) {
	bp := bt.Resolve(bt.Profile(profile), bt.Tenant(tenant...))
	return pace.Next(bp, observed.Groups(bp.Tenant))
}

func running(tenant ...string) *snapshot.Observed {
	return pacetest.Running(bt.Resolve(bt.Profile(), bt.Tenant(tenant...)))
}

var _ = Describe("an upgrade", func() {
	const (
		from, to = "v1.35.0", "v1.36.0"
		pools    = `workers: [{name: b, failureDomains: [eu, us]}, {name: a}, {name: c}]`
	)
	// The groups are a, b/eu, b/us and c, each with one ready machine.
	ids := []snapshot.GroupID{{Pool: "a"}, {Pool: "b", FailureDomain: "eu"}, {Pool: "b", FailureDomain: "us"}, {Pool: "c"}}
	var observed *snapshot.Observed
	begun := func(i int) *clusterv1.MachineDeployment {
		md := pacetest.Deployment(observed, ids[i])
		md.Spec.Template = running(pools, "version: "+to).MachineDeployments[i].Spec.Template
		return md
	}
	moved := func(i int) *clusterv1.MachineDeployment {
		md := begun(i)
		pacetest.Scale(observed, ids[i], 1)
		return md
	}
	controlPlane := func(spec string, machines ...string) {
		observed.ControlPlane.Version, observed.ControlPlane.Running = spec, machines
		observed.Machines = slices.DeleteFunc(observed.Machines, func(m clusterv1.Machine) bool { return strings.HasPrefix(m.Name, "control-plane") })
		for _, version := range machines {
			observed.Machines = append(observed.Machines, pacetest.Machine("control-plane-"+version, version, map[string]string{clusterv1.MachineControlPlaneLabel: ""}))
		}
	}
	upgrade := func(patches ...string) *pace.Decision {
		return next(observed, ``, append([]string{pools, "version: " + to}, patches...)...)
	}
	// expectVersions also checks that each group has the templates of its version.
	expectVersions := func(step *pace.Decision, versions ...string) {
		GinkgoHelper()
		for i, version := range versions {
			want := snapshot.SpecOf(&running(pools, "version: "+version).MachineDeployments[i].Spec.Template.Spec)
			Expect(step.Workers()[i].Spec).To(Equal(want), "group %d", i)
			Expect(step.Workers()[i].Templates.Machine.GetName()).To(Equal(want.Machine.Name))
		}
	}
	BeforeEach(func() {
		observed = running(pools)
		controlPlane(to, to)
	})

	It("begins with the control plane alone, and still applies replicas", func() {
		controlPlane(from, from)
		step := upgrade(`workers: [{name: a, replicas: 4, machineType: large}]`)
		Expect(step.Targets[0].Spec.Version).To(Equal(to))
		Expect(step.Workers()).To(ConsistOf(And(HaveField("Replicas.Granted", int64(4)), HaveField("Spec", step.Workers()[0].Live.Spec))))
	})

	It("waits for the last old machine of the control plane", func() {
		controlPlane(to, from, to)
		expectVersions(upgrade(), from, from, from, from)
		Expect(upgrade().Workers()).To(HaveEach(HaveField("Deferred", pace.DeferredForUpgrade)))
	})

	It("ends with every pool on the new version", func() {
		controlPlane(from, from)
		bp := bt.Resolve(bt.Profile(), bt.Tenant(pools, "version: "+to))
		end, err := pace.End(bp, observed.Groups(bp.Tenant))
		Expect(err).NotTo(HaveOccurred())
		expectVersions(end, to, to, to, to)
	})

	It("goes on a pool at a time, in name order", func() {
		expectVersions(upgrade(), to, from, from, from)
		moved(0)
		expectVersions(upgrade(), to, to, to, from)
	})

	It("finishes a pool that it has begun before another", func() {
		moved(1)
		expectVersions(upgrade(), from, to, to, from)
	})

	It("waits for a pool's old machines to be deleted", func() {
		begun(0)
		expectVersions(upgrade(), to, from, from, from)
	})

	It("stops at a pool whose new machines do not start, though the old ones have been deleted", func() {
		moved(0).Status.ReadyReplicas = new(int32(0))
		expectVersions(upgrade(), to, from, from, from)
	})

	It("does not wait for ever on a kubelet that spells its version in another way, which Cluster API never calls up to date", func() {
		md := moved(0)
		md.Status.Versions, md.Status.UpToDateReplicas = []clusterv1.StatusVersion{{Version: "v1.36.0-rc.1"}}, new(int32(0))
		expectVersions(upgrade(), to, to, to, from)
	})

	It("passes a pinned pool, even one that is not ready", func() {
		observed.MachineDeployments[0].Status.ReadyReplicas = nil
		expectVersions(upgrade(`workers: [{name: a, version: v1.35.0}, {name: b, failureDomains: [eu, us]}, {name: c}]`), from, to, to, from)
	})

	It("keeps the machines of a pinned kubeadm pool, whose successors could not join", func() {
		step := upgrade(`workers: [{name: a, version: v1.35.0, machineType: large}]`)
		Expect(step.Workers()[0]).To(And(HaveField("Deferred", pace.DeferredCannotJoin), HaveField("Spec", step.Workers()[0].Live.Spec)))
	})

	It("takes a pool back to the machines that it still has, and no further once a new one has joined", func() {
		const pinned = `workers: [{name: a, version: v1.35.0}]`
		md := begun(0)
		stuck := pacetest.Machine("stuck", to, map[string]string{clusterv1.MachineDeploymentNameLabel: md.Name})
		stuck.Status = clusterv1.MachineStatus{}
		observed.Machines = append(observed.Machines, stuck)
		expectVersions(upgrade(pinned), from)
		Expect(impact.Replaced(upgrade(pinned).Workers()[0]).Names).To(ConsistOf("stuck"))

		moved(0)
		Expect(upgrade(pinned).Workers()[0]).To(And(HaveField("Deferred", pace.DeferredNoDowngrade), HaveField("Spec.Version", to)))
	})

	DescribeTable("of the control plane may be taken back",
		func(newMachine string, allowed bool) {
			controlPlane(to, from)
			if newMachine != "" {
				observed.Machines = append(observed.Machines, bt.Patched[clusterv1.Machine](`{metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}, spec: {version: v1.36.0}}`, newMachine))
			}
			if _, err := tryNext(observed, ``, pools); allowed {
				Expect(err).NotTo(HaveOccurred())
			} else {
				Expect(err).To(MatchError(ContainSubstring("use v1.36.0 or newer")))
			}
		},
		Entry("before it has begun", ``, true),
		Entry("while the new Machine is not provisioned", `{}`, true),
		Entry("while its server runs and has no Node",
			`{spec: {providerID: a}, status: {conditions: [{type: NodeReady, status: Unknown, message: "Waiting for a Node with spec.providerID a to exist"}]}}`, true),
		Entry("not once it has a Node", `status: {nodeRef: {name: a}}`, false),
		Entry("not if a restore has dropped the status that would tell", `spec: {providerID: a}`, false),
	)

	It("over two minors is refused if the profile lacks the one between", func() {
		controlPlane("v1.34.0", "v1.34.0")
		Expect(tryNext(observed, `versions: [{version: v1.36.0, params: {image: a}}]`, `version: v1.36.0`)).Error().To(MatchError(ContainSubstring("skip a minor")))
	})

	It("over two minors goes through the newest patch between, deprecated or not", func() {
		observed = running(pools, "version: v1.34.0")
		const profile = `versions: [{version: v1.35.0, params: {image: a}}, {version: v1.35.2, deprecated: true, params: {image: a}}, {version: v1.36.0, params: {image: a}}]`
		step := next(observed, profile, pools, "version: "+to)
		Expect(step.Targets[0].Spec.Version).To(Equal("v1.35.2"))
		Expect(step.Destination).To(Equal(to))
		Expect(step.Workers()).To(HaveEach(HaveField("Spec.Version", "v1.34.0")))
	})

	It("over two minors waits for a pool whose old machines have gone, until its new ones are ready", func() {
		observed = running(pools)
		old := running(pools, "version: v1.34.0").MachineSets[0]
		old.Name = "old"
		old.Spec.Replicas = new(int32(0))
		old.Status.Replicas = new(int32(0))
		observed.MachineSets = append(observed.MachineSets, old)
		Expect(upgrade().Targets[0].Spec.Version).To(Equal(to))
		pacetest.Deployment(observed, ids[0]).Status.ReadyReplicas = new(int32(0))
		Expect(upgrade().Targets[0].Spec.Version).To(Equal(from))
	})

	It("removes no machine of a pool that has yet to grow to a size set by hand", func() {
		pacetest.Deployment(observed, ids[0]).Spec.Replicas = new(int32(3))
		t := upgrade(`workers: [{name: a, replicas: 1}]`).Workers()[0]
		Expect(impact.Removed(t).Count).To(BeZero())
	})

	It("over two minors has the pools follow before the second", func() {
		observed = running(pools, "version: v1.34.0")
		controlPlane(from, "v1.34.0", from)
		Expect(upgrade().Targets[0].Spec.Version).To(Equal(from))
		controlPlane(from, from)
		Expect(upgrade().Targets[0].Spec.Version).To(Equal(from))
		expectVersions(upgrade(), from, "v1.34.0", "v1.34.0", "v1.34.0")
		observed = running(pools)
		Expect(upgrade().Targets[0].Spec.Version).To(Equal(to))
	})
})

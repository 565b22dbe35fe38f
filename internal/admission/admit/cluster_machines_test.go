package admit_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// editingRunning is an edit of a running cluster.
func editingRunning(before, after string, profileEdits ...string) admit.ClusterRequest {
	p := profile(profileEdits...)
	req := builtFrom(p, updating(tenant(before), tenant(after), p))
	req.Groups = pacetest.Running(bt.Resolve(p, req.Old)).Groups(req.Old)
	return req
}

// midRename is an edit of a cluster whose pool a, of 3 machines, has been renamed to b.
func midRename(after string) admit.ClusterRequest {
	req := editingRunning(`workers: [{name: b, replicas: 3}]`, after)
	req.Groups = pacetest.Running(bt.Resolve(profile(), tenant(`workers: [{name: a, replicas: 3}]`))).Groups(req.Old)
	return req
}

// midRollout is an edit of a cluster whose pool a is still replacing machines that have no taint.
func midRollout(before, after string) admit.ClusterRequest {
	req := editingRunning(before, after)
	req.Groups = pacetest.Running(bt.Resolve(profile(), tenant(`workers: [{name: a, replicas: 2}]`))).Groups(req.Old)
	return req
}

const oneTemplate = `template: {apiVersion: infrastructure.example.com/v1, kind: CloudMachineTemplate, spec: {template: {spec: {cpus: 2}}}}`

func onlyWarned(warnings ...string) types.GomegaMatcher {
	return And(HaveField("Errors", BeEmpty()), HaveField("Warnings", ConsistOf(warnings)))
}

var _ = DescribeTable("An edit that costs machines says how many", judgeCluster,
	Entry("for fewer replicas", editingRunning(`workers: [{name: a, replicas: 2}]`, `workers: [{name: a, replicas: 1}]`),
		onlyWarned("spec.workers[0]: this removes 1 machine of pool a")),
	Entry("for fewer replicas of another type", editingRunning(`workers: [{name: a, replicas: 3}]`, `workers: [{name: a, replicas: 2, machineType: large}]`),
		onlyWarned("spec.workers[0]: this replaces 2 machines of pool a", "spec.workers[0]: this removes 1 machine of pool a")),
	Entry("for a smaller control plane", editingRunning(`controlPlane: {replicas: 3}`, `controlPlane: {replicas: 1}`),
		onlyWarned("spec.controlPlane: this removes 2 machines of the control plane")),
	Entry("for a rename to a smaller pool", editingRunning(`workers: [{name: a, replicas: 3}]`, `workers: [{name: b, autoscaling: {min: 0, max: 2}}]`),
		onlyWarned("spec.workers: this replaces 2 machines of pool a", "spec.workers: this removes 1 machine of pool a")),
	Entry("for pairs that are not plain", editingRunning(`workers: [{name: a, replicas: 2}, {name: b, replicas: 3}]`, `workers: [{name: c}, {name: d}]`),
		onlyWarned("spec.workers: this removes 2 machines of pool a", "spec.workers: this removes 3 machines of pool b")),
	Entry("for a successor that shrinks in the middle of a rename", midRename(`workers: [{name: b, replicas: 1}]`),
		onlyWarned("spec.workers: this removes 2 machines of pool a")),
	Entry("but not for another edit in the middle of one", midRename(`workers: [{name: b, replicas: 3, minReadySeconds: 5}]`), admitted()),
	Entry("for a type that differs in its health check", editingRunning(`workers: [{name: a, replicas: 2}]`, `workers: [{name: a, replicas: 2, machineType: large}]`,
		`machineTypes: [{name: small, `+oneTemplate+`}, {name: large, healthCheck: {checks: {nodeStartupTimeoutSeconds: 60}}, `+oneTemplate+`}]`),
		onlyWarned("spec.workers[0]: this may replace up to 2 machines of pool a")),
	Entry("but not for more replicas", editingRunning(`workers: [{name: a, replicas: 2}]`, `workers: [{name: a, replicas: 3}]`), admitted()),
)

var _ = It("A pool that Cluster API has never given a Machine does not keep a cluster from going back", func() {
	req := editingRunning(`{version: v1.36.0, workers: [{name: a, replicas: 2}]}`, `workers: [{name: a, replicas: 2}]`)
	observed := pacetest.Running(bt.Resolve(profile(), req.Old))
	observed.ControlPlane.Running, observed.MachineDeployments[0].Status.Replicas = []string{"v1.35.0"}, new(int32(0))
	observed.Machines = observed.Machines[:1]
	observed.Machines[0].Spec.Version = "v1.35.0"
	req.Groups = observed.Groups(req.Old)
	judgeCluster(req, HaveField("Errors", BeEmpty()))
})

var _ = DescribeTable("A kubeadm pool on an older minor", judgeCluster,
	Entry("cannot have its machines replaced", editingRunning(pinned(`replicas: 2`), pinned(`replicas: 2, taints: [{key: a, effect: NoSchedule}], rollout: {maxUnavailable: 1}`)),
		refused("spec.workers[0]", "would replace 2 machines", "upgrade the pool")),
	Entry("can in the edit that upgrades it", editingRunning(pinned(`replicas: 2`), `workers: [{name: a, replicas: 2, machineType: large}]`), warned("replaces 2 machines")),
	Entry("cannot be left behind in the middle of a rollout", midRollout(`workers: [{name: a, replicas: 2, taints: [{key: a, effect: NoSchedule}]}]`,
		`{version: v1.36.0, workers: [{name: a, version: v1.35.0, replicas: 2, taints: [{key: a, effect: NoSchedule}]}]}`), refused("spec.workers[0]", "still replacing its machines")),
	Entry("can shrink", editingRunning(pinned(`replicas: 2`), pinned(`replicas: 1`)), onlyWarned("spec.workers[0]: this removes 1 machine of pool a")),
	Entry("is warned of when it is new", editingRunning(``, pinned(`replicas: 2`)), warned("spec.workers[0].version", "cannot grow")),
	Entry("is warned of when it is autoscaled", editingRunning(pinned(`replicas: 2`), pinned(`autoscaling: {min: 0, max: 3}`)), warned("cannot grow")),
)

func pinned(fields string) string { return `workers: [{name: a, version: v1.34.0, ` + fields + `}]` }

var _ = Describe("A value that Cluster API or a machine cannot take", func() {
	const (
		noSurgeLimit = `limits: {maxSurge: null}`
		surge        = `workers: [{name: a, replicas: 1, rollout: {maxSurge: 2147483647}}]`
		arg          = `controlPlane: {apiServer: {args: [{name: oidc-ca, value: "first\nsecond\u2028imageRepository: x"}]}}`
	)
	DescribeTable("is refused only when it is set", judgeCluster,
		Entry("a surge that overflows", editingRunning(``, surge, noSurgeLimit), refused("spec.workers[0].rollout.maxSurge", "at most 100000")),
		Entry("a stored one", editingRunning(surge, strings.Replace(surge, "[", "[{name: b}, ", 1), noSurgeLimit), warned("spec.workers[1].rollout.maxSurge")),
		Entry("a restored one", builtFrom(profile(noSurgeLimit), creating(tenant(surge), profile(noSurgeLimit))), warned("maxSurge")),
		Entry("a line separator", editingRunning(``, arg), refused("spec.controlPlane.apiServer.args[oidc-ca].value")),
		Entry("a stored one", editingRunning(arg, "{"+arg+", workers: [{name: a}]}"), warned("args[oidc-ca]")),
	)
})

var _ = Describe("A profile's edit", func() {
	warnings := func(edit string) []string {
		old, cluster := profile(), tenant(`workers: [{name: a, replicas: 2}]`)
		errs, warnings := admit.Profile(admit.ProfileRequest{
			Profile: profile(edit), Old: old, Tenants: []*v1.TenantCluster{cluster},
			Groups: admit.FleetGroups{{Namespace: "team", Name: "shop"}: pacetest.Running(bt.Resolve(old, cluster)).Groups(cluster)},
		})
		Expect(errs).To(BeEmpty())
		return warnings
	}

	It("says how many machines it replaces, or may", func() {
		Expect(warnings(`bootstrap: {template: {spec: {template: {spec: {verbosity: 2}}}}}`)).To(ConsistOf("spec: this replaces 2 machines of 1 cluster, in turns"))
		Expect(warnings(`healthCheck: {checks: {nodeStartupTimeoutSeconds: 60}}`)).To(ConsistOf(ContainSubstring("may replace any of 2 machines")))
		Expect(warnings(`controlPlane: {template: {spec: {rollout: {before: {certificatesExpiryDays: 21}}}}}`)).To(ConsistOf(ContainSubstring("may replace any of 1 machine ")))
		Expect(warnings(`clusterMetadata: {labels: {a: b}}`)).To(BeEmpty())
	})

	It("says how many clusters it has not counted, though it replaces nothing in the others", func() {
		old, cluster, other := profile(), tenant(`workers: [{name: a, replicas: 2}]`), tenant(``)
		other.Name = "other"
		_, warnings := admit.Profile(admit.ProfileRequest{
			Profile: profile(`clusterMetadata: {labels: {a: b}}`), Old: old, Tenants: []*v1.TenantCluster{cluster, other},
			Groups: admit.FleetGroups{{Namespace: "team", Name: "shop"}: pacetest.Running(bt.Resolve(old, cluster)).Groups(cluster)},
		})
		Expect(warnings).To(ConsistOf("spec: this replaces no machine of 1 cluster, not counting 1 more cluster: tenantry plan counts all"))
	})

	It("counts a fleet by a sample that has each machine type", func() {
		old := profile()
		var fleet []*v1.TenantCluster
		for i, machineType := range []string{"small", "small", "large", "small", "large"} {
			cluster := tenant(fmt.Sprintf(`workers: [{name: a, replicas: %d, machineType: %s}]`, i+1, machineType))
			cluster.Name = fmt.Sprint("c", i)
			cluster.Status.Nodes = &v1.NodesStatus{Desired: int64(i + 2)}
			cluster.Status.Workers = []v1.PoolStatus{{Name: "a", Desired: int64(i + 1)}}
			fleet = append(fleet, cluster)
		}
		sample := admit.FleetGroups{}
		for _, cluster := range admit.SampleOrder(fleet)[:2] {
			sample[client.ObjectKeyFromObject(cluster)] = pacetest.Running(bt.Resolve(old, cluster)).Groups(cluster)
		}
		edited := profile()
		large := slices.IndexFunc(edited.Spec.MachineTypes, func(t v1.MachineType) bool { return t.Name == "large" })
		edited.Spec.MachineTypes[large].Template.Spec.Raw = []byte(`{"template":{"spec":{"image":"next"}}}`)

		_, warnings := admit.Profile(admit.ProfileRequest{Profile: edited, Old: old, Tenants: fleet, Groups: sample})
		Expect(warnings).To(ConsistOf("spec: this replaces 8 machines of 2 clusters, in turns, by an estimate from 2 clusters: tenantry plan counts all"))
	})

	It("says how many machines an expiry replaces", func() {
		const expires = `, expires: "2100-01-01T00:00:00Z"`
		offering := func(v134, v135, v136 string) string {
			return fmt.Sprintf(`versions: [{version: v1.34.0%s}, {version: v1.35.0%s}, {version: v1.36.0%s}]`, v134, v135, v136)
		}
		Expect(warnings(offering("", expires, ""))).To(ConsistOf("spec.versions: the expiry replaces 3 machines of 1 cluster, in turns"))
		Expect(warnings(offering(expires, "", ""))).To(BeEmpty(), "no cluster runs it")
		Expect(warnings(offering("", expires, expires))).To(BeEmpty(), "nothing later is on offer")
	})

	It("names the clusters that an expiry cannot upgrade, since the next minor is not offered", func() {
		Expect(warnings(`versions: [{version: v1.35.0, params: {image: os-1.35}, expires: "2100-01-01T00:00:00Z"}, {version: v1.37.0, params: {image: a}}]`)).To(
			ContainElement(ContainSubstring("cannot be upgraded when their version expires, and are passed over (team/shop)")))
	})

	It("is compared by its spec, where two specs have one hash", func() {
		seen := map[string]*v1.TenantProfile{}
		var a, b *v1.TenantProfile
		for i := 0; a == nil; i++ {
			b = &v1.TenantProfile{Spec: v1.TenantProfileSpec{Autoscaler: v1.ProfileAutoscaler{BalancingIgnoreLabels: []string{fmt.Sprint("a", i)}}}}
			name := revisions.Of(b).Name
			a, seen[name] = seen[name], b
		}
		Expect(admit.ProfileRequest{Profile: a, Old: b}.MakesRevision()).To(BeTrue())
		Expect(admit.Revision(revisions.Of(a), revisions.Of(b))).To(ConsistOf(MatchError(ContainSubstring("immutable"))))
		errs, _ := admit.Profile(admit.ProfileRequest{Profile: profile(), SameNameRevision: revisions.Of(a)})
		Expect(errs).To(ConsistOf(MatchError(ContainSubstring("its hash is that of another spec"))))
	})
})

var _ = Describe("An edit of a cluster that waits for its profile's change", func() {
	const pool = "\nworkers: [{name: a, replicas: 2}]"
	behind := func(before, after string, profileEdits ...string) admit.ClusterRequest {
		old := profile(`versions: [{version: v1.35.0}]`)
		req := builtFrom(old, updating(tenant(before), tenant(after), profile(profileEdits...)))
		req.Tenant.Annotations = map[string]string{v1.InitializedAnnotation: ""}
		req.Old.Annotations = req.Tenant.Annotations
		req.Groups = pacetest.Running(bt.Resolve(old, req.Old)).Groups(req.Old)
		return req
	}
	const patch = `versions: [{version: v1.35.0}, {version: v1.35.1}]`
	// unbuilt has no Cluster, in a stage that approves the older revision.
	unbuilt := func(before, after string) admit.ClusterRequest {
		req := behind(before, after, patch)
		approved := req.Recorded
		req.Profile.Spec.Rollout.Stages = []v1.RolloutStage{{Name: "all", RequireApproval: true, ApprovedRevision: approved.Name}}
		req.StageRevisions = map[string]*v1.TenantProfileRevision{approved.Name: approved}
		req.Cluster, req.Recorded, req.Groups = nil, nil, snapshot.Groups{}
		return req
	}

	DescribeTable("warns of what its turn costs", judgeCluster,
		Entry("if it adds to that", behind(pool, `version: v1.35`+pool, patch),
			onlyWarned("spec.profile: after this edit, catching up with TenantProfile dev may replace 3 machines, in the cluster's turn")),
		Entry("not if the profile's edit has counted it", behind(`version: v1.35`+pool, "version: v1.35\nworkers: [{name: a, replicas: 3}]", patch), admitted()),
		Entry("not if the turn replaces nothing", behind(pool, `workers: [{name: a, replicas: 3}]`, patch), admitted()),
		Entry("not before it is built", unbuilt(pool, `version: v1.35`+pool), admitted()),
		Entry("not while there is no Cluster to adopt", unbuilt(`adopt: true`, `adopt: true`+pool), onlyWarned("spec.adopt: nothing is built: this waits for a Cluster shop to adopt")),
	)
})

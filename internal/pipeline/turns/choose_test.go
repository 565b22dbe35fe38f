package turns_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

const (
	withDisk = `{params: [{name: disk, type: integer, default: 1}], bootstrap: {template: {spec: {template: {spec: {verbosity: $(params.disk)}}}}}}`
	replaces = `bootstrap: {template: {spec: {template: {spec: {format: ignition}}}}}`
	inPlace  = `clusterMetadata: {labels: {a: b}}`
	noTurns  = `rollout: {maxConcurrentClusters: 0}`

	machinesScope = `rollout: {scope: Machines}`
)

// change is one thing that is true of a cluster.
type change func(*turns.Inputs)

// running is a cluster that is Ready on the tests' profile, after the changes.
func running(changes ...change) turns.Inputs {
	in := turns.Inputs{Tenant: bt.Tenant(`workers: [{name: web}]`), Recorded: revisions.Of(bt.Profile(withDisk))}
	edited()(&in)
	in.Tenant.Annotations = map[string]string{v1.InitializedAnnotation: "true"}
	in.Tenant.Status = v1.TenantClusterStatus{
		Revision: in.Revision, Conditions: []metav1.Condition{{Type: v1.ReadyCondition, Status: metav1.ConditionTrue, ObservedGeneration: 1}},
	}
	in.Cluster = &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{
		Name: "shop", Labels: map[string]string{v1.BuiltForLabel: "shop"},
		Annotations: map[string]string{v1.RevisionAnnotation: in.Revision, v1.NamespaceParamsAnnotation: "{}"},
	}}
	in.Groups = pacetest.Running(bt.Resolve(in.Profile, in.Tenant)).Groups(in.Tenant)
	for _, apply := range changes {
		apply(&in)
	}
	return in
}

func edited(patches ...string) change {
	return func(in *turns.Inputs) {
		in.Profile = bt.Profile(append([]string{withDisk}, patches...)...)
		in.Revision = revisions.Of(in.Profile).Name
	}
}

func tenant(patch string) change {
	return func(in *turns.Inputs) { in.Tenant.Spec = bt.Tenant(patch).Spec }
}

func namespaced(params string) change {
	return func(in *turns.Inputs) {
		in.Namespaced = &v1.NamespacedTenantProfile{Spec: v1.NamespacedTenantProfileSpec{Params: bt.Parse[v1.Params](params)}}
	}
}

func grantedTo(name string) change {
	return func(in *turns.Inputs) {
		in.Profile.Status.Turns = []v1.Turn{{Namespace: "team", Name: name, Target: in.Revision}}
	}
}

func reported(state v1.RolloutState) change {
	return func(in *turns.Inputs) { in.Tenant.Status.Rollout.State = state }
}

func notReady(in *turns.Inputs) { in.Tenant.Status.Conditions[0].Status = metav1.ConditionFalse }
func paused(in *turns.Inputs)   { in.Cluster.Spec.Paused = new(true) }
func hasTurn(in *turns.Inputs) {
	in.Cluster.Annotations[v1.TurnAnnotation], in.Tenant.Status.Rollout.State = in.Recorded.Name, v1.RolloutRolling
}

func askedForTurn(in *turns.Inputs) { in.Cluster.Annotations[v1.TurnAnnotation] = "now" }

func emptied(in *turns.Inputs) {
	web := in.Groups.Workers[0]
	web.Replicas, web.Current, web.Ready = 0, 0, 0
}

var _ = Describe("a cluster", func() {
	expectChoice := func(in turns.Inputs, revision string, state v1.RolloutState) turns.Choice {
		GinkgoHelper()
		choice, err := turns.Choose(in)
		Expect(err).NotTo(HaveOccurred())
		Expect(choice.Blueprint.Revision).To(Equal(revision))
		Expect(choice.Rollout.State).To(Equal(state))
		recordsTurn := choice.Record.Turn != ""
		Expect(recordsTurn).To(Equal(state == v1.RolloutRolling))
		return choice
	}

	DescribeTable("is built from the newest revision",
		func(state v1.RolloutState, changes ...change) {
			in := running(changes...)
			Expect(expectChoice(in, in.Revision, state).Rollout.Target).To(Equal(in.Revision))
		},
		Entry("when it is new", v1.RolloutUpToDate, edited(replaces, noTurns), func(in *turns.Inputs) { in.Cluster, in.Tenant.Annotations = nil, nil }),
		Entry("when it has never run", v1.RolloutUpToDate, edited(replaces), notReady, func(in *turns.Inputs) { in.Tenant.Annotations = nil }),
		Entry("when that replaces nothing under the scope Machines, even at a concurrency of 0 and not Ready", v1.RolloutUpToDate, edited(inPlace, noTurns, machinesScope), notReady),
		Entry("when that changes only an empty pool under the scope Machines", v1.RolloutUpToDate, edited(replaces, machinesScope), emptied),
		Entry("when the tenant's own edit needs it", v1.RolloutUpToDate, edited(replaces, `versions: [{version: v1.35.1, params: {image: a}}]`), tenant(`{version: v1.35.1, workers: [{name: web}]}`)),
		Entry("when it is given a turn", v1.RolloutRolling, edited(replaces), grantedTo("shop"), reported(v1.RolloutWaiting)),
		Entry("when it has taken its turn, and its Cluster does not show that yet", v1.RolloutRolling, edited(replaces), grantedTo("shop"), reported(v1.RolloutRolling), notReady),
		Entry("when it has a turn, even at a concurrency of 0", v1.RolloutRolling, edited(replaces, noTurns), hasTurn, notReady),
		Entry("and keeps its turn until it is Ready", v1.RolloutRolling, hasTurn, notReady),
		Entry("and keeps its turn while Ready is of another revision", v1.RolloutRolling, hasTurn, func(in *turns.Inputs) { in.Tenant.Status.Revision = "dev-0" }),
		Entry("and keeps its turn while Ready is of another generation", v1.RolloutRolling, hasTurn, func(in *turns.Inputs) { in.Tenant.Generation++ }),
		Entry("when someone asks for its turn", v1.RolloutRolling, edited(replaces, noTurns), askedForTurn, notReady),
		Entry("and drops a request for a turn that it does not need", v1.RolloutUpToDate, askedForTurn),
		Entry("and drops that request even if it is not Ready", v1.RolloutUpToDate, askedForTurn, notReady),
		Entry("and ends its turn once it is Ready", v1.RolloutUpToDate, hasTurn),
	)

	DescribeTable("stays on its revision",
		func(state v1.RolloutState, why string, changes ...change) {
			in := running(changes...)
			choice := expectChoice(in, in.Recorded.Name, state)
			Expect(choice.Why).To(ContainSubstring(why))
			Expect(choice.Blueprint.NamespaceParams).To(BeEmpty())
			Expect(choice.Rollout.Target).To(And(HavePrefix(in.Revision), Not(Equal(in.Recorded.Name))))
		},
		Entry("while another has the turn", v1.RolloutWaiting, "in the cluster's turn", edited(replaces), grantedTo("blog")),
		Entry("for a control plane's edit", v1.RolloutWaiting, "in the cluster's turn", edited(`controlPlane: {machineType: large}`)),
		Entry("for a new health check", v1.RolloutWaiting, "in the cluster's turn", edited(`healthCheck: {}`)),
		Entry("for certificate renewal", v1.RolloutWaiting, "in the cluster's turn", edited(`controlPlane: {template: {spec: {rollout: {before: {certificatesExpiryDays: 21}}}}}`)),
		Entry("with a surge that would never start", v1.RolloutPassedOver, "maxSurge", edited(replaces), tenant(`workers: [{name: web, rollout: {maxSurge: 2147483647}}]`)),
		Entry("until its restored objects are Tenantry's again", v1.RolloutPassedOver, "restore", edited(inPlace),
			func(in *turns.Inputs) { in.Cluster.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "velero"}} }),
		Entry("for a namespace's param", v1.RolloutWaiting, "in the cluster's turn", namespaced(`disk: 2`)),
		Entry("while a deleted pool is built again", v1.RolloutWaiting, "in the cluster's turn", edited(replaces), func(in *turns.Inputs) { in.Groups = snapshot.Groups{} }),
		Entry("while a pool that was emptied by hand is put back", v1.RolloutWaiting, "in the cluster's turn", edited(replaces), tenant(`workers: [{name: web, replicas: 2}]`),
			emptied),
		Entry("at a concurrency of 0", v1.RolloutWaiting, "maxConcurrentClusters is 0", edited(replaces, noTurns)),
		Entry("with a turn that was given for other params", v1.RolloutWaiting, "", edited(replaces), grantedTo("shop"), namespaced(`disk: 2`)),
		Entry("with a turn that it has already declined", v1.RolloutWaiting, "", edited(replaces), grantedTo("shop"), reported(v1.RolloutPassedOver)),
		Entry("with the mark of a turn that ended while it was paused", v1.RolloutWaiting, "maxConcurrentClusters is 0", edited(replaces, noTurns), reported(v1.RolloutPassedOver),
			func(in *turns.Inputs) { in.Cluster.Annotations[v1.TurnAnnotation] = in.Recorded.Name }),
		Entry("if it was restored with its machines, but with no status and no mark", v1.RolloutPassedOver, "not Ready", edited(replaces), notReady, func(in *turns.Inputs) {
			in.Tenant.Annotations, in.Machines = nil, []clusterv1.Machine{{Spec: clusterv1.MachineSpec{ProviderID: "cloud://a"}}}
		}),
		Entry("if it is not Ready", v1.RolloutPassedOver, "not Ready", edited(replaces), notReady),
		Entry("if it broke as its turn came", v1.RolloutPassedOver, "not Ready", edited(replaces), grantedTo("shop"), reported(v1.RolloutWaiting), notReady),
		Entry("if it was paused as its turn came", v1.RolloutPassedOver, "paused", edited(replaces), grantedTo("shop"), paused),
		Entry("if it is paused, whatever the edit", v1.RolloutPassedOver, "paused", edited(inPlace), paused),
		Entry("and keeps its turn, if it was paused in the middle of it", v1.RolloutRolling, "paused", edited(replaces), hasTurn, notReady, paused),
		Entry("with a kubeadm pool a minor behind", v1.RolloutPassedOver, "pool web is pinned", edited(replaces), tenant(`workers: [{name: web, version: v1.34.0}]`)),
		Entry("if it lacks a new param", v1.RolloutPassedOver, "spec.params[spot]", edited(`params: [{name: disk, type: integer, default: 1}, {name: spot, type: boolean}]`)),
		Entry("if an immutable param would change", v1.RolloutPassedOver, "immutable param disk", edited(`params: [{name: disk, type: integer, default: 2}]`),
			func(in *turns.Inputs) { in.Recorded.Spec.Params[0].Immutable = true }),
	)

	It("has the live limit on an old revision", func() {
		in := running(edited(replaces, `limits: {maxNodesTotal: 3}`))
		Expect(expectChoice(in, in.Recorded.Name, v1.RolloutWaiting).Blueprint.Limit.Nodes).To(HaveValue(BeEquivalentTo(3)))
	})

	DescribeTable("is built from nothing",
		func(reason string, waits bool, changes ...change) {
			Expect(turns.Choose(running(changes...))).Error().To(And(HaveField("Reason", reason), HaveField("Waiting", waits)))
		},
		Entry("without its revision", v1.ReasonRevisionNotFound, false, edited(inPlace), func(in *turns.Inputs) { in.Recorded = nil }),
		Entry("without its profile", v1.ReasonProfileNotFound, true, func(in *turns.Inputs) { in.Profile = nil }),
		Entry("without its initialised Cluster", v1.ReasonRebuildRefused, false, func(in *turns.Inputs) { in.Cluster = nil }),
		Entry("if the Cluster is another's", v1.ReasonNameConflict, false, func(in *turns.Inputs) { in.Cluster.Labels = nil }),
		Entry("if it fits no revision", v1.ReasonInvalidSpec, false, edited(inPlace), tenant(`version: v1.37.0`)),
	)

	DescribeTable("for which nothing could be decided still reports to its profile",
		func(state v1.RolloutState, changes ...change) {
			in := running(changes...)
			Expect(turns.Stuck(in)).To(Equal(v1.ClusterRolloutStatus{Target: in.Revision, State: state}))
		},
		Entry("that it is up to date", v1.RolloutUpToDate),
		Entry("that it is passed over", v1.RolloutPassedOver, edited(replaces)),
		Entry("that the turn it was given stops with it", v1.RolloutRolling, edited(replaces), grantedTo("shop"), reported(v1.RolloutWaiting)),
		Entry("that the turn of an orphan of its name is not its own", v1.RolloutPassedOver, edited(replaces), hasTurn,
			func(in *turns.Inputs) { in.Cluster.Annotations[v1.OrphanedAnnotation] = "true" }),
		Entry("that it has a turn", v1.RolloutRolling, edited(replaces), hasTurn),
	)

	It("whose revision is missing goes on reporting that its turn has failed", func() {
		in := running(hasTurn, func(in *turns.Inputs) {
			in.Cluster.Annotations[v1.TurnChecksAnnotation] = `{"from":"dev-old","since":"2027-01-01T00:00:00Z","failed":true}`
			in.Recorded = nil
		})
		Expect(turns.Stuck(in)).To(And(HaveField("State", v1.RolloutRolling), HaveField("Failed", true)))
	})
})

package status_test

import (
	"strings"
	"time"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// settled is a cluster that lacks nothing.
func settled() status.Input {
	profile, tenant := blueprinttest.Profile(`limits: {maxNodesTotal: 3}`), blueprinttest.Tenant()
	cluster := blueprinttest.Parse[*clusterv1.Cluster](`
metadata: {name: shop, labels: {tenancy.cluster.x-k8s.io/built-for: shop}}
status: {conditions: [{type: Available, status: "True"}]}`)
	controlPlane := &snapshot.ControlPlane{Object: &unstructured.Unstructured{}, OnMachines: true}
	bp := blueprinttest.Resolve(profile, tenant)
	cluster.Annotations = map[string]string{v1.RevisionAnnotation: bp.Revision, v1.NamespaceParamsAnnotation: "{}"}
	return status.Input{
		Inputs:   turns.Inputs{Tenant: tenant, Profile: profile, Cluster: cluster},
		Observed: &snapshot.Observed{Cluster: cluster, ControlPlane: controlPlane},
		Choice:   turns.Choice{Blueprint: bp},
		Step:     &pace.Decision{Targets: []pace.Target{{}}}, Live: &snapshot.Objects{}, Desired: &render.Desired{}, Plan: &plan.Plan{},
	}
}

func capped(in *status.Input) {
	in.Step.Targets = append(in.Step.Targets, pace.Target{ID: snapshot.GroupID{Pool: "web"}, Replicas: pace.Replicas{Want: 3, Granted: 2}})
}

func step(policy render.Policy, changesSpec bool) []plan.Step {
	return []plan.Step{{Policy: policy, Object: &unstructured.Unstructured{}, Fields: []string{"a field"}, ChangesSpec: changesSpec}}
}

// trueOnes spells the conditions of kstatus that are true.
func trueOnes(s v1.TenantClusterStatus) string {
	var out []string
	for _, name := range []string{v1.ReadyCondition, v1.ReconcilingCondition, v1.StalledCondition} {
		if c := meta.FindStatusCondition(s.Conditions, name); c.Status == metav1.ConditionTrue {
			out = append(out, name+" "+c.Reason)
		}
	}
	return strings.Join(out, ", ")
}

var _ = DescribeTable("Exactly one of Ready, Reconciling and Stalled is true, and time alone changes nothing",
	func(change func(*status.Input), want string) {
		in := settled()
		change(&in)
		first := status.Compute(in, noon)
		Expect(trueOnes(first)).To(Equal(want))
		in.Tenant.Status = first
		Expect(status.Compute(in, noon.Add(time.Hour))).To(Equal(first))
	},
	Entry("nothing lacks", func(*status.Input) {}, "Ready AsDeclared"),
	Entry("the profile has not arrived", func(in *status.Input) {
		in.Profile, in.Choice, in.Desired, in.Plan, in.Stall = nil, turns.Choice{}, nil, nil, stall.Wait(v1.ReasonProfileNotFound, "")
	}, "Reconciling ProfileNotFound"),
	Entry("paused, with nothing to write", func(in *status.Input) { in.Cluster.Spec.Paused = new(true) }, "Ready AsDeclared"),
	Entry("paused, with new bounds to write", func(in *status.Input) {
		in.Cluster.Spec.Paused, in.Plan.Steps = new(true), step(render.WorkersPolicy, false)
	}, "Reconciling Paused"),
	Entry("the end of a turn cannot be written", func(in *status.Input) {
		in.Plan.Steps, in.Failures = step(render.ClusterPolicy, false), []*stall.Error{stall.Wait(v1.ReasonApplyFailed, "")}
	}, "Ready AsDeclared"),
	Entry("a write is refused", func(in *status.Input) {
		in.Plan.Steps, in.Failures = step(render.WorkersPolicy, true), []*stall.Error{stall.New(v1.ReasonApplyRefused, "")}
	}, "Stalled ApplyRefused"),
	Entry("the limit caps a pool", capped, "Stalled LimitReached"),
	Entry("the limit caps a pool while another makes room", func(in *status.Input) {
		capped(in)
		in.Step.Removals = []pace.Removal{{Group: &snapshot.Group{}}}
	}, "Reconciling WaitingForWorkers"),
	Entry("the limit caps a pool, and its predecessor can make no room", func(in *status.Input) {
		capped(in)
		in.Step.Removals = []pace.Removal{{Group: &snapshot.Group{}, KeptByLimit: true}}
	}, "Stalled LimitReached"),
	Entry("the cluster stands above a lowered limit", func(in *status.Input) { in.Observed.ControlPlane.Replicas = new(int32(5)) }, "Ready AsDeclared"),
	Entry("an add-on is on its way", func(in *status.Input) { in.Desired.Addons = []addons.Result{{Waiting: "soon"}} }, "Reconciling WaitingForAddons"),
	Entry("an add-on that the Nodes may need is blocked", func(in *status.Input) {
		in.Desired.Addons, in.Observed.ControlPlane.Pending = []addons.Result{{Blocked: "never"}}, "no Node is ready"
	}, "Stalled AddonBlocked"),
)

var _ = Describe("A cluster is provisioning", func() {
	// All within one second, which is as fine as a condition's time is.
	report := func(in status.Input, ready bool) bool {
		in.Plan = &plan.Plan{}
		if !ready {
			in.Plan.Steps = step(render.WorkersPolicy, true)
		}
		in.Tenant.Status = status.Compute(in, noon)
		return in.Tenant.Status.Provisioning
	}

	It("until it is first Ready, and never again", func() {
		in := settled()
		Expect(report(in, false)).To(BeTrue())
		metav1.SetMetaDataAnnotation(&in.Tenant.ObjectMeta, v1.InitializedAnnotation, "true")
		Expect(report(in, false)).To(BeTrue())
		Expect(report(in, true)).To(BeFalse())
		Expect(report(in, false)).To(BeFalse())
	})

	It("not after a move or a restore", func() {
		in := settled()
		metav1.SetMetaDataAnnotation(&in.Tenant.ObjectMeta, v1.InitializedAnnotation, "true")
		Expect(report(in, false)).To(BeFalse())
	})
})

var _ = Describe("A refusal's message", func() {
	refused := func(in *status.Input, message string) string {
		in.Plan.Steps, in.Failures = step(render.WorkersPolicy, true), []*stall.Error{stall.New(v1.ReasonApplyRefused, "%s", message)}
		in.Tenant.Status = status.Compute(*in, noon)
		return meta.FindStatusCondition(in.Tenant.Status.Conditions, v1.StalledCondition).Message
	}

	It("gives the present cause", func() {
		in := settled()
		Expect(refused(&in, "Pool a was refused: exceeded quota")).To(Equal("Pool a was refused: exceeded quota"))
		Expect(refused(&in, "Pool a was refused: denied by a webhook")).To(Equal("Pool a was refused: denied by a webhook"))
	})

	It("keeps the field that the API server picked at random, until the object or the generation is another", func() {
		const mismatch = " was refused: " + stall.SchemaMismatch
		in := settled()
		Expect(refused(&in, "Pool a"+mismatch+": x")).To(HaveSuffix("x"))
		Expect(refused(&in, "Pool a"+mismatch+": y")).To(HaveSuffix("x"))
		Expect(refused(&in, "Pool b"+mismatch+": z")).To(HaveSuffix("z"))
		in.Tenant.Generation++
		Expect(refused(&in, "Pool b"+mismatch+": w")).To(HaveSuffix("w"))
	})

	It("is cut to what a condition can hold, between characters", func() {
		in := settled()
		message := refused(&in, strings.Repeat("é", 40000))
		Expect(len(message)).To(BeNumerically("<=", 32768))
		Expect(utf8.ValidString(message)).To(BeTrue())
	})
})

package turns_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// fleetOf is a fleet on the revision "new". A report is NAMESPACE/NAME:STATE, of that revision, or with @old of
// the one before. given are the clusters that the profile's status already names.
func fleetOf(concurrent int32, given, reports string) turns.GrantInput {
	profile := bt.Profile()
	profile.Spec.Rollout.MaxConcurrentClusters = &concurrent
	var tenants []*v1.TenantCluster
	for report := range strings.FieldsSeq(reports) {
		key, state, _ := strings.Cut(report, ":")
		tenant := &v1.TenantCluster{}
		tenant.Namespace, tenant.Name, _ = strings.Cut(key, "/")
		switch state, old := strings.CutSuffix(state, "@old"); {
		case state == "restored":
			tenant.Annotations = map[string]string{v1.InitializedAnnotation: "true"}
		case state == "deleting":
			tenant.DeletionTimestamp, tenant.Status.Rollout = new(metav1.Now()), v1.ClusterRolloutStatus{Target: "new", State: v1.RolloutRolling}
		case old:
			tenant.Status.Rollout = v1.ClusterRolloutStatus{Target: "old", State: v1.RolloutState(state)}
		case state != "unbuilt":
			tenant.Status.Rollout = v1.ClusterRolloutStatus{Target: "new", State: v1.RolloutState(state)}
		}
		if strings.Contains(given, key) {
			profile.Status.Turns = append(profile.Status.Turns, v1.Turn{Namespace: tenant.Namespace, Name: tenant.Name, Target: tenant.Status.Rollout.Target})
		}
		tenants = append(tenants, tenant)
	}
	return turns.GrantInput{Profile: profile, Revision: "new", Tenants: tenants, Unresponsive: &turns.UnresponsiveClusters{}}
}

func grant(concurrent int32, given, reports string) turns.Fleet {
	return turns.Grant(fleetOf(concurrent, given, reports))
}

var _ = Describe("turns", func() {
	DescribeTable("go",
		func(concurrent int, given, reports, want string) {
			Expect(turnNames(grant(int32(concurrent), given, reports).Turns)).To(Equal(want))
		},
		Entry("in order of namespace and name", 2, "", "b/a:Waiting a/z:Waiting a/y:Waiting", "a/y, a/z"),
		Entry("to nobody on hold", 0, "", "a/a:Waiting", ""),
		Entry("not from a holder when the number is lowered", 0, "a/a a/b", "a/a:Rolling a/b:Rolling a/c:Waiting", "a/a, a/b"),
		Entry("not from one that may be taking its turn", 1, "a/b", "a/a:Waiting a/b:Waiting", "a/b"),
		Entry("not from one that may be taking its turn for the revision before", 1, "a/b", "a/a:Waiting a/b:Waiting@old", "a/b"),
		Entry("to a holder that the profile's status has lost", 1, "", "a/a:Waiting a/b:Rolling@old", "a/b"),
		Entry("on when the holder is done", 1, "a/a", "a/a:UpToDate a/b:Waiting a/c:Waiting", "a/b"),
		Entry("on when the holder declines", 1, "a/a", "a/a:PassedOver a/b:Waiting", "a/b"),
		Entry("on when the holder is deleted", 1, "a/a", "a/a:deleting a/b:Waiting", "a/b"),
		Entry("not past a cluster that has yet to report", 2, "", "a/a:Waiting a/b:UpToDate@old a/c:Waiting", "a/a"),
		Entry("past a cluster that was never built", 1, "", "a/a:unbuilt a/b:Waiting", "a/b"),
		Entry("to nobody while a restored cluster may hold one", 1, "", "a/a:Waiting a/b:restored", ""),
	)

	It("are counted, and those passed over are named", func() {
		fleet := grant(1, "", "a/a:UpToDate a/b:PassedOver a/c:Waiting a/d:Waiting a/e:Waiting a/f:UpToDate@old")
		Expect(fleet.Counts).To(Equal(v1.ClusterCounts{Total: 6, UpToDate: 1, Rolling: 1, Waiting: 2, PassedOver: 1}))
		Expect(fleet.PassedOver).To(ConsistOf("a/b"))
		Expect(fleet.Silent).To(ConsistOf("a/f"))
	})

	It("are one at a time unless the profile says otherwise, and for the namespace's params", func() {
		params := bt.Parse[v1.Params](`disk: 2`)
		first, target := bt.Tenant(), snapshot.Record{Revision: "new", Params: params}.Target()
		first.Status.Rollout = v1.ClusterRolloutStatus{Target: target, State: v1.RolloutWaiting}
		second := first.DeepCopy()
		second.Name = "wiki"
		Expect(turns.Grant(turns.GrantInput{
			Profile: bt.Profile(), Revision: "new", Tenants: []*v1.TenantCluster{second, first}, Params: map[string]v1.Params{"team": params}, Unresponsive: &turns.UnresponsiveClusters{},
		}).Turns).
			To(ConsistOf(v1.Turn{Namespace: "team", Name: "shop", Target: target}))
	})
})

var _ = Describe("a revision's name", func() {
	name := func(profile *v1.TenantProfile) string { return revisions.Of(profile).Name }

	It("changes with a template, but not with what always comes from the live profile", func() {
		Expect(name(bt.Profile(inPlace))).NotTo(Equal(name(bt.Profile())))
		Expect(name(bt.Profile(noTurns, `{limits: {maxNodesTotal: 3}, clusterNames: Unique, namespaceSelector: {}}`))).To(Equal(name(bt.Profile())))
	})

	It("does not depend on how the JSON is spelt", func() {
		a, b := bt.Profile(), bt.Profile()
		a.Spec.Infrastructure.Template.Spec.Raw, b.Spec.Infrastructure.Template.Spec.Raw = []byte(`{"a":"<","b":1}`), []byte(`{"b": 1, "a": "\u003c"}`)
		Expect(name(a)).To(Equal(name(b)))
	})
})

var _ = Describe("what a Cluster records", func() {
	ours := func(annotations string) []metav1.ManagedFieldsEntry {
		return bt.Parse[[]metav1.ManagedFieldsEntry](`[{manager: tenantry, operation: Apply, fieldsV1: {"f:metadata": {"f:annotations": {` + annotations + `}}}}]`)
	}
	const params = `"f:` + v1.NamespaceParamsAnnotation + `": {}`
	DescribeTable("when the status says otherwise",
		func(annotation string, managers []metav1.ManagedFieldsEntry, want string) {
			in := running()
			in.Tenant.Status.Revision, in.Cluster.Annotations[v1.RevisionAnnotation], in.Cluster.ManagedFields = "reported", annotation, managers
			Expect(snapshot.RecordOf(in.Tenant, in.Cluster).Revision).To(Equal(want))
		},
		Entry("stands if Tenantry wrote it", "recorded", ours(params+`, "f:`+v1.RevisionAnnotation+`": {}`), "recorded"),
		Entry("stands if it was restored", "recorded", nil, "recorded"),
		Entry("is put back if someone changed it", "edited", ours(params), "reported"),
		Entry("is put back if someone removed it", "", ours(params), "reported"),
	)
})

func turnNames(given []v1.Turn) string {
	names := make([]string, len(given))
	for i, turn := range given {
		names[i] = turn.Namespace + "/" + turn.Name
	}
	return strings.Join(names, ", ")
}

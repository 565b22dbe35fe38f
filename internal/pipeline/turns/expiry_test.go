package turns_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// offering replaces the profile's versions. One that ends in ! expires at noon, and one that ends in ? is deprecated.
func offering(versions string) change {
	var offers []string
	for offer := range strings.FieldsSeq(versions) {
		name := strings.TrimRight(offer, "!?")
		more := map[string]string{"!": `, expires: "` + noon.Format(time.RFC3339) + `"`, "?": ", deprecated: true"}[offer[len(name):]]
		offers = append(offers, "{version: "+name+", params: {image: os-"+name[1:5]+"}"+more+"}")
	}
	return edited("versions: [" + strings.Join(offers, ", ") + "]")
}

func following(in *turns.Inputs) { in.Tenant.Spec.Version = "v1.35" }

func at(now time.Time) change { return func(in *turns.Inputs) { in.Now = now } }

var _ = Describe("a cluster's version", func() {
	// giveTurn has the profile answer the cluster's report.
	giveTurn := func(in *turns.Inputs) {
		in.Profile.Status.Turns = turns.Grant(turns.GrantInput{
			Profile: in.Profile, Revision: in.Revision, Tenants: []*v1.TenantCluster{in.Tenant}, Unresponsive: &turns.UnresponsiveClusters{}, Now: in.Now,
		}).Turns
	}

	DescribeTable("changes in a turn",
		func(want string, changes ...change) {
			in := running(append(changes, at(noon))...)
			in.Tenant.Status.Version = "v1.35.0"
			Expect(reconcile(&in)).To(And(HaveField("Blueprint.Version", "v1.35.0"), HaveField("Rollout.State", v1.RolloutWaiting)))
			giveTurn(&in)
			Expect(reconcile(&in)).To(And(HaveField("Blueprint.Version", want), HaveField("Blueprint.Pools", HaveEach(HaveField("Version", v1.Version(want))))))
			Expect(in.Tenant.Status.Rollout.State).To(Equal(v1.RolloutRolling))
			in.Tenant.Status.Version = want
			Expect(reconcile(&in)).To(And(HaveField("Blueprint.Version", want), HaveField("Rollout.State", v1.RolloutUpToDate)))
		},
		Entry("to the newest patch of its minor that is not deprecated", "v1.35.10", following, offering("v1.35.0 v1.35.10 v1.35.9 v1.35.11? v1.36.0")),
		Entry("on expiry, to the newest patch", "v1.35.2", offering("v1.35.0! v1.35.1 v1.35.2 v1.36.0")),
		Entry("on expiry, to the next minor if no patch is left", "v1.36.1", offering("v1.35.0! v1.35.1! v1.36.0 v1.36.1 v1.37.0")),
		Entry("on expiry of the minor that it follows", "v1.36.0", following, offering("v1.34.0 v1.35.0! v1.36.0")),
		Entry("past a patch that has expired", "v1.35.1", following, offering("v1.35.0 v1.35.1 v1.35.2! v1.36.0")),
		Entry("on expiry of its minor, to a patch that has not expired", "v1.36.0", following, offering("v1.35.0! v1.36.0 v1.36.1! v1.37.0")),
		Entry("on expiry, to a deprecated patch if no other is left", "v1.35.1", following, offering("v1.35.0! v1.35.1? v1.36.0")),
		Entry("on expiry, with a pool that is pinned to it", "v1.36.0", tenant(`workers: [{name: web, version: v1.35.0}]`), offering("v1.35.0! v1.36.0")),
	)

	DescribeTable("stays",
		func(state v1.RolloutState, changes ...change) {
			in := running(append([]change{at(noon)}, changes...)...)
			Expect(reconcile(&in)).To(And(HaveField("Blueprint.Version", "v1.35.0"), HaveField("Rollout.State", state)))
		},
		Entry("if it names a patch", v1.RolloutUpToDate, offering("v1.35.0 v1.35.1")),
		Entry("if it expires with nothing later on offer", v1.RolloutUpToDate, offering("v1.34.0 v1.35.0!")),
		Entry("if a patch that it never ran has expired", v1.RolloutUpToDate, following, offering("v1.35.0 v1.35.1! v1.36.0")),
		Entry("if the newer patch is deprecated too", v1.RolloutUpToDate, following, offering("v1.35.0? v1.35.1? v1.36.0")),
		Entry("if it expires and the next minor is not offered", v1.RolloutPassedOver, offering("v1.35.0! v1.37.0")),
		Entry("and then even if it is given a turn", v1.RolloutPassedOver, offering("v1.35.0! v1.37.0"), askedForTurn),
		Entry("until it expires", v1.RolloutUpToDate, offering("v1.35.0! v1.36.0"), at(noon.Add(-time.Second))),
		Entry("if the profile is left with only an older patch", v1.RolloutPassedOver, following, offering("v1.35.0-rc.1")),
	)

	It("takes a turn for a patch whose expiry is taken back", func() {
		in := running(following, offering("v1.35.0 v1.35.1!"), at(noon))
		Expect(reconcile(&in).Blueprint.Version).To(Equal("v1.35.0"))
		in.Profile.Spec.Versions[1].Expires = metav1.Time{}
		Expect(reconcile(&in)).To(And(HaveField("Blueprint.Version", "v1.35.0"), HaveField("Rollout.State", v1.RolloutWaiting)))
	})

	DescribeTable("is no expired patch when its tenant begins to follow",
		func(minor v1.Version, want string) {
			in := running(offering("v1.35.0 v1.35.1! v1.36.0 v1.36.1!"), at(noon))
			reconcile(&in)
			in.Tenant.Spec.Version = minor
			for range 2 {
				Expect(reconcile(&in)).To(And(HaveField("Blueprint.Version", want), HaveField("Rollout.State", v1.RolloutUpToDate)))
			}
		},
		Entry("the next minor", v1.Version("v1.36"), "v1.36.0"),
		Entry("the minor that it runs", v1.Version("v1.35"), "v1.35.0"),
	)

	It("expires with no new revision, wakes the cluster for it, and keeps the turn until the status shows the upgrade", func() {
		in := running(offering("v1.34.0 v1.35.0! v1.36.0"), at(noon.Add(-40*day)))
		in.Tenant.Status.Version = "v1.35.0"
		Expect(in.Revision).To(Equal(in.Recorded.Name))
		Expect(reconcile(&in).Recheck).To(BeTemporally("==", noon.Add(-30*day)))
		in.Now = noon.Add(-30 * day)
		in.Now = reconcile(&in).Recheck
		reconcile(&in)
		giveTurn(&in)
		reconcile(&in)
		Expect(reconcile(&in)).To(And(HaveField("Blueprint.Version", "v1.36.0"), HaveField("Rollout.State", v1.RolloutRolling)))
	})
})

var _ = Describe("rollout.after", func() {
	It("is passed on once it has come, and never taken back", func() {
		in := running(at(noon.Add(-time.Hour)))
		web := &in.Tenant.Spec.Workers[0]
		web.Rollout.After = metav1.NewTime(noon)
		Expect(reconcile(&in)).To(And(HaveField("Blueprint.RolloutAfter", BeEmpty()), HaveField("Recheck", BeTemporally("==", noon))))
		in.Now = noon
		for _, declared := range []time.Time{noon, {}, noon.Add(-day), noon.Add(day)} {
			web.Rollout.After = metav1.NewTime(declared)
			Expect(reconcile(&in).Blueprint.RolloutAfter["web"].Time).To(BeTemporally("==", noon))
		}
	})

	It("waits while the pool could not add the new machines", func() {
		in := running(at(noon), tenant(`workers: [{name: web, version: v1.34.0, rollout: {after: "2026-01-01T00:00:00Z"}}]`))
		in.Groups.Workers[0].Spec.Version = "v1.34.0"
		Expect(reconcile(&in).Blueprint.RolloutAfter).To(BeEmpty())
	})
})

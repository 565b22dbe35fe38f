package pace_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

const zones = `failureDomains: [a, b, c]`

// scaled is a running cluster whose one pool has these replicas, by failure domain.
func scaled(pool string, replicas ...int32) *snapshot.Observed {
	tenant := bt.Tenant(`workers: [` + pool + `]`)
	observed := pacetest.Running(bt.Resolve(bt.Profile(), tenant))
	for i, id := range snapshot.DeploymentIDs(&tenant.Spec.Workers[0]) {
		pacetest.Scale(observed, id, replicas[i])
	}
	return observed
}

// sizes spells each worker group as REPLICAS, or REPLICAS:MIN-MAX.
func sizes(step *pace.Decision) string {
	var out []string
	for _, t := range step.Workers() {
		text := fmt.Sprint(t.Replicas.Granted)
		if t.Bounds != nil {
			text += fmt.Sprintf(":%d-%d", t.Bounds.Min, t.Bounds.Max)
		}
		out = append(out, text)
	}
	return strings.Join(out, " ")
}

var _ = Describe("autoscaling bounds over failure domains", func() {
	pool := func(lower, upper int) string {
		return fmt.Sprintf(`{name: web, %s, autoscaling: {min: %d, max: %d}}`, zones, lower, upper)
	}

	DescribeTable("after an edit from 0 to 9",
		func(replicas []int32, lower, upper int, want string) {
			Expect(sizes(next(scaled(pool(0, 9), replicas...), ``, `workers: [`+pool(lower, upper)+`]`))).To(Equal(want))
		},
		Entry("are even where the replicas allow", []int32{1, 0, 2}, 0, 6, "1:0-2 0:0-2 2:0-2"),
		Entry("remove no machine of a pool that is within them", []int32{3, 0, 0}, 0, 6, "3:0-3 0:0-2 0:0-1"),
		Entry("leave the other domains nothing only if they must", []int32{3, 0, 0}, 0, 3, "3:0-3 0:0-0 0:0-0"),
		Entry("remove just the excess", []int32{3, 3, 1}, 0, 6, "2:0-2 3:0-3 1:0-1"),
		Entry("make room for a raised minimum", []int32{3, 0, 0}, 3, 4, "2:1-2 1:1-1 1:1-1"),
	)

	DescribeTable("that a pool gets for the first time",
		func(replicas []int32, lower, upper int, want string) {
			Expect(sizes(next(scaled(`{name: web, `+zones+`}`, replicas...), ``, `workers: [`+pool(lower, upper)+`]`))).To(Equal(want))
		},
		Entry("remove no machine of a pool that is within them", []int32{3, 0, 0}, 0, 6, "3:0-3 0:0-2 0:0-1"),
		Entry("remove just the excess", []int32{2, 2, 2}, 0, 4, "2:0-2 1:0-1 1:0-1"),
		Entry("add what the minimum lacks", []int32{1, 0, 0}, 3, 6, "1:1-2 1:1-2 1:1-2"),
	)

	It("take no machine from one domain for another that was scaled past its maximum by hand", func() {
		observed := scaled(pool(0, 6), 3, 2, 2)
		for i, upper := range []string{"3", "2", "1"} {
			observed.MachineDeployments[i].Annotations[clusterv1.AutoscalerMaxSizeAnnotation] = upper
		}
		Expect(sizes(next(observed, ``, `workers: [`+pool(0, 6)+`]`))).To(Equal("3:0-3 2:0-2 2:0-1"))
	})

	It("add up to the pool's, remove only the excess, and then stay as they are", func() {
		random := rand.New(rand.NewPCG(5, 0))
		for range 100 {
			replicas := []int32{random.Int32N(4), random.Int32N(4), random.Int32N(4)}
			upper := 3 + random.IntN(8)
			observed, edit := scaled(pool(0, 9), replicas...), `workers: [`+pool(0, upper)+`]`
			step := next(observed, ``, edit)
			var total, maximums int64
			for _, t := range step.Workers() {
				Expect(t.Replicas.Granted).To(And(BeNumerically("<=", t.Bounds.Max), BeNumerically("<=", t.Live.Replicas)))
				total, maximums = total+t.Replicas.Granted, maximums+t.Bounds.Max
				pacetest.Scale(observed, t.ID, int32(t.Replicas.Granted))
				pacetest.Deployment(observed, t.ID).Annotations[clusterv1.AutoscalerMaxSizeAnnotation] = fmt.Sprint(t.Bounds.Max)
			}
			Expect(maximums).To(BeEquivalentTo(upper), "%v to %d", replicas, upper)
			Expect(total).To(BeEquivalentTo(min(int32(upper), replicas[0]+replicas[1]+replicas[2])), "%v to %d", replicas, upper)
			Expect(sizes(next(observed, ``, edit))).To(Equal(sizes(step)), "%v to %d", replicas, upper)
		}
	})
})

var _ = It("a pool on an older minor can add machines if its bootstrap template skips Cluster API's check", func() {
	const (
		pinned = `workers: [{name: a, version: v1.34.0}]`
		skips  = `bootstrap: {template: {metadata: {annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: KubeadmVersionSkew}}}}`
	)
	Expect(next(running(pinned), ``, pinned).Workers()).To(ConsistOf(HaveField("CannotJoin", true)))
	Expect(next(running(pinned), skips, pinned).Workers()).To(ConsistOf(HaveField("CannotJoin", false)))
})

var _ = It("a managed control plane that its cloud has upgraded stops no scaling", func() {
	observed := running(`workers: [{name: a, replicas: 1}]`)
	observed.Machines = observed.Machines[1:]
	observed.ControlPlane.OnMachines, observed.ControlPlane.Running = false, []string{"v1.36.0"}
	Expect(sizes(next(observed, ``, `workers: [{name: a, replicas: 2}]`))).To(Equal("2"))
})

var _ = Describe("a pool that takes another's place", func() {
	DescribeTable("starts with that one's replicas",
		func(before string, replicas []int32, after, want string) {
			step := next(scaled(before, replicas...), ``, `workers: [`+after+`]`)
			Expect(sizes(step)).To(Equal(want))
			Expect(step.Removals).To(HaveEach(And(HaveField("Delete", false), HaveField("Replicas", Not(BeNumerically("<", 0))))))
			Expect(step.Workers()).To(HaveEach(HaveField("Predecessor", "old")))
		},
		Entry("under autoscaling", `{name: old, autoscaling: {min: 0, max: 6}}`, []int32{3}, `{name: new, autoscaling: {min: 0, max: 6}}`, "3:0-6"),
		Entry("with no number", `{name: old}`, []int32{3}, `{name: new}`, "3"),
		Entry("of another machine type", `{name: old}`, []int32{3}, `{name: new, machineType: large}`, "3"),
		Entry("up to its maximum", `{name: old}`, []int32{3}, `{name: new, autoscaling: {min: 0, max: 2}}`, "2:0-2"),
		Entry("from its minimum", `{name: old}`, []int32{3}, `{name: new, autoscaling: {min: 4, max: 6}}`, "4:4-6"),
		Entry("unless it has a number", `{name: old}`, []int32{3}, `{name: new, replicas: 1}`, "1"),
		Entry("in the same failure domains", `{name: old, `+zones+`}`, []int32{3, 0, 1}, `{name: new, `+zones+`, autoscaling: {min: 0, max: 6}}`, "3:0-3 0:0-2 1:0-1"),
		Entry("spread over other failure domains", `{name: old}`, []int32{4}, `{name: new, `+zones+`}`, "2 1 1"),
	)

	DescribeTable("is paired, among several",
		func(after, want string) {
			observed := running(`workers: [{name: a, replicas: 2}, {name: b, replicas: 3, machineType: large}, {name: c, replicas: 4, machineType: large}]`)
			Expect(sizes(next(observed, ``, after))).To(Equal(want))
		},
		Entry("by its name, if it gets other failure domains",
			`workers: [{name: a}, {name: b, machineType: large, failureDomains: [east]}, {name: c, machineType: large, failureDomains: [east]}]`, "2 3 4"),
		Entry("by its name, whatever its shape", `workers: [{name: a, machineType: large, failureDomains: [east]}, {name: b, failureDomains: [east]}, {name: c, machineType: large}]`, "2 3 4"),
		Entry("by its shape", `workers: [{name: c, replicas: 4, machineType: large}, {name: p, machineType: large}, {name: q}]`, "4 3 2"),
		Entry("as the last one left", `workers: [{name: c, replicas: 4, machineType: large}, {name: p, labels: {a: b}}, {name: q}]`, "4 3 2"),
		Entry("not where two could be meant", `workers: [{name: a, replicas: 2}, {name: p, machineType: large}, {name: q, machineType: large}]`, "2 1 1"),
	)
})

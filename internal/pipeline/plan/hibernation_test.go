package plan_test

import (
	"fmt"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// settle runs plans until there is nothing to write.
func (w *world) settle() *world {
	GinkgoHelper()
	for range 10 {
		if w.ready(); len(w.run()) == 0 {
			return w
		}
	}
	Fail("the plans do not end")
	return nil
}

func (w *world) sleeps(asleep bool) *world {
	w.asleep = asleep
	return w
}

// sizes spells each MachineDeployment's replicas, bounds and stored size, by its name.
func (w *world) sizes() map[string]string {
	out := map[string]string{}
	for key, object := range w.objects {
		if a := object.GetAnnotations(); key.Kind == "MachineDeployment" {
			out[key.Name] = fmt.Sprint(countOf(object), ":", a[clusterv1.AutoscalerMinSizeAnnotation], "-", a[clusterv1.AutoscalerMaxSizeAnnotation], a[v1.HibernatedAnnotation])
		}
	}
	return out
}

var _ = Describe("hibernation", func() {
	const bounds = `autoscaling: {min: 2, max: 6}`
	scaledTo := func(fields string, replicas int64) *world {
		w := built(web(fields))
		w.edit(w.pool("web"), replicas, "spec", "replicas")
		return w.settle()
	}
	timeouts := func(w *world, pool string) clusterv1.MachineDeletionSpec {
		return typed[clusterv1.MachineDeployment](w.pool(pool)).Spec.Template.Spec.Deletion
	}

	DescribeTable("stores a count in the one write that zeroes it, and gives it back",
		func(fields string, replicas int, stored string, waking ...string) {
			w := scaledTo(fields, int64(replicas))
			before := w.sizes()
			Expect(w.sleeps(true).run()).To(HaveExactElements("Update web=0"))
			Expect(w.sizes()).To(ConsistOf("0:-" + stored))
			Expect(timeouts(w, "web")).To(Equal(clusterv1.MachineDeletionSpec{NodeDrainTimeoutSeconds: new(int32(300)), NodeVolumeDetachTimeoutSeconds: new(int32(300))}))
			Expect(w.run()).To(BeEmpty())

			Expect(w.sleeps(false).run()).To(Equal(waking))
			Expect(w.sizes()).To(Equal(before))
			Expect(timeouts(w, "web")).To(BeZero())
			Expect(w.run()).To(BeEmpty())
		},
		Entry("a declared one", `replicas: 4`, 4, `{"replicas":4}`, "Update web=4"),
		Entry("an omitted one", ``, 4, `{"replicas":4}`, "HandOver web=4", "Update web"),
		Entry("an omitted one at zero", ``, 0, `{"replicas":0}`, "HandOver web=0", "Update web"),
		Entry("an autoscaled one", bounds, 4, `{"replicas":4,"bounds":{"min":2,"max":6}}`, "HandOver web=4", "Update web"),
		Entry("one outside its bounds", bounds, 9, `{"replicas":9,"bounds":{"min":2,"max":6}}`, "HandOver web=9", "Update web"),
	)

	It("keeps a pool's own bound on its drain", func() {
		w := built(web(`deletion: {nodeDrainTimeoutSeconds: 900, nodeVolumeDetachTimeoutSeconds: 0}`)).sleeps(true).settle()
		Expect(timeouts(w, "web")).To(Equal(clusterv1.MachineDeletionSpec{NodeDrainTimeoutSeconds: new(int32(900)), NodeVolumeDetachTimeoutSeconds: new(int32(300))}))
	})

	It("undoes a scale while it lasts, and does not store it", func() {
		w := scaledTo(``, 4).sleeps(true).settle()
		w.edit(w.pool("web"), int64(1), "spec", "replicas")
		Expect(w.settle().sizes()).To(ConsistOf(`0:-{"replicas":4}`))
	})

	It("wakes as far as there is room, and goes on when there is more", func() {
		w := scaledTo(bounds, 5).sleeps(true).settle()
		Expect(w.limit(2).sleeps(false).settle().sizes()).To(ConsistOf(`1:1-6{"replicas":5,"bounds":{"min":2,"max":6}}`))
		Expect(w.sleeps(true).settle().limit(4).sleeps(false).settle().sizes()).To(ConsistOf(HavePrefix(`3:2-6{"replicas":5`)))
		Expect(w.limit(9).settle().sizes()).To(ConsistOf("5:2-6"))
	})

	It("keeps a pool that has woken in part as it is while a webhook would block its waking, and still owes it the rest", func() {
		for _, fields := range []string{bounds, ``} {
			w := scaledTo(fields, 5).sleeps(true).settle().limit(4).sleeps(false).settle()
			before := w.sizes()
			w.inspection = &snapshot.Inspection{Findings: v1.Findings{Webhooks: []string{"policy"}}}
			Expect(w.sleeps(true).settle().sizes()).To(Equal(before))
			Expect(w.limit(9).sleeps(false).settle().sizes()).To(ConsistOf(HavePrefix("5:")))
		}
	})

	It("keeps the machines of a renamed pool while a webhook would block waking, and hands them over once awake", func() {
		w := built(`workers: [{name: old, replicas: 2}]`)
		w.inspection = &snapshot.Inspection{Findings: v1.Findings{Webhooks: []string{"policy"}}}
		w.sleeps(true).settle().wants(`workers: [{name: web, replicas: 2}]`).settle()
		Expect(w.sizes()).To(ConsistOf("2:-", `0:-{"replicas":2}`))
		Expect(w.step.Removals).To(ConsistOf(HaveField("KeptAwake", ContainSubstring("a webhook"))))
		Expect(w.sleeps(false).settle().sizes()).To(HaveKeyWithValue(w.pool("web").GetName(), "2:-"))
		Expect(w.sizes()).To(HaveLen(1))
	})

	It("keeps the machines of a renamed pool while a window finds no room to wake", func() {
		w := built(`workers: [{name: old, replicas: 4}]`).limit(3)
		w.sleeps(true).settle().wants(`workers: [{name: web, replicas: 4}]`).settle()
		Expect(w.sizes()).To(ConsistOf("4:-", `0:-{"replicas":4}`))
	})

	DescribeTable("keeps a removed pool whose machines another is owed, while a webhook would block waking",
		func(before, after string, sizes ...string) {
			w := built(before)
			w.inspection = &snapshot.Inspection{Findings: v1.Findings{Webhooks: []string{"policy"}}}
			Expect(w.sleeps(true).settle().wants(after).settle().sizes()).To(ConsistOf(sizes))
		},
		Entry("when two pools are merged", `workers: [{name: a, replicas: 3}, {name: b, replicas: 1}]`, `workers: [{name: b, replicas: 4}]`, "3:-", "1:-"),
		Entry("when a failure domain is dropped", web(`replicas: 4, failureDomains: [a, b]`), web(`replicas: 4, failureDomains: [a]`), "2:-", "2:-"),
		Entry("but not one that is only removed", `workers: [{name: a, replicas: 3}, {name: b, replicas: 1}]`, `workers: [{name: b, replicas: 1}]`, "1:-"),
	)

	It("owes nothing more to a pool that someone scales before it is all back", func() {
		w := scaledTo(``, 5).sleeps(true).settle().limit(4).sleeps(false).settle()
		w.edit(w.pool("web"), int64(2), "spec", "replicas")
		Expect(w.limit(9).settle().sizes()).To(ConsistOf("2:-"))
	})

	It("leaves the machines of a pool that could not get them back", func() {
		w := built(`workers: [{name: old, version: v1.34.0, replicas: 2}, {name: web, replicas: 2}]`)
		Expect(w.sleeps(true).run()).To(HaveExactElements("Update web=0"))
		Expect(w.wants(`workers: [{name: old, version: v1.34.0, replicas: 3}, {name: web, replicas: 2}]`).run()).To(BeEmpty(), "its growth would be refused")
	})

	It("bounds the drain of a pool that is removed as the cluster falls asleep, and deletes it once it is empty", func() {
		w := built(`workers: [{name: old, replicas: 2}]`).wants(``).sleeps(true)
		Expect(w.run()).To(ContainElement("HandOver old=0"))
		Expect(timeouts(w, "old").NodeDrainTimeoutSeconds).To(HaveValue(BeEquivalentTo(300)))
		Expect(w.run()).To(BeEmpty())
		w.ready()
		Expect(w.run()).To(HaveExactElements("Delete old"))
	})

	It("ends, whatever is edited meanwhile and wherever its writes stop, where a cluster that stayed awake does", func() {
		random := rand.New(rand.NewPCG(19, 0))
		spec := func() string {
			lower := random.IntN(4)
			size := []string{``, fmt.Sprint("replicas: ", random.IntN(8)), fmt.Sprintf("autoscaling: {min: %d, max: %d}", lower, lower+2+random.IntN(6))}[random.IntN(3)]
			return fmt.Sprintf(`workers: [{name: %s, failureDomains: [a, b], %s}]`, []string{"web", "web", "api"}[random.IntN(3)], size)
		}
		// interrupt takes some of the next plan's writes to pools, as a manager that is killed does.
		interrupt := func(w *world) {
			steps := w.plan().Steps
			for _, step := range steps[:random.IntN(len(steps)+1)] {
				if step.Role == render.RoleWorkers && step.Group != nil {
					w.apply(step)
				}
			}
		}
		for range 20 {
			history := []string{spec()}
			awake, sleeper := built(history[0]), built(history[0])
			for _, t := range awake.step.Workers() {
				replicas := random.Int64N(5)
				awake.edit(awake.objects[t.Key()], replicas, "spec", "replicas")
				sleeper.edit(sleeper.objects[t.Key()], replicas, "spec", "replicas")
			}
			awake.settle()
			interrupt(sleeper.settle().sleeps(true))
			sleeper.settle()
			for range random.IntN(3) {
				history = append(history, spec())
				awake.wants(history[len(history)-1]).settle()
				Expect(sleeper.wants(history[len(history)-1]).settle().sizes()).To(HaveEach(HavePrefix("0:-{")), "%q", history)
			}
			interrupt(sleeper.sleeps(false))
			Expect(sleeper.settle().sizes()).To(Equal(awake.sizes()), "%q", history)
		}
	})
})

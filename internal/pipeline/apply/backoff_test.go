package apply_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tenantry-io/tenantry/internal/pipeline/apply"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
)

func TestApply(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "apply")
}

var _ = Describe("A repair that is undone", func() {
	var (
		backoff *apply.Backoff
		now     time.Time
		shop    = types.NamespacedName{Namespace: "team", Name: "shop"}
	)
	repair := func(replicas int64, managers ...string) plan.Step {
		object := &unstructured.Unstructured{Object: map[string]any{"kind": "Widget", "spec": map[string]any{"replicas": replicas}}}
		object.SetName("shop")
		object.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "tenantry"}, {Manager: "provider"}})
		return plan.Step{Object: object, Live: object, Repair: &plan.Repair{Fields: []string{"spec.replicas"}, Managers: managers}}
	}
	// reconcile takes the steps that are due, and returns how many those are.
	reconcile := func(steps ...plan.Step) int {
		due := backoff.Due(shop, steps, now)
		backoff.Record(shop, due, now)
		return len(due)
	}
	message := func() string {
		text, _ := backoff.Conflict(shop, now)
		return text
	}
	fight := func(step plan.Step) {
		GinkgoHelper()
		for range 5 {
			Expect(reconcile(step)).To(Equal(1))
			Expect(message()).To(BeEmpty())
		}
		Expect(reconcile(step)).To(BeZero())
	}
	BeforeEach(func() { backoff, now = &apply.Backoff{}, time.Unix(0, 0) })

	It("waits twice as long each time, up to five minutes, under one message", func() {
		fight(repair(1, "hpa"))
		first := message()
		Expect(first).To(HavePrefix("field manager hpa keeps changing spec.replicas of Widget shop: "))
		for _, seconds := range []time.Duration{1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300} {
			_, wait := backoff.Conflict(shop, now)
			Expect(wait).To(Equal(seconds * time.Second))
			now = now.Add(wait - time.Millisecond)
			Expect(reconcile(repair(1, "hpa"))).To(BeZero())
			now = now.Add(time.Millisecond)
			Expect(reconcile(repair(1, "hpa"))).To(Equal(1))
			Expect(message()).To(Equal(first))
			Expect(reconcile(repair(1, "hpa"))).To(BeZero())
		}
	})

	It("is no conflict once it has lasted for 30 seconds", func() {
		fight(repair(1, "hpa"))
		now = now.Add(time.Second)
		Expect(reconcile(repair(1, "hpa"))).To(Equal(1))
		_, wait := backoff.Conflict(shop, now)
		Expect(wait).To(Equal(30 * time.Second))
		now = now.Add(wait)
		reconcile()
		Expect(message()).To(BeEmpty())
		fight(repair(1, "hpa"))
	})

	It("is never delayed if that happens seldom", func() {
		for range 20 {
			Expect(reconcile(repair(1, "kubectl"))).To(Equal(1))
			Expect(message()).To(BeEmpty())
			now = now.Add(30 * time.Second)
		}
	})

	It("delays no edit, no other repair and no other cluster", func() {
		fight(repair(1, "hpa"))
		Expect(backoff.Due(types.NamespacedName{Name: "other"}, []plan.Step{repair(1, "hpa")}, now)).To(HaveLen(1))
		Expect(reconcile(plan.Step{Object: repair(1).Object})).To(Equal(1))
		Expect(reconcile(repair(2, "hpa"))).To(Equal(1))
		Expect(reconcile(repair(2, "kubectl"))).To(Equal(1))
	})

	It("names the object's other managers for a field that is removed", func() {
		fight(repair(1))
		Expect(message()).To(HavePrefix("spec.replicas of Widget shop keeps being removed, probably by field manager provider: "))
	})
})
